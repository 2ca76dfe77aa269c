-- Sets the options of a TableGen buffer, and starts tree-sitter in it.
vim.bo.commentstring = '// %s'
vim.bo.comments = 's1:/*,mb:*,ex:*/,:///,://'
vim.bo.expandtab, vim.bo.shiftwidth, vim.bo.softtabstop = true, 2, -1
vim.opt_local.matchpairs:append('<:>')

require('tdlens.parser').attach()

local undo = {
  'setlocal commentstring< comments< expandtab< shiftwidth< softtabstop< matchpairs< foldmethod< foldexpr< foldlevel<',
  'call v:lua.vim.treesitter.stop()',
}
table.insert(undo, vim.b.undo_ftplugin)
vim.b.undo_ftplugin = table.concat(undo, ' | ')
