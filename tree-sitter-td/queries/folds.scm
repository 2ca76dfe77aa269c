; Whole statements fold, not their bodies, so that a closed fold shows the name.
[
  (class_statement)
  (def_statement)
  (defm_statement)
  (multiclass_statement)
  (defvar_statement)
  (defset_statement)
  (foreach_statement)
  (if_statement)
  (let_statement)
  (field_declaration)
  (field_assignment)
  (block_comment)
] @fold

(include_statement)+ @fold

(line_comment)+ @fold
