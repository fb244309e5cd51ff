return {
  cmd = { 'fencepost', 'lsp' },
  filetypes = {
    'fence',
    'go',
    'java',
    'javascript',
    'javascriptreact',
    'python',
    'rust',
    'typescript',
    'typescriptreact',
  },
  root_markers = { 'fencepost.toml', '.git' },
}
