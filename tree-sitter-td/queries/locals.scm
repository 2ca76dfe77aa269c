; Only names with a lexical scope. Records, classes and inherited fields may come from any file.

[
  (class_statement)
  (multiclass_statement)
  (foreach_statement)
  (block)
  (record_body)
] @local.scope

(parameter name: (identifier) @local.definition)
(defvar_statement name: (identifier) @local.definition)
(foreach_statement variable: (identifier) @local.definition)
(field_declaration name: (identifier) @local.definition)

; Names that stand for a value, unlike those after `.` or `let`.
(_ value: (identifier) @local.reference)
(_ argument: (identifier) @local.reference)
(_ condition: (identifier) @local.reference)
(_ index: (identifier) @local.reference)
(parameter default: (identifier) @local.reference)
(foreach_statement values: (identifier) @local.reference)
(assert_statement message: (identifier) @local.reference)
(dag operator: (identifier) @local.reference)
(operation (identifier) @local.reference)
(list (identifier) @local.reference)
(bits (identifier) @local.reference)
(paste (identifier) @local.reference)
(range (identifier) @local.reference)
(range_list (identifier) @local.reference)
