-- The lens, each :Fencepost command, the health report and the help.

local t = require('helpers')

local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end

local function expect_message(text)
  t.wait_for(text, function()
    return table.concat(messages):find(text, 1, true) ~= nil
  end)
end

local function go_to(text)
  vim.cmd.buffer('clinic.py')
  vim.fn.search(text, 'cw')
end

vim.cmd.Fencepost('tests')
expect_message('not running')
vim.cmd.Fencepost('nonsense')
expect_message('log, restart, show, spec, tests')
local completions = table.concat(vim.fn.getcompletion('Fencepost s', 'cmdline'), ' ')
assert(completions == 'show spec', completions)

local source = t.open('clinic.py', 'missing-boundary')
t.wait_for('the lens', function()
  return vim.inspect(vim.lsp.codelens.get({ bufnr = source })):find('2 of 4') ~= nil
end)
go_to('triage(')
vim.cmd.Fencepost('show')
t.close_float('99')
go_to('return')
vim.cmd.Fencepost('show')
t.close_float('99')
go_to('triage(')
vim.lsp.codelens.run()
t.wait_until_shown('test_clinic.py')

go_to('^$')
vim.cmd.Fencepost('spec')
expect_message('nothing to do here')
go_to('dose_mg(')
vim.cmd.Fencepost('tests')
t.wait_until_shown('test_clinic.py')

local old = vim.lsp.get_clients({ name = 'fencepost' })[1]
vim.cmd.Fencepost('restart')
t.wait_for('a new server', function()
  local clients = vim.lsp.get_clients({ name = 'fencepost' })
  return #clients == 1 and clients[1].id ~= old.id and clients[1].attached_buffers[source] ~= nil
end)

vim.lsp.get_clients({ name = 'fencepost' })[1]:stop(true)
t.wait_for('the server to die', function()
  return #vim.lsp.get_clients({ name = 'fencepost' }) == 0
end)
assert(t.health():find('No server is running'), 'the health report does not warn')
vim.cmd.bwipeout()
vim.cmd.Fencepost('restart')
t.wait_for('a server again', function()
  return #vim.lsp.get_clients({ name = 'fencepost', bufnr = source }) == 1
end)

go_to('triage(')
vim.cmd.Fencepost('spec')
t.wait_for('the spec', function()
  return vim.bo.filetype == 'fence'
end)
vim.cmd.wall()

vim.cmd.edit('unbound.fence')
vim.api.nvim_buf_set_lines(0, 0, -1, false, { 'spec a {', '  input n: int in [1..5]', '}' })
t.wait_for('the server for the spec', function()
  return #vim.lsp.get_clients({ name = 'fencepost', bufnr = 0 }) == 1
end)
vim.cmd.Fencepost('tests')
expect_message('a spec needs `for`')

vim.cmd.Fencepost('log')
assert(vim.api.nvim_buf_get_name(0) == vim.lsp.log.get_filename(), 'the log is not shown')
vim.cmd.help('fencepost-settings')
assert(vim.api.nvim_get_current_line():find('SETTINGS'), 'the help tag leads elsewhere')
print(t.health())
