-- Builds tree-sitter-td, and uses it for highlighting and folds.
local M = {}

M.LANGUAGE = 'td'

local this_file = vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2))
local grammar = vim.fs.normalize(this_file .. '/../../../../../tree-sitter-td')
local site = vim.fs.joinpath(vim.fn.stdpath('data') --[[@as string]], 'site')

---@return boolean
function M.is_installed()
  return vim.treesitter.language.add(M.LANGUAGE) == true
end

---@return string[] command
function M.compiler()
  return vim.split(vim.env.CC or 'cc', ' ', { trimempty = true })
end

--- Turns highlighting and folds on in the current buffer, if the parser is built.
function M.attach()
  if not M.is_installed() then
    return
  end
  -- Register only once our parser is built. Until then the file type may use another parser.
  vim.treesitter.language.register(M.LANGUAGE, 'tablegen')
  vim.treesitter.start(0, M.LANGUAGE)
  local window = vim.wo[0][0]
  window.foldmethod = 'expr'
  window.foldexpr = 'v:lua.vim.treesitter.foldexpr()'
  if vim.o.foldlevelstart < 0 then
    window.foldlevel = 99
  end
end

--- Windows lets a loaded library be renamed, but neither replaced nor deleted. A later build deletes it.
---@param library string
local function move_aside(library)
  local folder = vim.fs.dirname(library)
  vim.uv.fs_rename(library, ('%s/tdlens-old-%d.tmp'):format(folder, vim.uv.hrtime()))
  for name in vim.fs.dir(folder) do
    if vim.startswith(name, 'tdlens-old-') then
      os.remove(vim.fs.joinpath(folder, name))
    end
  end
end

---@return string? failure
local function compile()
  local command = M.compiler()
  if vim.fn.executable(command[1]) == 0 then
    return ('there is no C compiler `%s`. Install one, or name it in $CC.'):format(command[1])
  end
  local library = ('%s/parser/%s.so'):format(site, M.LANGUAGE)
  -- Build to another file and rename it. Writing over the library would crash every Neovim that has it loaded.
  local draft = ('%s/parser/draft-%d.tmp'):format(site, vim.uv.os_getpid())
  vim.fn.mkdir(vim.fs.dirname(library), 'p')
  local is_windows = vim.fn.has('win32') == 1
  vim.list_extend(command, { '-O2', '-shared', '-I.', 'parser.c', 'scanner.c', '-o', draft })
  -- Clang refuses this flag for Windows.
  vim.list_extend(command, is_windows and {} or { '-fPIC' })
  local result = vim.system(command, { cwd = grammar .. '/src', text = true }):wait()
  if result.code ~= 0 then
    return 'the compiler failed.\n' .. result.stderr
  end
  if is_windows then
    move_aside(library)
  end
  return select(2, vim.uv.fs_rename(draft, library))
end

--- Copies the queries along with the parser, because queries of another version might name nodes that this parser
--- lacks.
local function copy_queries()
  local queries = vim.fs.joinpath(site, 'queries', M.LANGUAGE)
  vim.fn.mkdir(queries, 'p')
  for name, kind in vim.fs.dir(grammar .. '/queries') do
    if kind == 'file' then
      assert(vim.uv.fs_copyfile(vim.fs.joinpath(grammar, 'queries', name), vim.fs.joinpath(queries, name)))
    end
  end
end

--- Compiles the parser into Neovim's data folder, and starts it in the open TableGen buffers.
function M.build()
  local failure = compile()
  if failure then
    vim.notify('tdlens: the parser was not built: ' .. failure, vim.log.levels.ERROR)
    return
  end
  copy_queries()
  -- Neovim caches which folders of the runtime path exist. Setting the option clears that cache.
  vim.o.runtimepath = vim.o.runtimepath
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].filetype == 'tablegen' then
      vim.api.nvim_buf_call(buf, M.attach)
    end
  end
  vim.notify('tdlens: installed the parser in ' .. site)
end

return M
