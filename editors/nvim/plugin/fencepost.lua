if vim.g.loaded_fencepost then
  return
end
vim.g.loaded_fencepost = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('Fencepost needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

vim.filetype.add({ extension = { acts = 'acts', fence = 'fence', pict = 'pict', tsl = 'tsl' } })
vim.filetype.add({ extension = { dmn = 'dmn' } })
vim.filetype.add({ extension = { plantuml = 'plantuml', puml = 'plantuml', scxml = 'scxml' } })
vim.lsp.enable('fencepost')

vim.api.nvim_create_autocmd('LspAttach', {
  group = vim.api.nvim_create_augroup('fencepost', {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'fencepost' and vim.g.fencepost_lenses ~= false then
      require('fencepost').show_lenses(event.buf)
    end
  end,
})

vim.api.nvim_create_user_command('Fencepost', function(call)
  require('fencepost').run(call.args)
end, {
  nargs = 1,
  desc = 'Tests, a spec or the partitions for the function at the cursor',
  complete = function(start)
    return require('fencepost').complete(start)
  end,
})
