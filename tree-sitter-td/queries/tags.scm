(class_statement name: (identifier) @name) @definition.class
(multiclass_statement name: (identifier) @name) @definition.class
(deftype_statement name: (identifier) @name) @definition.type

; A pasted name is known only after evaluation.
(def_statement name: (identifier) @name) @definition.constant
(defm_statement name: (identifier) @name) @definition.constant
(defset_statement name: (identifier) @name) @definition.constant
(source_file (defvar_statement name: (identifier) @name) @definition.constant)

(field_declaration name: (identifier) @name) @definition.field

(class_reference name: (identifier) @name) @reference.class
(class_instance name: (identifier) @name) @reference.class
(type_identifier) @name @reference.type
