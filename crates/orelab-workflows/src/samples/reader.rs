use ndarray::{Array1, Array2, Axis};
use orelab_table::{
    AssayRules, Assays, Column, ColumnNames, Error, LengthUnit, Negatives, Repairs, Result, Role,
    Table, is_missing, length_unit_in,
};
use serde::{Deserialize, Serialize};

use super::{Categories, Samples, Variable};

/// Turns a table into [`Samples`].
///
/// Coordinates and holes are found by their usual names. Values are read as assays, so -99 is
/// missing and `<0.01` is half the limit. Without a z column, or with an empty one, the job is 2-D.
///
/// ```
/// use orelab_table::Table;
/// use orelab_workflows::samples::SampleReader;
///
/// let table = Table::from_bytes("a.csv", "BHID,East,North,Cu\nB,0,0,1.5\nA,5,0,-99\nA,5,1,2\n")?;
/// let samples = SampleReader::new().read(&table, &["cu"])?;
/// assert_eq!(samples.first_values().to_vec(), [1.5, 2.0]);
/// assert_eq!(samples.hole_numbers(), Some(&[1, 0][..]));
/// assert_eq!((samples.rows, samples.unvalued_rows), (vec![0, 2], vec![1]));
/// # Ok::<(), orelab_table::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SampleReader {
    columns: ColumnNames,
    rules: AssayRules,
    keeps_partial_rows: bool,
    allows_depths_alone: bool,
    /// If categories are allowed, the columns whose numbers are codes.
    coded: Option<Vec<String>>,
}

impl SampleReader {
    /// A reader of numeric variables, which keeps the rows that have them all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the coordinate and hole columns.
    pub fn columns(self, columns: ColumnNames) -> Self {
        Self { columns, ..self }
    }

    /// The names that were given to [`columns`](Self::columns).
    pub fn column_names(&self) -> &ColumnNames {
        &self.columns
    }

    /// Replaces the rules for missing codes and detection limits.
    pub fn assay_rules(self, rules: AssayRules) -> Self {
        Self { rules, ..self }
    }

    pub(crate) fn rules(&self) -> &AssayRules {
        &self.rules
    }

    /// Keeps a row if it has any of the variables. The others are NaN.
    pub fn keep_partial_rows(self) -> Self {
        Self { keeps_partial_rows: true, ..self }
    }

    /// Reads a column of text as [`levels`](Variable::levels), where it would be an error. So too
    /// the numbers of the variables named in `coded`.
    pub fn allow_categories<'a>(self, coded: impl IntoIterator<Item = &'a str>) -> Self {
        Self { coded: Some(coded.into_iter().map(str::to_owned).collect()), ..self }
    }

    /// The same reader for another table, which may have the usual names instead of those given.
    pub(crate) fn for_table(&self, table: &Table) -> Self {
        self.clone().columns(self.columns.present_in(table))
    }

    /// Takes a table with `from` and `to` but no x column as a log. Its holes are laid end to end
    /// down the y axis, well apart, so that a sample's only neighbours are in its own hole.
    pub(crate) fn allow_depths_alone(self) -> Self {
        Self { allows_depths_alone: true, ..self }
    }

    pub(crate) fn has_depths_alone(&self, table: &Table) -> bool {
        let has = |role| self.columns.find(table, role).map(|column| column.is_some());
        matches!([Role::From, Role::X, Role::Y].map(has), [Ok(true), Ok(false), Ok(false)])
    }

    fn points_down_holes(&self, table: &Table) -> Result<Array2<f64>> {
        let depths = |role| self.columns.require(table, role)?.numbers();
        let (from, to) = (depths(Role::From)?, depths(Role::To)?);
        let stride = 2.0 * from.iter().chain(&to).fold(0.0, |most: f64, at| most.max(at.abs()));
        let holes = self.holes(table, &Vec::from_iter(0..table.row_count()))?;
        let mut points = Array2::zeros((table.row_count(), 2));
        for (row, y) in points.column_mut(1).indexed_iter_mut() {
            let hole = holes.as_ref().map_or(0, |holes| holes.numbers[row]);
            *y = -(stride * hole as f64 + from[row].midpoint(to[row]));
        }
        Ok(points)
    }

    /// The position of every row, as for a table of targets. A missing coordinate is NaN.
    ///
    /// # Errors
    /// If there is no x or y column, or a coordinate is neither a number nor missing.
    pub fn points(&self, table: &Table) -> Result<Array2<f64>> {
        if self.allows_depths_alone && self.has_depths_alone(table) {
            return self.points_down_holes(table);
        }
        let has = |role| self.columns.find(table, role).is_ok_and(|column| column.is_some());
        if has(Role::Hole) && self.has_depths_alone(table) {
            let problem =
                "it has depths but no x and y: place its intervals with `orelab composite`, \
                           or name the coordinates (--columns x=NAME,y=NAME)"
                    .to_owned();
            return Err(Error::File { file: table.file().to_owned(), problem });
        }
        let mut axes = vec![self.columns.require(table, Role::X)?];
        axes.push(self.columns.require(table, Role::Y)?);
        axes.extend(self.columns.find(table, Role::Z)?);
        let mut axes =
            axes.into_iter().map(Column::optional_numbers).collect::<Result<Vec<_>>>()?;
        if axes.get(2).is_some_and(|z| !z.is_empty() && z.iter().all(|z| z.is_nan())) {
            axes.pop();
        }
        Ok(Array2::from_shape_fn((table.row_count(), axes.len()), |(row, axis)| axes[axis][row]))
    }

    /// The unit that the headers of x and y state, or else a `length_unit` column.
    ///
    /// # Errors
    /// If one coordinate is in feet, and another is in metres or neither x nor y has a unit.
    pub fn length_unit(&self, table: &Table) -> Result<Option<LengthUnit>> {
        let stated = |role| self.columns.find(table, role).ok()??.length_unit();
        let recorded = || length_unit_in(table.find("length_unit")?.texts().next()?);
        let [x, y, z] = [Role::X, Role::Y, Role::Z].map(stated);
        let unit = x.or(y).or_else(recorded);
        if [y, z].into_iter().flatten().any(|own| own != unit.unwrap_or_default()) {
            let problem = "only some of its coordinates are said to be in feet: convert them, or \
                           state the unit of all (--length-unit)"
                .to_owned();
            return Err(Error::File { file: table.file().to_owned(), problem });
        }
        Ok(unit)
    }

    /// The samples of the variables with these names.
    ///
    /// # Errors
    /// If a column is absent, a cell unreadable, or a hole unnamed; if no row has both a position
    /// and a value; or if the coordinates of intervals are only the collars', or lack a z that is
    /// not said to be absent.
    pub fn read(&self, table: &Table, names: &[impl AsRef<str>]) -> Result<Samples> {
        let refuse = |problem: String| Error::File { file: table.file().to_owned(), problem };
        let points = self.points(table)?;
        let mut values = Array2::zeros((table.row_count(), names.len()));
        let mut variables = Vec::new();
        for (name, mut into) in names.iter().zip(values.columns_mut()) {
            let (variable, numbers) = self.variable(table.column(name.as_ref())?)?;
            into.assign(&numbers);
            variables.push(variable);
        }

        let needed = if self.keeps_partial_rows { names.len().min(1) } else { names.len() };
        let (located, unlocated_rows): (Vec<_>, Vec<_>) =
            (0..table.row_count()).partition(|&row| points.row(row).iter().all(|c| c.is_finite()));
        let has_values =
            |&row: &usize| values.row(row).iter().filter(|v| v.is_finite()).count() >= needed;
        let (rows, unvalued_rows): (Vec<_>, Vec<_>) = located.into_iter().partition(has_values);
        if rows.is_empty() {
            let names: Vec<&str> =
                variables.iter().map(|variable| variable.name.as_str()).collect();
            let names = names.join(if self.keeps_partial_rows { " or " } else { " and " });
            return Err(refuse(format!("no row has its coordinates and a value of {names}")));
        }
        let samples = Samples {
            points: points.select(Axis(0), &rows),
            values: if rows.len() == values.nrows() {
                values
            } else {
                values.select(Axis(0), &rows)
            },
            variables,
            holes: self.holes(table, &rows)?,
            rows,
            unvalued_points: points.select(Axis(0), &unvalued_rows),
            unvalued_rows,
            unlocated_rows,
        };
        let has_depths = matches!(self.columns.find(table, Role::From), Ok(Some(_)));
        if has_depths && are_at_collars(&samples) {
            if samples.points.ncols() == 3 {
                let problem = "all the intervals of each hole have the same x, y and z, as collars do: \
                               place them down the holes first, with `orelab composite`";
                return Err(refuse(problem.to_owned()));
            }
            if !self.columns.given().any(|(role, name)| role == Role::Z && name.is_empty()) {
                let problem = "it has no z, so the intervals of each hole would be averaged into one \
                               point: name it (--columns z=NAME), or say that the job is 2-D (--columns z=)";
                return Err(refuse(problem.to_owned()));
            }
        }
        Ok(samples)
    }

    fn variable(&self, column: Column<'_>) -> Result<(Variable, Array1<f64>)> {
        let is_named = |name: &String| column.table().find(name) == Some(column);
        let is_text = || !column.is_numeric_under(&self.rules) && !column.texts().all(is_missing);
        if self.coded.as_ref().is_some_and(|coded| coded.iter().any(is_named) || is_text()) {
            self.categories(column)
        } else {
            self.numbers(column)
        }
    }

    /// Reads `column` as `earlier` was read, with the same number for each level. A new level is NaN.
    pub(crate) fn variable_like(
        &self,
        earlier: &Variable,
        column: Column<'_>,
    ) -> Result<(Variable, Array1<f64>)> {
        let Some(names) = earlier.levels.clone() else { return self.numbers(column) };
        let (known, (variable, codes)) =
            (Categories { names, numbers: Vec::new() }, self.categories(column)?);
        let places: Vec<_> =
            variable.levels.iter().flatten().map(|name| known.number_of(name)).collect();
        let place = |code: f64| if code.is_nan() { None } else { places[code as usize] };
        let codes = codes.mapv(|code| place(code).map_or(f64::NAN, |place| place as f64));
        Ok((Variable { levels: Some(known.names), ..variable }, codes))
    }

    fn numbers(&self, column: Column<'_>) -> Result<(Variable, Array1<f64>)> {
        let Assays { values, repairs } = column.assays(&self.rules)?;
        Ok((Variable { name: column.name().to_owned(), levels: None, repairs }, values.into()))
    }

    /// The column as numbered levels, with NaN where there is none.
    pub(crate) fn categories(&self, column: Column<'_>) -> Result<(Variable, Array1<f64>)> {
        let (mut labels, mut repairs) = (column.labels()?, Repairs::default());
        // Codes are spelled afresh, so that 1 and 1.0 are one level and -99 is none.
        let spelled: Vec<String>;
        if let Ok(codes) = column.assays(&self.rules.clone().negatives(Negatives::Keep)) {
            spelled = codes.values.iter().map(f64::to_string).collect();
            (labels, repairs) = (spelled.iter().map(String::as_str).collect(), codes.repairs);
        }
        let Categories { names, numbers } =
            Categories::new(labels.iter().copied().filter(|label| !is_missing(label)));
        let mut numbers = numbers.into_iter().map(|number| number as f64);
        let code = |label: &&str| if is_missing(label) { None } else { numbers.next() };
        let codes = labels.iter().map(code).map(|code| code.unwrap_or(f64::NAN)).collect();
        Ok((Variable { name: column.name().to_owned(), levels: Some(names), repairs }, codes))
    }

    fn holes(&self, table: &Table, rows: &[usize]) -> Result<Option<Categories>> {
        let Some(column) = self.columns.find(table, Role::Hole)? else { return Ok(None) };
        let labels = column.labels()?;
        let unnamed: Vec<usize> =
            rows.iter().copied().filter(|&row| labels[row].is_empty()).collect();
        match unnamed.first() {
            None => Ok(Some(Categories::new(rows.iter().map(|&row| labels[row])))),
            Some(_) if unnamed.len() == rows.len() => Ok(None),
            Some(&row) => {
                let advice = "name it, or ignore the holes with --columns hole=";
                Err(column.error(row, format_args!("the hole has no name: {advice}")))
            }
        }
    }
}

/// Whether some hole has several samples, yet none has two positions.
fn are_at_collars(samples: &Samples) -> bool {
    let Some(holes) = &samples.holes else {
        return false;
    };
    let mut firsts = vec![None; holes.names.len()];
    let mut placed = samples.points.outer_iter().zip(&holes.numbers);
    firsts.len() < samples.row_count()
        && placed.all(|(point, &hole)| *firsts[hole].get_or_insert(point) == point)
}
