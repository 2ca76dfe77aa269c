//! Concrete OpenCL C types and function attributes, and how Clang's generated header spells them.

use std::fmt;

use tdlens_syntax::Symbol;

use super::interner::{Id, Interner};

/// The storage-only `half`, which needs no extension and may only be used behind a pointer.
pub const STORAGE_HALF: &str = "__half";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Private,
    Global,
    Local,
    Constant,
    Generic,
    /// The address space of a pointer that names none, in a table that is not for OpenCL C.
    Default,
    /// An address space that OpenCL lacks, such as `sycl_global`.
    Other(Symbol),
}

impl Space {
    pub fn from_keyword(word: &str) -> Option<Space> {
        let spaces = [Space::Private, Space::Global, Space::Local, Space::Constant, Space::Generic];
        spaces.into_iter().find(|space| space.keyword() == word)
    }

    /// Parses an `AddrSpace` field, such as `clang::LangAS::opencl_global`. In a table for OpenCL C, the default
    /// address space is the private one.
    pub fn from_field(text: &str, is_opencl_c: bool) -> Space {
        let name = text.rsplit("::").next().unwrap_or_default();
        name.strip_prefix("opencl_").and_then(Space::from_keyword).unwrap_or(match name {
            "" | "Default" if is_opencl_c => Space::Private,
            "" | "Default" => Space::Default,
            _ => Space::Other(Symbol::new(name)),
        })
    }

    fn keyword(self) -> &'static str {
        match self {
            Space::Default => "",
            Space::Other(name) => name.as_str(),
            Space::Private => "private",
            Space::Global => "global",
            Space::Local => "local",
            Space::Constant => "constant",
            Space::Generic => "generic",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    const ALL: [Access; 3] = [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite];

    pub fn from_keyword(word: &str) -> Option<Access> {
        Access::ALL.into_iter().find(|access| access.keyword() == word)
    }

    pub fn from_field(text: &str) -> Option<Access> {
        Access::ALL.into_iter().find(|access| access.field() == text)
    }

    pub fn field(self) -> &'static str {
        ["RO", "WO", "RW"][self as usize]
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Access::ReadOnly => "read_only",
            Access::WriteOnly => "write_only",
            Access::ReadWrite => "read_write",
        }
    }
}

/// A concrete type. For a pointer, the qualifiers apply to the pointee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CType {
    pub name: Id,
    /// 1 for a scalar.
    pub width: u32,
    pub is_const: bool,
    pub is_volatile: bool,
    pub pointer: Option<Space>,
    pub access: Option<Access>,
}

impl CType {
    pub fn plain(name: Id) -> CType {
        CType { name, width: 1, is_const: false, is_volatile: false, pointer: None, access: None }
    }

    /// Drops the qualifiers that make no difference to a function's type.
    pub fn unqualified(self) -> CType {
        if self.pointer.is_some() { self } else { CType { is_const: false, is_volatile: false, ..self } }
    }

    /// The generic pointer that this pointer converts to. `__constant` pointers and other types stay as they are.
    pub fn as_generic(self) -> CType {
        let pointer = self.pointer.map(|space| if space == Space::Constant { space } else { Space::Generic });
        CType { pointer, ..self }
    }

    /// The name with its width, such as `float4`.
    pub fn base(self, words: &Interner<str>) -> String {
        let name = &words[self.name];
        if self.width > 1 { format!("{name}{}", self.width) } else { name.to_owned() }
    }

    pub fn spell(self, words: &Interner<str>) -> String {
        let mut text = String::new();
        if self.is_const {
            text += "const ";
        }
        if self.is_volatile {
            text += "volatile ";
        }
        let space = self.pointer.filter(|&space| space != Space::Default).map(Space::keyword);
        for keyword in [space, self.access.map(Access::keyword)].into_iter().flatten() {
            text.extend(["__", keyword, " "]);
        }
        text += &self.base(words);
        if self.pointer.is_some() {
            text += " *";
        }
        text
    }
}

/// Formats a function declaration. `types` are the result, then the parameters.
pub fn declaration(name: &str, types: impl Iterator<Item = CType>, words: &Interner<str>) -> String {
    let mut types = types.map(|ty| ty.spell(words));
    let result = types.next().unwrap_or_default();
    format!("{result} {name}({})", types.collect::<Vec<_>>().join(", "))
}

pub fn is_image(name: &str) -> bool {
    ["image1d", "image2d", "image3d"].iter().any(|stem| name.starts_with(stem)) && name.ends_with("_t")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attributes {
    pub is_pure: bool,
    pub is_const: bool,
    pub is_convergent: bool,
}

impl Attributes {
    pub fn names(self) -> Vec<&'static str> {
        let all = [(self.is_pure, "pure"), (self.is_const, "const"), (self.is_convergent, "convergent")];
        all.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect()
    }
}

/// Worded to follow "is" in a message.
impl fmt::Display for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.names();
        if names.is_empty() { f.write_str("without attributes") } else { f.write_str(&names.join(" and ")) }
    }
}
