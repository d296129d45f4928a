//! Each factorisation rebuilds its matrix, in any layout. CI runs these on both back ends.

use approx::assert_abs_diff_eq;
use ndarray::{Array2, ShapeBuilder, array, s};
use orelab_linalg::{Cholesky, Error, Qr, Svd, SymmetricEigen, gram, matmul};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Row-major, column-major, or with its rows running backwards through memory.
fn matrix() -> impl Strategy<Value = Array2<f64>> {
    (1..40_usize, 1..40_usize, 0..3).prop_flat_map(|(rows, columns, layout)| {
        prop::collection::vec(-1.0..1.0, rows * columns).prop_map(move |values| {
            let a = Array2::from_shape_vec((rows, columns).set_f(layout == 1), values).unwrap();
            if layout == 2 { a.slice_move(s![..;-1, ..]) } else { a }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn cholesky_solves_and_inverts(a in matrix()) {
        let identity = Array2::eye(a.nrows());
        let symmetric = gram(&a) + &identity;
        let cholesky = Cholesky::new(symmetric.clone()).unwrap();
        assert_abs_diff_eq!(gram(&cholesky.lower()), symmetric, epsilon = 1e-11);
        assert_abs_diff_eq!(symmetric.dot(&cholesky.solve(&a).unwrap()), a, epsilon = 1e-11);
        assert_abs_diff_eq!(symmetric.dot(&cholesky.inverse()), identity, epsilon = 1e-11);
    }

    #[test]
    fn qr_rebuilds_a_tall_matrix(a in matrix()) {
        let a = if a.nrows() < a.ncols() { a.reversed_axes() } else { a };
        let Qr { q, r } = Qr::new(&a).unwrap();
        assert_abs_diff_eq!(q.dot(&r), a, epsilon = 1e-12);
        assert_abs_diff_eq!(gram(&q.t()), Array2::eye(a.ncols()), epsilon = 1e-12);
    }

    #[test]
    fn svd_rebuilds_its_matrix(a in matrix()) {
        let Svd { u, singular_values, v } = Svd::new(&a).unwrap();
        prop_assert!(singular_values.iter().rev().is_sorted());
        assert_abs_diff_eq!((u * singular_values).dot(&v.t()), a, epsilon = 1e-12);
    }

    #[test]
    fn eigenvectors_are_only_stretched(a in matrix()) {
        let symmetric = gram(&a);
        let SymmetricEigen { values, vectors } = SymmetricEigen::new(&symmetric).unwrap();
        prop_assert!(values.iter().rev().is_sorted());
        assert_abs_diff_eq!(symmetric.dot(&vectors), vectors * values, epsilon = 1e-11);
    }
}

#[test]
fn qr_rebuilds_a_matrix_with_a_repeated_column() {
    let a = array![[1.0, 1.0, 0.0], [2.0, 2.0, 1.0], [3.0, 3.0, 5.0], [4.0, 4.0, 2.0]];
    let Qr { q, r } = Qr::new(&a).unwrap();
    assert_abs_diff_eq!(q.dot(&r), a, epsilon = 1e-12);
}

#[test]
fn tiled_products_match_ndarray_on_any_thread_count() {
    let a = Array2::from_shape_fn((500, 40), |(i, j)| ((i * 41 + j * j) as f64).sin());
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (matmul(&a, &a.t()).unwrap(), gram(&a)))
    };
    let (product, symmetric) = on(1);
    assert_abs_diff_eq!(product, a.dot(&a.t()), epsilon = 1e-12);
    assert_abs_diff_eq!(symmetric, product, epsilon = 1e-12);
    assert_eq!(on(2), (product, symmetric));
}

#[test]
fn bad_matrices_are_errors() {
    let indefinite = Cholesky::new(array![[1.0, 2.0], [2.0, 1.0]]);
    assert_eq!(indefinite.unwrap_err(), Error::NotPositiveDefinite);
    assert_eq!(Svd::new(&array![[f64::NAN]]).unwrap_err(), Error::NotFinite);
    assert_eq!(SymmetricEigen::new(&Array2::zeros((0, 0))).unwrap_err(), Error::Empty);
    assert!(matmul(&array![[1.0, 2.0]], &array![[1.0, 2.0]]).is_err());
}
