use approx::assert_abs_diff_eq;
use fearless_simd::Level;
use ndarray::{Array1, Array2, Axis, array, s};
use orelab_core::encoding::{from_bytes, to_bytes};
use orelab_core::random::stream;
use orelab_core::{FittedClassifier, Monitor, Status};
use orelab_numeric::linalg::SymmetricEigen;
use rand::RngExt;

use super::dissimilarity::{AllVariograms, DirectVariograms, Dissimilarity};
use super::spectral::eigenvectors;
use super::*;

const METHODS: [Method; 4] = [Method::Contiguous, Method::Paper, Method::Spectral, Method::KMeans];

fn uniform(seed: u64, rows: usize, columns: usize) -> Array2<f64> {
    let mut random = stream(seed, columns as u64);
    Array2::from_shape_fn((rows, columns), |_| random.random())
}

/// Three noisy variables, which are all higher in the east, and whether each sample lies there.
fn two_halves(count: usize, dimensions: usize) -> (Array2<f64>, Array2<f64>, Vec<usize>) {
    let points = uniform(1, count, dimensions);
    let east = points.column(0).mapv(|x| usize::from(x > 0.5));
    let values = uniform(2, count, 3) + east.mapv(|east| 0.7 * east as f64).insert_axis(Axis(1));
    (points, values, east.to_vec())
}

fn agreement(labels: &[Option<usize>], truth: &[usize]) -> f64 {
    labels.iter().zip(truth).filter(|(a, b)| **a == Some(**b)).count() as f64 / truth.len() as f64
}

#[test]
fn the_kernel_estimator_equals_the_double_sum() {
    for (seed, count, bandwidth) in [(0, 20, 0.3), (1, 45, 0.6), (2, 70, 5.0)] {
        let (points, values) = (uniform(seed, count, 3), uniform(seed + 9, count, 4) + 3.0);
        let fast = KernelVariograms::new(&points, &values, bandwidth).unwrap();
        let kernel = |a, b| {
            (bandwidth * bandwidth - (&points.row(a) - &points.row(b)).pow2().sum()).max(0.0)
        };
        for (u, v) in [(0, 1), (7, 3), (count - 1, 5)] {
            let (mut sum, mut weights) = (Array2::<f64>::zeros((4, 4)), 0.0);
            for (a, b) in (0..count * count).map(|pair| (pair / count, pair % count)) {
                let change = (&values.row(a) - &values.row(b)).insert_axis(Axis(1));
                sum.scaled_add(kernel(u, a) * kernel(v, b), &change.dot(&change.t()));
                weights += kernel(u, a) * kernel(v, b);
            }
            assert_abs_diff_eq!(fast.between(u, v).unwrap(), sum / weights / 2.0, epsilon = 1e-12);
        }
        assert_eq!(
            (fast.between(2, 2), fast.between(2, count)),
            (Some(Array2::zeros((4, 4))), None)
        );
    }
}

#[test]
fn tiles_hold_the_absolute_sums_at_every_level() {
    let variograms = KernelVariograms::new(&uniform(0, 300, 2), &uniform(1, 300, 5), 0.2).unwrap();
    let plain =
        Array2::from_shape_fn((300, 300), |(u, v)| variograms.between(u, v).unwrap().abs().sum());
    for level in [Level::new(), Level::baseline()] {
        let tiles = AllVariograms::new(level, &variograms, Monitor::default()).unwrap();
        assert_abs_diff_eq!(tiles.times(&Array2::eye(300)).unwrap(), plain, epsilon = 1e-6);
        assert_abs_diff_eq!(tiles.largest(), plain.fold(0.0, |a, &b| b.max(a)), epsilon = 1e-6);
    }
}

#[test]
fn low_rank_eigenvectors_equal_a_dense_decomposition() {
    for (seed, count, variables) in [(0, 12, 2), (1, 90, 3), (2, 200, 6)] {
        let means = (uniform(seed, count, variables) - 0.5) * Array1::linspace(2.0, 4.0, variables);
        let spreads = uniform(seed, count, 1).remove_axis(Axis(1)) * 0.2;
        let gamma = |(u, v)| {
            let shift = (&means.row(u) - &means.row(v)).pow2().sum();
            if u == v { 0.0 } else { (spreads[u] + spreads[v] + shift) / 2.0 }
        };
        let distances = Array2::from_shape_fn((count, count), gamma);
        let similarity = 1.0 - &distances / distances.fold(0.0, |a, &b| b.max(a));
        let roots = similarity.sum_axis(Axis(0)).sqrt();
        let dense = SymmetricEigen::new(&(similarity / &roots / roots.view().insert_axis(Axis(1))));

        let direct = DirectVariograms { means: means.view(), spreads: spreads.view() };
        let fast = eigenvectors(&direct, variables + 1, 1e-11).unwrap();
        assert!(fast.settled == variables + 1 && fast.vectors.ncols() == variables + 1);
        for (fast, dense) in
            fast.vectors.columns().into_iter().zip(dense.unwrap().vectors.columns())
        {
            assert_abs_diff_eq!(&fast * fast.dot(&dense).signum(), dense, epsilon = 1e-9);
        }
    }
}

#[test]
fn a_disconnected_graph_has_the_same_embedding_on_every_run() {
    // Four samples that are all as unlike as any two can be have the identity for a similarity.
    let (means, spreads) = (Array2::eye(4), Array1::zeros(4));
    let apart = DirectVariograms { means: means.view(), spreads: spreads.view() };
    let [first, second] = [(); 2].map(|()| eigenvectors(&apart, 4, 1e-11).unwrap());
    assert_eq!((&first.vectors, first.settled), (&second.vectors, 4));
    assert_eq!(super::spectral::component_count(&first.values), 4);
    assert_abs_diff_eq!(first.vectors.t().dot(&first.vectors), Array2::eye(4), epsilon = 1e-9);
}

#[test]
fn every_method_finds_two_halves_on_any_threads() {
    for (method, dimensions) in METHODS.into_iter().flat_map(|method| [(method, 2), (method, 3)]) {
        let (points, values, east) = two_halves(600, dimensions);
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                Domaining::new()
                    .method(method)
                    .domains(2)
                    .candidates(4)
                    .fit(&points, &values)
                    .unwrap()
            })
        };
        let domains = on(1);
        assert!(agreement(&domains.labels, &east) > 0.9, "{method:?} in {dimensions}-D");
        assert!(domains.converged && domains.candidates.len() == 3);
        let is_spectral = matches!(method, Method::Paper | Method::Spectral);
        assert_eq!(domains.components, is_spectral.then_some(1));
        assert!(to_bytes(&domains).unwrap() == to_bytes(&on(3)).unwrap(), "{method:?}");
    }
}

#[test]
fn missing_values_constants_and_categories_have_their_outcomes() {
    let (points, halves, east) = two_halves(600, 3);
    let mut values = Array2::from_elem((600, 5), 7.0);
    values.slice_mut(s![.., ..3]).assign(&halves);
    values.column_mut(4).assign(&Array1::from_shape_fn(600, |i| (2 * east[i] + i % 2) as f64));
    values.slice_mut(s![..;3, ..2]).fill(f64::NAN);
    values.row_mut(1).fill(f64::NAN);
    for method in METHODS {
        let domains = Domaining::new()
            .method(method)
            .domains(2)
            .categorical([4])
            .fit(&points, &values)
            .unwrap();
        assert_eq!(domains.labels.iter().position(Option::is_none), Some(1));
        assert_eq!((domains.labels.iter().flatten().count(), domains.filled_samples), (599, 200));
        assert!(agreement(&domains.labels, &east) > 0.9, "{method:?}");
        assert!(domains.importance[3].is_nan() && domains.importance[4] > 0.1);
    }
}

#[test]
fn degenerate_samples_have_their_outcomes() {
    for method in METHODS {
        let settings = Domaining::new().method(method);
        let constant =
            settings.clone().domains(3).fit(&uniform(0, 50, 2), &Array2::ones((50, 2))).unwrap();
        assert_eq!((constant.labels, constant.explained), (vec![Some(0); 50], 0.0));
        assert_eq!(constant.model.classify(&array![[0.0, 0.0]]).unwrap().classes, [Some(0)]);
        for count in [1, 2, 3, 8, 35, 80] {
            let values = uniform(3, count, 2);
            for points in [uniform(4, count, 3), Array2::zeros((count, 2))] {
                for settings in [settings.clone(), settings.clone().domains(count.min(MAX_DOMAINS))]
                {
                    let domains = settings.fit(&points, &values).unwrap();
                    let highest = domains.labels.iter().map(|label| label.unwrap()).max();
                    assert_eq!(highest, Some(domains.model.domain_count() - 1));
                    domains.model.validate().unwrap();
                }
            }
        }
        let line = Array2::from_shape_fn((20, 2), |(i, axis)| (i * axis) as f64);
        let step = Array2::from_shape_fn((20, 1), |(i, _)| f64::from(i >= 10));
        let labels = settings.clone().domains(2).fit(&line, &step).unwrap().labels;
        assert_eq!(labels, [[Some(0); 10], [Some(1); 10]].concat(), "{method:?}");
        let error = settings.domains(21).fit(&line, &step).unwrap_err().to_string();
        assert!(error.contains("at least 21 samples, but has 20"), "{error}");
    }
}

#[test]
fn a_stray_hole_does_not_smear_the_default() {
    let (mut points, values, east) = two_halves(1500, 3);
    points.slice_mut(s![..10, 0]).fill(500.0);
    let domains = Domaining::new().fit(&points, &values).unwrap();
    assert!(agreement(&domains.labels, &east) > 0.97);
}

#[test]
fn contiguity_is_bought_with_homogeneity() {
    let (points, values) = (uniform(0, 1500, 2), uniform(1, 1500, 3));
    let results = [0.4, 0.6, 0.9].map(|wanted| {
        let domains = Domaining::new().domains(3).contiguity(wanted).fit(&points, &values).unwrap();
        assert!((wanted..wanted + 0.08).contains(&domains.contiguity), "{}", domains.contiguity);
        domains.explained
    });
    assert!(results[0] > results[1] && results[1] > results[2]);
}

#[test]
fn a_saved_model_assigns_by_position_and_by_values() {
    let (points, values, _) = two_halves(600, 2);
    let fitted = Domaining::new().fit(&points, &values).unwrap().model;
    let mut model: DomainModel = from_bytes(&to_bytes(&fitted).unwrap()).unwrap();
    let places = array![[0.1, 0.5], [0.1, 0.5], [0.9, 0.5], [f64::NAN, 0.5]];
    let grades = Array2::from(vec![[f64::NAN; 3], [1.7; 3], [1.2, f64::NAN, 1.3], [1.0; 3]]);
    assert_eq!(model.classify(&places).unwrap().classes, [Some(0), Some(0), Some(1), None]);
    let assigned = model.assign(&places, &grades).unwrap();
    assert_eq!(assigned.classes, [Some(0), Some(1), Some(1), None]);
    assert_eq!(assigned.statuses[3], Status::MissingInput);
    assert!(model.assign(&places, &places).is_err());
    model.labels[5] = 2;
    assert!(model.validate().is_err());
}

#[test]
#[ignore = "needs 1 GB of memory"]
fn past_its_limit_the_papers_method_labels_every_sample_from_anchors() {
    let (points, values, east) = two_halves(MAX_PAPER_SAMPLES + 2000, 2);
    let domains = Domaining::new().method(Method::Paper).domains(2).fit(&points, &values).unwrap();
    assert!(agreement(&domains.labels, &east) > 0.97);
}
