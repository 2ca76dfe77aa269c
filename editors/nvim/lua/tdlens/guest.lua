-- Attaches tdlens to buffers of LLVM IR and C++. Other servers own those buffers, and tdlens only adds a few features.
--
-- Neovim stores a server's capabilities for a whole client, and not for each buffer. So each language gets a client of
-- its own, which offers nothing that would compete with the other server, such as formatting or renaming.
local M = {}

local SHARED = { 'positionEncoding', 'textDocumentSync', 'hoverProvider', 'definitionProvider' }
local CAPABILITIES = {
  cpp = SHARED,
  ir = vim.list_extend({ 'inlayHintProvider', 'codeActionProvider' }, SHARED),
}

--- The top of the LLVM checkout that holds a buffer's file.
---@param buf integer
---@return string?
local function checkout(buf)
  for folder in vim.fs.parents(vim.api.nvim_buf_get_name(buf)) do
    if vim.uv.fs_stat(folder .. '/llvm/include/llvm/IR') then
      return folder
    end
  end
end

---@param buf integer
---@return boolean
local function has_calls(buf)
  return vim.api.nvim_buf_call(buf, function()
    return vim.fn.search([[\Cdx\.op\.]], 'cnw') > 0
  end)
end

--- Attaches the language's client, if tdlens is enabled and can have an answer for the buffer.
---@param buf integer
---@param language 'cpp'|'ir'
function M.attach(buf, language)
  local config = vim.lsp.config.tdlens
  -- Neovim cannot tell whether a server is enabled before 0.11.2.
  if not config or vim.bo[buf].buftype ~= '' or (vim.lsp.is_enabled and not vim.lsp.is_enabled('tdlens')) then
    return
  end
  local top = checkout(buf)
  if not top and not (language == 'ir' and has_calls(buf)) then
    return
  end
  vim.lsp.start({
    name = 'tdlens-' .. language,
    cmd = config.cmd,
    settings = config.settings,
    root_dir = top or vim.fs.root(buf, { 'tdlens.toml', '.git' }),
    on_init = function(client)
      for name in pairs(client.server_capabilities) do
        if not vim.list_contains(CAPABILITIES[language], name) then
          client.server_capabilities[name] = nil
        end
      end
    end,
  }, { bufnr = buf })
end

return M
