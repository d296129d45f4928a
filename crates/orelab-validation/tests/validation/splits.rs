use ndarray::{Array1, Array2, array};
use orelab_core::Training;
use orelab_validation::{Fold, Splitter};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn ground(rows: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, 2), |(i, axis)| [i % 10, i / 10][axis] as f64)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn folds_cover_every_row_once_and_keep_groups_whole(size in 1..6_usize, k in 2..6_usize, seed: u64) {
        let (x, y) = (ground(97), Array1::linspace(0.0, 1.0, 97));
        let groups: Vec<_> = (0..97).map(|row| 1000 + row / size).collect();
        let samples = Training::new(&x, &y).unwrap().with_groups(&groups).unwrap();
        for (splitter, covers) in [
            (Splitter::k_fold(k), true),
            (Splitter::by_group(k), true),
            (Splitter::stratified(k), true),
            (Splitter::spatial_blocks(k, 2.0, 0.0), true),
            (Splitter::hold_out(0.2), false),
            (Splitter::kennard_stone(0.2), false),
        ] {
            let folds = splitter.seed(seed).split(&samples).unwrap();
            for Fold { train, test } in &folds {
                prop_assert!(!test.is_empty() && train.len() + test.len() == 97);
                prop_assert!(test.iter().all(|&a| train.iter().all(|&b| groups[a] != groups[b])));
            }
            let mut held_out: Vec<_> = folds.into_iter().flat_map(|fold| fold.test).collect();
            held_out.sort_unstable();
            prop_assert!(!covers || held_out.into_iter().eq(0..97));
        }
    }

    #[test]
    fn stratified_folds_share_out_each_class(k in 2..7_usize, seed: u64) {
        let (x, classes) = (ground(60), (0..60).map(|row| usize::from(row % 7 == 0)).collect::<Vec<_>>());
        let folds = Splitter::stratified(k).seed(seed).split(&Training::labelled(&x, &classes).unwrap());
        for fold in folds.unwrap() {
            let rare = fold.test.iter().filter(|&&row| classes[row] == 1).count();
            prop_assert!((9 / k..=9_usize.div_ceil(k)).contains(&rare));
        }
    }

    #[test]
    fn the_buffer_drops_exactly_the_rows_within_it(seed: u64) {
        let x = ground(100);
        let splitter = Splitter::spatial_blocks(4, 5.0, 1.5).seed(seed);
        for Fold { train, test } in splitter.split(&Training::from_features(&x).unwrap()).unwrap() {
            let is_clear = |&a: &usize| test.iter().all(|&b| (&x.row(a) - &x.row(b)).pow2().sum() > 2.25);
            prop_assert_eq!(train, (0..100).filter(is_clear).collect::<Vec<_>>());
        }
    }
}

#[test]
fn repeats_differ_and_seeds_repeat() {
    let (x, y) = (ground(30), Array1::linspace(0.0, 1.0, 30));
    let samples = Training::new(&x, &y).unwrap();
    for splitter in [Splitter::k_fold(3).repeats(2), Splitter::stratified(3).repeats(2)] {
        let folds = splitter.split(&samples).unwrap();
        assert!(folds.len() == 6 && !folds[3..].contains(&folds[0]));
        assert_eq!(splitter.split(&samples).unwrap(), folds);
    }
}

#[test]
fn a_hold_out_takes_its_share() {
    let x = ground(100);
    let folds = Splitter::hold_out(0.07).split(&Training::from_features(&x).unwrap()).unwrap();
    assert_eq!(folds[0].test.len(), 7);
}

#[test]
fn kennard_stone_trains_on_the_ends_and_then_the_middle() {
    let x = array![[4.0], [0.0], [1.0], [10.0], [8.0]];
    let folds = Splitter::kennard_stone(0.4).split(&Training::from_features(&x).unwrap()).unwrap();
    assert_eq!(folds, [Fold { train: vec![0, 1, 3], test: vec![2, 4] }]);
}

#[test]
fn given_folds_are_held_out_in_ascending_order() {
    let x = ground(3);
    let folds = Splitter::given([9, 2, 9]).split(&Training::from_features(&x).unwrap()).unwrap();
    assert_eq!([&folds[0].test[..], &folds[1].test], [&[1][..], &[0, 2]]);
}

#[test]
fn impossible_splits_say_why() {
    let x = ground(4);
    let samples = Training::from_features(&x).unwrap().with_groups(&[0, 0, 1, 1]).unwrap();
    for (splitter, reason) in [
        (Splitter::k_fold(3), "at most the 2 groups"),
        (Splitter::k_fold(2).repeats(usize::MAX), "over the limit"),
        (Splitter::by_group(2).ignore_groups(), "groups is absent"),
        (Splitter::hold_out(f64::NAN), "test_share"),
        (Splitter::spatial_blocks(2, 2.0, 9.0), "buffer"),
        (Splitter::given([1, 1, 1, 1]), "at least 2"),
    ] {
        let error = splitter.split(&samples).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    assert_eq!(Splitter::up_to_k_folds(5).split(&samples).unwrap().len(), 2);
}
