-- The plugin's entry point. It defines the commands and autocommands, which load the modules in lua/tdlens on demand.
local command = vim.api.nvim_create_user_command

command('TdlensPreview', function(args)
  require('tdlens.preview').open(args.smods)
end, { bar = true, desc = 'Show what the statement at the cursor expands to' })

command('TdlensDiff', function(args)
  require('tdlens.preview').open(args.smods, true)
end, { bar = true, desc = 'Show what has changed in the signatures and records since the last commit' })

command('TdlensWhy', function(args)
  require('tdlens.navigation').why(args.fargs[1])
end, { bar = true, nargs = '?', desc = 'List how the field at the cursor came by its value' })

command('TdlensRestart', function()
  require('tdlens.watchdog').restart()
end, { bar = true, desc = 'Start the server again' })

command('TdlensRoot', function()
  require('tdlens.root').select()
end, { bar = true, desc = 'Select the root file in which this file is analysed' })

command('TdlensBuildParser', function()
  require('tdlens.parser').build()
end, { bar = true, desc = 'Compile and install the tree-sitter parser and its queries' })

local group = vim.api.nvim_create_augroup('tdlens', {})

vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and vim.startswith(client.name, 'tdlens') then
      require('tdlens.watchdog').watch(client)
    end
  end,
})

-- A second `K` enters the hover's window. Neovim stores the number of the source buffer in a variable of that window.
vim.api.nvim_create_autocmd('WinEnter', {
  group = group,
  callback = function()
    local source = vim.w['textDocument/hover']
    if source and require('tdlens.client').get(source) then
      local navigation = require('tdlens.navigation')
      navigation.underline_places(vim.api.nvim_get_current_win())
      navigation.attach(vim.api.nvim_get_current_buf(), function()
        return vim.fn.bufwinid(source)
      end)
    end
  end,
})

-- Recognise IR by the file's name, since Neovim detects some `.ll` files as another language.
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
