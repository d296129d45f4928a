use orelab_drillhole::{Boundaries, Composites, Compositor, Error, Unsampled};

use crate::{intervals, vertical};

const NAN: f64 = f64::NAN;

fn grades(composites: &Composites, name: &str) -> Vec<Option<f64>> {
    composites
        .grade(name)
        .unwrap()
        .iter()
        .map(|&grade| (!grade.is_nan()).then_some(grade))
        .collect()
}

#[test]
fn unsampled_ground_is_missing_unless_it_is_given_a_grade() {
    let table = intervals(&[(4.0, 6.0), (6.0, 8.0), (8.0, 12.0)]);
    let holes =
        vertical(vec![table.with_assay("Cu", [3.0, NAN, 1.0]).with_assay("Ni", [2.0, NAN, NAN])]);
    let missing = Compositor::new(4.0).composite(&holes).unwrap();
    assert_eq!(grades(&missing, "Cu"), [None, Some(3.0), Some(1.0)]);
    assert_eq!(missing.sampled_length, [0.0, 2.0, 4.0]);
    assert_eq!(missing.positions.column(2).to_vec(), [-2.0, -6.0, -10.0]);

    let barren = Compositor::new(4.0).unsampled(Unsampled::Grade(0.0)).composite(&holes).unwrap();
    assert_eq!(grades(&barren, "Cu"), [Some(0.0), Some(1.5), Some(1.0)]);
    assert_eq!(grades(&barren, "Ni"), [Some(0.0), Some(1.0), None]);

    let covered = Compositor::new(4.0).min_coverage(0.75).composite(&holes).unwrap();
    assert_eq!(grades(&covered, "Cu"), [None, None, Some(1.0)]);
    assert_eq!((covered.below_coverage, covered.sampled_length), (2, vec![0.0, 0.0, 4.0]));
}

#[test]
fn an_overlap_counts_once() {
    let holes = vertical(vec![intervals(&[(0.0, 3.0), (1.0, 4.0)]).with_assay("Cu", [2.0, 6.0])]);
    let composites = Compositor::new(4.0).composite(&holes).unwrap();
    assert_eq!((composites.grades[[0, 0]], composites.sampled_length[0]), (4.0, 4.0));
}

#[test]
fn tables_with_unequal_intervals_merge_and_contacts_are_respected() {
    let holes = vertical(vec![
        intervals(&[(0.0, 2.0), (2.0, 4.0)]).with_assay("Cu", [1.0, 4.0]),
        intervals(&[(4.0, 8.0)]).with_assay("CU", [8.0]),
        intervals(&[(0.0, 3.0), (3.0, 5.0), (5.5, 8.0)]).with_category("Lith", ["a", "B", "b"]),
    ]);
    let composites = Compositor::new(4.0).composite(&holes).unwrap();
    assert_eq!(composites.to, [3.0, 7.0, 8.0]);
    assert_eq!(grades(&composites, "cu"), [Some(2.0), Some(7.0), Some(8.0)]);
    assert_eq!(composites.categories[0].codes, [Some(0), Some(1), Some(1)]);
    assert_eq!(Compositor::new(4.0).min_tail(0.5).composite(&holes).unwrap().to, [3.0, 8.0]);

    let across = Compositor::new(4.0).boundaries(Boundaries::None).composite(&holes).unwrap();
    assert_eq!((across.categories[0].label(0), &across.to[..]), (Some("a"), &[4.0, 8.0][..]));
    assert!(
        Compositor::new(4.0)
            .boundaries(Boundaries::Category("zone".into()))
            .composite(&holes)
            .is_err()
    );
}

#[test]
fn rounding_leaves_no_slivers() {
    let holes = vertical(vec![intervals(&[(0.0, 0.3), (0.6, 0.9)]).with_assay("Cu", [0.03, 0.07])]);
    let composites = Compositor::new(0.1).composite(&holes).unwrap();
    assert_eq!(grades(&composites, "Cu"), [[Some(0.03); 3], [None; 3], [Some(0.07); 3]].concat());
}

#[test]
fn impossible_jobs_are_refused() {
    let holes = vertical(vec![intervals(&[(0.0, 1e12)]).with_assay("Cu", [1.0])]);
    assert!(matches!(Compositor::new(1.0).composite(&holes), Err(Error::TooLarge { .. })));
    for length in [0.0, -1.0, NAN, f64::INFINITY] {
        assert!(matches!(Compositor::new(length).composite(&holes), Err(Error::Parameter { .. })));
    }
}
