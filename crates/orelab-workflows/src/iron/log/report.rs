//! The page that goes with a log.

use ndarray::{Axis as Dimension, s};
use orelab_mixing::{MixingLaw, simplex_grid};
use orelab_report::{Axis, Colour, Figure, Mark, Page, Plot, Table};

use super::{HoleLog, Interval, LogSummary};
use crate::iron::palette::{COLOURS, LABELS, false_colour};
use crate::iron::{BoomerangMetrics, Endmembers, IronModel, Method, Mineral, Origin};
use crate::iron::{Result, boomerang_metrics};

const MAX_HOLES: usize = 12;
const MAX_ZONES: usize = 60;
/// The most endmembers of a mineral that are drawn, and the most triples that are outlined.
const MAX_MEMBERS: usize = 8;

type Point = (BoomerangMetrics, [f64; 3]);

pub(super) fn page(
    name: &str,
    model: &IronModel,
    summary: &LogSummary,
    points: &[Point],
) -> Result<Page> {
    let endmembers = model.endmembers();
    let mut page = Page::new(format!("Iron oxides: {name}"));
    page.notice(
        "Proportions are shares of the iron oxide, estimated from spectra. No assay has validated \
         them.",
    );
    for note in endmembers.unresolved_note().into_iter().chain(summary.depth_note()) {
        page.notice(note);
    }
    let method = match model.parameters().method {
        Method::Unmixing => "Bayesian unmixing, with a regression on band shape",
        Method::NoisyForest => "The paper's forest, trained with noise",
        Method::Paper => "The paper's forest",
    };
    let total =
        |count: fn(&HoleLog) -> usize| summary.holes.iter().map(count).sum::<usize>().to_string();
    page.facts([
        ("Spectra", summary.statuses.to_string()),
        ("Metres", total(|hole| hole.metres.len())),
        ("Zones", total(|hole| hole.zones.len())),
        ("Method", method.to_owned()),
    ]);

    let zoned: Vec<_> = summary.holes.iter().filter(|hole| !hole.zones.is_empty()).collect();
    for hole in zoned.iter().take(MAX_HOLES) {
        page.section(format!("Hole {}", hole.name)).figure(strips(hole)).table(zone_table(hole));
        if hole.zones.len() > MAX_ZONES {
            page.text(format!("These are the first {MAX_ZONES} zones; zones.csv has all."));
        }
    }
    if zoned.len() > MAX_HOLES {
        page.text(format!("These are the first {MAX_HOLES} holes; the tables have all."));
    }

    page.section("The boomerang")
        .text(
            "Each dot is a spectrum, in the colour of its proportions. The grey lines are mixtures \
             of two endmembers, and bound the mixing space. Dots far outside it are rock that the \
             endmembers describe poorly.",
        )
        .figures(boomerangs(endmembers, points)?);
    page.section("Endmembers").table(endmember_table(endmembers));
    if endmembers.unresolved().len() < Mineral::ALL.len() {
        page.figure(endmember_plot(endmembers));
    }
    page.section("Tables")
        .link("log.csv", "log.csv", "a row per spectrum, with its status, flags and uncertainty")
        .link("metres.csv", "metres.csv", "the mean of each metre")
        .link("zones.csv", "zones.csv", "the mean of each zone");
    Ok(page)
}

fn strips(hole: &HoleLog) -> Figure {
    let blocks = |intervals: &[Interval]| {
        Mark::intervals(intervals.iter().map(|i| i.from), intervals.iter().map(|i| i.to))
            .colour_each(intervals.iter().map(|i| false_colour(&i.proportions)))
    };
    let steps = |intervals: &[Interval], at: usize| {
        let depths = intervals.iter().flat_map(|i| [i.from, i.to]);
        Mark::line(intervals.iter().flat_map(|i| [i.proportions[at]; 2]), depths)
    };
    let resolved = (0..3).filter(|&at| hole.zones.iter().any(|z| z.proportions[at].is_finite()));
    let curves = resolved.map(|at| {
        Plot::new(LABELS[at])
            .x(Axis::new("Share").range([0.0, 1.0]))
            .with(steps(&hole.zones, at).colour(Colour::GREY))
            .with(steps(&hole.metres, at).colour(COLOURS[at]))
    });
    let colours = [
        Plot::new("Zone").width(70).with(blocks(&hole.zones).labels(1..=hole.zones.len())),
        Plot::new("False colour").width(100).with(blocks(&hole.metres)),
    ];
    let title = "Each metre, with the zones' means in grey";
    Figure::strips(title, "Depth (m)", colours.into_iter().chain(curves))
}

fn zone_table(hole: &HoleLog) -> Table {
    let zones = || hole.zones.iter().take(MAX_ZONES);
    let table = Table::new()
        .counts("Zone", 1..=zones().len())
        .fixed("From (m)", zones().map(|zone| zone.from), 0)
        .fixed("To (m)", zones().map(|zone| zone.to), 0);
    let share =
        |table: Table, at: usize| table.fixed(LABELS[at], zones().map(|z| z.proportions[at]), 2);
    (0..3).fold(table, share).counts("Spectra", zones().map(|zone| zone.spectra))
}

fn boomerangs(endmembers: &Endmembers, points: &[Point]) -> Result<[Plot; 2]> {
    let nm = endmembers.wavelengths();
    let classes = Mineral::ALL.map(|mineral| {
        let class = endmembers.reflectance(mineral);
        class.slice_move(s![..class.nrows().min(MAX_MEMBERS), ..])
    });
    let (steps, mut edges) = (simplex_grid(2, 25)?, Vec::new());
    for (a, b) in [(0, 1), (1, 2), (0, 2)].map(|(a, b)| (classes[a], classes[b])) {
        // Each member appears in at least one pair.
        for pair in (0..a.nrows().max(b.nrows())).filter(|_| !a.is_empty() && !b.is_empty()) {
            let ends =
                ndarray::stack![Dimension(0), a.row(pair % a.nrows()), b.row(pair % b.nrows())];
            edges.push(boomerang_metrics(nm, &MixingLaw::Absorbance.mix(&ends, &steps)?)?);
        }
    }
    let corners = classes.iter().map(|class| boomerang_metrics(nm, class));
    let corners = corners.collect::<Result<Vec<_>>>()?;

    let plot = |title: &str, label: &str, y: fn(&BoomerangMetrics) -> f64| {
        let x = |metrics: &BoomerangMetrics| metrics.iron_oxide.wavelength;
        let line = |edge: &Vec<_>| Mark::line(edge.iter().map(x), edge.iter().map(y));
        let dots = Mark::points(points.iter().map(|p| x(&p.0)), points.iter().map(|p| y(&p.0)));
        let tips = corners.iter().enumerate().filter(|(_, tips)| !tips.is_empty());
        let tips = tips.flat_map(|(at, tips)| {
            let dots = || Mark::points(tips.iter().map(x), tips.iter().map(y));
            [
                dots().size(13.0).colour(Colour::BLACK),
                dots().size(10.0).colour(COLOURS[at]).name(LABELS[at]),
            ]
        });
        Plot::new(title)
            .x("Wavelength (nm)")
            .y(label)
            .with_all(edges.iter().map(|edge| line(edge).colour(Colour::GREY)))
            .with(dots.colour_each(points.iter().map(|(_, shares)| false_colour(shares))))
            .with_all(tips)
    };
    Ok([
        plot("Width of the iron band", "FWHM (nm)", |metrics| metrics.iron_oxide.fwhm),
        plot("Asymmetry of the iron band", "Asymmetry", |metrics| metrics.iron_oxide.asymmetry),
    ])
}

fn endmember_table(endmembers: &Endmembers) -> Table {
    let origin = |mineral| match endmembers.origin(mineral) {
        Origin::Library => "Library",
        Origin::Core => "Picked from the core",
        Origin::Unresolved => "Cannot be resolved",
    };
    let listed = |names: &[String]| {
        let shown = names[..names.len().min(MAX_MEMBERS)].join(", ");
        match names.len().saturating_sub(MAX_MEMBERS) {
            0 => shown,
            more => format!("{shown} and {more} more"),
        }
    };
    let mut rows = Vec::from(
        Mineral::ALL.map(|m| (LABELS[m as usize], origin(m), listed(endmembers.names(m)))),
    );
    if !endmembers.other_names().is_empty() {
        rows.push(("Other minerals", "Library", listed(endmembers.other_names())));
    }
    Table::new()
        .text("Mineral", rows.iter().map(|row| row.0))
        .text("Source", rows.iter().map(|row| row.1))
        .text("Spectra", rows.iter().map(|row| &row.2))
}

fn endmember_plot(endmembers: &Endmembers) -> Plot {
    let mut plot = Plot::new("Endmember spectra").x("Wavelength (nm)").y("Reflectance").wide();
    for (at, mineral) in Mineral::ALL.into_iter().enumerate() {
        for spectrum in endmembers.reflectance(mineral).outer_iter().take(MAX_MEMBERS) {
            let line = Mark::line(endmembers.wavelengths(), spectrum);
            plot = plot.with(line.colour(COLOURS[at]).name(LABELS[at]));
        }
    }
    plot
}
