-- Sets up indentation for a TableGen buffer. The rules are in lua/tdlens/indent.lua.
vim.bo.autoindent = true
vim.bo.indentexpr = "v:lua.require'tdlens.indent'.at(v:lnum)"
vim.bo.indentkeys = '0{,0},0],0),0<>>,0#,0=else,0=}],!^F,o,O'

-- A mapping of Enter would shadow those of completion plugins, so this watches for a new line instead.
local line_count = vim.fn.line('$')
local watcher = vim.api.nvim_create_autocmd({ 'InsertEnter', 'TextChangedI' }, {
  buffer = 0,
  callback = function(event)
    if event.event == 'TextChangedI' and vim.fn.line('$') > line_count then
      require('tdlens.indent').open_code_block()
    end
    line_count = vim.fn.line('$')
  end,
})

vim.b.undo_indent = ('setlocal autoindent< indentexpr< indentkeys< | call nvim_del_autocmd(%d)'):format(watcher)
