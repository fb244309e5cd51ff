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

go_to('triage(')
vim.cmd.Fencepost('spec')
t.wait_for('the spec', function()
  return vim.bo.filetype == 'fence'
end)
vim.cmd.wall()

vim.cmd.Fencepost('log')
assert(vim.api.nvim_buf_get_name(0) == vim.lsp.log.get_filename(), 'the log is not shown')
vim.cmd.help('fencepost-settings')
assert(vim.api.nvim_get_current_line():find('SETTINGS'), 'the help tag leads elsewhere')
print(t.health())
