//! Tracks the records and signatures that each root has before and after the change. A deleted or new root then need
//! not list the records that it shares with other roots.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::digest::digest;
use super::{Change, Changes, NEW, OLD};

/// The keys by which a record or signature is recognised in another root. Two identities match if they share either
/// key.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Identity {
    content: Option<u64>,
    name: Option<u64>,
}

impl Identity {
    pub(super) fn of_content(content: u64) -> Identity {
        Identity { content: Some(content), name: None }
    }

    /// Two targets may each have an `R0`, so a name counts only together with its file.
    pub(super) fn named(self, name: &[u8], file: &Path) -> Identity {
        Identity { name: Some(digest((name, file.as_os_str()))), ..self }
    }

    fn keys(self) -> impl Iterator<Item = u64> {
        self.content.into_iter().chain(self.name)
    }
}

/// The identities that each side of a root has.
#[derive(Default)]
pub(super) struct Inventory([FxHashSet<u64>; 2]);

impl Inventory {
    pub(super) fn add(&mut self, side: usize, identity: Identity) {
        self.0[side].extend(identity.keys());
    }

    pub(super) fn extend(&mut self, other: Inventory) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| own.extend(other));
    }
}

/// Drops the entries of a deleted root that another root still has, and the entries of a new root that another root had
/// before.
pub fn drop_kept_elsewhere(all: &mut [Changes]) {
    if all.iter().all(|root| root.change == Change::Changed) {
        return;
    }
    let mut elsewhere = [FxHashSet::default(), FxHashSet::default()];
    for root in all.iter() {
        elsewhere[NEW].extend(root.inventory.0[NEW].iter().copied());
        // A record that goes from a deleted root to a new root stays listed as added. Otherwise the report would not
        // show the change at all.
        elsewhere[OLD].extend(root.inventory.0[OLD].iter().copied().filter(|_| root.change == Change::Changed));
    }
    for root in all.iter_mut().filter(|root| root.change != Change::Changed) {
        let kept = &elsewhere[if root.change == Change::Removed { NEW } else { OLD }];
        root.entries.retain(|entry| !entry.identity.keys().any(|key| kept.contains(&key)));
    }
}
