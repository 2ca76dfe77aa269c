-- Implements 'indentexpr'. The text above a new line seldom parses, so this reads only tokens. The server's on-type
-- formatting, in server/syntax/src/format/typing.rs, follows the same rules.
local M = {}

--- One level of nesting: the file, a body in braces, or a bracket. All numbers are columns.
---@class tdlens.Level
---@field is_body boolean
---@field outer integer the column for the level's closing bracket
---@field inner? integer the column for the next statement or element, once an earlier one has set it
---@field head? integer the indentation of the unfinished statement's first line
---@field has_body? boolean whether that statement can have a body
---@field continued? integer the indentation of that statement's latest continuation line
---@field last_if? integer
---@field has_only_operator? boolean the level is a dag whose only token so far is its operator, as in `(ins`

---@param words string
---@return table<string, boolean>
local function set_of(words)
  local set = {}
  for word in words:gmatch('%S+') do
    set[word] = true
  end
  return set
end

local OPENERS, CLOSERS = set_of('{ [ ( <'), set_of('} ] ) >')
local STATEMENTS = set_of('class def defm defset defvar foreach if include let multiclass')
local WITH_BODY, HEADER_ENDS = set_of('class def defset multiclass'), set_of('in then else')
local LONG_TOKENS = { ['[{'] = '}]', ['/*'] = '*/' }

---@param levels tdlens.Level[]
---@param previous string
---@param token string
---@param place { is_first: boolean, indent: integer, column: integer }
local function read(levels, previous, token, place)
  -- A new statement or a `;` closes any brackets that a half-typed line above has left open.
  while (STATEMENTS[token] or token == ';') and not levels[#levels].is_body do
    table.remove(levels)
  end
  if CLOSERS[token] then
    if #levels > 1 and table.remove(levels).is_body then
      levels[#levels].head = nil
    end
    return
  end
  local level = levels[#levels]
  if not level.is_body then
    level.has_only_operator = previous == '(' and not place.is_first and token:find('^[%a_]') ~= nil
    level.inner = place.is_first and place.indent or level.inner or place.column
  elseif not level.head or STATEMENTS[token] or token == 'else' then
    if place.is_first and not HEADER_ENDS[previous] and token ~= 'else' then
      level.inner = place.indent
    end
    level.head = not place.is_first and level.head or place.indent
    level.has_body, level.continued = WITH_BODY[token], nil
    level.last_if = token == 'if' and level.head or level.last_if
  elseif place.is_first then
    level.continued = place.indent
  end
  if token == ';' or previous == 'include' then
    level.head = nil
  elseif OPENERS[token] then
    local owner = token == '{' and (level.has_body or HEADER_ENDS[previous]) and level.head or nil
    table.insert(levels, { is_body = owner ~= nil, outer = owner or place.indent })
  end
end

---@param line string
---@param start integer
---@return string
local function token_at(line, start)
  local two = line:sub(start, start + 1)
  if LONG_TOKENS[two] then
    return two
  elseif two == '//' then
    return line:sub(start)
  end
  local unescaped = line:sub(start):gsub('\\.', '..')
  return unescaped:match('^"[^"]*"?') or unescaped:match('^[%w_$!]+') or two:sub(1, 1)
end

--- Scans the text above a line. Returns the open levels, the last token, and the code block or comment that the line
--- lies in, if any.
---@param number integer
---@return tdlens.Level[], string, { closer: string, number: integer }?
local function scan_above(number)
  -- Start at the nearest unindented record or multiclass. It is at the top level, so nothing above it matters.
  local first = number - 1
  while first > 1 and vim.fn.match(vim.fn.getline(first), [[\v^(def|defm|class|multiclass) .*[:<{;]\s*$]]) < 0 do
    first = first - 1
  end
  local levels, previous, open = { { is_body = true, outer = 0, inner = 0 } }, '', nil
  for row = math.max(first, 1), number - 1 do
    local line, indent = vim.fn.getline(row), vim.fn.indent(row)
    local start = line:find('%S')
    local is_first = open == nil
    while start and not (is_first and line:find('^%s*#%l')) do
      local length
      if open then
        length = (select(2, line:find(open.closer, start, true)) or #line + 1) - start + 1
        open = start + length > #line + 1 and open or nil
      else
        local token = token_at(line, start)
        open = LONG_TOKENS[token] and { closer = LONG_TOKENS[token], number = row } or nil
        if not token:find('^/[/*]') then
          read(levels, previous, token, { is_first = is_first, indent = indent, column = start - 1 })
          previous, is_first = token, false
        end
        length = #token
      end
      start = line:find('%S', start + length)
    end
  end
  return levels, previous, open
end

---@return boolean
local function is_before_code()
  return vim.fn.getline('.'):sub(1, vim.fn.col('.') - 1):find('%S') == nil
end

--- After Enter between `[{` and `}]`, opens a line for the code and leaves `}]` below it.
function M.open_code_block()
  local row, line = vim.fn.line('.'), vim.fn.getline('.')
  if is_before_code() and line:find('^%s*}%]') and vim.fn.getline(row - 1):find('%[{%s*$') then
    local indentation = (' '):rep(vim.fn.indent(row - 1) + vim.fn.shiftwidth())
    vim.fn.append(row - 1, indentation)
    vim.api.nvim_win_set_cursor(0, { row, #indentation })
  end
end

--- The column where a line should start, or -1 to leave it.
---@param number integer
---@return integer
function M.at(number)
  local levels, previous, open = scan_above(number)
  local text, step = vim.trim(vim.fn.getline(number)), vim.fn.shiftwidth()
  local level, first = levels[#levels], token_at(text, 1)
  -- After a comma and Enter, the user is about to type another element. A closing bracket after the cursor was added by
  -- a plugin.
  local awaits_element = previous == ',' and vim.fn.mode() == 'i' and is_before_code()
  if open then
    local is_code, outer = open.closer == '}]', vim.fn.indent(open.number)
    local is_next = is_code and open.number == number - 1
    return is_code and vim.startswith(text, '}]') and outer or is_next and outer + step or -1
  elseif text:find('^#') and not level.head then
    return 0
  elseif CLOSERS[first] and not awaits_element then
    return level.outer
  elseif first == 'else' then
    return level.last_if or -1
  elseif not level.head then
    return not level.has_only_operator and level.inner or level.outer + step
  elseif first == '{' then
    return level.head
  end
  return HEADER_ENDS[previous] and level.head + step or level.continued or level.head + 2 * step
end

return M
