return {
  cmd = { 'fencepost', 'lsp' },
  filetypes = {
    'acts',
    'fence',
    'go',
    'java',
    'javascript',
    'javascriptreact',
    'pict',
    'python',
    'rust',
    'tsl',
    'typescript',
    'typescriptreact',
  },
  root_markers = { 'fencepost.toml', '.git' },
}
