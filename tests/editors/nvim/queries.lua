-- The queries that `tree-sitter test` has no tests for. The argument is the compiled parser.
local harness = dofile('tests/editors/nvim/harness.lua')
local test, equal = harness.test, harness.equal

vim.treesitter.language.add('td', { path = arg[1] })

test('Neovim accepts every query', function()
  for _, name in ipairs({ 'highlights', 'folds', 'indents', 'locals', 'tags' }) do
    local text = table.concat(vim.fn.readfile(('tree-sitter-td/queries/%s.scm'):format(name)), '\n')
    vim.treesitter.query.set('td', name, text)
    assert(#vim.treesitter.query.get('td', name).captures > 0, name)
  end
end)

--- Opens the lines of a table whose rows are an expected value, a bar and a line of source.
---@param rows string
---@return string[] expected
local function open(rows)
  local expected, lines = {}, {}
  for value, line in rows:gmatch('([^\n|]*)| ([^\n]*)') do
    table.insert(expected, vim.trim(value))
    table.insert(lines, line)
  end
  vim.cmd('enew!')
  vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
  vim.bo.filetype = 'td'
  assert(not vim.treesitter.get_parser():parse(true)[1]:root():has_error())
  return expected
end

test('statements, long fields, comments and runs of includes fold', function()
  local expected = open([[
    >1 | include "A.td"
     1 | include "B.td"
     0 | def Short;
    >1 | // Two lines
     1 | // of comment.
    >1 | multiclass Many<int count>
     1 |     : Few {
    >2 |   foreach index = 0...count in
    >3 |     def R#index : Register {
    >4 |       let Aliases = [First,
     4 |                      Second];
     3 |     }
     1 | }
    >1 | /* A block
     1 |    comment. */
  ]])
  local levels = {}
  for line = 1, #expected do
    levels[line] = vim.treesitter.foldexpr(line)
  end
  equal(levels, expected)
end)

test('brackets and bodies without braces indent', function()
  local expected = open([[
    begin      | class Pair<
               |   int first
    branch end | > : Base;
    begin      | let Size = 1 in {
    begin      |   foreach index = Indices in
               |     def R#index;
    branch end | }
    begin      | if Wide then
               |   def A;
    branch     | else
               |   def B;
    begin      | if Wide then {
    branch end | }
    begin      | else {
    zero       | #ifdef X
    branch end | }
    auto       | /* comment */
  ]])
  local query = assert(vim.treesitter.query.get('td', 'indents'))
  local found = vim.tbl_map(function()
    return {}
  end, expected)
  for id, node in query:iter_captures(vim.treesitter.get_parser():parse()[1]:root(), 0) do
    local name, first_row, last_row = query.captures[id]:match('^indent%.(.*)'), node:start(), node:end_()
    if name and (name ~= 'begin' or first_row < last_row) then
      table.insert(found[first_row + 1], name)
    end
  end
  equal(vim.tbl_map(function(names)
    return table.concat(names, ' ')
  end, found), expected)
end)
