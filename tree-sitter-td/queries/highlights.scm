; Capture names are Neovim's. Where two patterns match a node, the later one wins.

(identifier) @variable

; Types

(type_identifier) @type
(class_reference name: (identifier) @type)
(class_instance name: (identifier) @type)
(class_statement name: (identifier) @type.definition)
(multiclass_statement name: (identifier) @type.definition)
(deftype_statement name: (identifier) @type.definition)
(primitive_type) @type.builtin
["bits" "list"] @type.builtin

; Records, fields and parameters

(def_statement name: [(identifier) @constant (paste left: (identifier) @constant)])
(defm_statement name: [(identifier) @constant (paste left: (identifier) @constant)])
(defset_statement name: (identifier) @constant)

(field_declaration name: (identifier) @variable.member)
(field_assignment name: (identifier) @variable.member)
(field_access field: (identifier) @variable.member)
(binding name: (identifier) @variable.member)

(parameter name: (identifier) @variable.parameter)
(named_argument name: (identifier) @variable.parameter)
(dag_name) @label

(dag operator: [(identifier) @function.call (named_value value: (identifier) @function.call)])
(operator) @function.builtin

((identifier) @variable.builtin
  (#eq? @variable.builtin "NAME"))

; Literals

[(integer) (binary_integer)] @number
(boolean) @boolean
(unset) @constant.builtin
[(string) (code)] @string
(include_statement path: (string) @string.special.path)

[(line_comment) (block_comment)] @comment

; Keywords

["class" "multiclass" "deftype"] @keyword.type
["def" "defm" "defset" "defvar" "let" "in"] @keyword
["field" "append" "prepend"] @keyword.modifier
["if" "then" "else"] @keyword.conditional
["assert" "dump"] @keyword.debug
"include" @keyword.import
(foreach_statement ["foreach" "in"] @keyword.repeat)

["#ifdef" "#ifndef" "#else" "#endif"] @keyword.directive
"#define" @keyword.directive.define
(directive macro: (identifier) @constant.macro)

; Punctuation

["=" "#" "..." "-"] @operator
["(" ")" "[" "]" "{" "}" "<" ">"] @punctuation.bracket
["," ";" ":" "."] @punctuation.delimiter
