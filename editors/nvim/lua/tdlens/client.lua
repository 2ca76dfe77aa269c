-- Finds a buffer's LSP client, sends the server's custom requests, and handles its notifications.
local M = {}

---@param buf integer
---@return vim.lsp.Client?
function M.get(buf)
  return vim.lsp.get_clients({ bufnr = buf, name = 'tdlens' })[1]
end

--- The buffer's client. Tells the user if there is none.
---@param buf integer
---@return vim.lsp.Client?
function M.expect(buf)
  local client = M.get(buf)
  if not client then
    vim.notify('tdlens is not attached to this buffer. See :checkhealth tdlens', vim.log.levels.WARN)
  end
  return client
end

--- Sends one of the server's own requests about a buffer.
---@param client vim.lsp.Client
---@param buf integer
---@param method string
---@param params table
---@param handler lsp.Handler
---@return boolean sent
function M.request(client, buf, method, params, handler)
  params.textDocument = vim.lsp.util.make_text_document_params(buf)
  ---@diagnostic disable-next-line: param-type-mismatch (the type lists only the standard methods)
  return (client:request(method, params, handler, buf))
end

---@param buf integer
local function show_code_lenses(buf)
  if vim.fn.has('nvim-0.12') == 0 then
    ---@diagnostic disable-next-line: deprecated
    vim.lsp.codelens.refresh({ bufnr = buf })
  elseif not vim.b[buf].tdlens_root then
    -- Enable the lenses only after the first analysis. Neovim then refreshes them itself, and the user may turn them
    -- off.
    vim.lsp.codelens.enable(true, { bufnr = buf })
  end
end

--- Shows the file that a code action has written to.
---@param location lsp.Location
---@param client_id integer
function M.show_file(location, client_id)
  vim.lsp.util.show_document(location, assert(vim.lsp.get_client_by_id(client_id)).offset_encoding, { focus = true })
  -- Neovim creates a new file empty, and puts its text only into the buffer.
  if vim.fn.getfsize(vim.uri_to_fname(location.uri)) == 0 then
    vim.cmd('silent write')
  end
end

--- Handles `tdlens/didAnalyze`.
---@param params { uri: string, root: string }
---@param client_id integer
function M.did_analyze(params, client_id)
  local buf = vim.uri_to_bufnr(params.uri)
  if not vim.lsp.buf_is_attached(buf, client_id) then
    return
  end
  show_code_lenses(buf)
  vim.b[buf].tdlens_root = vim.uri_to_fname(params.root)
  vim.api.nvim_exec_autocmds('User', { pattern = 'TdlensAnalyzed', modeline = false, data = { buf = buf } })
end

return M
