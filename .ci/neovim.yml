# Neovim's globals, for the Lua linter.
base: lua51
globals:
  vim:
    any: true
