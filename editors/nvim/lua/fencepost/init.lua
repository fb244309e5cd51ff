-- The :Fencepost command, and the lenses.

local M = {}

local function warn(message)
  vim.notify('Fencepost: ' .. message, vim.log.levels.WARN)
end

local NOTHING = 'nothing to do here; put the cursor in a function or spec that has conditions'
local UNBOUND = 'no tests to write here; a spec needs `for` and the function that it describes'

--- Asks the server about the cursor's place, and passes on an answer that is not empty.
local function ask(method, more_params, if_empty, on_answer)
  local client = vim.lsp.get_clients({ name = 'fencepost', bufnr = 0 })[1]
  if not client then
    return warn('the server is not running for this buffer; see :checkhealth fencepost')
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.range = { start = params.position, ['end'] = params.position }
  client:request(method, vim.tbl_extend('error', params, more_params), function(failure, answer)
    if failure then
      warn(failure.message)
    elseif not answer or vim.tbl_isempty(answer) then
      warn(if_empty)
    else
      on_answer(answer)
    end
  end)
end

--- Applies the server's first action of a kind.
local function act(kind, if_none)
  local context = { only = { kind }, diagnostics = {} }
  ask('textDocument/codeAction', { context = context }, if_none, function(actions)
    local function is_first(action)
      return action.title == actions[1].title
    end
    vim.lsp.buf.code_action({ context = context, filter = is_first, apply = true })
  end)
end

local commands = {}

function commands.tests()
  act('refactor.generate.tests', vim.bo.filetype == 'fence' and UNBOUND or NOTHING)
end

function commands.spec()
  act('refactor.generate.spec', NOTHING)
end

function commands.show()
  ask('fencepost/preview', {}, NOTHING, function(hover)
    local lines = vim.lsp.util.convert_input_to_markdown_lines(hover.contents)
    vim.lsp.util.open_floating_preview(lines, 'markdown', { focus_id = 'fencepost' })
  end)
end

function commands.restart()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'fencepost' })) do
    client:stop()
    for buffer in pairs(client.attached_buffers) do
      vim.lsp.buf_detach_client(buffer, client.id)
    end
  end
  -- As when a file is opened, so that it also works after the server has died.
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) then
      vim.api.nvim_buf_call(buffer, function()
        vim.api.nvim_exec_autocmds('FileType', { group = 'nvim.lsp.enable', buffer = buffer })
      end)
    end
  end
end

function commands.log()
  vim.cmd.split(vim.fn.fnameescape(vim.lsp.log.get_filename()))
end

function M.complete(start)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, vim.tbl_keys(commands))
  table.sort(names)
  return names
end

function M.run(name)
  local command = commands[vim.trim(name)]
  if not command then
    return warn(('%s is not one of %s'):format(name, table.concat(M.complete(''), ', ')))
  end
  command()
end

function M.show_lenses(buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  -- Neovim 0.11 does not refresh them itself.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ 'BufEnter', 'InsertLeave', 'TextChanged' }, {
    group = vim.api.nvim_create_augroup('fencepost.lenses.' .. buffer, {}),
    buffer = buffer,
    callback = refresh,
  })
  refresh()
end

return M
