//! The domains in space, each view beside the same view of k-means.

use orelab_geostat::domaining::Domains;
use orelab_numeric::order::{quantile, sorted};
use orelab_report::{Mark, Page, Plot, format_number};

use super::{Findings, domain_name, method_name};
use crate::block_model::figures::{AXES, AXIS_NAMES};

/// A slice holds this share of the samples, or more if they are few.
const SLICE_SHARE: f64 = 0.1;
const SLICE_SAMPLES: f64 = 200.0;

pub fn add(findings: &Findings, page: &mut Page) {
    let points = &findings.samples.points;
    let all: Vec<usize> = (0..points.nrows()).collect();
    let both = [&findings.domains, &findings.baseline];
    let view = |name: &str, domains: &Domains, rows: &[usize], axes: [usize; 2]| {
        let [across, up] = axes.map(|axis| rows.iter().map(move |&row| points[[row, axis]]));
        Plot::new(format!("{name}: {}", method_name(domains)))
            .x(AXES[axes[0]])
            .y(AXES[axes[1]])
            .with(coloured(Mark::points(across, up), domains, rows))
    };
    page.section("In space");
    if points.ncols() == 2 {
        page.figures(both.map(|domains| view("Plan", domains, &all, [0, 1]).equal_aspect()));
        return;
    }
    for (name, axes, normal) in
        [("Plan", [0, 1], 2), ("Section", [0, 2], 1), ("Section", [1, 2], 0)]
    {
        let ascending = sorted(points.column(normal).iter().copied());
        let half = (SLICE_SAMPLES / all.len() as f64).clamp(SLICE_SHARE, 1.0) / 2.0;
        let [low, high] = [0.5 - half, 0.5 + half].map(|share| quantile(&ascending, share));
        let inside = |row: &usize| (low..=high).contains(&points[[*row, normal]]);
        let rows: Vec<usize> = all.iter().copied().filter(inside).collect();
        let note =
            format!("{} {} to {}", AXIS_NAMES[normal], format_number(low), format_number(high));
        page.figures(both.map(|domains| {
            let plot = view(name, domains, &rows, axes).note(&note);
            if normal == 2 { plot.equal_aspect() } else { plot }
        }));
    }
    page.figures(both.map(|domains| {
        let mark = Mark::points_3d(points.column(0), points.column(1), points.column(2));
        Plot::view_3d(
            format!("3-D: {}", method_name(domains)),
            AXIS_NAMES,
            coloured(mark, domains, &all),
        )
    }));
}

fn coloured(mark: Mark, domains: &Domains, rows: &[usize]) -> Mark {
    let labels = rows.iter().map(|&row| domains.labels[row].unwrap_or(usize::MAX));
    mark.colour_by_category(labels, (0..domains.model.domain_count()).map(domain_name))
}
