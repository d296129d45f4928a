//! One table of intervals, with any collars, stations or positions that it carries.

use orelab_table::{AssayRules, Column, Repairs, Role, Table, is_missing};

use super::register::{Origin, Register, Source};
use super::{Import, collars, surveys};
use crate::intervals::names_rock_type;
use crate::{Assay, Category, DEPTH_TOLERANCE, Fault, Interval, Intervals, Result};

/// A column of text with more values than this is not a classification.
const MAX_CLASSES: usize = 250;

pub(super) struct Log<'a> {
    table: &'a Table,
    holes: Vec<Option<usize>>,
    from: Vec<f64>,
    to: Vec<f64>,
    excluded: Vec<bool>,
    /// The columns that say where a row is, rather than what is there.
    geometry: Vec<Column<'a>>,
}

enum Content {
    Assay,
    Category,
    Other,
}

impl<'a> Log<'a> {
    pub fn read(
        import: &Import<'_>,
        table: &'a Table,
        register: &mut Register<'a>,
    ) -> Result<Self> {
        let names = import.names_for(table);
        let mut excluded = vec![false; table.row_count()];
        import.exclusions.iter().try_for_each(|exclusion| exclusion.mark(table, &mut excluded))?;
        let [hole, from, to] =
            [Role::Hole, Role::From, Role::To].map(|role| names.require(table, role));
        let (hole, from, to) = (hole?, from?, to?);
        let depths = |column: Column<'_>| {
            let depths = column.optional_numbers()?;
            match (0..depths.len()).find(|&row| !depths[row].is_finite() && !excluded[row]) {
                Some(row) => Err(column.error(row, "an interval needs a depth here")),
                None => Ok(depths),
            }
        };
        let mut log = Self {
            table,
            from: depths(from)?,
            to: depths(to)?,
            holes: register.identify(hole, false, |row| excluded[row])?,
            excluded,
            geometry: vec![hole, from, to],
        };
        log.holes.iter().flatten().for_each(|&hole| register.entries[hole].has_intervals = true);

        let find = |role| names.find(table, role);
        let mut is_surveyed = import.surveys.is_some();
        if let (Some(azimuth), Some(dip)) = (find(Role::Azimuth)?, find(Role::Dip)?) {
            is_surveyed = true;
            log.geometry.extend([azimuth, dip].into_iter().chain(find(Role::Depth)?));
            let depths = log.station_depths(find(Role::Depth)?)?;
            surveys::read_rows(
                import,
                Origin::Intervals,
                &log.holes,
                &depths,
                [azimuth, dip],
                register,
            )?;
        }
        // Without an x, a column `Y` is yttrium.
        if let Some(x) = find(Role::X)?
            && let Some(y) = find(Role::Y)?
        {
            log.geometry.extend([x, y]);
            let z = if import.collars.is_some() {
                find(Role::Z)?
            } else {
                Some(names.require(table, Role::Z)?)
            };
            if let Some(z) = z {
                log.geometry.push(z);
                log.read_places([x, y, z], is_surveyed, register)?;
            }
        }
        Ok(log)
    }

    pub fn excluded(&self) -> usize {
        self.excluded.iter().filter(|excluded| **excluded).count()
    }

    /// The depth of the station on each row: its own column, or else the top of the interval.
    fn station_depths(&self, column: Option<Column<'_>>) -> Result<Vec<f64>> {
        Ok(column.map(Column::optional_numbers).transpose()?.unwrap_or_else(|| self.from.clone()))
    }

    /// Coordinates that stay the same down a hole are its collar, and others are midpoints.
    fn read_places(
        &self,
        columns: [Column<'a>; 3],
        is_surveyed: bool,
        register: &mut Register<'a>,
    ) -> Result<()> {
        let places = collars::places(columns)?;
        let rows = || {
            let rows = self.holes.iter().zip(&places).enumerate();
            rows.filter_map(|(row, (hole, place))| Some((row, (*hole)?, (*place)?)))
        };
        let mut firsts = vec![None; register.entries.len()];
        let (mut staying, mut moving) = (0_usize, 0_usize);
        for (row, hole, place) in rows() {
            let (first_row, first) = *firsts[hole].get_or_insert((row, place));
            if self.from[row] != self.from[first_row] {
                *(if place == first { &mut staying } else { &mut moving }) += 1;
            }
        }
        let is_named_collar = columns[0].name().to_lowercase().contains("collar");
        let are_collars = is_named_collar || staying > moving || (moving == 0 && is_surveyed);
        for (row, hole, place) in rows() {
            let (entry, source) = (&mut register.entries[hole], Source { table: self.table, row });
            if !are_collars {
                entry.points.extend(
                    self.is_sound(row).then(|| (0.5 * (self.from[row] + self.to[row]), place)),
                );
                continue;
            }
            let (first, at) = *entry.carried_collar.get_or_insert((place, source));
            if place != first && (row == 0 || places[row - 1] != Some(place)) {
                let away = collars::distance(first, place);
                let detail =
                    format!("{away:.2} from that of {}, line {}", at.table.file(), at.line());
                register.report(Fault::DuplicateCollar, hole, source, detail);
            }
        }
        Ok(())
    }

    fn is_sound(&self, row: usize) -> bool {
        let (from, to) = (self.from[row], self.to[row]);
        from >= 0.0 && to - from > DEPTH_TOLERANCE && to.is_finite()
    }

    /// The rows that can be used. `index` is the final index of each hole that has a place.
    pub fn into_intervals(
        self,
        import: &Import<'_>,
        index: &[Option<usize>],
        register: &mut Register<'_>,
        repairs: &mut Vec<(String, Repairs)>,
        ignored: &mut Vec<String>,
    ) -> Result<Intervals> {
        let table = self.table;
        let mut intervals = Intervals::new(table.file(), []);
        let mut kept = Vec::with_capacity(table.row_count());
        for (row, line) in table.lines().enumerate() {
            let Some(entry) = self.holes[row] else { continue };
            let (from, to) = (self.from[row], self.to[row]);
            if !self.is_sound(row) && !self.excluded[row] {
                let detail = format!("from {from} to {to}");
                register.report(Fault::ReversedInterval, entry, Source { table, row }, detail);
            } else if let Some(hole) = index[entry].filter(|_| self.is_sound(row)) {
                intervals.rows.push(Interval { hole, from, to, line });
                kept.push((entry, row));
            }
        }

        for column in table.columns().filter(|column| !self.geometry.contains(column)) {
            let name = column.name().to_owned();
            let is_named = import.categories.iter().any(|name| table.find(name) == Some(column));
            match if is_named { Content::Category } else { content(column, &import.rules) } {
                Content::Assay => {
                    let (name, read) = (import.assay_name(column), column.assays(&import.rules)?);
                    let value = |&(_, row): &(usize, usize)| {
                        if self.excluded[row] { f64::NAN } else { read.values[row] }
                    };
                    repairs.push((name.clone(), read.repairs));
                    intervals.assays.push(Assay { name, values: kept.iter().map(value).collect() });
                }
                Content::Category => {
                    let texts = column.labels()?;
                    let is_blank = |row: usize| {
                        self.excluded[row] || is_missing(texts[row]) || texts[row] == "-99"
                    };
                    let labels =
                        kept.iter().map(|&(_, row)| if is_blank(row) { "" } else { texts[row] });
                    let category = Category::from_labels(name, labels);
                    let spelling = |(at, &(hole, row)): (usize, &(usize, usize))| {
                        Some((hole, row, texts[row], category.label(at)?))
                    };
                    register.report_spellings(table, kept.iter().enumerate().filter_map(spelling));
                    intervals.categories.push(category);
                }
                Content::Other => ignored.push(name),
            }
        }
        Ok(intervals)
    }
}

fn content(column: Column<'_>, rules: &AssayRules) -> Content {
    /// Last words of the names of columns that identify or describe a sample, and measure nothing.
    const BOOKKEEPING: &str = "id no number sample sampleid sampleno sampid sampno samplenumber \
        amostra muestra batch batchid lote job date year length interval comment comments remarks \
        notes description column";
    let name = column.name();
    let last_word = name.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let is_listed =
        |word: &str| BOOKKEEPING.split(' ').any(|entry| entry.eq_ignore_ascii_case(word));
    let is_place = Role::of(name).is_some() && name != "Y";
    if names_rock_type(name) && !column.is_concentration() {
        Content::Category
    } else if is_place || last_word.is_some_and(is_listed) {
        Content::Other
    } else if column.is_numeric_under(rules) || column.texts().all(is_missing) {
        Content::Assay
    } else {
        let mut classes = std::collections::HashSet::new();
        let are_few =
            column.texts().all(|text| !classes.insert(text) || classes.len() <= MAX_CLASSES);
        if are_few { Content::Category } else { Content::Other }
    }
}
