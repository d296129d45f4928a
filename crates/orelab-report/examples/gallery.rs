//! One figure of each kind, from made-up numbers.
//!
//! `cargo run -p orelab-report --example gallery > gallery.html`

use orelab_report::{Axis, Colour, Figure, Mark, Page, Palette, Plot, Table};

const DOMAINS: [&str; 3] = ["Hematite", "Goethite", "Shale"];

/// Repeatable noise that is about normal.
fn noise(index: usize, stream: usize) -> f64 {
    let uniform = |draw: usize| {
        (((index * 7 + stream * 131 + draw) as f64 * 12.9898).sin() * 43758.5453).rem_euclid(1.0)
    };
    2.0 * ((0..3).map(uniform).sum::<f64>() - 1.5)
}

fn list(count: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..count).map(value).collect()
}

fn grade(x: f64, y: f64) -> f64 {
    52.0 + 9.0 * (x / 170.0).sin() * (y / 110.0).cos()
}

fn curves() -> Vec<Plot> {
    let lags = list(12, |lag| 25.0 * (lag + 1) as f64);
    let model = |lag: &f64| 2.0 + 9.0 * (1.0 - (-lag / 60.0).exp());
    let gamma = list(12, |lag| model(&lags[lag]) + 0.3 * noise(lag, 0));
    let shifted = |by: f64| gamma.iter().map(move |gamma| gamma + by);
    let from_zero = [0.0, f64::NAN];
    let variogram = Plot::new("Points, error bars, a band and a line")
        .x(Axis::new("Lag (m)").range(from_zero))
        .y(Axis::new("Semivariance (%²)").range(from_zero))
        .with(
            Mark::band(
                &lags,
                lags.iter().map(|lag| 0.9 * model(lag)),
                lags.iter().map(|lag| 1.1 * model(lag)),
            )
            .name("Model"),
        )
        .with(Mark::line(&lags, lags.iter().map(model)).name("Model"))
        .with(Mark::error_bars(&lags, shifted(-0.6), shifted(0.6)).name("Measured"))
        .with(Mark::points(&lags, &gamma).name("Measured"))
        .with(Mark::horizontal(11.0).name("Sill"));
    let cutoffs = list(30, |step| 35.0 + step as f64);
    let tonnes = cutoffs.iter().map(|cutoff| 240.0 / (1.0 + ((cutoff - 52.0) / 3.0).exp()));
    let grades = cutoffs.iter().map(|cutoff| 52.0 + 3.0 * ((cutoff - 52.0) / 3.0).exp().ln_1p());
    let two_axes = Plot::new("A second axis")
        .x("Cut-off (% Fe)")
        .y("Tonnes (Mt)")
        .right("Mean grade (% Fe)")
        .with(Mark::line(&cutoffs, tonnes).name("Tonnes"))
        .with(Mark::line(&cutoffs, grades).name("Grade").dashed().on_right_axis());
    vec![variogram, two_axes]
}

fn scatters() -> Vec<Plot> {
    let count = 1_000_000;
    let observed = list(count, |row| (noise(row, 1) - 1.0).exp());
    let predicted =
        list(count, |row| observed[row].powf(0.8) * (0.3 * noise(row + count, 2)).exp());
    let dense = Plot::new("A million points on logarithmic axes")
        .x(Axis::new("Observed Cu (%)").log())
        .y(Axis::new("Predicted Cu (%)").log())
        .with(Mark::points(&observed, predicted))
        .with(Mark::diagonal());

    let shares =
        |row: usize| [1, 2, 3].map(|part| noise(row * 3 + part, 3).exp()).map(|part| part.powi(2));
    let mixes: Vec<_> = (0..900)
        .map(shares)
        .map(|parts| parts.map(|part| part / parts.iter().sum::<f64>()))
        .collect();
    let (centres, widths) = ([870.0, 925.0, 985.0], [190.0, 175.0, 300.0]);
    let mixed =
        |ends: [f64; 3]| list(900, |row| (0..3).map(|end| ends[end] * mixes[row][end]).sum());
    let mixture = Plot::new("Given colours, and labels")
        .x("Wavelength (nm)")
        .y("Width (nm)")
        .with(
            Mark::points(mixed(centres), mixed(widths))
                .colour_each(mixes.iter().map(|mix| Colour::blend(mix))),
        )
        .with(
            Mark::points(centres, widths)
                .colour(Colour::BLACK)
                .labels(["Hematite", "Ochreous", "Vitreous"]),
        );

    let x =
        list(24_000, |row| 641_000.0 + 50.0 * (row / 100 % 20) as f64 + 0.3 * (row % 100) as f64);
    let y =
        list(24_000, |row| 7_425_000.0 + 50.0 * (row / 2000) as f64 + 4.0 * noise(row / 100, 4));
    let z = list(24_000, |row| 820.0 - (row % 100) as f64);
    let plan = Plot::new("A plan, coloured by value")
        .x("Easting (m)")
        .y("Northing (m)")
        .colour_bar("Fe (%)")
        .equal_aspect()
        .with(Mark::points(&x, &y).colour_by_value(list(24_000, |row| grade(x[row], y[row]))));
    let domain = |row: usize| (((z[row] - 720.0) / 33.0 + (x[row] / 200.0).sin()) as usize).min(2);
    let holes = Mark::points_3d(&x, &y, &z).colour_by_category((0..24_000).map(domain), DOMAINS);
    let view = Plot::view_3d(
        "A view in three dimensions",
        ["Easting (m)", "Northing (m)", "Elevation (m)"],
        holes,
    );
    vec![dense, mixture, plan, view]
}

fn summaries() -> Vec<Plot> {
    let sample = |domain: usize| {
        list(4000, |row| 62.0 - 9.0 * domain as f64 + (2 + domain) as f64 * noise(row, domain))
    };
    let overlaid = (0..3).map(|domain| {
        Mark::histogram_between(sample(domain), (30..70).map(f64::from)).name(DOMAINS[domain])
    });
    let boxes = Mark::boxes((0..3).map(|domain| (DOMAINS[domain], sample(domain))));
    let models = ["Kriging", "Random forest", "Support vector regression"];
    vec![
        Plot::new("A histogram").x("Fe (%)").y("Samples").with(Mark::histogram(sample(1))),
        Plot::new("Histograms together").x("Fe (%)").y("Samples").with_all(overlaid),
        Plot::new("Boxes").x("Fe (%)").with(boxes.colour_each((0..3).map(Colour::category))),
        Plot::new("Bars")
            .x("R²")
            .with(Mark::bars(models, [0.61, 0.55, -0.08]).name("Held-out holes"))
            .with(Mark::bars(models, [0.82, 0.88, 0.74]).name("Random rows")),
    ]
}

fn grids() -> Vec<Plot> {
    let cell = |index: usize| [10.0 * (index % 90) as f64, 10.0 * (index / 90) as f64];
    let inside = |[x, y]: [f64; 2]| ((x - 450.0) / 450.0).hypot((y - 250.0) / 250.0) < 1.0;
    let values =
        (0..4500).map(cell).map(|[x, y]| if inside([x, y]) { grade(x, y) } else { f64::NAN });
    let slice = Plot::new("A slice")
        .x("Easting (m)")
        .y("Northing (m)")
        .colour_bar("Fe (%)")
        .equal_aspect()
        .with(Mark::grid([50, 90], [0.0, 900.0], [0.0, 500.0]).colour_by_value(values));
    let assays = ["Fe", "SiO2", "Al2O3", "P", "Mn", "Loss on ignition"];
    let correlations = list(36, |cell| (0.8 * (cell / 6).abs_diff(cell % 6) as f64).cos());
    let matrix = Plot::new("A matrix")
        .colour_bar(Axis::new("Correlation").range([-1.0, 1.0]))
        .palette(Palette::Diverging)
        .with(Mark::matrix(assays, assays, correlations));
    vec![slice, matrix]
}

fn downhole_log() -> Figure {
    let (from, to) =
        (list(20_000, |row| 0.01 * row as f64), list(20_000, |row| 0.01 * (row + 1) as f64));
    let first = list(20_000, |row| 0.45 + 0.35 * (from[row] / 14.0).sin() + 0.03 * noise(row, 5));
    let second = list(20_000, |row| (1.0 - first[row]) * (0.5 + 0.4 * (from[row] / 31.0).cos()));
    let third = list(20_000, |row| 1.0 - first[row] - second[row]);
    let colours = (0..20_000).map(|row| Colour::blend(&[first[row], second[row], third[row]]));
    let zones = Mark::intervals([0.0, 48.0, 130.0], [48.0, 130.0, 200.0])
        .colour_by_category([2, 0, 1], DOMAINS);
    let parts = DOMAINS.into_iter().zip([&first, &second, &third]);
    let strips = [
        Plot::new("Zone").width(90).with(zones.labels(["A", "B", "C"])),
        Plot::new("False colour").width(90).with(Mark::intervals(&from, &to).colour_each(colours)),
        Plot::new("Proportions").x("Fraction").with(Mark::stacked_intervals(&from, &to, parts)),
        Plot::new("Absorption")
            .x("Wavelength (nm)")
            .with(Mark::line(first.iter().map(|share| 960.0 - 90.0 * share), &from)),
        Plot::new("Depth of feature")
            .width(110)
            .colour_bar("Depth")
            .with(Mark::intervals(&from, &to).colour_by_value(&second)),
    ];
    Figure::strips("Strips down a hole", "Depth (m)", strips)
}

fn main() -> orelab_report::Result<()> {
    let scores = Table::new()
        .text("Model", ["Kriging", "Random forest", "<script>"])
        .numbers("RMSE (%)", [4.213, 4.587, f64::NAN])
        .counts("Samples", [24_000, 24_000, 0])
        .highlight(0);
    let mut page = Page::new("Gallery");
    page.notice("Every number on this page is made up.")
        .facts([("Kinds", "all"), ("Scripts", "none")]);
    page.section("Tables and prose").text("Text stays text.").table(scores);
    page.link("This page", "gallery.html", "links lead to files beside it");
    page.section("Curves").figures(curves());
    page.section("Points").figures(scatters());
    page.section("Summaries").figures(summaries());
    page.section("Grids").figures(grids());
    page.section("Logs").figure(downhole_log());
    println!("{}", page.to_html()?);
    Ok(())
}
