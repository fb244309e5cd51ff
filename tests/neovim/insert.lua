-- The main job. triage.py has a fault in one function and untested edges in another.

local t = require('helpers')
local test_file = arg[1]

local is_new = not vim.uv.fs_stat(test_file)
local source = t.open('triage.py', 'overlap')
local lacks_tests = t.has_diagnostic(source, 'missing-boundary')
assert(lacks_tests ~= is_new, 'only a function with tests lacks boundaries')

vim.fn.search('triage(', 'c')
vim.lsp.buf.hover()
t.close_float('99')

---@diagnostic disable-next-line: duplicate-set-field
vim.ui.select = function(items, _, choose)
  choose(items[1], 1)
end
if not is_new then
  vim.fn.search('pulse < 100')
end
vim.lsp.buf.code_action()
t.wait_until_shown(test_file)
assert(vim.api.nvim_get_current_line():find('%S'), 'the cursor is not on the new text')
t.wait_for('the unsaved tests to count', function()
  return t.has_diagnostic(source, 'overlap') and not t.has_diagnostic(source, 'missing-boundary')
end)

local inserted = t.lines_of(0)
vim.cmd.undo()
assert(not vim.bo.modified, 'one undo does not take the insert back')
vim.cmd.redo()
assert(t.lines_of(0) == inserted, 'redo gives another text')
vim.cmd.wall()
