//! Collars, from their own table or from an interval table.

use orelab_table::{Column, Role, Table};

use super::register::{Origin, Register, Source};
use super::{Import, surveys};
use crate::checks::median;
use crate::{Fault, Result};

/// Two tables may round one collar differently.
const SAME_PLACE: f64 = 1.0;

/// A collar is far if it is this many times the median distance from the middle of the collars,
/// and also at least this distance.
const FAR_FACTOR: f64 = 50.0;
const FAR_DISTANCE: f64 = 2000.0;

/// A hole this steep may go without an azimuth.
const NEARLY_VERTICAL: f64 = 89.0;

/// The place on each row, where it has all three coordinates.
pub(super) fn places(columns: [Column<'_>; 3]) -> Result<Vec<Option<[f64; 3]>>> {
    let values = columns[0].table().matrix(&columns)?;
    let places = values.rows().into_iter().map(|row| [row[0], row[1], row[2]]);
    Ok(places.map(|place| place.iter().all(|c| c.is_finite()).then_some(place)).collect())
}

pub(super) fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

pub(super) fn read_table<'a>(
    import: &Import<'_>,
    table: &'a Table,
    register: &mut Register<'a>,
) -> Result<()> {
    let names = import.names_for(table);
    let holes = register.identify(names.require(table, Role::Hole)?, true, |_| false)?;
    let [x, y, z] = [Role::X, Role::Y, Role::Z].map(|role| names.require(table, role));
    let places = places([x?, y?, z?])?;
    let lengths = names.find(table, Role::Depth)?.map(Column::optional_numbers).transpose()?;
    for (row, (&hole, place)) in holes.iter().zip(places).enumerate() {
        let (Some(hole), Some(place)) = (hole, place) else { continue };
        let (entry, source) = (&mut register.entries[hole], Source { table, row });
        if let Some((first, at)) = entry.collar {
            let detail = format!("also on line {}, {:.2} away", at.line(), distance(first, place));
            register.report(Fault::DuplicateCollar, hole, source, detail);
        } else {
            entry.collar = Some((place, source));
            entry.length =
                lengths.as_ref().map(|all| all[row]).filter(|l| *l > 0.0 && l.is_finite());
        }
    }
    let Some(dip) = names.find(table, Role::Dip)? else { return Ok(()) };
    // Without its azimuth, an inclined hole would be taken as vertical.
    let is_inclined = |dips: Vec<f64>| dips.iter().any(|dip| dip.abs() < NEARLY_VERTICAL);
    let has_azimuth =
        |it: &&Table| matches!(import.names_for(it).find(it, Role::Azimuth), Ok(Some(_)));
    let is_settled = import.surveys.is_some()
        || import.intervals.iter().any(has_azimuth)
        || import.columns.given().any(|(role, _)| role == Role::Azimuth);
    let azimuth = match !is_settled && dip.optional_numbers().is_ok_and(is_inclined) {
        true => Some(names.require(table, Role::Azimuth)?),
        false => names.find(table, Role::Azimuth)?,
    };
    if let Some(azimuth) = azimuth {
        let depths = vec![0.0; holes.len()];
        surveys::read_rows(import, Origin::Collars, &holes, &depths, [azimuth, dip], register)?;
    }
    Ok(())
}

/// Chooses each hole's collar, and reports those far from the rest.
pub(super) fn settle(register: &mut Register<'_>) {
    let known = register.entries.iter().filter_map(|entry| entry.collar.or(entry.carried_collar));
    let places: Vec<_> = known.map(|(place, _)| place).collect();
    let middle =
        std::array::from_fn(|axis| median(places.iter().map(|place| place[axis]).collect()));
    let usual = median(places.iter().map(|&place| distance(place, middle)).collect());
    let is_far =
        |place| places.len() > 2 && distance(place, middle) > FAR_DISTANCE.max(FAR_FACTOR * usual);

    for hole in 0..register.entries.len() {
        let (listed, carried) =
            (register.entries[hole].collar, register.entries[hole].carried_collar);
        let Some(mut chosen @ (place, source)) = listed.or(carried) else { continue };
        if is_far(place) {
            let away = distance(place, middle);
            let detail =
                format!("{place:?} is {away:.0} from the middle, where {usual:.0} is usual");
            register.report(Fault::FarCollar, hole, source, detail);
        }
        if let Some((other, at)) = carried.filter(|(other, _)| distance(place, *other) > SAME_PLACE)
        {
            let is_better = is_far(place) && !is_far(other);
            let verdict = if is_better { "which is used" } else { "which is not used" };
            let detail =
                format!("{}, line {} has {other:?}, {verdict}", at.table.file(), at.line());
            register.report(Fault::ConflictingCollars, hole, source, detail);
            if is_better {
                chosen = (other, at);
            }
        }
        register.entries[hole].collar = Some(chosen);
    }
}
