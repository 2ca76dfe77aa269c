//! Fuzzy matching of typed text against names, and a bounded list of the best matches.

/// How well a name matches, best first. Case counts only for `Exact`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quality {
    Exact,
    Prefix,
    Inside,
    /// The letters occur in order.
    Scattered,
}

pub(super) fn quality(typed: &str, name: &str) -> Option<Quality> {
    let (typed, name) = (typed.as_bytes(), name.as_bytes());
    let mut rest = name.iter();
    if !typed.iter().all(|wanted| rest.any(|byte| byte.eq_ignore_ascii_case(wanted))) {
        return None;
    }
    Some(if typed == name {
        Quality::Exact
    } else if name[..typed.len()].eq_ignore_ascii_case(typed) {
        Quality::Prefix
    } else if name.windows(typed.len()).any(|part| part.eq_ignore_ascii_case(typed)) {
        Quality::Inside
    } else {
        Quality::Scattered
    })
}

/// Keeps the `limit` items with the lowest rank. Among items of equal rank, the earlier one wins.
pub(super) struct Best<Rank, Item> {
    limit: usize,
    items: Vec<(Rank, Item)>,
    has_dropped: bool,
}

impl<Rank: Ord + Copy, Item> Best<Rank, Item> {
    pub(super) fn new(limit: usize) -> Self {
        Best { limit, items: Vec::new(), has_dropped: false }
    }

    /// Calls `make` only if the rank is among the best so far. `make` can return `None` to withdraw the item.
    pub(super) fn offer(&mut self, rank: Rank, make: impl FnOnce() -> Option<Item>) {
        if self.items.len() == self.limit && self.items.last().is_some_and(|(worst, _)| *worst <= rank) {
            self.has_dropped = true;
        } else if let Some(item) = make() {
            self.items.insert(self.items.partition_point(|(other, _)| *other <= rank), (rank, item));
            self.has_dropped |= self.items.len() > self.limit;
            self.items.truncate(self.limit);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub(super) fn has_dropped(&self) -> bool {
        self.has_dropped
    }

    pub(super) fn into_items(self) -> impl Iterator<Item = Item> {
        self.items.into_iter().map(|(_, item)| item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grades_matches() {
        let grades = ["Abs", "abs", "AbsDiff", "FAbs", "AddBits", "Ab", "sbA"].map(|name| quality("Abs", name));
        use Quality::*;
        assert_eq!(grades, [Some(Exact), Some(Prefix), Some(Prefix), Some(Inside), Some(Scattered), None, None]);
        assert_eq!(quality("", "any"), Some(Prefix));
    }

    #[test]
    fn keeps_the_best_in_order_of_arrival() {
        let mut best = Best::new(3);
        for (rank, item) in [(2, 'a'), (1, 'b'), (2, 'c'), (1, 'd'), (2, 'e')] {
            best.offer(rank, || Some(item));
        }
        assert!(best.has_dropped());
        assert_eq!(best.into_items().collect::<String>(), "bda");
    }
}
