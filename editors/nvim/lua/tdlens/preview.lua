-- :TdlensPreview and :TdlensDiff: a split that shows what the statement at the cursor expands to, or what has changed.
local navigation = require('tdlens.navigation')
local server = require('tdlens.client')
local watchdog = require('tdlens.watchdog')

local api = vim.api
local M = {}

---@class tdlens.Preview
---@field title string
---@field language 'llvm'|'opencl'|'hlsl'|'tablegen'|'diff'
---@field text string

---@type tdlens.Preview
local NOTHING = {
  title = 'Move the cursor to a definition to see what it expands to.',
  language = 'tablegen',
  text = '',
}

-- Each source buffer has one extmark, at the last position that had a preview. That preview stays visible while the
-- cursor is between statements. If there is no extmark yet, the whole file is previewed.
local anchors = api.nvim_create_namespace('tdlens.preview')
local ANCHOR = 1

local preview_buf = -1
local source_win = -1
--- The client with a request in flight. Only one request is sent at a time, so no debounce is needed and responses
--- cannot arrive out of order.
---@type vim.lsp.Client?
local awaited
local is_stale = false
local shows_changes = false

local COMMENTS = { llvm = '; ', diff = '# ' }

---@param preview tdlens.Preview
local function show(preview)
  local heading = (COMMENTS[preview.language] or '// ') .. preview.title
  local lines = vim.split(heading .. '\n\n' .. preview.text, '\r?\n', { trimempty = true })
  local previous = api.nvim_buf_get_lines(preview_buf, 0, -1, true)
  if vim.deep_equal(lines, previous) then
    return
  end
  local options = vim.bo[preview_buf]
  options.modifiable = true
  api.nvim_buf_set_lines(preview_buf, 0, -1, true, lines)
  options.modifiable = false
  if options.filetype ~= preview.language then
    options.filetype = preview.language
    if preview.language == 'llvm' then
      options.syntax = 'tdlens_llvm'
    elseif preview.language == 'hlsl' then
      options.syntax = 'cpp' -- Neovim has no syntax file for HLSL.
    end
  end
  for _, win in ipairs(vim.fn.win_findbuf(preview_buf)) do
    -- A window that was scrolled past the end of a shorter text would show only its last line.
    if lines[1] ~= previous[1] or vim.fn.line('w0', win) >= #lines then
      api.nvim_win_set_cursor(win, { 1, 0 })
    end
  end
end

---@param client vim.lsp.Client
---@param buf integer
---@param place integer[] a row and a byte column from 0, or nothing for the whole file
---@param done fun(preview: tdlens.Preview?)
local function preview_at(client, buf, place, done)
  local row, column = place[1], place[2]
  local line = row and api.nvim_buf_get_lines(buf, row, row + 1, false)[1]
  local position = line and { line = row, character = vim.str_utfindex(line, client.offset_encoding, column, false) }
  server.request(client, buf, 'tdlens/preview', { position = position }, function(_, preview)
    done(preview)
  end)
end

local function refresh()
  if not api.nvim_buf_is_valid(preview_buf) or not api.nvim_win_is_valid(source_win) then
    return
  end
  local buf = api.nvim_win_get_buf(source_win)
  local client = server.get(buf)
  if not client then
    return
  elseif watchdog.is_hung(client) then
    return show({ title = watchdog.MESSAGE, language = 'tablegen', text = '' })
  elseif awaited == client then
    is_stale = true
    return
  end
  awaited, is_stale = client, false

  ---@param preview tdlens.Preview?
  local function finish(preview)
    awaited = nil
    if api.nvim_buf_is_valid(preview_buf) then
      show(preview or NOTHING)
    end
    if is_stale then
      refresh()
    end
  end

  if shows_changes then
    server.request(client, buf, 'tdlens/diff', {}, function(_, changes)
      finish(changes)
    end)
    return
  end
  local row, column = unpack(api.nvim_win_get_cursor(source_win))
  preview_at(client, buf, { row - 1, column }, function(preview)
    if not api.nvim_buf_is_loaded(buf) then
      finish(nil)
    elseif preview then
      api.nvim_buf_set_extmark(buf, anchors, row - 1, column, { id = ANCHOR, strict = false })
      finish(preview)
    else
      preview_at(client, buf, api.nvim_buf_get_extmark_by_id(buf, anchors, ANCHOR, {}), finish)
    end
  end)
end

---@param args? { event: string }
local function follow(args)
  -- The changes are the same wherever the cursor is.
  local is_idle = shows_changes and args and vim.startswith(args.event, 'CursorMoved')
  if not is_idle and server.get(api.nvim_get_current_buf()) then
    source_win = api.nvim_get_current_win()
    refresh()
  end
end

local function create_buffer()
  preview_buf = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(preview_buf, 'tdlens://preview')
  vim.bo[preview_buf].bufhidden = 'wipe'
  vim.bo[preview_buf].undolevels = -1
  vim.keymap.set('n', 'q', '<Cmd>quit<CR>', { buffer = preview_buf, desc = 'Close the preview' })
  navigation.attach(preview_buf, function()
    return source_win
  end)

  local group = api.nvim_create_augroup('tdlens.preview', {})
  local changes = { 'BufEnter', 'CursorMoved', 'CursorMovedI', 'TextChanged', 'TextChangedI' }
  api.nvim_create_autocmd(changes, { group = group, callback = follow })
  -- These events cover the changes that are not edits of the buffer: another root, a changed include or a changed
  -- setting.
  api.nvim_create_autocmd('User', {
    group = group,
    pattern = { 'TdlensAnalyzed', 'TdlensServerState' },
    callback = refresh,
  })
  api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = preview_buf,
    callback = function()
      api.nvim_del_augroup_by_id(group)
    end,
  })
end

---@param mods? { horizontal?: boolean, split?: string }
local function open_window(mods)
  mods = mods or {}
  local is_before = mods.split == 'aboveleft' or mods.split == 'topleft'
  local sides = mods.horizontal and { 'above', 'below' } or { 'left', 'right' }
  local win = api.nvim_open_win(preview_buf, false, { split = sides[is_before and 1 or 2] })
  local options = vim.wo[win][0]
  options.number, options.relativenumber, options.signcolumn = false, false, 'no'
  options.wrap, options.linebreak, options.breakindent, options.breakindentopt = true, true, true, 'shift:4'
  options.foldenable, options.spell, options.winfixbuf = false, false, true
  navigation.underline_places(win)
end

--- Opens the preview beside the current window, unless this tab page shows it already.
---@param mods? { horizontal?: boolean, split?: string } as in `:horizontal aboveleft TdlensPreview`
---@param changes? boolean whether to show the changes since the last commit
function M.open(mods, changes)
  if not server.expect(api.nvim_get_current_buf()) then
    return
  end
  shows_changes = changes or false
  if not api.nvim_buf_is_valid(preview_buf) then
    create_buffer()
  end
  if vim.fn.bufwinid(preview_buf) == -1 then
    open_window(mods)
  end
  follow()
end

--- Opens the preview for a code lens.
---@param buf integer
---@param position lsp.Position
function M.open_at(buf, position)
  local client = server.expect(buf)
  if client then
    local location = { uri = vim.uri_from_bufnr(buf), range = { start = position, ['end'] = position } }
    vim.lsp.util.show_document(location, client.offset_encoding, { focus = true })
    M.open()
  end
end

return M
