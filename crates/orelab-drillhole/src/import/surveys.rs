//! Survey stations: their sign convention, and their faults.

use std::str::FromStr;

use orelab_table::{Column, Negatives, Role, Table};
use serde::{Deserialize, Serialize};

use super::Import;
use super::register::{Entry, Origin, Register, Source};
use crate::trajectory::MAX_TURN;
use crate::{DEPTH_TOLERANCE, Error, Fault, Result, Station};

/// A turn between stations is wild above the first angle, or above the second if it is also over
/// a degree per unit of depth.
const WILD_TURN: f64 = 30.0;
const WILD_SHARP_TURN: f64 = 10.0;

/// Which way the dips of a table point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dips {
    /// Down, if they all have one sign. Both signs are an error.
    #[default]
    OneSign,
    /// Down, whatever their sign.
    Down,
    /// Positive dips point down, and negative ones up.
    PositiveDown,
    /// Negative dips point down, and positive ones up.
    NegativeDown,
}

impl FromStr for Dips {
    type Err = Error;

    /// Reads `down`, `positive-down` or `negative-down`.
    fn from_str(text: &str) -> Result<Self> {
        match text {
            "down" => Ok(Self::Down),
            "positive-down" => Ok(Self::PositiveDown),
            "negative-down" => Ok(Self::NegativeDown),
            _ => Err(Error::parameter("dips", text, "down, positive-down or negative-down")),
        }
    }
}

pub(super) fn read_table<'a>(
    import: &Import<'_>,
    table: &'a Table,
    register: &mut Register<'a>,
) -> Result<()> {
    let names = import.names_for(table);
    let holes = register.identify(names.require(table, Role::Hole)?, false, |_| false)?;
    let depth = match names.find(table, Role::From)? {
        Some(from) => names.find(table, Role::Depth)?.unwrap_or(from),
        None => names.require(table, Role::Depth)?,
    };
    let angles = [names.require(table, Role::Azimuth)?, names.require(table, Role::Dip)?];
    read_rows(import, Origin::Surveys, &holes, &depth.optional_numbers()?, angles, register)?;
    let is_surveyed = |entry: &Entry<'_>| {
        entry.has_intervals && !entry.stations[Origin::Surveys as usize].is_empty()
    };
    if table.row_count() > 0 && !register.entries.iter().any(is_surveyed) {
        let problem = "it has no usable station in any hole that has intervals: check its hole \
                       names and angles, or leave it out if the holes are vertical";
        return Err(Error::intervals(table.file(), problem));
    }
    Ok(())
}

pub(super) fn read_rows<'a>(
    import: &Import<'_>,
    origin: Origin,
    holes: &[Option<usize>],
    depths: &[f64],
    [azimuth, dip]: [Column<'a>; 2],
    register: &mut Register<'a>,
) -> Result<()> {
    let (table, convention, dips) = (dip.table(), import.dips, dip.optional_numbers()?);
    let azimuths = azimuth.assays(&import.rules.clone().negatives(Negatives::Keep))?.values;
    let first = |sign: f64| dips.iter().position(|dip| sign * dip > 0.0 && dip.abs() <= 90.0);
    if let (Dips::OneSign, Some(positive), Some(negative)) = (convention, first(1.0), first(-1.0)) {
        let (positive_line, negative_line) = (table.line(positive), table.line(negative));
        return Err(Error::MixedDips {
            table: table.file().to_owned(),
            positive_line,
            negative_line,
        });
    }
    let is_own_table = matches!(origin, Origin::Surveys);
    for (row, &hole) in holes.iter().enumerate() {
        let Some(hole) = hole else { continue };
        let (depth, source) = (depths[row], Source { table, row });
        let dip = match convention {
            Dips::OneSign | Dips::Down => dips[row].abs(),
            Dips::PositiveDown => dips[row],
            Dips::NegativeDown => -dips[row],
        };
        // A vertical hole has no azimuth, and tables say so with a blank or a code.
        let azimuth = if dip.abs() == 90.0 { 0.0 } else { azimuths[row] };
        let station = Station { depth, azimuth, dip };
        if (0.0..f64::INFINITY).contains(&depth) && dip.abs() <= 90.0 && azimuth.abs() <= 360.0 {
            let listed = &mut register.entries[hole].stations[origin as usize];
            // An interval table repeats a station on every row that it governs.
            if is_own_table || listed.last().is_none_or(|(last, _)| *last != station) {
                listed.push((station, source));
            }
        } else if is_own_table || !dip.is_nan() {
            let detail = format!("depth {depth}, azimuth {azimuth}, dip {}", dips[row]);
            register.report(
                Fault::ImpossibleSurvey,
                hole,
                source,
                detail.replace("NaN", "missing"),
            );
        }
    }
    Ok(())
}

/// Starts a survey that has no station at the collar with the collar table's direction, unless
/// that is so unlike the first station's as to be a placeholder.
pub(super) fn start_at_collar<'a>(
    listed: &mut Vec<(Station, Source<'a>)>,
    at_collar: (Station, Source<'a>),
) {
    let first =
        listed.iter().map(|(station, _)| *station).min_by(|a, b| a.depth.total_cmp(&b.depth));
    if first.is_none_or(|it| it.depth >= DEPTH_TOLERANCE && it.turn_to(&at_collar.0) <= WILD_TURN) {
        listed.insert(0, at_collar);
    }
}

/// The stations of a hole that can be desurveyed, in order of depth.
pub(super) fn check(
    mut listed: Vec<(Station, Source<'_>)>,
    hole: usize,
    register: &mut Register<'_>,
) -> Vec<Station> {
    for pair in listed.windows(2).filter(|pair| pair[1].0.depth < pair[0].0.depth) {
        let detail = format!("depth {} follows {}", pair[1].0.depth, pair[0].0.depth);
        register.report(Fault::UnsortedSurvey, hole, pair[1].1, detail);
    }
    listed.sort_by(|a, b| a.0.depth.total_cmp(&b.0.depth));

    let mut kept: Vec<Station> = Vec::with_capacity(listed.len());
    for (station, source) in listed {
        let depth = station.depth;
        let mut report = |fault, detail| register.report(fault, hole, source, detail);
        if let Some(above) = kept.last() {
            let (turn, step) = (above.turn_to(&station), depth - above.depth);
            let turning =
                || format!("turns {turn:.1} degrees from depth {} to {depth}", above.depth);
            if step < DEPTH_TOLERANCE {
                report(Fault::DuplicateStation, format!("depth {depth}, {turn:.1} degrees apart"));
                continue;
            } else if turn > MAX_TURN {
                report(Fault::ImpossibleSurvey, turning());
                continue;
            } else if turn > WILD_TURN.min(WILD_SHARP_TURN.max(step)) {
                report(Fault::WildSurvey, turning());
            }
        } else if depth > 0.0 {
            report(Fault::SurveyBelowCollar, format!("the first station is at {depth}"));
        }
        kept.push(station);
    }
    kept
}
