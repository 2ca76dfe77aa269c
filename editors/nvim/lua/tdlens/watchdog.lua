-- Detects a hung server by pinging it, and implements :TdlensRestart. A healthy server answers a ping at once, even
-- during a long evaluation.
local M = {}

local INTERVAL = 2000
--- Counting intervals instead of elapsed time avoids a false alarm when a laptop wakes from sleep.
local MAX_SILENT_INTERVALS = 5

M.MESSAGE = 'The server is not responding. :TdlensRestart starts it again.'

--- For each watched client's id, the intervals that have begun since its ping was sent. 0 if no ping is outstanding.
---@type table<integer, integer>
local silent_intervals = {}

---@param client vim.lsp.Client
---@return boolean
function M.is_hung(client)
  return (silent_intervals[client.id] or 0) > MAX_SILENT_INTERVALS
end

local function announce()
  vim.api.nvim_exec_autocmds('User', { pattern = 'TdlensServerState', modeline = false })
end

---@param client vim.lsp.Client
local function tick(client)
  if client:is_stopped() then
    silent_intervals[client.id] = nil
    return
  end
  silent_intervals[client.id] = silent_intervals[client.id] + 1
  if silent_intervals[client.id] == 1 then
    ---@diagnostic disable-next-line: param-type-mismatch (the type lists only the standard methods)
    client.rpc.request('tdlens/ping', vim.empty_dict(), function()
      local was_hung = M.is_hung(client)
      silent_intervals[client.id] = 0
      if was_hung then
        vim.notify('tdlens: The server is responding again.')
        announce()
      end
    end)
  elseif silent_intervals[client.id] == MAX_SILENT_INTERVALS + 1 then
    vim.notify('tdlens: ' .. M.MESSAGE, vim.log.levels.WARN)
    announce()
  end
  vim.defer_fn(function()
    tick(client)
  end, INTERVAL)
end

---@param client vim.lsp.Client
function M.watch(client)
  if not silent_intervals[client.id] then
    silent_intervals[client.id] = 0
    tick(client)
  end
end

--- Stops all our clients, without waiting for them, and starts new ones for their buffers.
function M.restart()
  for _, id in ipairs(vim.tbl_keys(silent_intervals)) do
    local client = vim.lsp.get_client_by_id(id)
    local buffers = vim.tbl_keys(client and not client:is_stopped() and client.attached_buffers or {})
    if client and #buffers > 0 then
      for _, buf in ipairs(buffers) do
        vim.lsp.buf_detach_client(buf, id)
      end
      client:stop(true)
      local function is_new(other)
        return other.id > id and other.name == client.name and other.root_dir == client.root_dir
      end
      for _, buf in ipairs(buffers) do
        vim.lsp.start(client.config, { bufnr = buf, reuse_client = is_new })
      end
    end
  end
end

return M
