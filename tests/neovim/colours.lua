-- Prints who colours the word `spec` in shipping.fence, and the health report.

local t = require('helpers')

local buffer = t.open('shipping.fence', 'overlap')
vim.fn.search('^spec', 'c')
t.wait_for('semantic tokens', function()
  return #(vim.lsp.semantic_tokens.get_at_pos() or {}) > 0
end)
print('server: ' .. vim.lsp.semantic_tokens.get_at_pos()[1].type)
if vim.treesitter.highlighter.active[buffer] then
  vim.treesitter.get_parser():parse()
  print('tree-sitter: ' .. table.concat(vim.treesitter.get_captures_at_cursor()))
end
assert(vim.v.errmsg == '', vim.v.errmsg)
print(t.health())
