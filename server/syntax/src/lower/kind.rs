//! The grammar's node kinds, as far as lowering tells them apart.

use std::sync::LazyLock;

use tree_sitter::Language;

macro_rules! kinds {
    (named { $($named:ident = $name:literal,)* } anonymous { $($anonymous:ident = $spelling:pat,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Kind {
            $($named,)*
            $($anonymous,)*
            /// Stands for an inner phrase, which has a tree of its own.
            Phrase,
            /// Punctuation and keywords that say nothing more than their parent does.
            Ignored,
        }

        fn kind_of(language: &Language, id: u16) -> Kind {
            match (language.node_kind_is_named(id), language.node_kind_for_id(id).unwrap_or_default()) {
                $((true, $name) => Kind::$named,)*
                $((false, $spelling) => Kind::$anonymous,)*
                _ => Kind::Ignored,
            }
        }
    };
}

kinds! {
    named {
        AssertStatement = "assert_statement",
        BinaryInteger = "binary_integer",
        Binding = "binding",
        BitSlice = "bit_slice",
        Bits = "bits",
        BitsType = "bits_type",
        Block = "block",
        Boolean = "boolean",
        Case = "case",
        ClassInstance = "class_instance",
        ClassReference = "class_reference",
        ClassStatement = "class_statement",
        Code = "code",
        ConcatenatedString = "concatenated_string",
        Dag = "dag",
        DagName = "dag_name",
        DefStatement = "def_statement",
        DefmStatement = "defm_statement",
        DefsetStatement = "defset_statement",
        DeftypeStatement = "deftype_statement",
        DefvarStatement = "defvar_statement",
        DumpStatement = "dump_statement",
        FieldAccess = "field_access",
        FieldAssignment = "field_assignment",
        FieldDeclaration = "field_declaration",
        ForeachStatement = "foreach_statement",
        Identifier = "identifier",
        IfStatement = "if_statement",
        IncludeStatement = "include_statement",
        Integer = "integer",
        LetStatement = "let_statement",
        List = "list",
        ListSlice = "list_slice",
        ListType = "list_type",
        MulticlassStatement = "multiclass_statement",
        NamedArgument = "named_argument",
        NamedValue = "named_value",
        Operation = "operation",
        Operator = "operator",
        Parameter = "parameter",
        ParameterList = "parameter_list",
        Paste = "paste",
        PrimitiveType = "primitive_type",
        Range = "range",
        RangeList = "range_list",
        RecordBody = "record_body",
        String = "string",
        TypeIdentifier = "type_identifier",
        Unset = "unset",
    }
    anonymous {
        FieldKeyword = "field",
        Mode = "append" | "prepend",
        RangeSeparator = "..." | "-",
    }
}

impl Kind {
    pub fn is_type(self) -> bool {
        matches!(self, Kind::PrimitiveType | Kind::BitsType | Kind::ListType | Kind::TypeIdentifier)
    }
}

/// The [`Kind`] for each of tree-sitter's kind ids.
pub(super) static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let language = tree_sitter_td::LANGUAGE.into();
    (0..Language::node_kind_count(&language)).map(|id| kind_of(&language, id as u16)).collect()
});
