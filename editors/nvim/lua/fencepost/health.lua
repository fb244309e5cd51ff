-- :checkhealth fencepost

local M = {}

local function check_server()
  local program = vim.lsp.config.fencepost.cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(program .. ' was not found', 'See :help fencepost-install')
  end
  local result = vim.system({ program, '--version' }, { text = true }):wait()
  if result.code ~= 0 then
    return vim.health.error(('%s does not start: %s'):format(program, result.stderr))
  end
  vim.health.ok(('%s at %s'):format(vim.trim(result.stdout), vim.fn.exepath(program)))
  local clients = vim.lsp.get_clients({ name = 'fencepost' })
  if #clients == 0 then
    vim.health.warn('No server is running', 'Open a spec or a source file, or :Fencepost restart')
  end
  for _, client in ipairs(clients) do
    vim.health.info('Running for ' .. (client.root_dir or 'files outside a project'))
  end
end

local function check_parser()
  local is_loaded, reason = require('fencepost.parser').load()
  if is_loaded then
    vim.health.ok('The tree-sitter parser of .fence files is loaded')
  else
    vim.health.warn('Only the server colours .fence files, since ' .. reason)
  end
end

function M.check()
  vim.health.start('Fencepost')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  check_server()
  check_parser()
end

return M
