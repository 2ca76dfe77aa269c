-- The plugin, set up as the manual says, in a second Neovim of this version.
local harness = dofile('tests/editors/nvim/harness.lua')
local test = harness.test

-- Unlike Escape, this cannot be read as the start of another key.
local NORMAL = vim.keycode('<C-\\><C-n>')

local init = vim.fn.stdpath('config') .. '/init.lua'
local setup = harness.documented('~/src/tdlens'):gsub('~/src/tdlens', { ['~/src/tdlens'] = vim.uv.cwd() })
harness.write(init, setup .. [[
  function Answer(number, question, expected)
    vim.wait(100 * 1000, function() return tostring(question()) == expected end, 20)
    print(('answer %d: %s.'):format(number, question()))
  end
]])
local nvim = harness.start({ vim.v.progpath, 'dxil.td' })

---@param command string
local function run(command)
  nvim:type((':%s\r'):format(command))
end

local questions = 0

--- Waits until a Lua expression, in the Neovim under test, gives `expected`.
---@param expression string
---@param expected string
local function expect(expression, expected)
  questions = questions + 1
  run(('lua Answer(%d, function() return %s end, %q)'):format(questions, expression, expected))
  nvim:see(('answer %d: %s.'):format(questions, expected))
end

test('shows the finding, with no parser and no settings', function()
  expect('#vim.diagnostic.get(0)', '1')
  expect('vim.diagnostic.get(0)[1].code:match("^dxil")', 'dxil')
end)

test('builds the parser, and highlights and folds with it', function()
  run('silent TdlensBuildParser')
  run('/^def IsInf')
  expect('vim.treesitter.get_parser():lang()', 'td')
  nvim:type('w')
  expect('vim.iter(vim.treesitter.get_captures_at_cursor()):last()', 'constant')
  nvim:type('zc')
  nvim:see('8 lines: def IsInf')
  nvim:type('zo')
end)

test('shows the hover', function()
  nvim:type('K')
  nvim:see('@dx.op.isSpecialFloat.f16')
  nvim:type('gg')
  nvim:see_no('@dx.op.isSpecialFloat.f16')
end)

test('opens a highlighted preview from a code lens', function()
  run('/^def Sin')
  nvim:see('Show 2 declarations')
  run('lua vim.lsp.codelens.run()')
  nvim:see('@dx.op.unary.f32(')
  nvim:type(vim.keycode('<C-w>l'))
  run('call search("@dx")')
  expect('vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name")', 'tdlensFunction')
  nvim:type(vim.keycode('<C-w>h'))
end)

test('updates the preview while typing', function()
  run('call search("HalfTy")')
  nvim:type('iDoubleTy, ')
  nvim:see('@dx.op.unary.f64(')
  nvim:type(NORMAL .. 'u')
  nvim:see_no('@dx.op.unary.f64(')
end)

test('shows the changes of the unsaved text', function()
  run('TdlensDiff')
  nvim:see('no change')
  nvim:type('iDoubleTy, ')
  nvim:see('`Sin`: 1 overload added, for `double`')
  nvim:type(NORMAL .. 'u')
  nvim:see('no change')
  run('TdlensPreview')
  nvim:see_no('no change')
end)

test('follows the cursor', function()
  run('/^def MakeDouble')
  nvim:see('@dx.op.makeDouble(')
  nvim:see_no('@dx.op.unary')
end)

test('applies the quick fix: the finding goes and the preview changes', function()
  expect('#vim.diagnostic.get(0) == 1 and vim.diagnostic.get(0)[1].message:match("makeDouble")', 'makeDouble')
  nvim:type('gg]dgra')
  nvim:see('Type number')
  nvim:type('1\r')
  nvim:see('@dx.op.makeDouble.f64(')
  expect('#vim.diagnostic.get(0)', '0')
end)

test('completes a whole operation, and leaves the cursor in its doc', function()
  run('setlocal completeopt=menuone,noinsert')
  run('lua vim.lsp.completion.enable(true, vim.lsp.get_clients()[1].id, 0)')
  nvim:type('Godef Acos' .. vim.keycode('<C-x><C-o>'))
  nvim:see('DXIL opcode 15')
  nvim:type(vim.keycode('<C-y>'))
  nvim:see('def Acos : DXILOp<15, unary> {')
  nvim:type('Arc cosine.' .. NORMAL)
  expect('vim.trim(vim.fn.getline("."))', 'let Doc = "Arc cosine.";')
  expect('vim.fn.getline("$") .. #vim.diagnostic.get(0)', '}0')
end)

test('shows an OpenCL expansion', function()
  run('edit opencl.td')
  run('/def : Builtin<"popcount"')
  nvim:see('uint16 popcount(uint16)')
  expect('vim.bo[vim.fn.bufnr("tdlens://preview")].filetype', 'opencl')
end)

test('switches the root', function()
  run('edit Registers.td')
  run('/^foreach')
  nvim:see('Size = 16')
  run('TdlensRoot')
  nvim:see('1: Narrow.td (current)')
  nvim:see('2: Wide.td')
  nvim:type('2\r')
  nvim:see('Size = 64')
  expect('vim.fs.basename(vim.b.tdlens_root)', 'Wide.td')
end)

test('closes the preview and opens it by command', function()
  nvim:type(vim.keycode('<C-w>l') .. 'q')
  nvim:see_no('Size = 64')
  run('horizontal TdlensPreview')
  nvim:see('Size = 64')
  expect('vim.fn.winlayout()[1]', 'col')
  run('only')
end)

test('indents each line as it is typed, and formats', function()
  local lines = vim.fn.readfile('tests/editors/typed.td')
  run('edit! typed.td | setlocal formatoptions-=r')
  nvim:type('i' .. table.concat(vim.tbl_map(vim.trim, lines), '\r') .. NORMAL)
  run('write')
  expect('vim.bo.modified', 'false')
  harness.equal(vim.fn.readfile(vim.env.WORKSPACE .. '/typed.td'), lines)
  nvim:type('odef Last:Square ;' .. NORMAL)
  run('lua vim.lsp.buf.format()')
  expect('vim.fn.getline("$")', 'def Last : Square;')
end)

test('has a help file', function()
  run('help :TdlensRoot')
  nvim:see('Select the root file')
  run('close')
end)

test('reports its health', function()
  run('checkhealth tdlens')
  nvim:see('The folds query loads')
  nvim:see('Registers.td: analysed within')
  expect('vim.fn.search([[ERROR\\|WARNING]], "nw")', '0')
  run('lua vim.lsp.config("tdlens", { cmd = { "no-such-tdlens" } })')
  run('checkhealth tdlens')
  nvim:see('`no-such-tdlens` was not found')
  nvim:quit(':qall!\r')
end)
