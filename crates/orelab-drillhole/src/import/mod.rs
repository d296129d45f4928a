//! From collar, survey and interval tables to checked [`Drillholes`].

mod collars;
mod exclusion;
mod log;
mod register;
mod surveys;

use orelab_table::{AssayRules, Column, ColumnNames, LengthUnit, Negatives, Repairs, Role, Table};

pub use self::exclusion::Exclusion;
use self::log::Log;
use self::register::Register;
pub use self::surveys::Dips;
use crate::{Drillholes, Error, Finding, Result};

/// Builds [`Drillholes`] from tables, and lists their faults.
///
/// Only a table of intervals is always needed. It may carry the collar and the survey on each
/// row, or the coordinates of each interval's midpoint. A collar table may carry a direction and
/// the hole's length. A hole with no survey is vertical.
///
/// ```
/// use orelab_drillhole::{Fault, Import};
/// use orelab_table::Table;
///
/// let collars = Table::from_bytes("collar.csv", "BHID,East,North,RL\nA,10,20,300\n")?;
/// let assays = Table::from_bytes("assay.csv", "BHID,From,To,Au\nA,0,1,<0.02\nB,0,1,3\n")?;
/// let imported = Import::new().collars(&collars).intervals(&assays).read()?;
///
/// assert_eq!(imported.drillholes.tables()[0].assays[0].values, [0.01]);
/// let finding = &imported.findings[0];
/// assert_eq!((finding.fault, finding.line, &*finding.hole), (Fault::NoCollar, 3, "B"));
/// # Ok::<(), orelab_drillhole::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Import<'a> {
    collars: Option<&'a Table>,
    surveys: Option<&'a Table>,
    intervals: Vec<&'a Table>,
    columns: ColumnNames,
    dips: Dips,
    exclusions: Vec<Exclusion>,
    rules: AssayRules,
    categories: Vec<String>,
}

/// Drillholes, and all that was noticed while importing them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The holes that have a place, and their intervals.
    pub drillholes: Drillholes,
    /// The faults, the gravest kinds first.
    pub findings: Vec<Finding>,
    /// For each assay column of each table, its name and the cells that held no plain value.
    pub repairs: Vec<(String, Repairs)>,
    /// The number of rows that the exclusions matched.
    pub excluded: usize,
    /// Columns that are neither assays nor classes, such as sample numbers and comments.
    pub ignored: Vec<String>,
}

impl Default for Import<'_> {
    fn default() -> Self {
        Self {
            collars: None,
            surveys: None,
            intervals: Vec::new(),
            columns: ColumnNames::default(),
            dips: Dips::default(),
            exclusions: Vec::new(),
            rules: AssayRules::default().negatives(Negatives::UnlessSigned),
            categories: Vec::new(),
        }
    }
}

impl<'a> Import<'a> {
    /// An import with no tables yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The collar table: hole, x, y, z.
    #[must_use]
    pub fn collars(self, table: impl Into<Option<&'a Table>>) -> Self {
        Self { collars: table.into(), ..self }
    }

    /// The survey table: hole, depth, azimuth, dip.
    #[must_use]
    pub fn surveys(self, table: impl Into<Option<&'a Table>>) -> Self {
        Self { surveys: table.into(), ..self }
    }

    /// Adds a table of hole, from, to, and what was assayed or logged.
    #[must_use]
    pub fn intervals(mut self, table: &'a Table) -> Self {
        self.intervals.push(table);
        self
    }

    /// Unusual column names. Each applies to the tables that have it.
    #[must_use]
    pub fn columns(self, columns: ColumnNames) -> Self {
        Self { columns, ..self }
    }

    /// Which way dips point.
    #[must_use]
    pub fn dips(self, dips: Dips) -> Self {
        Self { dips, ..self }
    }

    /// Makes the matching rows unsampled and unlogged. Any collar or survey on them still counts.
    #[must_use]
    pub fn exclude(mut self, exclusion: Exclusion) -> Self {
        self.exclusions.push(exclusion);
        self
    }

    /// How missing codes and detection limits are read. By default a negative value is a detection
    /// limit [unless its column is signed](Negatives::UnlessSigned).
    #[must_use]
    pub fn assay_rules(self, rules: AssayRules) -> Self {
        Self { rules, ..self }
    }

    /// Reads a column as classes, even if it holds numbers.
    #[must_use]
    pub fn category(mut self, name: impl Into<String>) -> Self {
        self.categories.push(name.into());
        self
    }

    /// Reads and checks the tables.
    ///
    /// # Errors
    /// If a column is missing, a cell cannot be read, a table's dips have both signs, headers
    /// state feet beside metres or beside depths of no unit, the surveys are of other holes, or no
    /// interval can be placed.
    pub fn read(&self) -> Result<Imported> {
        let Some(first) = self.intervals.first() else {
            return Err(Error::parameter("the number of interval tables", 0, "at least 1"));
        };
        let all_tables = || self.intervals.iter().copied().chain(self.collars).chain(self.surveys);
        for (_, name) in self.columns.given().filter(|(_, name)| !name.is_empty()) {
            require_somewhere(name, all_tables())?;
        }
        let named = self.categories.iter().map(String::as_str);
        for name in named.chain(self.exclusions.iter().map(Exclusion::column)) {
            require_somewhere(name, self.intervals.iter().copied())?;
        }

        let in_feet = self.is_in_feet(all_tables())?;

        let mut register = Register::default();
        if let Some(table) = self.collars {
            collars::read_table(self, table, &mut register)?;
        }
        let logs = self.intervals.iter().map(|table| Log::read(self, table, &mut register));
        let logs = logs.collect::<Result<Vec<_>>>()?;
        if let Some(table) = self.surveys {
            surveys::read_table(self, table, &mut register)?;
        }
        collars::settle(&mut register);
        let (holes, index) = register.place()?;

        let (mut repairs, mut ignored, mut tables) = (Vec::new(), Vec::new(), Vec::new());
        let excluded = logs.iter().map(Log::excluded).sum();
        for log in logs {
            tables.push(log.into_intervals(
                self,
                &index,
                &mut register,
                &mut repairs,
                &mut ignored,
            )?);
        }
        if tables.iter().all(|table| table.rows.is_empty()) {
            return Err(self.nothing_placed(first, &register.findings));
        }
        let drillholes = Drillholes::new(holes, tables)?.in_feet(in_feet);
        let mut findings = register.findings;
        findings.extend(drillholes.check());
        findings.sort_by_key(|finding| finding.fault);
        Ok(Imported { drillholes, findings, repairs, excluded, ignored })
    }

    fn names_for(&self, table: &Table) -> ColumnNames {
        self.columns.present_in(table)
    }

    /// Whether the headers state feet. Depths are added to coordinates and matched between tables,
    /// so feet beside metres would misplace every sample.
    fn is_in_feet<'t>(&self, tables: impl Iterator<Item = &'t Table>) -> Result<bool> {
        use Role::{Depth, From, To, X, Y, Z};
        let stated = |table: &'t Table, unit| {
            let names = self.names_for(table);
            let lengths =
                [X, Y, Z, From, To, Depth].map(|role| names.find(table, role).ok().flatten());
            lengths.into_iter().flatten().find(|column| column.length_unit() == Some(unit))
        };
        let tables = Vec::from_iter(tables);
        let first_in = |unit| tables.iter().find_map(|table| stated(table, unit));
        let Some(feet) = first_in(LengthUnit::Feet) else { return Ok(false) };
        let (silent, stating): (Vec<&Table>, Vec<&Table>) = tables[..self.intervals.len()]
            .iter()
            .partition(|it| stated(it, LengthUnit::Feet).is_none());
        let clash = match (first_in(LengthUnit::Metres), silent.first()) {
            (Some(metres), _) => {
                let (name, file) = (metres.name(), metres.table().file());
                format!("{name} of {file} is in metres: convert one of them")
            }
            (None, Some(other)) if !stating.is_empty() => format!(
                "{} states no unit: if it is in feet too, head its depths from_ft and to_ft",
                other.file()
            ),
            // An elevation in feet says nothing of the map's unit.
            _ => return Ok(Role::of(feet.name()) != Some(Z) || !stating.is_empty()),
        };
        Err(Error::intervals(
            feet.table().file(),
            format!("{} is in feet, but {clash}", feet.name()),
        ))
    }

    /// The name of an assay. It takes its unit if a namesake has another, so that they are not merged.
    fn assay_name(&self, column: Column<'_>) -> String {
        let (name, unit) = (column.name(), column.unit());
        let mut namesakes = (self.intervals.iter().flat_map(|table| table.columns()))
            .filter(|other| other.name().eq_ignore_ascii_case(name));
        let differs = |other: Column<'_>| {
            !other.unit().is_empty() && usual_spelling(other.unit()) != usual_spelling(unit)
        };
        if !unit.is_empty() && namesakes.any(differs) {
            format!("{name}_{unit}")
        } else {
            name.to_owned()
        }
    }

    fn nothing_placed(&self, table: &Table, findings: &[Finding]) -> Error {
        let has_x = matches!(self.names_for(table).find(table, Role::X), Ok(Some(_)));
        let problem = match findings.iter().min_by_key(|finding| finding.fault) {
            _ if table.row_count() == 0 => "it has no rows".to_owned(),
            Some(first) if has_x || self.collars.is_some() => {
                format!("no interval can be placed ({}: {first})", first.fault)
            }
            _ => "it has no x, y and z: give --collar, or name them with --columns".to_owned(),
        };
        Error::intervals(table.file(), problem)
    }
}

fn usual_spelling(unit: &str) -> String {
    match &*unit.to_lowercase().replace([' ', '.'], "") {
        "g/t" | "gpt" | "mg/kg" | "µg/g" | "ug/g" => "ppm".to_owned(),
        "pct" | "percent" | "wt%" => "%".to_owned(),
        other => other.to_owned(),
    }
}

fn require_somewhere<'t>(name: &str, tables: impl Iterator<Item = &'t Table>) -> Result<()> {
    let lookups = tables.map(|table| table.column(name).map(drop));
    Ok(lookups
        .reduce(|first, other| if other.is_ok() { other } else { first })
        .unwrap_or(Ok(()))?)
}
