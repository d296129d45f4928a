use orelab_drillhole::Category;
use serde::{Deserialize, Serialize};

/// Names that repeat, such as holes, rock types or domains, as numbers.
///
/// Spellings that differ only in letter case are one name.
///
/// ```
/// let rocks = orelab_workflows::samples::Categories::new(["Hf", "CM", "HF", "HF"]);
/// assert_eq!(rocks.names, ["CM", "HF"]);
/// assert_eq!(rocks.numbers, [1, 0, 1, 1]);
/// assert_eq!(rocks.number_of("cm"), Some(0));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Categories {
    /// Each name in its commonest spelling, in alphabetical order.
    pub names: Vec<String>,
    /// The place of each item's name among them.
    pub numbers: Vec<usize>,
}

impl Categories {
    /// Numbers the labels.
    pub fn new<'a>(labels: impl IntoIterator<Item = &'a str>) -> Self {
        let Category { labels, codes, .. } = Category::from_labels("", labels);
        let empty = codes.contains(&None).then(String::new);
        let first = usize::from(empty.is_some());
        Self {
            names: empty.into_iter().chain(labels).collect(),
            numbers: codes
                .iter()
                .map(|code| code.map_or(0, |code| first + code as usize))
                .collect(),
        }
    }

    /// The number of a name, in any letter case.
    pub fn number_of(&self, name: &str) -> Option<usize> {
        let wanted = name.to_lowercase();
        self.names.binary_search_by(|name| name.to_lowercase().cmp(&wanted)).ok()
    }
}
