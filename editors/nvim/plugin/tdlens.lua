local command = vim.api.nvim_create_user_command

command('TdlensPreview', function(args)
  require('tdlens.preview').open(args.smods)
end, { bar = true, desc = 'Show what the statement at the cursor expands to' })

command('TdlensDiff', function(args)
  require('tdlens.preview').open(args.smods, true)
end, { bar = true, desc = 'Show what has changed in the signatures and records since the last commit' })

command('TdlensRoot', function()
  require('tdlens.root').select()
end, { bar = true, desc = 'Select the root file in which this file is analysed' })

command('TdlensBuildParser', function()
  require('tdlens.parser').build()
end, { bar = true, desc = 'Compile and install the tree-sitter parser and its queries' })
