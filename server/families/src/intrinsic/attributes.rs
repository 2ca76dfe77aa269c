//! Translates the properties of an intrinsic into attributes of IR.

use tdlens_records::{Record, Records};

use super::declaration::Function;
use super::model::{Intrinsic, Property};
use crate::prose::commas;
use crate::query;

const FUNCTION_ATTRIBUTES: [(&str, &str); 12] = [
    ("IntrCold", "cold"),
    ("IntrConvergent", "convergent"),
    ("IntrNoCallback", "nocallback"),
    ("IntrNoCreateUndefOrPoison", "nocreateundeforpoison"),
    ("IntrNoDuplicate", "noduplicate"),
    ("IntrNoFree", "nofree"),
    ("IntrNoMerge", "nomerge"),
    ("IntrNoReturn", "noreturn"),
    ("IntrNoSync", "nosync"),
    ("IntrSpeculatable", "speculatable"),
    ("IntrStrictFP", "strictfp"),
    ("IntrWillReturn", "willreturn"),
];

/// The kinds of memory, each with its name in `IntrRead` and `IntrWrite` and its label in IR. The first entry stands
/// for all other memory.
const LOCATIONS: [(&str, &str); 5] = [
    ("", ""),
    ("ArgMem", "argmem: "),
    ("InaccessibleMem", "inaccessiblemem: "),
    ("TargetMem0", "target_mem0: "),
    ("TargetMem1", "target_mem1: "),
];

const READ: u8 = 1;
const WRITE: u8 = 2;

/// What a call may do to each kind of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Memory([u8; LOCATIONS.len()]);

impl Memory {
    pub const ALL: Memory = Memory([READ | WRITE; LOCATIONS.len()]);
    pub const NONE: Memory = Memory([0; LOCATIONS.len()]);

    /// The accesses that a property allows. `None` if the property is not about memory.
    pub fn allowed_by(records: &Records, property: Property) -> Option<Memory> {
        let only = |is_listed: &dyn Fn(&str) -> bool, elsewhere: u8| {
            Memory(LOCATIONS.map(|(name, _)| if is_listed(name) { READ | WRITE } else { elsewhere }))
        };
        let is_named = |name: &str| {
            let mut listed = query::elements(records.record(property.record), "MemLoc");
            listed.any(|it| it.as_record().is_some_and(|it| it.name() == name))
        };
        Some(match property.name {
            "IntrNoMem" => Memory::NONE,
            "IntrReadMem" => only(&|_| false, READ),
            "IntrWriteMem" => only(&|_| false, WRITE),
            "IntrArgMemOnly" => only(&|it| it == "ArgMem", 0),
            "IntrInaccessibleMemOnly" => only(&|it| it == "InaccessibleMem", 0),
            "IntrInaccessibleMemOrArgMemOnly" => only(&|it| matches!(it, "ArgMem" | "InaccessibleMem"), 0),
            "IntrRead" => only(&is_named, WRITE),
            "IntrWrite" => only(&is_named, READ),
            _ => return None,
        })
    }

    pub fn and(self, other: Memory) -> Memory {
        Memory(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }

    pub fn reads(self) -> bool {
        self.0.iter().any(|access| access & READ != 0)
    }

    pub fn writes(self) -> bool {
        self.0.iter().any(|access| access & WRITE != 0)
    }

    /// The attribute in IR, such as `memory(argmem: read)`.
    pub fn attribute(self) -> String {
        let word = |access: u8| ["none", "read", "write", "readwrite"][usize::from(access)];
        let usual = self.0[0];
        let special = LOCATIONS.iter().zip(self.0).filter(|&(_, access)| access != usual);
        let special: Vec<_> = special.map(|((_, label), access)| format!("{label}{}", word(access))).collect();
        let usual = (usual != 0 || special.is_empty()).then(|| word(usual).to_owned());
        format!("memory({})", commas(usual.into_iter().chain(special)))
    }
}

impl Intrinsic {
    pub fn memory(&self, records: &Records) -> Memory {
        let limits = self.properties.iter().filter_map(|&property| Memory::allowed_by(records, property));
        match limits.fold(Memory::ALL, Memory::and) {
            // IR can express a side effect only as an access to memory.
            Memory::NONE if self.has("IntrHasSideEffects") => Memory::ALL,
            memory => memory,
        }
    }

    pub fn function_attributes(&self, records: &Records, record: Record<'_>) -> Vec<String> {
        let takes_defaults = record.get("DisableDefaultAttributes").and_then(|it| it.as_bool()) == Some(false);
        let is_default = |name| records.def(name).and_then(|it| it.get("IsDefault")?.as_bool()) == Some(true);
        let has = |name| {
            let is_added_last = takes_defaults && is_default(name);
            let last = self.properties.iter().rposition(|it| it.name == name);
            let Some(position) = is_added_last.then_some(self.properties.len()).or(last) else { return false };
            // `IntrWillReturn` is ignored after `IntrNoReturn`, but is kept if it comes first.
            name != "IntrWillReturn" || self.properties[..position].iter().all(|it| it.name != "IntrNoReturn")
        };
        let mut words: Vec<_> =
            FUNCTION_ATTRIBUTES.iter().filter(|(name, _)| has(name)).map(|&(_, word)| word).collect();
        words.extend((!self.has("Throws")).then_some("nounwind"));
        words.sort_unstable();
        let memory = Some(self.memory(records)).filter(|&memory| memory != Memory::ALL);
        words.into_iter().map(String::from).chain(memory.map(Memory::attribute)).collect()
    }

    /// The declaration, with the attributes of its result and arguments.
    pub fn declaration(&self, records: &Records, function: &Function) -> String {
        function.declaration(|subject| {
            let own = self.properties.iter().filter(|it| it.subject == Some(subject));
            let ty =
                if subject == 0 { function.results.first() } else { function.parameters.get(subject as usize - 1) };
            let attribute = |property: &Property| {
                let number = |field| records.record(property.record).get(field)?.as_int();
                Some(match property.name {
                    "NoCapture" => "captures(none)".to_owned(),
                    "Align" => format!("align {}", number("Align")?),
                    "Dereferenceable" => format!("dereferenceable({})", number("Bytes")?),
                    "Range" => format!("range({} {}, {})", ty?.element, number("Lower")?, number("Upper")?),
                    "ImmArg" | "NoAlias" | "NoUndef" | "NonNull" | "Returned" | "ReadNone" | "ReadOnly"
                    | "WriteOnly" => property.name.to_lowercase(),
                    _ => return None,
                })
            };
            own.filter_map(attribute).collect()
        })
    }
}
