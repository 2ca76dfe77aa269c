-- Tests for `nvim -l`, and a terminal in which they type into an editor and read its screen.
local M = {}

local TIMEOUT = 120 * 1000

--- Runs a test now. Each may build on those before it, so the first failure ends the script.
---@param name string
---@param body fun()
function M.test(name, body)
  local passed, failure = xpcall(body, debug.traceback)
  io.stdout:write(passed and ('ok    %s\n'):format(name) or ('FAIL  %s\n%s\n'):format(name, failure))
  io.stdout:flush()
  if not passed then
    os.exit(1)
  end
end

function M.equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)))
end

---@param path string
---@param text string
function M.write(path, text)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  vim.fn.writefile(vim.split(text, '\n'), path)
end

--- The first code block of docs/editors.md that contains `needle`, so that the manual's own lines are tested.
---@param needle string
---@return string
function M.documented(needle)
  for block in table.concat(vim.fn.readfile('docs/editors.md'), '\n'):gmatch('```%a+\n(.-)```') do
    if block:find(needle, 1, true) then
      return block
    end
  end
  error('no code block of docs/editors.md has ' .. needle)
end

---@class Terminal
---@field private buf integer
---@field private job integer
local Terminal = {}
Terminal.__index = Terminal

--- Starts a program in the folder with the test files.
---@param command string[]
---@return Terminal
function M.start(command)
  vim.o.columns, vim.o.lines = 200, 50
  -- Without a user interface, the first window keeps its 80 columns.
  local size = { relative = 'editor', row = 0, col = 0, width = vim.o.columns, height = vim.o.lines }
  vim.api.nvim_open_win(vim.api.nvim_create_buf(false, true), true, size)
  local job = vim.fn.jobstart(command, { term = true, cwd = vim.env.WORKSPACE })
  return setmetatable({ buf = vim.api.nvim_get_current_buf(), job = job }, Terminal)
end

---@param keys string
function Terminal:type(keys)
  vim.fn.chansend(self.job, keys)
end

---@return string
function Terminal:screen()
  return table.concat(vim.api.nvim_buf_get_lines(self.buf, 0, -1, true), '\n')
end

---@private
---@param text string
---@param is_shown boolean
function Terminal:await(text, is_shown)
  local function holds()
    return (self:screen():find(text, 1, true) ~= nil) == is_shown
  end
  if not vim.wait(TIMEOUT, holds, 20) then
    error(('%q never %s:\n%s'):format(text, is_shown and 'showed' or 'went', self:screen()))
  end
end

---@param text string
function Terminal:see(text)
  self:await(text, true)
end

---@param text string
function Terminal:see_no(text)
  self:await(text, false)
end

---@param keys string the keys that end the program
function Terminal:quit(keys)
  self:type(keys)
  M.equal(vim.fn.jobwait({ self.job }, TIMEOUT), { 0 })
end

return M
