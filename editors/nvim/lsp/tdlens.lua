-- The configuration that `vim.lsp.enable('tdlens')` loads.
---@type vim.lsp.Config
return {
  cmd = { 'tdlens', 'lsp' },
  filetypes = { 'tablegen' },
  root_markers = { 'tdlens.toml', '.git' },
  -- Asks for `tdlens/didAnalyze`, and for code lenses that open our own preview.
  capabilities = { experimental = { tdlens = true } },
  commands = {
    ['tdlens.showPreview'] = function(command, context)
      local position = command.arguments[2] --[[@as lsp.Position]]
      require('tdlens.preview').open_at(context.bufnr, position)
    end,
    ['tdlens.showFile'] = function(command, context)
      require('tdlens.client').show_file(command.arguments[1] --[[@as lsp.Location]], context.client_id)
    end,
  },
  handlers = {
    ---@param params { uri: string, root: string }
    ['tdlens/didAnalyze'] = function(_, params, context)
      require('tdlens.client').did_analyze(params, context.client_id)
    end,
  },
}
