use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

/// Names that repeat, such as holes, rock types or domains, as numbers.
///
/// Spellings that differ only in letter case are one name.
///
/// ```
/// let rocks = orelab_workflows::samples::Categories::new(["Hf", "CM", "HF"]);
/// assert_eq!(rocks.names, ["CM", "Hf"]);
/// assert_eq!(rocks.numbers, [1, 0, 1]);
/// assert_eq!(rocks.number_of("cm"), Some(0));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Categories {
    /// Each name as it was first spelled, in alphabetical order.
    pub names: Vec<String>,
    /// The place of each item's name among them.
    pub numbers: Vec<usize>,
}

impl Categories {
    /// Numbers the labels.
    pub fn new<'a>(labels: impl IntoIterator<Item = &'a str>) -> Self {
        let mut seen = HashMap::new();
        let mut spellings = Vec::new();
        let mut arrival = |label| {
            *seen.entry(label).or_insert_with(|| {
                spellings.push(label);
                spellings.len() - 1
            })
        };
        let arrivals: Vec<usize> = labels.into_iter().map(&mut arrival).collect();
        let mut alike: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (arrival, spelling) in spellings.iter().enumerate() {
            alike.entry(spelling.to_uppercase()).or_default().push(arrival);
        }
        let mut places = vec![0; spellings.len()];
        for (place, arrivals) in alike.values().enumerate() {
            arrivals.iter().for_each(|&arrival| places[arrival] = place);
        }
        Self {
            names: alike.values().map(|arrivals| spellings[arrivals[0]].to_owned()).collect(),
            numbers: arrivals.into_iter().map(|arrival| places[arrival]).collect(),
        }
    }

    /// The number of a name, in any letter case.
    pub fn number_of(&self, name: &str) -> Option<usize> {
        let wanted = name.to_uppercase();
        self.names.binary_search_by(|name| name.to_uppercase().cmp(&wanted)).ok()
    }
}
