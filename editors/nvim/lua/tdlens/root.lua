-- Implements :TdlensRoot, which lets the user choose the root file in which a buffer is analysed.
local server = require('tdlens.client')

local M = {}

local AUTOMATIC = 'Automatic'

---@type lsp.Handler
local function report_error(err)
  if err then
    vim.notify('tdlens: ' .. err.message, vim.log.levels.ERROR)
  end
end

--- Asks in which root to analyse the current buffer.
function M.select()
  local buf = vim.api.nvim_get_current_buf()
  local client = server.expect(buf)
  if not client then
    return
  end
  ---@param answer { current: string, roots: string[] }?
  server.request(client, buf, 'tdlens/roots', {}, function(err, answer, context)
    if not answer then
      return report_error(err, nil, context)
    end
    ---@param root string
    ---@return string
    local function label(root)
      local name = root == AUTOMATIC and root or vim.fn.fnamemodify(vim.uri_to_fname(root), ':~:.')
      return root == answer.current and name .. ' (current)' or name
    end
    local choices = vim.list_extend(answer.roots, { AUTOMATIC })
    vim.ui.select(choices, { prompt = 'Root file', format_item = label }, function(root)
      if root then
        server.request(client, buf, 'tdlens/setRoot', { root = root == AUTOMATIC and vim.NIL or root }, report_error)
      end
    end)
  end)
end

return M
