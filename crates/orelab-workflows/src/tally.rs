//! Counts of the statuses in a batch.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;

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
}

impl Extend<&'static str> for Tally {
    fn extend<I: IntoIterator<Item = &'static str>>(&mut self, statuses: I) {
        statuses.into_iter().for_each(|status| *self.0.entry(status).or_default() += 1);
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
        let mut counts = Vec::from_iter(&self.0);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let parts: Vec<_> =
            counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
        if parts.is_empty() { f.write_str("nothing") } else { f.write_str(&parts.join(", ")) }
    }
}
