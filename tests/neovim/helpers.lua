-- What the scripts in this folder share. test_neovim.py runs them in a project's folder.

local M = {}

function M.wait_for(what, condition)
  assert(vim.wait(120000, condition, 10), 'gave up waiting for ' .. what)
end

function M.lines_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

function M.has_diagnostic(buffer, code)
  return vim.iter(vim.diagnostic.get(buffer)):any(function(diagnostic)
    return diagnostic.code == code
  end)
end

--- Opens a file, and waits until it has a finding.
function M.open(file, code)
  vim.cmd.edit(file)
  local buffer = vim.api.nvim_get_current_buf()
  M.wait_for(code, function()
    return M.has_diagnostic(buffer, code)
  end)
  return buffer
end

--- Waits for a floating window that holds a text, and closes it.
function M.close_float(text)
  M.wait_for('a window with ' .. text, function()
    local window = vim.b.lsp_floating_preview
    return window ~= nil and M.lines_of(vim.api.nvim_win_get_buf(window)):find(text) ~= nil
  end)
  vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)
end

function M.wait_until_shown(file)
  M.wait_for(file .. ' to be shown', function()
    return vim.api.nvim_buf_get_name(0) == vim.fs.abspath(file)
  end)
end

function M.health()
  vim.cmd.checkhealth('fencepost')
  M.wait_for('the health report', function()
    return vim.bo.filetype == 'checkhealth'
  end)
  return M.lines_of(0)
end

return M
