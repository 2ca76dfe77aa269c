//! Parses and prints opcodes, including the experimental ones, which have a signed and an unsigned spelling.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The upper 16 bits of an opcode choose one of DXC's tables, and 0x8000 is the table of experimental operations.
const EXPERIMENTAL: RangeInclusive<i64> = 0x8000_0000..=0x8000_FFFF;

/// The number of an operation. An experimental opcode is stored unsigned, whether or not it was written with a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(i64);

impl Opcode {
    pub fn new(written: i64) -> Opcode {
        let unsigned = written.saturating_add(1 << 32);
        Opcode(if EXPERIMENTAL.contains(&unsigned) { unsigned } else { written })
    }

    pub fn number(self) -> i64 {
        self.0
    }

    /// The number that LLVM IR prints, which is negative for an experimental opcode.
    pub fn in_ir(self) -> i32 {
        self.0 as i32
    }

    pub fn is_experimental(self) -> bool {
        EXPERIMENTAL.contains(&self.0)
    }

    /// Whether DXIL could have an operation with this opcode, now or later.
    pub fn is_in_range(self) -> bool {
        (0..=*EXPERIMENTAL.end()).contains(&self.0)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_experimental() { write!(f, "0x{:X}", self.0) } else { write!(f, "{}", self.0) }
    }
}

impl FromStr for Opcode {
    type Err = String;

    fn from_str(text: &str) -> Result<Opcode, String> {
        let number = match text.to_ascii_lowercase().strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None => text.parse(),
        };
        let opcode = number.ok().map(Opcode::new).filter(|opcode| u32::try_from(opcode.0).is_ok());
        opcode.ok_or_else(|| format!("expected an opcode such as 13 or 0x80000001, found {text:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_experimental_opcode_has_three_spellings() {
        for text in ["0x8000000A", "0X8000000a", "2147483658", "-2147483638"] {
            let opcode: Opcode = text.parse().unwrap();
            assert_eq!((opcode.to_string().as_str(), opcode.in_ir()), ("0x8000000A", -2147483638));
        }
        assert!(["-1", "4294967296", "2.147E+09", ""].iter().all(|text| text.parse::<Opcode>().is_err()));
    }
}
