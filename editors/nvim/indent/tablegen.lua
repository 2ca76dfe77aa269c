vim.bo.autoindent = true
vim.bo.indentexpr = "v:lua.require'tdlens.indent'.at(v:lnum)"
vim.bo.indentkeys = '0{,0},0],0),0<>>,0#,0=else,0=}],!^F,o,O'

vim.b.undo_indent = 'setlocal autoindent< indentexpr< indentkeys<'
