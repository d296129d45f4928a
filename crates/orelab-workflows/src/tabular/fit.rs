use orelab_core::ndarray::{Array2, ArrayRef2, Axis};
use orelab_core::{Classifier, FittedRegressor, Monitor, Regressor, Training};
use orelab_features::Window;
use orelab_spectra::Unit;
use orelab_table::{AssayRules, Column, ColumnNames, Role, Table, is_missing};

use super::bands::Bands;
use super::columns::{columns_error, is_label, is_sampled_length, read_assays, read_spectra};
use super::{ColumnRepairs, Predictor, Result, TableModel};
use crate::samples::{Categories, SampleReader};

/// Which columns of a table to learn, and from which.
///
/// A row that lacks a feature is left out, and so is one that lacks a target, for that target
/// alone. If the table names holes, they are the groups of an estimator that tunes itself.
///
/// ```
/// use orelab_learn::RandomForest;
/// use orelab_table::Table;
/// use orelab_workflows::tabular::TableFit;
///
/// let assays = Table::from_bytes("assays.csv", "SiO2,Fe\n1,66\n2,66\n3,-99\n")?;
/// let fitted = TableFit::new(["Fe"]).regress(&assays, &RandomForest::new())?;
/// assert_eq!(fitted.rows_used, [2]);
///
/// let new = Table::from_bytes("new.csv", "name;sio2\nA;1,5\n")?;
/// assert_eq!(fitted.model.predict_table(&new, None)?.prediction.estimates()[0], 66.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct TableFit<'a> {
    targets: Vec<String>,
    features: Vec<String>,
    prefers_coordinates: bool,
    names: ColumnNames,
    rules: AssayRules,
    unit: Option<Unit>,
    monitor: Monitor<'a>,
}

/// A model, and what became of the table's rows.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The model.
    pub model: TableModel,
    /// For each target, the rows that had it and every feature.
    pub rows_used: Vec<usize>,
    /// The columns in which codes or detection limits were replaced.
    pub repairs: ColumnRepairs,
}

/// The features of every row of the table.
struct Inputs {
    names: Vec<String>,
    rows: Array2<f64>,
    holes: Option<Vec<usize>>,
    bands: Option<Bands>,
    repairs: ColumnRepairs,
}

impl<'a> TableFit<'a> {
    /// Learns these columns from every other numeric one, but for names of samples and holes, row
    /// numbers, and the `from`, `to` and sampled lengths of intervals.
    pub fn new(targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { targets: targets.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Learns from these columns only. `400:2400` stands for the wavelengths in that window.
    pub fn features(self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { features: features.into_iter().map(Into::into).collect(), ..self }
    }

    /// With no features named, learns from x, y and z alone if the table has them. Kriging would
    /// take any other column for a coordinate.
    pub fn prefer_coordinates(self, prefers_coordinates: bool) -> Self {
        Self { prefers_coordinates, ..self }
    }

    /// Names the coordinates, and the column of holes or other groups, where they are unusual.
    pub fn columns(self, names: ColumnNames) -> Self {
        Self { names, ..self }
    }

    /// How codes and detection limits are read, now and by the model.
    pub fn assay_rules(self, rules: AssayRules) -> Self {
        Self { rules, ..self }
    }

    /// The unit of the spectra, if the features are wavelengths.
    pub fn unit(self, unit: impl Into<Option<Unit>>) -> Self {
        Self { unit: unit.into(), ..self }
    }

    /// Where to report progress.
    pub fn monitor(self, monitor: Monitor<'a>) -> Self {
        Self { monitor, ..self }
    }

    /// Whether a column holds text, and so is for [`classify`](Self::classify).
    pub fn holds_classes(column: Column<'_>) -> bool {
        !column.is_numeric() && column.texts().any(|text| !is_missing(text))
    }

    /// The wavelengths that the model will read, in nm, if every feature is one.
    ///
    /// # Errors
    /// If a column is missing, or a target is also a feature.
    pub fn wavelengths(&self, table: &Table) -> Result<Option<Vec<f64>>> {
        Ok(self.feature_columns(table)?.into_iter().map(wavelength).collect())
    }

    /// Fits a regressor: once for all the targets if it can take them together and they are missing
    /// in the same rows, and otherwise once for each.
    ///
    /// # Errors
    /// If a column is missing or holds text, no row is complete, or the regressor fails or
    /// predicts further columns, such as an interval.
    pub fn regress(&self, table: &Table, regressor: &impl Regressor) -> Result<Fitted> {
        let mut inputs = self.inputs(table)?;
        let (targets, repairs) =
            read_assays(&self.target_columns(table)?, &self.rules, &self.names, &[])?;
        inputs.repairs.extend(repairs);
        let usable = |target| inputs.usable_rows(table, |row| targets[[row, target]].is_finite());
        let rows = (0..targets.ncols()).map(usable).collect::<Result<Vec<_>>>()?;

        let fit = |rows: &[usize], targets: &ArrayRef2<f64>| {
            let (features, holes) = inputs.select(rows);
            let targets = targets.select(Axis(0), rows);
            let training = self.watched(Training::new(&features, &targets)?, &holes)?;
            regressor.train(&training).map(Into::<Box<dyn FittedRegressor>>::into)
        };
        let together = rows.iter().all(|own| *own == rows[0]).then(|| fit(&rows[0], &targets));
        let models: Vec<_> = match together {
            None | Some(Err(orelab_core::Error::ColumnCount { what: "targets", .. })) => {
                let columns = targets.axis_chunks_iter(Axis(1), 1).zip(&rows);
                columns.map(|(target, rows)| fit(rows, &target)).collect::<Result<_, _>>()?
            }
            Some(model) => vec![model?],
        };
        let predicted = models.iter().map(|model| model.target_count()).sum();
        orelab_core::Error::require_columns("regressor's predictions", rows.len(), predicted)?;
        self.finish(table, inputs, &rows, Predictor::Regressors(models))
    }

    /// Fits a classifier to the one target, each of whose distinct texts is a class. Letter case
    /// does not tell classes apart, and the commonest spelling is kept. Among numbers, a missing code
    /// is no class.
    ///
    /// # Errors
    /// As [`regress`](Self::regress), or if there are several targets.
    pub fn classify(&self, table: &Table, classifier: &impl Classifier) -> Result<Fitted> {
        let inputs = self.inputs(table)?;
        let [target] = self.target_columns(table)?[..] else {
            return Err(columns_error(table, "a classifier takes one target"));
        };
        let (variable, codes) =
            SampleReader::new().assay_rules(self.rules.clone()).categories(target)?;
        let rows = inputs.usable_rows(table, |row| !codes[row].is_nan())?;
        // Numbered again, since a class may have lost all its rows.
        let levels = variable.levels.unwrap_or_default();
        let Categories { names: classes, numbers: labels } =
            Categories::new(rows.iter().map(|&row| levels[codes[row] as usize].as_str()));
        let (features, holes) = inputs.select(&rows);
        let training = self.watched(Training::labelled(&features, &labels)?, &holes)?;
        let predictor =
            Predictor::Classifier { model: classifier.train(&training)?.into(), classes };
        self.finish(table, inputs, &[rows], predictor)
    }

    fn watched<'t, Y>(
        &'t self,
        training: Training<'t, Y>,
        holes: &'t Option<Vec<usize>>,
    ) -> orelab_core::Result<Training<'t, Y>> {
        holes.iter().try_fold(training.with_monitor(self.monitor), |t, holes| t.with_groups(holes))
    }

    fn target_columns<'t>(&self, table: &'t Table) -> Result<Vec<Column<'t>>> {
        let targets = self.targets.iter().map(|name| table.column(name));
        let targets = targets.collect::<Result<Vec<_>, _>>()?;
        if targets.is_empty() {
            return Err(columns_error(table, "name at least one target"));
        }
        if let Some(at) = (1..targets.len()).find(|&at| targets[..at].contains(&targets[at])) {
            return Err(columns_error(table, format!("{} is a target twice", targets[at].name())));
        }
        Ok(targets)
    }

    fn feature_columns<'t>(&self, table: &'t Table) -> Result<Vec<Column<'t>>> {
        let targets = self.target_columns(table)?;
        let is_target = |column: &Column<'_>| targets.iter().any(|t| t.index() == column.index());
        let mut features = Vec::new();
        for name in &self.features {
            match (table.column(name), name.parse::<Window>()) {
                (Err(_), Ok(window)) => features.extend(
                    table
                        .columns()
                        .filter(|&c| wavelength(c).is_some_and(|nm| window.contains(nm))),
                ),
                (column, _) => features.push(column?),
            }
        }
        let find = |role| self.names.find(table, role);
        if self.features.is_empty()
            && self.prefers_coordinates
            && let (Some(x), Some(y)) = (find(Role::X)?, find(Role::Y)?)
        {
            let z = find(Role::Z)?.filter(|z| z.is_numeric());
            features.extend([x, y].into_iter().chain(z).filter(|axis| !is_target(axis)));
        } else if self.features.is_empty() {
            let along_holes = [find(Role::Hole)?, find(Role::From)?, find(Role::To)?];
            let others =
                table.columns().filter(|c| !is_target(c) && !along_holes.contains(&Some(*c)));
            features.extend(others.filter(|&column| {
                !is_label(column) && !is_sampled_length(column) && column.is_numeric()
            }));
        }
        if let Some(both) = features.iter().find(|column| is_target(column)) {
            return Err(columns_error(
                table,
                format!("{} is both target and feature", both.name()),
            ));
        }
        if features.is_empty() {
            return Err(columns_error(table, "there is no numeric column to learn from"));
        }
        Ok(features)
    }

    fn inputs(&self, table: &Table) -> Result<Inputs> {
        let columns = self.feature_columns(table)?;
        let wavelengths: Option<Vec<f64>> = columns.iter().copied().map(wavelength).collect();
        let (rows, bands, repairs) = match wavelengths {
            Some(wavelengths) => {
                let spectra = read_spectra(table, &columns, &wavelengths, self.unit)?;
                let bands = Bands::of(&spectra);
                (spectra.into_values(), Some(bands), Vec::new())
            }
            None if self.unit.is_some() => {
                return Err(columns_error(table, "--unit needs features that are all wavelengths"));
            }
            None => read_assays(&columns, &self.rules, &self.names, &[])
                .map(|(rows, repairs)| (rows, None, repairs))?,
        };
        let holes = self.names.find(table, Role::Hole)?.map(number_holes);
        let names = columns.iter().map(|column| column.name().to_owned()).collect();
        Ok(Inputs { names, rows, holes, bands, repairs })
    }

    fn finish(
        &self,
        table: &Table,
        Inputs { names: features, rows: values, bands, repairs, .. }: Inputs,
        rows: &[Vec<usize>],
        predictor: Predictor,
    ) -> Result<Fitted> {
        let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; features.len()];
        for &row in rows.iter().flatten() {
            for ([least, most], &value) in ranges.iter_mut().zip(values.row(row)) {
                (*least, *most) = (least.min(value), most.max(value));
            }
        }
        let targets = self.target_columns(table)?.iter().map(|c| c.name().to_owned()).collect();
        let (rules, names) = (self.rules.clone(), self.names.clone());
        let model = TableModel { features, ranges, bands, rules, names, targets, predictor };
        Ok(Fitted { model, rows_used: rows.iter().map(Vec::len).collect(), repairs })
    }
}

impl Inputs {
    fn usable_rows(&self, table: &Table, has_target: impl Fn(usize) -> bool) -> Result<Vec<usize>> {
        let is_complete = |row: usize| self.rows.row(row).iter().all(|value| value.is_finite());
        let with_target: Vec<_> = (0..self.rows.nrows()).filter(|&row| has_target(row)).collect();
        let usable: Vec<_> = with_target.iter().copied().filter(|&row| is_complete(row)).collect();
        // Dropping most of the samples for one sparse column would give a quietly poor model.
        if 2 * usable.len() >= with_target.len().max(1) {
            return Ok(usable);
        }
        let gaps =
            |c: usize| with_target.iter().filter(|&&row| self.rows[[row, c]].is_nan()).count();
        let problem = match (0..self.names.len()).map(|c| (gaps(c), c)).max() {
            Some((gaps @ 1.., sparsest)) => format!(
                "only {} of the {} rows with a target have every feature; {} is missing in {gaps}: \
                 choose fuller columns with --features, or remove those rows",
                usable.len(),
                with_target.len(),
                self.names[sparsest]
            ),
            _ => "a target has no values".to_owned(),
        };
        Err(columns_error(table, problem))
    }

    fn select(&self, rows: &[usize]) -> (Array2<f64>, Option<Vec<usize>>) {
        let holes = self.holes.as_ref().map(|holes| rows.iter().map(|&row| holes[row]).collect());
        (self.rows.select(Axis(0), rows), holes)
    }
}

fn wavelength(column: Column<'_>) -> Option<f64> {
    column.name_as_number().filter(|&nm| nm > 0.0)
}

/// A number for each row's hole. A row that names none is a hole of its own.
fn number_holes(column: Column<'_>) -> Vec<usize> {
    let Categories { names, numbers } = Categories::new(column.texts());
    let number = |(row, hole): (usize, usize)| {
        if names[hole].is_empty() { names.len() + row } else { hole }
    };
    numbers.into_iter().enumerate().map(number).collect()
}
