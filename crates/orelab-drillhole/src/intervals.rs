use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

/// A length of one hole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The index of the hole.
    pub hole: usize,
    /// The depth of the top.
    pub from: f64,
    /// The depth of the bottom.
    pub to: f64,
    /// The line of its file, for findings.
    pub line: usize,
}

/// A quantity that is averaged by length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assay {
    /// Its name, such as `Cu`.
    pub name: String,
    /// A value for each interval, or NaN where there is none.
    pub values: Vec<f64>,
}

/// A logged class, such as rock type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Category {
    /// Its name, such as `LITH`.
    pub name: String,
    /// The classes.
    pub labels: Vec<String>,
    /// For each row, an index into `labels`, or `None` where nothing was logged.
    pub codes: Vec<Option<u32>>,
}

impl Category {
    /// Codes a label for each row. An empty label is `None`. Labels that differ only in letter
    /// case are one class, under the commonest spelling.
    ///
    /// ```
    /// let rock = orelab_drillhole::Category::from_labels("rock", ["hf", "HF", "", "CM", "HF"]);
    /// assert_eq!(rock.labels, ["CM", "HF"]);
    /// assert_eq!((rock.label(0), rock.label(2)), (Some("HF"), None));
    /// ```
    pub fn from_labels<'a>(
        name: impl Into<String>,
        rows: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let runs = || rows.chunk_by(|a, b| a == b);
        let mut counts = HashMap::<&str, usize>::new();
        runs().for_each(|run| *counts.entry(run[0]).or_default() += run.len());
        counts.remove("");
        let mut classes = BTreeMap::<_, Vec<&str>>::new();
        counts
            .keys()
            .for_each(|&label| classes.entry(label.to_lowercase()).or_default().push(label));

        let (mut labels, mut code_of) = (Vec::new(), HashMap::new());
        for (code, mut spellings) in (0..).zip(classes.into_values()) {
            spellings.sort_by_key(|&spelling| (std::cmp::Reverse(counts[spelling]), spelling));
            labels.push(spellings[0].to_owned());
            code_of.extend(spellings.into_iter().map(|spelling| (spelling, code)));
        }
        let codes =
            runs().flat_map(|run| std::iter::repeat_n(code_of.get(run[0]).copied(), run.len()));
        Self { name: name.into(), labels, codes: codes.collect() }
    }

    /// The class of a row, if it has one.
    pub fn label(&self, row: usize) -> Option<&str> {
        Some(self.labels.get((*self.codes.get(row)?)? as usize)?)
    }
}

/// Whether a column's name is a usual one for rock type or domain.
pub(crate) fn names_rock_type(name: &str) -> bool {
    const STEMS: [&str; 6] = ["lith", "lito", "rock", "roch", "geol", "domain"];
    const OTHERS: [&str; 7] =
        ["lithium", "desc", "comment", "geologist", "strength", "dens", "qual"];
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.any(|word| word == "zone" || STEMS.iter().any(|stem| word.starts_with(stem)))
        && !OTHERS.iter().any(|other| name.contains(other))
}

/// A table of intervals, with what was assayed and logged in them. Rows may be in any order, and
/// may overlap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intervals {
    /// The table's name, for findings and errors.
    pub name: String,
    /// Where each row lies.
    pub rows: Vec<Interval>,
    /// Its numbers.
    pub assays: Vec<Assay>,
    /// Its classes.
    pub categories: Vec<Category>,
}

impl Intervals {
    /// Rows of hole index, from and to. Their lines count from 1.
    pub fn new(name: impl Into<String>, rows: impl IntoIterator<Item = (usize, f64, f64)>) -> Self {
        let rows =
            (1..).zip(rows).map(|(line, (hole, from, to))| Interval { hole, from, to, line });
        Self { name: name.into(), rows: rows.collect(), assays: Vec::new(), categories: Vec::new() }
    }

    /// Adds a column of numbers, with NaN where there is none.
    #[must_use]
    pub fn with_assay(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        self.assays.push(Assay { name: name.into(), values: values.into_iter().collect() });
        self
    }

    /// Adds a column of classes, as [`Category::from_labels`] codes them.
    #[must_use]
    pub fn with_category<'a>(
        mut self,
        name: impl Into<String>,
        labels: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        self.categories.push(Category::from_labels(name, labels));
        self
    }

    pub(crate) fn is_assayed(&self, row: usize) -> bool {
        self.assays.iter().any(|assay| !assay.values[row].is_nan())
    }

    pub(crate) fn is_blank(&self, row: usize) -> bool {
        !self.is_assayed(row) && self.categories.iter().all(|class| class.codes[row].is_none())
    }
}
