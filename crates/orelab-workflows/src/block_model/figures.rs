//! Pictures of a block model's summary. `grade` labels the axes, as in `Fe (%)`.

use orelab_geostat::blocks::{Inventory, Slice, Summary};
use orelab_report::{Axis, Colour, Mark, Plot, central_range, format_number};

use crate::samples::Samples;

pub(crate) const AXIS_NAMES: [&str; 3] = ["Easting", "Northing", "Elevation"];
/// A table does not say whether its coordinates are metres or feet.
pub(crate) const AXES: [&str; 3] =
    ["Easting (map units)", "Northing (map units)", "Elevation (map units)"];
pub(crate) const DISTANCE: &str = "Distance (map units)";
pub(crate) const FROM_ZERO: [f64; 2] = [0.0, f64::NAN];

/// The plan and, in 3-D, the section that hold the most samples, with those samples as dots.
pub fn slices(blocks: &Summary, samples: &Samples, grade: &str) -> Vec<Plot> {
    let (size, colours) = (blocks.grid.size(), central_range(samples.first_values()));
    let plot = |slice: &Slice| {
        let (cut, up) = (slice.axis, 3 - slice.axis);
        let is_flat = samples.points.ncols() == 2;
        let is_inside = |&row: &usize| {
            is_flat || (samples.points[[row, cut]] - slice.position).abs() <= size[cut] / 2.0
        };
        let inside = || (0..samples.row_count()).filter(is_inside);
        let dots = || {
            let at = |axis: usize| inside().map(move |row| samples.points[[row, axis]]);
            Mark::points(at(0), at(up))
        };
        let edges = |centres: &[f64], side: f64| {
            let [first, last] = [centres.first(), centres.last()].map(|it| *it.unwrap_or(&0.0));
            [first - side / 2.0, last + side / 2.0]
        };
        let (across, upward) = (edges(&slice.across, size[0]), edges(&slice.up, size[up]));
        let position = format_number(slice.position);
        let title = match cut {
            _ if is_flat => "Plan".to_owned(),
            2 => format!("Plan at elevation {position}"),
            _ => format!("Section at northing {position}"),
        };
        Plot::new(title)
            .x(AXES[0])
            .y(AXES[up])
            .colour_bar(Axis::new(grade).range(colours))
            .equal_aspect()
            .wide()
            .height(if cut == 2 { 560 } else { 320 })
            .with(
                Mark::grid(slice.grades.dim().into(), across, upward)
                    .colour_by_value(&slice.grades),
            )
            .with(dots().colour(Colour::BLACK).size(7.0))
            .with(dots().colour_by_value(inside().map(|row| samples.values[[row, 0]])).size(5.0))
    };
    std::iter::once(&blocks.plan).chain(&blocks.section).map(plot).collect()
}

/// The mean of the blocks and of the declustered samples, slab by slab along each axis.
pub fn swaths(blocks: &Summary, grade: &str) -> Vec<Plot> {
    let or_gap = |grade: Option<f64>| grade.unwrap_or(f64::NAN);
    let plots = blocks.swaths.iter().zip(AXIS_NAMES).zip(AXES).map(|((bands, name), axis)| {
        let positions = || bands.iter().map(|band| band.position);
        let sampled = Mark::points(positions(), bands.iter().map(|it| or_gap(it.sample_grade)));
        let estimated = Mark::line(positions(), bands.iter().map(|it| or_gap(it.blocks.grade)));
        Plot::new(format!("By {}", name.to_lowercase()))
            .x(axis)
            .y(format!("Mean {grade}"))
            .with(sampled.name("Samples"))
            .with(estimated.name("Blocks"))
    });
    plots.collect()
}

/// The tonnes, or the volume, and the mean grade above each cut-off.
pub fn grade_tonnage(blocks: &Summary, grade: &str) -> Plot {
    let curve = |value: &dyn Fn(&Inventory) -> f64| {
        let (cutoffs, values): (Vec<f64>, Vec<f64>) =
            blocks.grade_tonnage.iter().map(|(cutoff, above)| (*cutoff, value(above))).unzip();
        Mark::line(cutoffs, values)
    };
    let amount = if blocks.total.tonnes.is_some() { "Tonnes" } else { "Volume" };
    let size = |it: &Inventory| it.tonnes.unwrap_or(it.volume);
    let (scale, unit) = if size(&blocks.total) > 1e6 { (1e-6, " (millions)") } else { (1.0, "") };
    Plot::new("Above each cut-off")
        .wide()
        .x(format!("Cut-off {grade}"))
        .y(Axis::new(format!("{amount}{unit}")).range(FROM_ZERO))
        .right(format!("Mean {grade}"))
        .with(curve(&|it| scale * size(it)).name(amount))
        .with(curve(&|it| it.grade.unwrap_or(f64::NAN)).name("Grade").dashed().on_right_axis())
}
