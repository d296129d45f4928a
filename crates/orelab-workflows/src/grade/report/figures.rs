use ndarray::ArrayView1;
use orelab_geostat::variography::{ExperimentalVariogram, Variogram};
use orelab_report::{Axis, Colour, Mark, Palette, Plot, central_range, format_number};
use orelab_validation::Entry;

use crate::block_model::figures::{AXES, DISTANCE, FROM_ZERO};
use crate::grade::Run;
use crate::samples::Samples;

/// A bin with fewer pairs is mostly chance.
const FEWEST_PAIRS: u64 = 10;

pub fn r2(runs: &[Run]) -> Plot {
    let bars = |run: &Run| {
        let entries = &run.comparison.entries;
        Mark::bars(entries.iter().map(|it| &it.name), entries.iter().map(|it| it.scores.r2))
            .name(run.folds.title())
    };
    Plot::new("R² on held-out samples").x("R²").with_all(runs.iter().map(bars))
}

pub fn intervals(run: &Run, grade: &str) -> Plot {
    let (Entry { name, held_out, .. }, ends) = (run.best(), &run.intervals[run.comparison.best]);
    let estimates = held_out.predicted.estimates();
    let first_fold = (0..estimates.len()).filter(|&at| held_out.folds[at] == 0);
    let mut order: Vec<usize> = first_fold.filter(|&at| estimates[at].is_finite()).collect();
    order.sort_by(|&a, &b| estimates[a].total_cmp(&estimates[b]));
    let ordered = |values: ArrayView1<'_, f64>| values.select(ndarray::Axis(0), &order);
    let x = ordered(estimates);
    Plot::new(format!("The 90% interval of {name}, in the first fold"))
        .x(format!("Predicted {grade}"))
        .y(format!("Observed {grade}"))
        .with(Mark::points(&x, ordered(held_out.observed.column(0))).colour(Colour::GREY))
        .with(Mark::band(&x, ordered(ends.lower.view()), ordered(ends.upper.view())))
        .with(Mark::line(&x, &x).colour(Colour::BLACK))
}

pub fn variograms(experimental: &[ExperimentalVariogram], model: &Variogram) -> Vec<Plot> {
    let plot = |(variogram, name): (&ExperimentalVariogram, &str)| {
        let lags = &variogram.lags;
        let title = lags.direction.map_or("All directions".to_owned(), |it| {
            format!("{name} axis: azimuth {:.0}°, dip {:.0}°", it.azimuth, it.dip + 0.0)
        });
        let axis = lags.direction.map(|it| it.orientation()).unwrap_or_default().axes()[0];
        let bins = || variogram.bins.iter().filter(|bin| bin.pairs >= FEWEST_PAIRS);
        let reach = lags.width * lags.count as f64;
        let distances = || (0..=200).map(|step| reach * f64::from(step).max(1e-6) / 200.0);
        let fitted = distances().map(|distance| model.gamma(axis.map(|part| part * distance)));
        let measured = Mark::points(bins().map(|it| it.distance), bins().map(|it| it.gamma));
        Plot::new(title)
            .x(Axis::new(DISTANCE).range(FROM_ZERO))
            .y(Axis::new("Semivariance").range(FROM_ZERO))
            .with(measured.name("Samples"))
            .with(Mark::line(distances(), fitted).name("Model"))
    };
    experimental.iter().zip(["Major", "Semi-major", "Minor"]).map(plot).collect()
}

pub fn scatter(Entry { name, scores, held_out, .. }: &Entry, grade: &str) -> Plot {
    Plot::new(format!("{name}: R² {:.3}, RMSE {}", scores.r2, format_number(scores.rmse)))
        .x(format!("Observed {grade}"))
        .y(format!("Predicted {grade}"))
        .with(Mark::points(held_out.observed.column(0), held_out.predicted.estimates()))
        .with(Mark::diagonal())
}

pub fn residuals(Entry { held_out, .. }: &Entry, samples: &Samples, grade: &str) -> Vec<Plot> {
    let estimates = held_out.predicted.estimates();
    let residuals = &held_out.observed.column(0) - &estimates;
    let at = |axis: usize| held_out.rows.iter().map(move |&row| samples.points[[row, axis]]);
    // A dot is the mean of a hole, which strays less than a sample does.
    let reach =
        0.5 * central_range(&residuals).into_iter().fold(0.0, |most: f64, end| most.max(end.abs()));
    let residual = format!("Observed less predicted {grade}");
    let against = |title: &str, x: String, values: Vec<f64>| {
        let plot = Plot::new(title).x(x).y(&residual);
        plot.with(Mark::points(values, &residuals)).with(Mark::horizontal(0.0))
    };
    let mut plots = vec![
        Plot::new("Distribution").x(&residual).y("Samples").with(Mark::histogram(&residuals)),
        against("Against the prediction", format!("Predicted {grade}"), estimates.to_vec()),
        Plot::new("In plan")
            .x(AXES[0])
            .y(AXES[1])
            .equal_aspect()
            .colour_bar(Axis::new(&residual).range([-reach, reach]))
            .palette(Palette::Diverging)
            .with(Mark::points(at(0), at(1)).colour_by_value(&residuals).size(8.0)),
    ];
    if samples.points.ncols() == 3 {
        plots.push(against("Against elevation", AXES[2].to_owned(), at(2).collect()));
    }
    plots
}
