-- The tree-sitter parser of .fence files. It is compiled into the cache on first use.

local M = {}

local plugin = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h')
local sources = vim.fs.joinpath(plugin, 'tree-sitter-fence', 'src')
local source = vim.fs.joinpath(sources, 'parser.c')

--- The words of the command that compiles C, if there is one.
local function compiler()
  return vim
    .iter({ vim.env.CC or '', 'cc', 'gcc', 'clang', 'zig cc' })
    :map(function(command)
      return vim.split(vim.trim(command), '%s+')
    end)
    :find(function(words)
      return vim.fn.executable(words[1]) == 1
    end)
end

local function compile(library)
  local command = compiler() or error('no C compiler was found', 0)
  -- Another Neovim must never load a half-written library.
  local draft = ('%s.%d'):format(library, vim.uv.os_getpid())
  vim.fn.mkdir(vim.fs.dirname(library), 'p')
  vim.list_extend(command, { '-shared', '-I', sources, source, '-o', draft })
  if vim.fn.has('win32') == 0 then
    table.insert(command, '-fPIC')
  end
  local result = vim.system(command, { text = true }):wait()
  if result.code ~= 0 then
    error(('%s failed: %s'):format(command[1], result.stderr), 0)
  end
  assert(vim.uv.fs_rename(draft, library))
end

local function add_language()
  local version = vim.fn.sha256(table.concat(vim.fn.readfile(source))):sub(1, 16)
  local library = vim.fs.joinpath(vim.fn.stdpath('cache'), 'fencepost', version .. '.so')
  if not vim.uv.fs_stat(library) then
    compile(library)
  end
  assert(vim.treesitter.language.add('fence', { path = library }))
end

local is_loaded, reason

--- Whether the parser can be used and, if not, why. It is tried once.
function M.load()
  if is_loaded == nil then
    is_loaded, reason = pcall(add_language)
  end
  return is_loaded, reason
end

return M
