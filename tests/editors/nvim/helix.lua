-- Helix, set up as the manual says.
local harness = dofile('tests/editors/nvim/harness.lua')
local test = harness.test

harness.write(vim.env.XDG_CONFIG_HOME .. '/helix/languages.toml', harness.documented('[language-server.tdlens]'))
local helix = harness.start({ 'hx', 'dxil.td' })

test('shows the finding', function()
  helix:see('● 1')
  helix:type(']d')
  helix:see('makeDouble.f64')
end)

test('applies the quick fix', function()
  helix:type(' a')
  helix:see('Suppress')
  helix:type('\r')
  helix:see_no('● 1')
  helix:see('[DoubleTy]')
end)

test('shows the hover', function()
  helix:type('/IsInf\r k')
  helix:see('@dx.op.isSpecialFloat.f16')
end)

test('opens the preview', function()
  helix:type(':lsp-workspace-command tdlens.preview\r')
  helix:see('preview-1.ll')
  helix:see('@dx.op.makeDouble.f64(')
  helix:quit(':quit-all!\r')
end)
