vim.cmd('runtime! syntax/xml.vim')
