//! Laws of k-means, the scores and constrained least squares.

use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array2, Axis, array};
use orelab_numeric::least_squares::{ConstrainedLeastSquares, Constraint};
use orelab_numeric::{KMeans, NormalScores, ZScores};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn matrix(max_rows: usize) -> impl Strategy<Value = Array2<f64>> {
    (4..max_rows, 1..9_usize).prop_flat_map(|shape| {
        prop::collection::vec(-1.0..1.0, shape.0 * shape.1)
            .prop_map(move |values| Array2::from_shape_vec(shape, values).unwrap())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn k_means_ends_with_each_centre_at_the_mean_of_its_nearest_rows(x in matrix(60)) {
        let clusters = KMeans::new(3).restarts(2).tolerance(0.0).fit(&x).unwrap();
        prop_assert!(clusters.converged);
        for (cluster, centre) in clusters.centres.outer_iter().enumerate() {
            let members: Vec<_> = (0..x.nrows()).filter(|&i| clusters.labels[i] == cluster).collect();
            let mean = x.select(Axis(0), &members).mean_axis(Axis(0)).unwrap();
            assert_abs_diff_eq!(mean, centre, epsilon = 1e-12);
        }
        let own_centres = clusters.centres.select(Axis(0), &clusters.labels);
        assert_abs_diff_eq!((&x - &own_centres).pow2().sum(), clusters.inertia, epsilon = 1e-10);
    }

    /// The Karush-Kuhn-Tucker conditions, which prove a minimum. Often there are more components
    /// than dimensions.
    #[test]
    fn constrained_weights_are_optimal(rows in matrix(12), on_simplex: bool) {
        let (observation, components) = rows.view().split_at(Axis(0), 1);
        let constraint = if on_simplex { Constraint::Simplex } else { Constraint::NonNegative };
        let solver = ConstrainedLeastSquares::new(&components, constraint).unwrap();
        let weights = solver.solve(&observation.row(0)).unwrap();
        let pulls = components.dot(&(&observation.row(0) - &weights.dot(&components)));
        let level = if on_simplex { pulls.dot(&weights) } else { 0.0 };
        prop_assert!(!on_simplex || (weights.sum() - 1.0).abs() < 1e-12);
        for (&weight, pull) in weights.iter().zip(pulls) {
            prop_assert!(weight >= 0.0 && pull < level + 1e-9);
            prop_assert!(weight == 0.0 || pull > level - 1e-9);
        }
    }

    #[test]
    fn z_scores_are_standard_even_at_map_coordinates(x in matrix(40)) {
        let x = x + 8_427_027.0;
        let scores = ZScores::fit(&x).unwrap().apply(&x).unwrap();
        let ones = Array1::ones(x.ncols());
        assert_abs_diff_eq!(scores.mean_axis(Axis(0)).unwrap() + 1.0, ones, epsilon = 1e-7);
        assert_abs_diff_eq!(scores.std_axis(Axis(0), 0.0), ones, epsilon = 1e-12);
    }

    #[test]
    fn normal_scores_keep_order_and_invert(values in prop::collection::vec(0..9_u8, 1..50)) {
        let scores = NormalScores::fit(values.iter().map(|&value| value.into())).unwrap();
        for value in values.into_iter().map(f64::from) {
            prop_assert_eq!(scores.value(scores.score(value)), value);
            prop_assert!(scores.score(value) <= scores.score(value + 0.5));
        }
    }
}

#[test]
fn k_means_is_the_same_on_any_thread_count() {
    let x = Array2::from_shape_fn((10_000, 2), |(i, j)| ((i * (j + 2)) as f64).sin());
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| KMeans::new(5).restarts(3).fit(&x).unwrap())
    });
    assert_eq!(one, two);
}

#[test]
fn k_means_copes_with_identical_rows_and_refuses_too_few() {
    let clusters = KMeans::new(2).fit(&Array2::ones((5, 2))).unwrap();
    assert_eq!((&clusters.labels[..], clusters.inertia), (&[0; 5][..], 0.0));
    assert_eq!(clusters.assign(&array![[f64::NAN, 0.0], [2.0, 2.0]]).unwrap(), [None, Some(0)]);
    assert!(KMeans::new(6).fit(&Array2::ones((5, 2))).is_err());
}

#[test]
fn a_constant_column_is_centred_and_not_scaled() {
    let x = Array2::from_elem((7, 1), 0.1);
    assert_eq!(
        ZScores::fit(&x).unwrap().apply(&array![[0.1], [1.1]]).unwrap(),
        array![[0.0], [1.0]]
    );
}
