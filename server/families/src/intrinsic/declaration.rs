//! Builds the IR function that an intrinsic becomes once its overloaded types are chosen.

use tdlens_records::Record;

use super::model::{Intrinsic, ir_base_name};
use super::types::{Concrete, Element, IrType, Kind, Relation, Shape};
use crate::prose::commas;

pub struct Function {
    pub name: String,
    pub results: Vec<Concrete>,
    pub parameters: Vec<Concrete>,
    has_varargs: bool,
}

impl Intrinsic {
    /// `chosen` gives the type at each overloaded position. Where it gives none, an example type is used. Returns
    /// `None` if a derived type cannot be computed from the chosen types.
    pub fn function(&self, record: Record<'_>, chosen: &dyn Fn(usize) -> Option<Concrete>) -> Option<Function> {
        let (mut name, mut results) = (ir_base_name(record), Vec::new());
        for (position, ty) in self.types.iter().enumerate().filter(|(_, ty)| **ty != IrType::Varargs) {
            let concrete = self.resolve(ty, position, chosen)?;
            if ty.is_overloaded() {
                name = format!("{name}.{}", concrete.suffix());
            }
            results.push(concrete);
        }
        let parameters = results.split_off(self.result_count.min(results.len()));
        Some(Function { name, results, parameters, has_varargs: self.types.contains(&IrType::Varargs) })
    }

    fn resolve(&self, ty: &IrType, position: usize, chosen: &dyn Fn(usize) -> Option<Concrete>) -> Option<Concrete> {
        let (number, relation) = match ty {
            IrType::Fixed(concrete) => return Some(concrete.clone()),
            &IrType::Any(kind, shape) => return chosen(position).or_else(|| Some(self.example(position, kind, shape))),
            IrType::Derived { number, relation } => (*number, relation),
            IrType::Varargs => return None,
        };
        let origin = self.position_of(number).filter(|&origin| matches!(self.types[origin], IrType::Any(..)))?;
        let from = self.resolve(&self.types[origin], origin, chosen)?;
        let (element, length) = match *relation {
            Relation::Same => return Some(from),
            Relation::Element => return Some(from.element.into()),
            Relation::SameLength(ref inner) => {
                let inner = self.resolve(inner, position, chosen)?;
                (inner.element, from.length.or(inner.length))
            }
            Relation::Extended => (from.element.resized(|bits| bits.saturating_mul(2))?, from.length),
            Relation::Truncated => (from.element.resized(|bits| bits / 2)?, from.length),
            Relation::Part(part) => (from.element.clone(), Some(from.length? / part)),
            Relation::Subdivided(times) => {
                (from.element.resized(|bits| bits / times)?, from.length?.checked_mul(times))
            }
            Relation::Integers => (Element::Integer(from.element.bits()?), from.length),
            Relation::Pointers { .. } => (Element::Pointer(0), from.length),
            Relation::Unknown => return None,
        };
        Some(Concrete { element, length, ..from })
    }

    /// An example type for an overloaded position, chosen so that all types derived from it exist.
    fn example(&self, position: usize, kind: Option<Kind>, shape: Shape) -> Concrete {
        let mut example = Concrete::named(if kind == Some(Kind::Float) { "f32" } else { "i32" });
        if kind == Some(Kind::Pointer) {
            example.element = Element::Pointer(0);
        }
        example.length = (shape == Shape::Vector).then_some(4);
        let inner = self.types.iter().filter_map(|ty| match ty {
            IrType::Derived { relation: Relation::SameLength(inner), .. } => Some(&**inner),
            _ => None,
        });
        for ty in self.types.iter().chain(inner) {
            let IrType::Derived { number, relation } = ty else { continue };
            match *relation {
                _ if self.position_of(*number) != Some(position) => {}
                Relation::Same | Relation::SameLength(_) => {}
                Relation::Part(part) => example.length = Some(part * 4),
                _ => _ = example.length.get_or_insert(4),
            }
        }
        example
    }
}

impl Function {
    pub fn result(&self) -> String {
        match &self.results[..] {
            [] => "void".to_owned(),
            [only] => only.to_string(),
            several => format!("{{ {} }}", commas(several)),
        }
    }

    /// The `declare` line. `attributes` is called with 0 for the result, and with 1 and up for the arguments.
    pub fn declaration(&self, attributes: impl Fn(i64) -> Vec<String>) -> String {
        let parameters =
            self.parameters.iter().zip(1..).map(|(ty, it)| [vec![ty.to_string()], attributes(it)].concat());
        let parameters = parameters.map(|words| words.join(" ")).chain(self.has_varargs.then(|| "...".to_owned()));
        let result = [attributes(0), vec![self.result()]].concat().join(" ");
        format!("declare {result} @{}({})", ir_name(&self.name), commas(parameters))
    }
}

/// The name as IR writes it, quoted and escaped if necessary. A record may have any name.
pub fn ir_name(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._$-".contains(&byte);
    if name.bytes().all(is_plain) && name.starts_with(|first: char| !first.is_ascii_digit()) {
        return name.to_owned();
    }
    let escape = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:02X}") };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>())
}
