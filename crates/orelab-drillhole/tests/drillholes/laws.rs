use approx::assert_abs_diff_eq;
use orelab_drillhole::{Compositor, Station, Trajectory};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{intervals, vertical};

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn composites_tile_the_hole_and_conserve_metal_in_any_row_order(
        samples in prop::collection::vec((0..3, 0.1..9.0, prop::option::of(0.0..5.0), "[ab]?"), 1..30),
        length in 0.2..20.0,
        min_tail in 0.0..1.0,
    ) {
        let (mut depths, mut depth, mut metal) = (Vec::new(), 0.0, 0.0);
        for (gap, thickness, grade, _) in &samples {
            let from = depth + f64::from(*gap);
            depth = from + thickness;
            depths.insert(0, (from, depth));
            metal += thickness * grade.unwrap_or(0.0);
        }
        let table = intervals(&depths)
            .with_assay("Cu", samples.iter().rev().map(|sample| sample.2.unwrap_or(f64::NAN)))
            .with_category("rock", samples.iter().rev().map(|sample| sample.3.as_str()));
        let all = Compositor::new(length).min_tail(min_tail).composite(&vertical(vec![table])).unwrap();
        prop_assert_eq!([&[0.0], &all.to[..]].concat(), [&all.from[..], &[depth]].concat());
        let sampled = all.grades.iter().zip(&all.sampled_length).filter(|(_, length)| **length > 0.0);
        assert_abs_diff_eq!(sampled.map(|(grade, length)| grade * length).sum::<f64>(), metal, epsilon = 1e-6);
    }

    #[test]
    fn a_path_is_smooth_and_points_along_each_station(
        angles in prop::collection::vec((0.0..360.0, 5.0..90.0), 1..6),
    ) {
        let station = |(count, (azimuth, dip))| Station { depth: 25.0 * f64::from(count), azimuth, dip };
        let stations: Vec<_> = (1..).zip(angles).map(station).collect();
        let path = Trajectory::from_survey([1.0, 2.0, 3.0], &stations).unwrap();
        assert_abs_diff_eq!(path.collar()[..], [1.0, 2.0, 3.0], epsilon = 1e-12);
        for station in stations {
            let [above, below] = [-5e-5, 5e-5].map(|step| path.position(station.depth + step));
            let slope = [0, 1, 2].map(|axis| (below[axis] - above[axis]) / 1e-4);
            assert_abs_diff_eq!(slope[..], station.direction(), epsilon = 1e-5);
        }
    }
}
