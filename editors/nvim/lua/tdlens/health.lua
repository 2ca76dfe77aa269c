-- Implements `:checkhealth tdlens`, which checks the server binary, the attached buffers and the tree-sitter parser.
local parser = require('tdlens.parser')

local health = vim.health
local M = {}

local function check_server()
  health.start('Server')
  local command = vim.lsp.config.tdlens.cmd
  if type(command) ~= 'table' then
    health.info('A function starts the server, so it is not checked')
    return
  end
  local binary = vim.fn.exepath(command[1])
  if binary == '' then
    health.error(('`%s` was not found'):format(command[1]), {
      'Run `cargo install --locked --path server/tdlens` in the tdlens checkout,',
      "or name the binary: vim.lsp.config('tdlens', { cmd = { '/path/to/tdlens', 'lsp' } })",
    })
    return
  end
  local result = vim.system({ binary, '--version' }, { text = true }):wait(30000)
  if result.code == 0 and vim.startswith(result.stdout, 'tdlens ') then
    health.ok(('%s at %s'):format(vim.trim(result.stdout), binary))
  else
    health.error(binary .. ' does not run as tdlens', 'Install it again.')
  end
end

local function check_clients()
  health.start('Buffers')
  local clients = vim.lsp.get_clients({ name = 'tdlens' })
  if #clients == 0 then
    health.warn('The server is not running', "Call vim.lsp.enable('tdlens') and open a .td file.")
  end
  for _, client in ipairs(clients) do
    for buf in pairs(client.attached_buffers) do
      local root = vim.b[buf].tdlens_root
      health.ok(('%s: %s'):format(vim.fn.bufname(buf), root and 'analysed within ' .. root or 'being analysed'))
    end
  end
end

local function check_parser()
  health.start('Tree-sitter')
  local advice = ('Run :TdlensBuildParser, which needs `%s`.'):format(parser.compiler()[1])
  if not parser.is_installed() then
    health.warn('The parser is not built, so there is no syntax highlighting and there are no folds', advice)
    return
  end
  health.ok('The parser is built')
  for _, name in ipairs({ 'highlights', 'folds' }) do
    local is_valid, query = pcall(vim.treesitter.query.get, parser.LANGUAGE, name)
    if is_valid and query then
      health.ok(('The %s query loads'):format(name))
    else
      health.error(('The %s query does not load: %s'):format(name, query or 'it is missing'), advice)
    end
  end
end

function M.check()
  if vim.fn.has('nvim-0.11') == 0 then
    health.error('tdlens needs Neovim 0.11 or later')
    return
  end
  check_server()
  check_clients()
  check_parser()
end

return M
