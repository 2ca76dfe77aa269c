-- Navigates from a preview or a hover back to the source. Implements go-to-definition there, and :TdlensWhy.
local server = require('tdlens.client')

local api = vim.api
local M = {}

--- For each buffer that shows a preview or a hover, a function that gives the window of its source.
---@type table<integer, fun(): integer>
local source_windows = {}

--- Sends a request about the cursor's place, which is in a preview, a hover or a source file.
---@param method string
---@param params table
---@param handler fun(result: any, client: vim.lsp.Client, source_win: integer)
local function request_at_cursor(method, params, handler)
  local source_window = source_windows[api.nvim_get_current_buf()]
  local win = source_window and source_window() or api.nvim_get_current_win()
  local buf = api.nvim_win_is_valid(win) and api.nvim_win_get_buf(win) or api.nvim_get_current_buf()
  local client = server.expect(buf)
  if not client then
    return
  end
  params.position = vim.lsp.util.make_position_params(0, client.offset_encoding).position
  params.text = source_window and table.concat(api.nvim_buf_get_lines(0, 0, -1, true), '\n')
  server.request(client, buf, method, params, function(err, result)
    if err then
      return vim.notify('tdlens: ' .. err.message, vim.log.levels.ERROR)
    end
    handler(result, client, win)
  end)
end

local function go_to_definition()
  request_at_cursor('tdlens/previewDefinition', {}, function(locations, client, source_win)
    if not locations or #locations == 0 then
      return vim.notify('tdlens: There is no place or known name at the cursor.')
    end
    if #locations > 1 then
      local items = vim.lsp.util.locations_to_items(locations, client.offset_encoding)
      vim.fn.setqflist({}, ' ', { title = 'Definitions', items = items })
    end
    api.nvim_set_current_win(source_win)
    vim.lsp.util.show_document(locations[1], client.offset_encoding, { focus = true })
  end)
end

--- Maps the keys that jump from a location or name in a preview or hover buffer to the source.
---@param buf integer
---@param source_window fun(): integer
function M.attach(buf, source_window)
  source_windows[buf] = source_window
  for _, keys in ipairs({ '<CR>', 'gd', '<C-]>' }) do
    vim.keymap.set('n', keys, go_to_definition, { buffer = buf, desc = 'Go to the place or name at the cursor' })
  end
end

--- Underlines what looks like `File.td:12` in a window.
---@param win integer
function M.underline_places(win)
  vim.fn.matchadd('Underlined', [[\v[[:alnum:]_./-]+\.(td|h|def):\d+]], 10, -1, { window = win })
end

--- Lists, in the quickfix window, the steps by which the field at the cursor got its value.
---@param record? string which record is meant, if the field is one of several
function M.why(record)
  request_at_cursor('tdlens/why', { record = record }, function(trail, client)
    if not trail then
      return vim.notify('tdlens: Put the cursor on a field, in a file or in the preview.')
    elseif #trail.records > 0 then
      return vim.ui.select(trail.records, { prompt = trail.title }, function(choice)
        if choice then
          M.why(choice)
        end
      end)
    end
    local items = vim.tbl_map(function(step)
      local item = vim.lsp.util.locations_to_items({ step.location }, client.offset_encoding)[1]
      return { filename = item.filename, lnum = item.lnum, col = item.col, text = step.text }
    end, trail.steps)
    vim.fn.setqflist({}, ' ', { title = trail.title, items = items })
    vim.cmd('botright copen')
  end)
end

return M
