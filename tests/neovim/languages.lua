-- Prints the code of the first finding in each file named.

local t = require('helpers')

for _, file in ipairs(arg) do
  print(vim.diagnostic.get(t.open(file, 'unreachable'))[1].code)
end
