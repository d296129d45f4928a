//! One run of domaining, beside its baseline.

use orelab_core::Monitor;
use orelab_geostat::domaining::Domaining;
use orelab_table::Table;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Findings, Indices};
use crate::Error;
use crate::samples::SampleReader;

/// The report compares the numbers of domains up to this, unless the parameters say otherwise.
const CANDIDATES: usize = 8;

/// Domaining of a table's samples, beside k-means on their values alone.
///
/// ```
/// use orelab_geostat::domaining::Domaining;
/// use orelab_table::Table;
/// use orelab_workflows::domaining::Study;
///
/// let rock = |x| if x < 20 { "shale" } else { "hematite" };
/// let rows: String = (0..40).map(|x| format!("{x},0,{},{}\n", 20 + x / 20 * 40 + x % 3, rock(x))).collect();
/// let table = Table::from_bytes("bench.csv", format!("x,y,Fe,rock\n{rows}"))?;
/// let study = Study::new(Domaining::new().domains(2));
/// let found = study.run(&table, &["Fe", "rock"], Default::default())?;
/// assert_eq!((found.domains.labels[19], found.domains.labels[20]), (Some(0), Some(1)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Study {
    settings: Domaining,
    reader: SampleReader,
}

impl Study {
    /// A study by these settings, of a table with the usual names and codes.
    pub fn new(settings: Domaining) -> Self {
        Self { settings, reader: SampleReader::new() }
    }

    /// How the table is read.
    pub fn reader(self, reader: SampleReader) -> Self {
        Self { reader, ..self }
    }

    /// Finds domains from the columns with these names. A column of text holds categories, and so
    /// does any whose place among the names is in [`Domaining::categorical`].
    ///
    /// # Errors
    /// Those of [`SampleReader::read`] and [`Domaining::fit`].
    pub fn run(
        &self,
        table: &Table,
        names: &[impl AsRef<str>],
        monitor: Monitor<'_>,
    ) -> Result<Findings, Error> {
        let Self { settings, reader } = self;
        let coded = settings.categorical.iter().filter_map(|&place| names.get(place));
        let reader =
            reader.clone().keep_partial_rows().allow_categories(coded.map(|name| name.as_ref()));
        let is_log = reader.has_depths_alone(table);
        let samples = reader.clone().allow_depths_alone().read(table, names)?;
        let categorical = (0..names.len()).filter(|&j| samples.variables[j].levels.is_some());
        let settings = settings
            .clone()
            .categorical(categorical)
            .candidates(settings.candidates.unwrap_or(CANDIDATES));
        let (domains, baseline) =
            settings.train_with_baseline(&samples.points, &samples.values, monitor)?;
        let indices = domains.candidates.par_iter().map(Indices::of).collect();
        Ok(Findings { samples, domains, baseline, indices, reader, is_log })
    }
}
