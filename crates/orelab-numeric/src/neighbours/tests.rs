use fearless_simd::Level;
use ndarray::{Array2, ArrayView1, array};
use orelab_core::encoding::{from_bytes, to_bytes};
use orelab_core::random::stream;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::*;

/// Small whole numbers, so that ties abound and every distance is exact.
fn lattice(seed: u64, rows: usize, columns: usize, side: u32) -> Array2<f64> {
    let mut random = stream(seed, rows as u64);
    Array2::from_shape_simple_fn((rows, columns), || f64::from(random.random_range(0..side)))
}

#[derive(Clone, Copy, Debug)]
struct Rules {
    count: usize,
    radius: f64,
    per_group: usize,
    per_octant: Option<usize>,
}

const GROUPS: usize = 13;

/// The definition, spelt out.
fn obvious(index: &NeighbourIndex, query: ArrayView1<'_, f64>, rules: Rules) -> Vec<(f64, u32)> {
    let samples = index.samples();
    let distance = |row: ArrayView1<'_, f64>| match index.metric() {
        Metric::Euclidean => (&row - &query).pow2().sum().sqrt(),
        Metric::Manhattan => (&row - &query).abs().sum(),
    };
    let mut all: Vec<(f64, u32)> = samples.outer_iter().map(distance).zip(0..).collect();
    all.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let octant = |sample: u32| {
        let sides = samples.row(sample as usize).into_iter().zip(query).take(3);
        sides.fold(0, |octant, (value, at)| 2 * octant + usize::from(value >= at))
    };
    let (mut groups, mut octants) = ([0; GROUPS], [0; 8]);
    all.retain(|&(distance, sample)| {
        let (group, octant) = (&mut groups[sample as usize % GROUPS], &mut octants[octant(sample)]);
        let open = *group < rules.per_group && rules.per_octant.is_none_or(|cap| *octant < cap);
        *group += usize::from(open);
        *octant += usize::from(open);
        open && distance <= rules.radius
    });
    all.truncate(rules.count);
    all
}

fn pairs(found: Neighbours<'_>) -> Vec<(f64, u32)> {
    found.distances.iter().copied().zip(found.samples.iter().copied()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_route_agrees_with_the_definition(
        rows in prop_oneof![1..40usize, 40..1500usize],
        columns in prop::sample::select(vec![1, 2, 3, 3, 3, 7, 43]),
        side in prop::sample::select(vec![2, 9, 1000]),
        metric in prop::sample::select(vec![Metric::Euclidean, Metric::Manhattan]),
        count in prop_oneof![1..40usize, 1..400usize],
        reach in prop_oneof![Just(f64::INFINITY), 0.0..1.0],
        per_group in prop_oneof![Just(usize::MAX), 1..5usize],
        per_octant in prop::option::of(1..5usize),
    ) {
        let groups: Vec<usize> = (0..rows).map(|row| row % GROUPS * 1000).collect();
        let index = NeighbourIndex::new(&lattice(1, rows, columns, side), metric)?;
        let index = index.with_groups(&groups)?;
        let queries = lattice(2, 12, columns, side + 2);
        let radius = (reach * f64::from(side) * columns as f64).round();
        let rules = Rules { count, radius, per_group, per_octant: per_octant.filter(|_| columns <= 3) };
        let search = Search::nearest(count).within(radius).per_group(per_group);
        let search = rules.per_octant.map_or(search, |cap| search.per_octant(cap));

        let table = index.table(&queries, search)?;
        let mut baseline = index.searcher(search)?;
        baseline.level = Level::baseline();
        for (query, found) in queries.outer_iter().zip(table.rows()) {
            prop_assert_eq!(pairs(found), obvious(&index, query, rules));
            prop_assert_eq!(baseline.find(&query.to_vec())?, found);
        }
    }
}

#[test]
fn products_do_not_lose_neighbours_that_differ_in_the_last_digits() {
    let mut samples = lattice(3, 300, 50, 100) * 1e-7;
    samples.outer_iter_mut().step_by(2).for_each(|mut row| row += 1e4);
    let index = NeighbourIndex::new(&samples, Metric::Euclidean).unwrap();
    let table = index.table(&samples, Search::nearest(4)).unwrap();
    let mut searcher = index.searcher(Search::nearest(4)).unwrap();
    for (query, found) in samples.outer_iter().zip(table.rows()) {
        assert_eq!(searcher.find(&query.to_vec()).unwrap(), found);
    }
}

#[test]
fn queries_out_of_reach_have_no_neighbours() {
    for columns in [3, 40] {
        let index = NeighbourIndex::new(&lattice(4, 50, columns, 9), Metric::Euclidean).unwrap();
        let queries = &array![[f64::NAN], [f64::INFINITY], [f64::MAX], [1.0]]
            + &Array2::<f64>::zeros((4, columns));
        let table = index.table(&queries, Search::nearest(3)).unwrap();
        assert_eq!(table.rows().map(|row| row.samples.len()).collect::<Vec<_>>(), [0, 0, 0, 3]);
    }
}

#[test]
fn a_reloaded_index_keeps_its_groups() {
    let index = NeighbourIndex::new(&array![[0.0], [1.0], [5.0]], Metric::Manhattan).unwrap();
    let bytes = to_bytes(&index.with_groups(&[4, 4, 2]).unwrap()).unwrap();
    let index: NeighbourIndex = from_bytes(&bytes).unwrap();
    let table = index.table(&array![[0.0]], Search::nearest(2).per_group(1)).unwrap();
    assert_eq!(table.row(0).samples, [0, 2]);
}

#[test]
fn bad_requests_are_errors() {
    assert!(NeighbourIndex::new(&Array2::zeros((0, 2)), Metric::Euclidean).is_err());
    assert!(NeighbourIndex::new(&array![[f64::NAN]], Metric::Euclidean).is_err());
    let index = NeighbourIndex::new(&lattice(5, 9, 4, 9), Metric::Euclidean).unwrap();
    let one = Search::nearest(1);
    for search in [Search::nearest(0), one.within(f64::NAN), one.per_group(0), one.per_octant(1)] {
        assert!(index.searcher(search).is_err(), "{search:?}");
    }
    assert!(index.table(&array![[0.0]], one).is_err());
    assert!(index.with_groups(&[0]).is_err());
}

#[test]
fn spatial_order_is_a_short_tour_of_every_row() {
    let points = lattice(6, 5000, 2, 1000);
    let mut order = spatial_order(&points);
    let step = |pair: &[usize]| (&points.row(pair[0]) - &points.row(pair[1])).abs().sum();
    assert!(order.windows(2).map(step).sum::<f64>() < 30.0 * 5000.0);
    order.sort_unstable();
    assert!(order.into_iter().eq(0..5000));
}
