use approx::assert_abs_diff_eq;
use fearless_simd::Level;
use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use orelab_core::conformance::check_regressor;
use orelab_core::random::stream;
use orelab_core::{Error, FittedRegressor, Monitor, Regressor, Status, Training};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::model::Solver;
use super::*;
use crate::variography::{Ellipsoid, Orientation};

const NESTED: &str =
    "nugget(0.1) + spherical(1, 60/30/15, azimuth=57, dip=20) + exponential(0.5, 90)";

fn kriging(variogram: &str) -> Kriging {
    Kriging::new().variogram(variogram.parse().unwrap())
}

fn uniform(seed: u64, rows: usize, columns: usize) -> Array2<f64> {
    let mut random = stream(seed, 0);
    Array2::from_shape_simple_fn((rows, columns), || random.random_range(1.0..100.0))
}

fn estimate(model: &KrigingModel, rows: &Array2<f64>) -> Estimates {
    model.estimate(rows, Monitor::default()).unwrap()
}

#[track_caller]
fn assert_same(a: &Estimates, b: &Estimates) {
    let variances = |of: &Estimates| of.prediction.variances.clone().unwrap();
    let close = |a: &Array2<f64>, b: &Array2<f64>| {
        approx::assert_relative_eq!(a, b, epsilon = 1e-8, max_relative = 1e-8);
    };
    close(&a.prediction.values, &b.prediction.values);
    close(&variances(a), &variances(b));
    close(&a.slopes, &b.slopes);
    close(&a.efficiencies, &b.efficiencies);
}

fn trend(kind: usize, columns: usize) -> Trend {
    [Trend::Known(vec![3.0; columns]), Trend::Constant, Trend::Linear, Trend::Quadratic][kind]
        .clone()
}

#[test]
fn conforms() {
    let given = kriging("nugget(0.01) + spherical(1, 2)");
    check_regressor(&Kriging::new()).unwrap();
    check_regressor(&given.clone().block(Block::new([0.1; 3]))).unwrap();
    check_regressor(&given.neighbourhood(Neighbourhood::All).trend(Trend::Linear)).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn lanes_agree_with_the_dense_solver(
        samples in 15..50usize, axes in 1..=3usize, kind in 0..4usize, columns in 1..6usize,
        is_block: bool, has_error: bool, has_external: bool,
    ) {
        let externals = usize::from(has_external && kind > 0);
        let (x, targets) = (uniform(1, samples, axes + externals), uniform(2, 11, axes + externals));
        let y = uniform(3, samples, columns);
        let mut kriging = kriging(NESTED).trend(trend(kind, columns)).external_drift(externals);
        kriging.block = is_block.then(|| Block::new([10.0, 8.0, 4.0]).rotation(30.0));
        kriging.measurement_error = f64::from(has_error);
        let dense = kriging.clone().neighbourhood(Neighbourhood::All).fit(&x, &y)?;
        let mut moving = kriging.neighbours(samples).fit(&x, &y)?;
        let expected = estimate(&dense, &targets);
        assert_same(&estimate(&moving, &targets), &expected);
        let left_out = |model: &KrigingModel| model.leave_out(LeaveOut::Sample, Monitor::default());
        assert_same(&left_out(&moving)?, &left_out(&dense)?);

        let weights = moving.weights(&targets.row(0).to_vec())?.unwrap().weights;
        let mean = if kind == 0 { 3.0 } else { 0.0 };
        let weighted = (weights * (&y - mean)).sum_axis(Axis(0)) + mean;
        assert_abs_diff_eq!(weighted, expected.prediction.values.row(0), epsilon = 1e-7);

        let Solver::Moving(solver) = &mut moving.solver else { unreachable!() };
        solver.level = Level::baseline();
        assert_same(&estimate(&moving, &targets), &expected);
    }

    #[test]
    fn a_drift_is_reproduced_exactly_even_at_map_coordinates(seed in 0..1000u64, count in 14..200usize) {
        let shift = array![5e5, 7e6, 0.0];
        let (x, targets) = (uniform(seed, 220, 3), uniform(seed + 1, 5, 3));
        let surface = |rows: &Array2<f64>| rows.map_axis(Axis(1), |p| p[0] * p[1] / 50.0 - p[0] + 2.0 * p[2]);
        let kriging = kriging(NESTED).trend(Trend::Quadratic).external_drift(1).neighbours(count);
        let found = kriging.fit(&(&x + &shift), &surface(&x))?.predict(&(&targets + &shift))?;
        assert_abs_diff_eq!(found.estimates(), surface(&targets), epsilon = 1e-5);
    }
}

#[test]
fn an_answer_is_the_same_to_the_last_bit_in_any_company() {
    let pass = SearchPass::nearest(30).within(25.0);
    let model = kriging(NESTED).neighbourhood(pass).fit(&uniform(1, 200, 3), &uniform(2, 200, 1));
    let (model, targets) = (model.unwrap(), uniform(3, 40, 3));
    let together = model.predict(&targets).unwrap().values;
    for row in 0..targets.nrows() {
        let alone = model.predict(&targets.slice(s![row..=row, ..])).unwrap();
        assert_eq!(alone.values[[0, 0]].to_bits(), together[[row, 0]].to_bits());
    }
}

#[test]
fn coincident_samples_are_averaged_and_counted_or_named() {
    let (x, y) = (array![[0.0, 0.0], [-0.0, 0.0], [10.0, 0.0]], array![1.0, 3.0, 5.0]);
    let model = kriging("spherical(1, 50)").fit(&x, &y).unwrap();
    assert_eq!(model.merged_samples(), 1);
    assert_abs_diff_eq!(
        model.predict(&array![[5.0, 0.0]]).unwrap().estimates()[0],
        3.5,
        epsilon = 1e-12
    );
    let weights = model.weights(&[5.0, 0.0]).unwrap().unwrap().weights;
    assert_abs_diff_eq!(weights, array![[0.25], [0.25], [0.5]], epsilon = 1e-12);
    let left_out = model.leave_out(LeaveOut::Sample, Monitor::default()).unwrap().prediction;
    assert_abs_diff_eq!(left_out.estimates(), array![5.0, 5.0, 2.0], epsilon = 1e-12);

    let strict = kriging("spherical(1, 50)").duplicates(Duplicates::Reject);
    assert!(strict.fit(&x, &y).unwrap_err().to_string().starts_with("rows 0 and 1 are both at"));
}

#[test]
fn a_gaussian_model_without_a_nugget_is_flagged_and_not_repaired() {
    let (x, y) = (array![[0.0], [0.01], [0.02], [0.03], [50.0]], array![1.0, 2.0, 1.0, 2.0, 1.0]);
    let status = |text: &str| {
        kriging(text).fit(&x, &y).unwrap().predict(&array![[20.0]]).unwrap().statuses[0]
    };
    assert_eq!(status("gaussian(1, 100)"), Status::IllConditioned);
    assert_eq!(status("nugget(0.01) + gaussian(1, 100)"), Status::Ok);
    let error =
        kriging("gaussian(1, 100)").neighbourhood(Neighbourhood::All).fit(&x, &y).unwrap_err();
    assert!(error.to_string().contains("ill-conditioned") && error.to_string().contains("nugget"));
}

#[test]
fn a_plane_through_collinear_samples_is_flagged() {
    let (x, y) =
        (array![[0.0, 0.0], [1.0, 2.0], [2.0, 4.0], [3.0, 6.0]], array![1.0, 2.0, 4.0, 3.0]);
    let model = kriging(NESTED).trend(Trend::Linear).fit(&x, &y).unwrap();
    assert_eq!(model.predict(&array![[5.0, 0.0]]).unwrap().statuses, [Status::IllConditioned]);
}

#[test]
fn many_samples_work_locally_and_are_refused_globally() {
    let (x, y) = (uniform(1, 120_000, 3), uniform(2, 120_000, 1));
    let model = kriging(NESTED).neighbours(16).fit(&x, &y).unwrap();
    assert_eq!(estimate(&model, &array![[50.0, 50.0, 50.0]]).sample_counts, [16]);
    let global = kriging(NESTED).neighbourhood(Neighbourhood::All).fit(&x, &y);
    assert!(matches!(global, Err(Error::TooLarge { size: 120_000, .. })));
    let four = Kriging::new().neighbourhood(Neighbourhood::All);
    let four = four.fit(&uniform(1, 6000, 3), &uniform(2, 6000, 4));
    assert!(matches!(four, Err(Error::TooLarge { limit: 5000, .. })));
}

#[test]
fn caps_per_hole_and_passes_choose_the_samples() {
    let place = |(row, axis): (usize, usize)| {
        [[1.0, 0.0, row as f64 / 100.0], [20.0, 0.0, 0.1 * row as f64]][row / 10][axis]
    };
    let (x, y) = (Array2::from_shape_fn((12, 3), place), Array1::range(0.0, 12.0, 1.0));
    let holes: Vec<usize> = (0..12).map(|row| row / 10).collect();
    let training = Training::new(&x, &y).unwrap().with_groups(&holes).unwrap();
    let capped = SearchPass::nearest(4).per_hole(2).at_least(3);
    let model =
        kriging(NESTED).neighbourhood([capped.within(15.0), capped.within(40.0)]).train(&training);
    let model = model.unwrap();
    assert_eq!(model.weights(&[0.0; 3]).unwrap().unwrap().rows, [0, 1, 10, 11]);
    let found = estimate(
        &model,
        &array![[10.0, 0.0, 0.0], [0.0, 0.0, 0.0], [99.0, 0.0, 0.0], [f64::NAN, 0.0, 0.0]],
    );
    assert_eq!(found.passes, [Some(0), Some(1), None, None]);
    assert_eq!(found.prediction.statuses[2..], [Status::TooFewNeighbours, Status::MissingInput]);

    let model = kriging(NESTED).train(&training).unwrap();
    let from_other_hole = model.leave_out(LeaveOut::Hole, Monitor::default()).unwrap();
    assert_eq!(from_other_hole.sample_counts, [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 4, 4]);
}

#[test]
fn ellipsoids_and_octants_choose_the_samples() {
    let x = array![[1.0, 1.0], [2.0, 1.0], [-30.0, 1.0], [0.5, -12.0]];
    let rows = |pass: SearchPass| {
        let model = kriging("spherical(1, 100/10, azimuth=90)").neighbourhood(pass);
        model.fit(&x, &uniform(1, 4, 1)).unwrap().weights(&[0.0, 0.0]).unwrap().unwrap().rows
    };
    let north_south = Ellipsoid::new([13.0, 1.5, 1.5], Orientation::default()).unwrap();
    assert_eq!(rows(SearchPass::nearest(3)), [0, 1, 3]);
    assert_eq!(rows(SearchPass::default().at_most(3)), [0, 1, 2]);
    assert_eq!(rows(SearchPass::nearest(3).inside(north_south)), [0, 3]);
    assert_eq!(rows(SearchPass::nearest(3).per_octant(1)), [0, 2, 3]);
}

#[test]
fn a_nugget_is_exact_and_measurement_error_smooths() {
    let (x, y) = (array![[0.0], [10.0]], array![1.0, 5.0]);
    let exact = kriging("nugget(0.5) + spherical(1, 5)").fit(&x, &y).unwrap().predict(&x).unwrap();
    assert_abs_diff_eq!(exact.estimates(), y, epsilon = 1e-12);
    assert_abs_diff_eq!(exact.variances.unwrap().sum(), 0.0, epsilon = 1e-12);
    // Uncorrelated samples, each two thirds signal, are drawn a third of the way to their mean.
    let noisy = kriging("spherical(1, 5)").measurement_error(0.5).fit(&x, &y).unwrap();
    assert_abs_diff_eq!(
        noisy.predict(&x).unwrap().estimates(),
        array![5.0, 13.0] / 3.0,
        epsilon = 1e-12
    );
}

#[test]
fn negative_estimates_and_weights_are_shown() {
    let model =
        kriging("gaussian(1, 10)").fit(&array![[0.0], [1.0], [2.0]], &array![10.0, 0.0, 0.0]);
    let model = model.unwrap();
    assert!(model.predict(&array![[1.5]]).unwrap().estimates()[0] < -1.0);
    assert!(model.weights(&[1.5]).unwrap().unwrap().weights[[0, 0]] < -0.1);
}

#[test]
fn slope_and_efficiency_follow_their_definitions() {
    // One sample gets all the weight, so the slope is its correlation with the target: 5/16.
    let found = |trend| {
        let model = kriging("spherical(2, 10)").trend(trend).fit(&array![[0.0]], &array![1.0]);
        let found = estimate(&model.unwrap(), &array![[5.0]]);
        array![found.slopes[[0, 0]], found.efficiencies[[0, 0]]]
    };
    assert_abs_diff_eq!(found(Trend::Constant), array![0.3125, -0.375], epsilon = 1e-12);
    assert_abs_diff_eq!(
        found(Trend::Known(vec![0.0])),
        array![1.0, 0.3125 * 0.3125],
        epsilon = 1e-12
    );
}

#[test]
fn a_block_is_the_mean_of_its_points_however_it_is_turned() {
    let (x, y) = (uniform(1, 30, 2), uniform(2, 30, 1));
    let kriging = kriging(NESTED).trend(Trend::Quadratic).neighbourhood(Neighbourhood::All);
    let block = Block::new([2.0, 20.0, 1.0]).points([1, 2, 1]).rotation(30.0);
    let whole = kriging.clone().block(block).fit(&x, &y).unwrap().predict(&array![[50.0, 50.0]]);
    let nodes = array![[2.5, 18.75f64.sqrt()], [-2.5, -18.75f64.sqrt()]] + 50.0;
    let parts = kriging.fit(&x, &y).unwrap().predict(&nodes).unwrap();
    assert_abs_diff_eq!(whole.unwrap().values[[0, 0]], parts.values.sum() / 2.0, epsilon = 1e-9);
}

#[test]
fn lognormal_estimates_carry_the_lagrange_term() {
    let (x, y) = (array![[0.0], [100.0]], array![1.0, 16.0]);
    let lognormal = kriging("spherical(0.8, 10)").response(Response::Lognormal);
    let found = lognormal.fit(&x, &y).unwrap().predict(&array![[50.0], [100.0]]).unwrap();
    // Midway, σ² = 1.2 and μ = 0.4, so the geometric mean grows by exp(σ²/2 - μ).
    assert_abs_diff_eq!(found.estimates(), array![4.0 * 0.2f64.exp(), 16.0], epsilon = 1e-12);
    let error = lognormal.fit(&x, &array![1.0, 0.0]).unwrap_err();
    assert!(error.to_string().contains("0 at row 1"));
}

#[test]
fn indicators_form_a_distribution() {
    let (x, y) = (uniform(1, 80, 2), uniform(2, 80, 1));
    let response = Response::Indicators(vec![30.0, 35.0, 70.0, 200.0]);
    for kriging in [kriging("nugget(0.01) + gaussian(1, 40)"), Kriging::new()] {
        let model = kriging.response(response.clone()).fit(&x, &y).unwrap();
        for row in model.predict(&uniform(3, 200, 2)).unwrap().values.outer_iter() {
            assert!(
                row.iter().is_sorted() && row[0] >= 0.0 && (row[3] - 1.0).abs() < 1e-9,
                "{row}"
            );
        }
        let at_samples = model.predict(&x).unwrap().values;
        assert_abs_diff_eq!(
            at_samples.column(2),
            y.column(0).mapv(|y| f64::from(y <= 70.0)),
            epsilon = 1e-9
        );
    }
}

#[test]
fn variables_kriged_together_match_those_kriged_alone() {
    let (x, y, targets) = (uniform(1, 60, 3), uniform(2, 60, 2), uniform(3, 9, 3));
    let texts = [NESTED, "exponential(4, 30)"];
    let both = Kriging::new().variograms(texts.map(|text| text.parse().unwrap())).neighbours(12);
    let together = both.fit(&x, &y).unwrap().predict(&targets).unwrap();
    for (column, text) in texts.into_iter().enumerate() {
        let alone = kriging(text).neighbours(12).fit(&x, &y.column(column)).unwrap();
        assert_eq!(alone.predict(&targets).unwrap().estimates(), together.values.column(column));
    }
}

#[test]
fn no_sample_informs_another_domain() {
    let points = uniform(1, 80, 2);
    let domains = points.slice(s![.., ..1]).mapv(|x| f64::from(x > 50.0));
    let (x, y) = (concatenate![Axis(1), points, domains], &domains * 60.0);
    let hard = ByDomain::new(kriging(NESTED));
    let found =
        hard.fit(&x, &y).unwrap().predict(&array![[49.0, 9.0, 1.0], [9.0, 9.0, 7.0]]).unwrap();
    assert_abs_diff_eq!(found.values[[0, 0]], 60.0, epsilon = 1e-9);
    assert_eq!(found.statuses[1], Status::TooFewNeighbours);
    let nearest = hard.assign_by_nearest_sample().fit(&x, &y).unwrap();
    nearest.validate().unwrap();
    assert_abs_diff_eq!(nearest.predict(&(points + 1e-3)).unwrap().values, y, epsilon = 1e-9);
}

#[test]
fn parameters_out_of_range_are_named() {
    let given = || kriging(NESTED);
    let cases = [
        (given().neighbours(0), "neighbours"),
        (given().neighbourhood(SearchPass::nearest(4).at_least(5)), "minimum"),
        (given().neighbourhood(SearchPass::nearest(4).within(-1.0)), "radius"),
        (given().measurement_error(-1.0), "measurement_error"),
        (given().external_drift(2), "coordinates"),
        (given().trend(Trend::Known(vec![])), "known mean"),
        (given().response(Response::Indicators(vec![2.0, 1.0])), "cut-offs"),
        (given().block(Block::new([1.0; 3]).points([0, 1, 1])), "points per block"),
    ];
    for (kriging, word) in cases {
        let error = kriging.fit(&uniform(1, 9, 2), &uniform(2, 9, 1)).unwrap_err().to_string();
        assert!(error.contains(word), "{error}");
    }
}
