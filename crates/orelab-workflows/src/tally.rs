//! Counts of the statuses in a batch.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;

use itertools::Itertools;

/// How many rows or pixels got each status. It prints the commonest first.
///
/// ```
/// let tally: orelab_workflows::tally::Tally = ["flat", "ok", "ok"].into_iter().collect();
/// assert_eq!((tally.count("ok"), tally.to_string().as_str()), (2, "2 ok, 1 flat"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    /// How many got `status`.
    pub fn count(&self, status: &str) -> usize {
        self.0.get(status).copied().unwrap_or(0)
    }

    /// How many there are in all.
    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Each status with its count, the commonest first.
    pub fn counts(&self) -> Vec<(&'static str, usize)> {
        let mut counts = Vec::from_iter(self.0.clone());
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        counts
    }
}

impl Extend<&'static str> for Tally {
    fn extend<I: IntoIterator<Item = &'static str>>(&mut self, statuses: I) {
        // Neighbours mostly share a status, and telling so by its address saves a search.
        let runs = statuses.into_iter().dedup_by_with_count(|a, b| std::ptr::eq(*a, *b));
        runs.for_each(|(count, status)| *self.0.entry(status).or_default() += count);
    }
}

impl FromIterator<&'static str> for Tally {
    fn from_iter<I: IntoIterator<Item = &'static str>>(statuses: I) -> Self {
        let mut tally = Self::default();
        tally.extend(statuses);
        tally
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for (status, count) in parts.flat_map(|part| part.0) {
            *total.0.entry(status).or_default() += count;
        }
        total
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> =
            self.counts().iter().map(|(status, count)| format!("{count} {status}")).collect();
        if parts.is_empty() { f.write_str("nothing") } else { f.write_str(&parts.join(", ")) }
    }
}
