//! Zips the lists of a signature into overloads.

use smallvec::SmallVec;

use super::c_type::{CType, STORAGE_HALF};
use super::interner::Id;
use super::table::{Indexes, Shape, Table, ZipFault};
use crate::overloads::Excess;

/// The number of overloads of a signature, which is the length of its longest list, or 0 if any list is empty.
pub fn overload_count(table: &Table, types: &[usize]) -> Result<usize, Excess> {
    let counts = types.iter().map(|&index| table.member_count(&table.types[index]));
    let count = if counts.clone().min() == Some(0) { 0 } else { counts.max().unwrap_or(0) };
    Excess::of_signature(types.len(), count).map_or(Ok(count), Err)
}

pub fn shapes(table: &mut Table, types: &[usize], count: usize) -> SmallVec<[Shape; 2]> {
    let (storage_half, half) = (table.words.intern(STORAGE_HALF), table.words.intern("half"));
    let (mut parameters, mut macros) = (SmallVec::<[CType; 8]>::new(), SmallVec::<[Id; 8]>::new());
    let mut shapes = SmallVec::with_capacity(count);
    for index in 0..count {
        parameters.clear();
        macros.clear();
        for (position, &def) in types.iter().enumerate() {
            let member = table.member(&table.types[def], index);
            macros.extend_from_slice(&table.macro_lists[member.macros]);
            if position > 0 {
                // `half` and the storage-only half differ only in their guard, so they are the same parameter type.
                let name = if member.ty.name == storage_half { half } else { member.ty.name };
                parameters.push(CType { name, ..member.ty.unqualified() });
            }
        }
        macros.sort_unstable();
        macros.dedup();
        let macros = if macros.is_empty() { Id::default() } else { table.macro_lists.intern(&macros) };
        shapes.push(Shape { parameters: table.parameter_lists.intern(&parameters), macros });
    }
    shapes
}

pub fn fault(table: &Table, types: &[usize], count: usize) -> Option<ZipFault> {
    match count {
        0 => return Some(ZipFault::Empty),
        1 => return None,
        _ => {}
    }
    let (elements, widths): (Indexes, Indexes) = types.iter().map(|&index| table.extent(&table.types[index])).unzip();
    if let Some((odd, usual)) = odd_one_out(&elements) {
        return Some(ZipFault::ElementCounts { odd, usual });
    }
    if let Some((odd, usual)) = odd_one_out(&widths) {
        return Some(ZipFault::WidthCounts { odd, usual });
    }
    let positions = 0..types.len();
    let length = |position: usize| elements[position] * widths[position];
    if length(0) != 1 && length(0) != count {
        let longest = positions.clone().find(|&position| length(position) == count)?;
        return Some(ZipFault::ShortResult { longest });
    }
    let usual = positions.clone().find(|&position| elements[position] > 1)?;
    let odd = positions.clone().find(|&position| elements[position] == 1 && widths[position] > 1)?;
    Some(ZipFault::WidthsOutOfStep { odd, usual })
}

/// Finds a count that differs from the most common count, and returns the positions of both. Counts of 1 are ignored.
fn odd_one_out(counts: &[usize]) -> Option<(usize, usize)> {
    let mut lists = (0..counts.len()).filter(|&position| counts[position] > 1);
    let frequency = |position: &usize| counts.iter().filter(|&&count| count == counts[*position]).count();
    let usual = lists.clone().rev().max_by_key(frequency)?;
    Some((lists.find(|&position| counts[position] != counts[usual])?, usual))
}
