use approx::{assert_abs_diff_eq, assert_relative_eq};
use ndarray::{Array1, Array2, array, s};
use orelab_core::{Error, Regressor, Status, Training};

use super::*;
use crate::kriging::{Kriging, KrigingModel};

const OK: BlockStatus = BlockStatus::Asked(Status::Ok);

/// Simulated: 25 vertical holes 40 apart, sampled every 2 from ground that rises to the east.
struct Drilling {
    points: Array2<f64>,
    grades: Array1<f64>,
    holes: Vec<usize>,
    depths: Vec<f64>,
}

impl Drilling {
    fn new() -> Self {
        let holes: Vec<usize> = (0..500).map(|row| row / 20).collect();
        let depths: Vec<f64> = (0..500).map(|row| f64::from(row % 20) * 2.0 + 1.0).collect();
        let points = Array2::from_shape_fn((500, 3), |(row, axis)| {
            let (x, y) = ((holes[row] % 5 * 40 + 1) as f64, (holes[row] / 5 * 40 + 1) as f64);
            [x, y, 100.0 + x / 4.0 - depths[row]][axis]
        });
        Self { grades: points.column(0).mapv(|x| x / 100.0), points, holes, depths }
    }

    fn samples(&self) -> Training<'_> {
        Training::new(&self.points, &self.grades).unwrap().with_groups(&self.holes).unwrap()
    }

    fn kriged(&self) -> KrigingModel {
        Kriging::new()
            .variogram("spherical(1, 200)".parse().unwrap())
            .train(&self.samples())
            .unwrap()
    }

    fn model(&self) -> BlockModel {
        BlockModel::new(BlockGrid::covering(&self.points, [10.0, 10.0, 5.0], 0.0, None).unwrap())
    }

    fn fill(&self, model: &BlockModel) -> (Piece, Summary) {
        let mut pieces = Vec::new();
        let mut keep = |piece: &Piece| {
            pieces.push(piece.clone());
            Ok(())
        };
        let summary =
            model.fill::<orelab_core::Error>(&self.samples(), &self.kriged(), &mut keep).unwrap();
        (pieces.remove(0), summary)
    }
}

#[test]
fn a_turned_grid_holds_every_sample_and_finds_its_own_centres() {
    let points = Drilling::new().points + array![5e5, 7e6, 0.0];
    for rotation in [0.0, 30.0, -135.0] {
        let grid = BlockGrid::covering(&points, [12.0, 7.0, 5.0], rotation, None).unwrap();
        assert!(points.outer_iter().all(|point| grid.locate(grid::padded(&point)).is_some()));
        assert!(
            (0..grid.block_count()).all(|at| grid.locate(grid.centre(at)) == Some(grid.cell(at)))
        );
    }
}

#[test]
fn a_grid_starts_on_a_round_number_or_where_it_is_told() {
    let points = array![[13.0, -4.0], [31.0, 8.0]];
    let covering = |size, origin| BlockGrid::covering(&points, [size; 3], 0.0, origin);
    let grid = covering(10.0, None).unwrap();
    assert_eq!((grid.origin(), grid.counts()), (&[10.0, -10.0][..], [3, 2, 1]));
    assert_eq!(covering(10.0, Some(&[22.0, 0.0])).unwrap().counts(), [1, 1, 1]);
    assert!(covering(10.0, Some(&[40.0, 0.0])).is_err() && covering(0.0, None).is_err());
    assert!(matches!(covering(1e-9, None), Err(Error::TooLarge { .. })));
}

#[test]
fn no_block_lies_above_the_collars_and_none_below_is_lost() {
    let drilling = Drilling::new();
    let surface =
        Surface::through_collars(&drilling.points, &drilling.holes, Some(&drilling.depths));
    let model = drilling.model().surface(surface.unwrap());
    let (piece, _) = drilling.fill(&model);
    for (number, &status) in piece.statuses.iter().enumerate() {
        let [x, _, z] = model.grid().centre(number);
        let height = z - (100.0 + x.min(161.0) / 4.0);
        assert!(
            height.abs() < 1.0 || (status == BlockStatus::AboveSurface) == (height > 0.0),
            "{x} {z}"
        );
    }
}

#[test]
fn collars_are_traced_up_inclined_holes_and_underground_ones_ignored() {
    let points = array![[30.0, 0.0, 60.0], [33.0, 0.0, 56.0], [20.0, 5.0, -200.0]];
    let surface = Surface::through_collars(&points, &[0, 0, 1], Some(&[50.0, 55.0, 1.0])).unwrap();
    assert_abs_diff_eq!(surface.heights(&array![[20.0, 5.0]]).unwrap()[0], 100.0, epsilon = 1e-9);
}

#[test]
fn blocks_are_clipped_to_the_spacing_of_the_holes() {
    let drilling = Drilling::new();
    let grid = BlockGrid::new(&[-100.0, 0.0, 90.0], [10.0, 10.0, 5.0], [30, 1, 1], 0.0).unwrap();
    let (piece, summary) = drilling.fill(&BlockModel::new(grid));
    assert_abs_diff_eq!(summary.reach.unwrap(), 40.0, epsilon = 1.5);
    assert_eq!(piece.centres[[0, 0]], -35.0);
    assert_eq!(
        drilling.fill(&BlockModel::new(grid).reach(Reach::Unlimited)).1.statuses,
        [(OK, 30)]
    );

    let unnamed = Training::new(&drilling.points, &drilling.grades).unwrap();
    let reach =
        BlockModel::new(grid).summarise(&unnamed, &drilling.kriged()).unwrap().reach.unwrap();
    assert!((29.0..60.0).contains(&reach), "{reach}");
}

#[test]
fn twinned_holes_do_not_shrink_the_model() {
    let mut drilling = Drilling::new();
    drilling.holes = (0..500).map(|row| row / 20 * 2 + row % 2).collect();
    assert!(drilling.fill(&drilling.model()).1.reach.unwrap() >= 40.0);
}

#[test]
fn ore_is_not_smeared_into_unassayed_core() {
    let drilling = Drilling::new();
    let model = drilling.model().unassayed(array![[21.0, 21.0, 92.0]]);
    let (piece, summary) = drilling.fill(&model);
    let row =
        piece.centres.outer_iter().position(|centre| centre == array![25.0, 25.0, 92.5]).unwrap();
    assert_eq!(piece.status(row), BlockStatus::NearUnassayedCore);
    assert!(piece.values[[row, 0]].is_nan());
    assert_eq!(summary.total.blocks, piece.values.iter().filter(|value| value.is_finite()).count());
}

#[test]
fn the_summary_agrees_with_the_blocks() {
    let drilling = Drilling::new();
    let density = Density::measured(&drilling.points, &(&drilling.grades + 2.0)).unwrap();
    let model = drilling.model().density(density, LengthUnit::Feet).cutoffs([1.0, 0.5, 9.0]);
    let (piece, summary) = drilling.fill(&model);
    let (grades, densities) = (piece.values.column(0), Array1::from(piece.densities.unwrap()));
    let tonnes =
        densities * grades.mapv(|grade| f64::from(grade >= 1.0)) * 500.0 * 0.028_316_846_592;
    let (cutoff, above) = summary.grade_tonnage[1];
    assert_eq!((cutoff, summary.grade_tonnage[2].1.grade), (1.0, None));
    assert_relative_eq!(above.tonnes.unwrap(), tonnes.sum(), max_relative = 1e-12);
    assert_relative_eq!(
        above.grade.unwrap(),
        tonnes.dot(&grades) / tonnes.sum(),
        max_relative = 1e-12
    );

    for bands in &summary.swaths {
        assert_eq!(bands.iter().map(|band| band.samples).sum::<usize>(), 500);
        assert_eq!(bands.iter().map(|band| band.blocks.blocks).sum::<usize>(), grades.len());
    }
    assert_abs_diff_eq!(summary.swaths[0][4].sample_grade.unwrap(), 0.41, epsilon = 1e-12);
    let grade_at = |centre| grades[piece.centres.outer_iter().position(|it| it == centre).unwrap()];
    let (plan, section) = (summary.plan, summary.section.unwrap());
    assert_eq!(plan.grades[[2, 7]], grade_at(array![plan.across[7], plan.up[2], plan.position]));
    assert_eq!(
        section.grades[[6, 3]],
        grade_at(array![section.across[3], section.position, section.up[6]])
    );
}

#[test]
fn pieces_follow_each_other_and_a_large_slice_is_thinned() {
    let drilling = Drilling::new();
    let plan = drilling.points.slice(s![..;20, ..2]);
    let grades = drilling.grades.slice(s![..;20]);
    let samples = Training::new(&plan, &grades).unwrap();
    let kriged =
        Kriging::new().variogram("nugget(1)".parse().unwrap()).neighbours(1).train(&samples);
    let grid = BlockGrid::covering(&plan, [0.25; 3], 0.0, None).unwrap();
    let (mut next, mut pieces) = (0, 0);
    let model = BlockModel::new(grid).reach(Reach::Within(2.0));
    let summary = model.fill::<orelab_core::Error>(&samples, &kriged.unwrap(), &mut |piece| {
        assert_eq!(piece.range.start, next);
        (next, pieces) = (piece.range.end, pieces + 1);
        Ok(())
    });
    assert_eq!((next, pieces), (641 * 641, 2));
    assert_eq!(summary.unwrap().plan.grades.dim(), (321, 321));
}

#[test]
fn a_density_in_another_unit_is_refused() {
    assert!(Density::constant(2700.0).unwrap_err().to_string().contains("t/m³"));
}
