-- Braces are enough here, and work in half-written code, where a syntax tree does not.
vim.bo.autoindent = true
vim.bo.smartindent = true
vim.bo.cinwords = ''

vim.b.undo_indent = 'setlocal autoindent< smartindent< cinwords<'
