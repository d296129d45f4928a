//! The columns of several tables, merged by name.

use crate::intervals::names_rock_type;
use crate::{Boundaries, Category, Error, Intervals, Result};

pub(super) struct Schema {
    pub assays: Vec<String>,
    /// With their labels, and no codes.
    pub categories: Vec<Category>,
    pub tables: Vec<Mapping>,
    /// The category that composites do not cross.
    pub boundary: Option<usize>,
}

/// Where one table's columns go.
#[derive(Default)]
pub(super) struct Mapping {
    pub assays: Vec<usize>,
    /// The merged category, and the merged code of each of the table's own.
    pub categories: Vec<(usize, Vec<Option<u32>>)>,
}

pub(super) fn position(names: &[String], name: &str) -> Option<usize> {
    let lower = name.to_lowercase();
    let exact = names.iter().position(|other| other == name);
    exact.or_else(|| names.iter().position(|other| other.to_lowercase() == lower))
}

/// The place of `name`, which is added if it is new. Two columns of one table, such as `Co` and
/// `CO`, are never merged.
fn place(names: &mut Vec<String>, name: &str, taken: &[usize]) -> usize {
    position(names, name).filter(|at| !taken.contains(at)).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    })
}

impl Schema {
    pub fn new(tables: &[Intervals], boundaries: &Boundaries) -> Result<Self> {
        let (mut assays, mut names, mut mappings) = (Vec::new(), Vec::new(), Vec::new());
        let mut members: Vec<Vec<(usize, &Category)>> = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            let (mut mapping, mut taken) = (Mapping::default(), Vec::new());
            for assay in &table.assays {
                mapping.assays.push(place(&mut assays, &assay.name, &mapping.assays));
            }
            for category in &table.categories {
                let at = place(&mut names, &category.name, &taken);
                taken.push(at);
                members.resize(names.len(), Vec::new());
                members[at].push((index, category));
            }
            mapping.categories = taken.into_iter().map(|at| (at, Vec::new())).collect();
            mappings.push(mapping);
        }

        let mut categories = Vec::new();
        for (at, (name, members)) in names.iter().zip(members).enumerate() {
            let labels = members.iter().flat_map(|(_, own)| own.labels.iter().map(String::as_str));
            let mut merged = Category::from_labels(name, labels);
            for (table, own) in members {
                let mut targets = mappings[table].categories.iter_mut();
                if let Some((_, codes)) = targets.find(|(target, _)| *target == at) {
                    codes.extend(merged.codes.drain(..own.labels.len()));
                }
            }
            categories.push(merged);
        }

        let boundary = match boundaries {
            Boundaries::None => None,
            Boundaries::RockType => names.iter().position(|name| names_rock_type(name)),
            Boundaries::Category(name) => Some(position(&names, name).ok_or_else(|| {
                Error::parameter(
                    "the boundary column",
                    name,
                    format!("one of the classes {names:?}"),
                )
            })?),
        };
        Ok(Self { assays, categories, tables: mappings, boundary })
    }
}
