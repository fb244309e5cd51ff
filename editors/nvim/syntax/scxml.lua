vim.cmd.runtime({ 'syntax/xml.vim', bang = true })
