-- Prints as JSON, for each file named, whether its tree has an error and what is captured where.

assert(require('fencepost.parser').load())
local query = vim.treesitter.query.get('fence', 'highlights')

local files = {}
for _, name in ipairs(arg) do
  local text = table.concat(vim.fn.readfile(name, 'b'), '\n')
  local root = vim.treesitter.get_string_parser(text, 'fence'):parse()[1]:root()
  local captures = {}
  for id, node in query:iter_captures(root, text) do
    table.insert(captures, { query.captures[id], node:range() })
  end
  files[name] = { has_error = root:has_error(), captures = captures }
end
io.write(vim.json.encode(files))
