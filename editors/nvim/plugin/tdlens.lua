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

local group = vim.api.nvim_create_augroup('tdlens.guest', {})

-- IR is known by the file's name, since Neovim takes some `.ll` files for another language.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufWritePost' }, {
  group = group,
  pattern = '*.ll',
  callback = function(event)
    require('tdlens.guest').attach(event.buf, 'ir')
  end,
})

vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = 'cpp',
  callback = function(event)
    require('tdlens.guest').attach(event.buf, 'cpp')
  end,
})
