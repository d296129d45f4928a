//! Experimental variograms and fits against gstat, gstlearn and SciPy, and the command.

use approx::assert_relative_eq;
use orelab::geostat::kriging::Kriging;
use orelab::geostat::variography::{
    Direction, ExperimentalVariogram, GammaEstimator, LagWeights, Lags, LeastSquaresFit, Shape,
    Tolerance, Variogram,
};
use orelab::prelude::*;
use orelab::table::Table;
use orelab::workflows::samples::{SampleReader, Samples};

use crate::support::{Scratch, data};

/// One row of a table of answers.
#[derive(Clone, Copy)]
struct Row<'a>(&'a Table, usize);

impl<'a> Row<'a> {
    fn all(table: &'a Table) -> Vec<Self> {
        (0..table.row_count()).map(|row| Self(table, row)).collect()
    }

    /// Empty if the table has no such column.
    fn text(self, column: &str) -> &'a str {
        self.0.find(column).map_or("", |column| column.text(self.1))
    }

    fn number(self, column: &str) -> f64 {
        self.text(column).parse().unwrap()
    }
}

fn samples(case: &str, variables: &[&str]) -> Samples {
    let file = match case.split('_').next() {
        Some("meuse") => "classic/meuse.csv",
        Some("walker") => "classic/walker_sample.csv",
        Some("jura") => "classic/jura_prediction.csv",
        _ => "reference/babbitt_points.csv",
    };
    let names: Vec<_> = variables.iter().map(|name| name.trim_start_matches("log_")).collect();
    let mut samples = SampleReader::new().read(&Table::read(data(file)).unwrap(), &names).unwrap();
    if variables[0].starts_with("log_") {
        samples.values.mapv_inplace(f64::ln);
    }
    samples
}

fn lags_of(rows: &[Row<'_>]) -> Lags {
    let last = rows[rows.len() - 1];
    Lags::new(last.number("upper") / last.number("bin"), last.number("bin") as usize)
}

/// The variogram with the settings of these rows of gstat's answers.
fn as_gstat(rows: &[Row<'_>]) -> ExperimentalVariogram {
    let (row, mut lags) = (rows[0], lags_of(rows));
    if let Ok(horizontal) = row.text("tol_hor").parse() {
        let wedge =
            Tolerance::Wedge { horizontal, vertical: row.text("tol_ver").parse().unwrap_or(90.0) };
        lags = lags.direction(Direction::new(row.number("azimuth"), 0.0).tolerance(wedge));
    }
    if row.text("case").ends_with("cressie") {
        lags = lags.estimator(GammaEstimator::Cressie);
    }
    let mut variables = vec![row.text("var1"), row.text("var2")];
    variables.dedup();
    lags.estimate(&samples(row.text("case"), &variables).training().unwrap()).unwrap()
}

fn assert_matches(variogram: &ExperimentalVariogram, rows: &[Row<'_>]) {
    let bins: Vec<_> = variogram.bins.iter().filter(|bin| bin.pairs > 0).collect();
    assert_eq!(bins.len(), rows.len());
    for (bin, row) in bins.iter().zip(rows) {
        assert_eq!(bin.pairs as f64, row.number("pairs"), "row {}", row.1);
        assert_relative_eq!(bin.distance, row.number("distance"), max_relative = 1e-8);
        assert_relative_eq!(bin.gamma, row.number("gamma"), max_relative = 1e-8);
    }
}

fn cases<'a>(table: &'a Table) -> Vec<Vec<Row<'a>>> {
    let key = |row: &Row<'a>| ["case", "var1", "var2", "azimuth", "dip"].map(|name| row.text(name));
    Row::all(table).chunk_by(|a, b| key(a) == key(b)).map(<[_]>::to_vec).collect()
}

#[test]
#[ignore = "needs the real data"]
fn variograms_match_gstat_2_1_0() {
    let answers = Table::read(data("reference/variograms.csv")).unwrap();
    assert_eq!(cases(&answers).len(), 16);
    cases(&answers).iter().for_each(|rows| assert_matches(&as_gstat(rows), rows));
}

#[test]
#[ignore = "needs the real data"]
fn cones_match_gstlearn_1_11_1() {
    let answers = Table::read(data("reference/variograms_3d_cone.csv")).unwrap();
    let babbitt = samples("babbitt", &["CU"]);
    assert_eq!(cases(&answers).len(), 5);
    for rows in cases(&answers) {
        let direction = Direction::new(rows[0].number("azimuth"), -rows[0].number("dip"));
        let cone = direction.tolerance(Tolerance::Cone(rows[0].number("half_angle")));
        let lags = lags_of(&rows).direction(cone);
        assert_matches(&lags.estimate(&babbitt.training().unwrap()).unwrap(), &rows);
    }
}

#[test]
#[ignore = "needs the real data"]
fn fits_are_no_worse_than_scipy_1_17_1() {
    const SHAPES: [(&str, Shape); 3] =
        [("Sph", Shape::Spherical), ("Exp", Shape::Exponential), ("Gau", Shape::Gaussian)];
    const WEIGHTS: [(&str, LagWeights); 3] = [
        ("N/h^2", LagWeights::PairsOverSquaredDistance),
        ("N", LagWeights::Pairs),
        ("1", LagWeights::Equal),
    ];
    // SciPy's `least_squares`, best of five starts, for each shape and weighting in turn.
    const BABBITT: [[f64; 3]; 3] = [
        [1.976469063951541e-5, 2.6784917531185464, 3.157553857238984e-4],
        [2.0156899835214816e-5, 2.6578769537500015, 3.098936412467428e-4],
        [1.987307093833707e-5, 2.679005671004559, 3.158617436755529e-4],
    ];
    let [answers, fits] = ["variograms", "variogram_fits"]
        .map(|name| Table::read(data(&format!("reference/{name}.csv"))).unwrap());
    let (cases, fits) = (cases(&answers), Row::all(&fits));
    for (case, variable) in [
        ("meuse_omni", "log_zinc"),
        ("walker_omni", "V"),
        ("jura_cross", "Ni"),
        ("babbitt_omni", "CU"),
    ] {
        let is_case = |row: Row<'_>| {
            ["case", "var1", "var2"].map(|c| row.text(c)) == [case, variable, variable]
        };
        let variogram = [as_gstat(cases.iter().find(|rows| is_case(rows[0])).unwrap())];
        for (i, j) in (0..9).map(|index| (index / 3, index % 3)) {
            let key = [case, SHAPES[i].0, WEIGHTS[j].0];
            let row =
                fits.iter().find(|row| ["case", "model", "weights"].map(|c| row.text(c)) == key);
            let scipy =
                if variable == "CU" { BABBITT[i][j] } else { row.unwrap().number("sse_scipy") };
            let fitted =
                LeastSquaresFit::new([SHAPES[i].1]).weights(WEIGHTS[j].1).fit(&variogram).unwrap();
            let error = variogram[0].bins.iter().filter(|bin| bin.pairs > 0).map(|bin| {
                let weight = [bin.pairs as f64 / bin.distance.powi(2), bin.pairs as f64, 1.0][j];
                weight * (fitted.model.gamma([bin.distance, 0.0, 0.0]) - bin.gamma).powi(2)
            });
            assert_relative_eq!(error.sum::<f64>(), fitted.weighted_error, max_relative = 1e-9);
            assert!(fitted.weighted_error <= scipy * (1.0 + 1e-10), "{key:?}: {fitted:?}, {scipy}");
        }
    }
}

const SQUARE: &str = "Hole;East;North;Cu;Ni\nA;0;0;1;2\nA;10;0;3;1\nB;0;10;5,5;4\nB;10;10;-99;1\n";

#[test]
fn the_command_writes_each_kind_of_variogram() {
    let scratch = Scratch::new();
    scratch.write("a.csv", SQUARE);
    let written = |options: &str| {
        let notes = scratch.run(&format!("variogram a.csv --value cu --lag 10 {options} -o v.csv"));
        assert!(notes.contains("rows left out for lack of a value: 1"), "{notes}");
        scratch.read("v.csv")
    };
    assert_eq!(
        written("--lags 3"),
        "lower,upper,distance,gamma,pairs\n0,10,10,6.0625,2\n10,20,14.142135623730951,3.125,1\n20,30,,,0\n"
    );
    assert!(written("--lags 1 --downhole").ends_with("\n0,10,10,2,1\n"));
    assert!(written("--lags 1 --cross Ni").ends_with("\n0,10,10,1.75,2\n"));
    let directions = written("--lags 1 --direction 0 --direction -90/0");
    assert!(directions.ends_with("azimuth,dip\n0,10,10,10.125,1,0,0\n0,10,10,2,1,-90,0\n"));
    assert!(written("--lags 1 --map plan").contains("\n-10,0,2,1\n0,0,,0\n10,0,2,1\n"));
}

#[test]
fn the_command_refuses_what_it_cannot_do_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("a.csv", SQUARE);
    for (status, options, reason) in [
        (1, "--value Cuu -o v.csv", "did you mean \"Cu\""),
        (1, "--value Cu --lag 0 -o v.csv", "the lag is 0"),
        (1, "--value Cu --lags 99999999 -o v.csv", "1 to 10000"),
        (1, "--value Cu --lag 10 --fit spherical -o v.csv", "bins with pairs is 2"),
        (1, "--value Cu -o a.csv", "is an input"),
        (1, "--value Cu --save-model a.csv -o v.csv", "is an input"),
        (2, "--value Cu --save-model v.csv -o ./v.csv", "the same file"),
        (2, "--value Cu --fit cubic -o v.csv", "the shapes are"),
    ] {
        let message = scratch.exits_with(status, &format!("variogram a.csv {options}"));
        assert!(message.contains(reason), "{message}");
        assert!(!scratch.path("v.csv").exists());
    }
    assert_eq!(scratch.read("a.csv"), SQUARE);
}

#[test]
#[ignore = "needs the real data"]
fn both_fits_find_walker_lakes_north_north_westerly_grain() {
    let scratch = Scratch::new();
    for fit in ["", "--direction 160 --direction 70 --fit spherical"] {
        let common = "variogram data/classic/walker_sample.csv --value V --lag 10 --lags 10";
        scratch.run(&format!("{common} {fit} --save-model v.txt -o v.csv"));
        let range = scratch.read("v.txt").parse::<Variogram>().unwrap().ellipsoid().unwrap();
        assert!((range.orientation().azimuth - 160.0).abs() < 15.0, "{range:?}");
        assert!(range.radii()[0] > 1.3 * range.radii()[1], "{range:?}");
    }
}

/// The RMSE over five folds of whole holes, with the automatic model or an isotropic spherical fit.
fn held_out_error(samples: &Samples, automatic: bool) -> f64 {
    let (all, holes) = (samples.training().unwrap(), samples.hole_numbers().unwrap());
    let squares = |fold| {
        let (test, train): (Vec<_>, Vec<_>) = (0..holes.len()).partition(|&i| holes[i] % 5 == fold);
        let (test, train) = (all.select(&test).unwrap(), all.select(&train).unwrap());
        let mut kriging = Kriging::new();
        if !automatic {
            let bins = Lags::spanning(&train.features(), 16).unwrap().estimate(&train).unwrap();
            kriging = kriging
                .variogram(LeastSquaresFit::new([Shape::Spherical]).fit(&[bins]).unwrap().model);
        }
        let predicted = kriging.train(&train).unwrap().predict(&test.features()).unwrap();
        (predicted.values - test.targets()).pow2().sum()
    };
    ((0..5).map(squares).sum::<f64>() / holes.len() as f64).sqrt()
}

#[test]
#[ignore = "needs the real data"]
fn the_automatic_model_predicts_held_out_holes_within_a_percent_of_a_plain_fit() {
    let scratch = Scratch::new();
    let babbitt = ["assay", "collar", "survey"]
        .map(|t| format!("--{t} data/drillholes/babbitt/{t}_BABBITT.csv"));
    let deposit = |(options, variable): (&str, &str)| {
        scratch.run(&format!("composite {options} -o c.csv"));
        let table = Table::read(scratch.path("c.csv")).unwrap();
        let samples = SampleReader::new().read(&table, &[variable]).unwrap();
        let [automatic, plain] = [true, false].map(|automatic| held_out_error(&samples, automatic));
        println!("{variable}: automatic {automatic:.4}, plain {plain:.4}");
        automatic / plain
    };
    let ratios = [
        (format!("{} --length 40", babbitt.join(" ")).as_str(), "CU"),
        ("--assay data/drillholes/vale_iron/assays.csv --dips down --exclude AMOSTRA=*-NS --length 10", "FE"),
        ("--assay data/drillholes/phosphate/drillholes.csv --length 5", "P2O5"),
    ]
    .map(deposit);
    assert!(ratios.iter().all(|&ratio| ratio < 1.01), "{ratios:?}");
}
