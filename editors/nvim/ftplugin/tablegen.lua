vim.bo.commentstring = '// %s'
vim.bo.comments = 's1:/*,mb:*,ex:*/,:///,://'
vim.opt_local.matchpairs:append('<:>')

require('tdlens.parser').attach()

local undo = {
  'setlocal commentstring< comments< matchpairs< foldmethod< foldexpr< foldlevel<',
  'call v:lua.vim.treesitter.stop()',
}
table.insert(undo, vim.b.undo_ftplugin)
vim.b.undo_ftplugin = table.concat(undo, ' | ')
