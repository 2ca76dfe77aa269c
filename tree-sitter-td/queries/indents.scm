; Capture names are nvim-treesitter's.

[
  (block)
  (record_body)
  (parameter_list)
  (class_reference)
  (class_instance)
  (list)
  (bits)
  (dag)
  (operation)
] @indent.begin

; A body without braces.
([
  (foreach_statement body: (_) @_body)
  (let_statement body: (_) @_body)
  (if_statement consequence: (_) @_body)
] @indent.begin
  (#not-match? @_body "^[{]"))

((if_statement consequence: (_) @_body "else" @indent.branch)
  (#not-match? @_body "^[{]"))

["}" "]" ")" ">"] @indent.branch @indent.end

(directive) @indent.zero

[(block_comment) (code)] @indent.auto
