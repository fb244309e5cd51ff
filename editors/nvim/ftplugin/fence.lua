vim.bo.commentstring = '# %s'
vim.bo.comments = ':#'
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.b.undo_ftplugin = 'setlocal commentstring< comments< expandtab< shiftwidth<'
  .. ' | call v:lua.vim.treesitter.stop()'

-- Without the parser, the server's semantic tokens still colour the file.
if require('fencepost.parser').load() then
  vim.treesitter.start()
end
