//! Every kriging case among the reference answers.

use orelab::geostat::kriging::{Block, Kriging, LeaveOut, Neighbourhood, SearchPass, Trend};
use orelab::geostat::variography::{Ellipsoid, Orientation, Shape, Structure, Variogram};
use orelab::ndarray::{Array1, Array2};
use orelab::table::Table;
use orelab::{FittedRegressor, Monitor, Regressor};

use crate::support::data;

fn read(name: &str) -> Table {
    Table::read(data(&format!("{name}.csv"))).unwrap()
}

pub fn numbers(table: &Table, name: &str) -> Vec<f64> {
    table.column(name).unwrap().optional_numbers().unwrap()
}

fn points(table: &Table, names: &[&str]) -> Array2<f64> {
    let columns: Vec<_> = names.iter().filter_map(|name| table.find(name)).collect();
    table.complete_matrix(&columns).unwrap()
}

fn samples(name: &str) -> (Array2<f64>, Array1<f64>) {
    let (file, axes, value): (_, &[&str], _) = match name {
        "meuse" => ("classic/meuse", &["x", "y"], "zinc"),
        "walker" => ("classic/walker_sample", &["X", "Y"], "V"),
        "jura" => ("classic/jura_prediction", &["Xloc", "Yloc"], "Ni"),
        _ => ("reference/babbitt_points", &["x", "y", "z"], "CU"),
    };
    let table = read(file);
    let values = Array1::from(numbers(&table, value));
    (points(&table, axes), if name == "meuse" { values.ln() } else { values })
}

fn variogram(name: &str) -> Variogram {
    let models = read("reference/kriging_models");
    let (mut nugget, mut structures) = (0.0, Vec::new());
    for row in
        (0..models.row_count()).filter(|&row| models.column("name").unwrap().text(row) == name)
    {
        let number = |column| numbers(&models, column)[row];
        let shape = match models.column("model").unwrap().text(row) {
            "Sph" => Shape::Spherical,
            "Exp" => Shape::Exponential,
            "Gau" => Shape::Gaussian,
            "Mat" => Shape::Matern { smoothness: number("kappa") },
            _ => {
                nugget = number("psill");
                continue;
            }
        };
        let radii = [1.0, number("anis1"), number("anis2")].map(|ratio| ratio * number("range"));
        let orientation = Orientation::from_gslib(number("ang1"), number("ang2"), number("ang3"));
        let scale = Ellipsoid::new(radii, orientation).unwrap();
        structures.push(Structure::from_scale(shape, number("psill"), scale).unwrap());
    }
    Variogram::new(nugget, structures).unwrap()
}

fn parameters(cases: &Table, row: usize) -> Kriging {
    let text = |column| cases.column(column).unwrap().text(row);
    let number = |column| text(column).parse::<f64>().ok();
    let trend = match text("kind") {
        "simple" => Trend::Known(vec![number("mean").unwrap()]),
        "universal" => Trend::Linear,
        _ => Trend::Constant,
    };
    let neighbourhood = number("nmax").map_or(Neighbourhood::All, |most| {
        let pass = SearchPass::nearest(most as usize).within(number("maxdist").unwrap_or(f64::MAX));
        pass.at_least(number("nmin").unwrap().max(1.0) as usize).into()
    });
    let kriging = Kriging::new()
        .variogram(variogram(text("model")))
        .trend(trend)
        .neighbourhood(neighbourhood);
    if text("target") != "block" {
        return kriging;
    }
    let sides = |column| {
        [0, 1, 2]
            .map(|axis| text(column).split('x').nth(axis).map_or(1.0, |it| it.parse().unwrap()))
    };
    kriging
        .block(Block::new(sides("block")).points(sides("ndisc").map(|count: f64| count as usize)))
}

/// To 1e-8 of each answer, or of the column's largest where an answer is a rounding error.
#[track_caller]
pub fn assert_matches(found: impl IntoIterator<Item = f64>, answers: &Table, column: &str) {
    let (expected, ties) = (numbers(answers, column), numbers(answers, "tie"));
    let floor = 1e-4 * expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let found: Vec<f64> = found.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    for row in (0..found.len()).filter(|&row| ties[row] == 0.0) {
        let (found, expected) = (found[row], expected[row]);
        let is_close = (found - expected).abs() <= 1e-8 * expected.abs().max(floor);
        let file = answers.file();
        assert!(
            is_close || found.is_nan() && expected.is_nan(),
            "{file}, {column} {row}: {found}, not {expected}"
        );
    }
}

#[test]
#[ignore = "needs the real data"]
fn every_case_matches_gstat() {
    let cases = read("reference/kriging_cases");
    assert_eq!(cases.row_count(), 23);
    for row in 0..cases.row_count() {
        let text = |column| cases.column(column).unwrap().text(row);
        let (x, y) = samples(text("data"));
        let model = parameters(&cases, row).fit(&x, &y).unwrap();
        let answers = read(&format!("reference/kriging_{}", text("case")));
        let found = match text("target") {
            "loo" => model.leave_out(LeaveOut::Sample, Monitor::default()).unwrap().prediction,
            _ => model.predict(&points(&answers, &["x", "y", "z"])).unwrap(),
        };
        assert_matches(found.values, &answers, "estimate");
        assert_matches(found.variances.unwrap(), &answers, "variance");
    }
}
