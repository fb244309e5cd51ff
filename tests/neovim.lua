-- Drives Neovim's own client through the main job:
--   nvim --clean --headless -l neovim.lua BINARY TEST_FILE
-- The current folder holds triage.py, with a fault in one function and untested edges in another.

local binary, test_file = arg[1], arg[2]

local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 10), 'gave up waiting for ' .. what)
end

local function lines_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

local function has_diagnostic(buffer, code)
  return vim.iter(vim.diagnostic.get(buffer)):any(function(diagnostic)
    return diagnostic.code == code
  end)
end

vim.lsp.config('fencepost', {
  cmd = { binary, 'lsp' },
  filetypes = { 'python' },
  root_markers = { 'fencepost.toml', '.git' },
})
vim.lsp.enable('fencepost')

local is_new = not vim.uv.fs_stat(test_file)
vim.cmd.edit('triage.py')
local source = vim.api.nvim_get_current_buf()
wait_for('the warning', function()
  return has_diagnostic(source, 'overlap')
end)
assert(has_diagnostic(source, 'missing-boundary') ~= is_new, 'only a function with tests lacks boundaries')

vim.fn.search('triage(', 'c')
vim.lsp.buf.hover()
wait_for('the hover', function()
  local window = vim.b[source].lsp_floating_preview
  return window ~= nil and lines_of(vim.api.nvim_win_get_buf(window)):find('99') ~= nil
end)
vim.api.nvim_win_close(vim.b[source].lsp_floating_preview, true)

---@diagnostic disable-next-line: duplicate-set-field
vim.ui.select = function(items, _, choose)
  choose(items[1], 1)
end
if not is_new then
  vim.fn.search('pulse < 100')
end
vim.lsp.buf.code_action()
wait_for('the test file to be shown', function()
  return vim.api.nvim_buf_get_name(0) == vim.fs.abspath(test_file)
end)
assert(vim.api.nvim_get_current_line():find('%S'), 'the cursor is not on the new text')
wait_for('the unsaved tests to count', function()
  return has_diagnostic(source, 'overlap') and not has_diagnostic(source, 'missing-boundary')
end)

local inserted = lines_of(0)
vim.cmd.undo()
assert(not vim.bo.modified, 'one undo does not take the insert back')
vim.cmd.redo()
assert(lines_of(0) == inserted, 'redo gives another text')
vim.cmd.wall()
