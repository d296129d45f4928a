//! Accuracy on mixtures of measured minerals.

use orelab::Monitor;
use orelab::mixing::MixingLaw::{self, Absorbance, Reflectance};
use orelab::ndarray::{Array1, Array2, Axis, s};
use orelab::random::stream;
use orelab::spectra::{Resampler, Spectra};
use orelab::workflows::iron::{CoreSample, Endmembers, IronBoomerang, IronLog, IronModel};
use orelab::workflows::iron::{IronStatus, Method, Mineral, Origin};
use orelab::workflows::simulate::IronOre;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::{LIBRARY, TRIAL};
use crate::support::{Scratch, data};

const KAOLINITE: &str = "Kaolinite_KGa-1_wxl_ASDNGb";
/// Other specimens, some of them coarse, dark or impure.
const OTHERS: [&[&str]; 3] = [
    &["Hematite_GDS69.f_10-20um_BECKb", "Hematite_HS45.3_BECKb", "Hematite_JPL_O-1A_coarse"],
    &["Goethite_WS220_BECKc", "Goethite_MPCMA2-B_FineGr_adj_BECKb"],
    &["Goethite_WS222_Coarse_Gr._BECKa", "Goethite_HS36.3_BECKb"],
];

type Names<'a> = [&'a [&'a str]; 3];

struct Library {
    all: Spectra,
    /// The bands of the mixtures.
    nm: Vec<f64>,
}

impl Library {
    fn at_steps_of(step: usize) -> Self {
        let all = orelab::spectra::read(data(LIBRARY)).unwrap().into_single().unwrap();
        Self { all, nm: (452..=2000).step_by(step).map(f64::from).collect() }
    }

    fn named(&self, names: &[&str]) -> Spectra {
        let found = self.all.filter(|row| names.contains(&self.all.names()[row].as_str()));
        assert_eq!(found.len(), names.len());
        found
    }

    fn on_bands(&self, names: &[&str]) -> Array2<f64> {
        let resampler = Resampler::interpolating(self.all.wavelengths(), &self.nm).unwrap();
        resampler.apply(self.named(names).values()).unwrap()
    }

    fn endmembers(&self, names: Names) -> Endmembers {
        let [hematite, ochreous, vitreous] = names.map(|names| [self.named(names)]);
        Endmembers::new(&hematite, &ochreous, &vitreous).unwrap()
    }

    fn fit(&self, names: Names) -> IronModel {
        IronBoomerang::new().fit(&self.endmembers(names)).unwrap()
    }

    /// Random members, in the proportions given.
    fn mix(&self, names: Names, law: MixingLaw, proportions: &Array2<f64>) -> Array2<f64> {
        let (classes, mut random) = (names.map(|names| self.on_bands(names)), stream(1, 0));
        let mut mixed = Array2::<f64>::zeros((proportions.nrows(), self.nm.len()));
        for (mut sum, shares) in mixed.outer_iter_mut().zip(proportions.outer_iter()) {
            for (class, &share) in classes.iter().zip(shares) {
                let member = class.row(random.random_range(0..class.nrows()));
                sum.scaled_add(share, &member.mapv(|r| law.to_linear(r)));
            }
        }
        mixed.mapv(|sum| law.to_reflectance(sum))
    }

    fn diluted(&self, ore: &Array2<f64>, other: &str, share: f64, law: MixingLaw) -> Array2<f64> {
        let linear = |spectra: &Array2<f64>| spectra.mapv(|r| law.to_linear(r));
        let sum = (1.0 - share) * linear(ore) + share * linear(&self.on_bands(&[other]));
        sum.mapv(|sum| law.to_reflectance(sum))
    }

    /// The mean of the minerals' RMSEs, and the share of errors within 1.645 standard deviations.
    fn score(&self, model: &IronModel, clean: &Array2<f64>, truth: &Array2<f64>) -> (f64, f64) {
        let found = model.predict(&self.nm, &measured(clean)).unwrap();
        let ok: Vec<_> =
            (0..truth.nrows()).filter(|&r| found.statuses[r] == IronStatus::Ok).collect();
        assert!(ok.len() * 100 >= truth.nrows() * 98, "only {} have proportions", ok.len());
        let errors = (found.proportions - truth).select(Axis(0), &ok);
        let covered =
            (errors.abs() / found.deviations.select(Axis(0), &ok)).mapv(|z| f64::from(z < 1.645));
        (errors.pow2().mean_axis(Axis(0)).unwrap().sqrt().mean().unwrap(), covered.mean().unwrap())
    }

    fn with_unknown_hematite(&self, names: Names, truth: &Array2<f64>) -> Array1<f64> {
        let scores = names[0].iter().map(|unknown| {
            let rest: Vec<_> = names[0].iter().copied().filter(|name| name != unknown).collect();
            let ore = self.mix([&[unknown], names[1], names[2]], Absorbance, truth);
            self.score(&self.fit([&rest, names[1], names[2]]), &ore, truth).into()
        });
        Array2::from(scores.collect::<Vec<[f64; 2]>>()).mean_axis(Axis(0)).unwrap()
    }
}

/// Under a gain of 0.8 to 1.2, with noise of 0.001.
fn measured(clean: &Array2<f64>) -> Array2<f64> {
    let (mut spectra, mut random) = (clean.clone(), stream(2, 0));
    for mut spectrum in spectra.outer_iter_mut() {
        let gain = random.random_range(0.8..1.2);
        spectrum.mapv_inplace(|r| gain * r + 0.001 * random.sample::<f64, _>(StandardNormal));
    }
    spectra
}

fn uniform_proportions(count: usize) -> Array2<f64> {
    let mut random = stream(3, 0);
    let shares = Array2::from_shape_simple_fn((count, 3), || random.sample::<f64, _>(Exp1));
    &shares / &shares.sum_axis(Axis(1)).insert_axis(Axis(1))
}

#[test]
#[ignore = "needs the real data"]
fn the_default_is_accurate_with_known_endmembers_and_an_unknown_hematite() {
    let (library, truth) = (Library::at_steps_of(4), uniform_proportions(360));
    let errors = [TRIAL, OTHERS].map(|names| {
        let ore = library.mix(names, Absorbance, &truth);
        let known = library.score(&library.fit(names), &ore, &truth);
        let unknown = library.with_unknown_hematite(names, &truth);
        println!("RMSE and cover of 90% intervals: known {known:.3?}, unknown {unknown:.3}");
        assert!(known.1 > 0.8 && unknown[1] > 0.75);
        [known.0, unknown[0]]
    });
    assert!(errors[0][0] <= 0.02 && errors[0][1] <= 0.075);
    assert!(errors[1][0] <= 0.02 && errors[1][1] <= 0.1);
}

#[test]
#[ignore = "needs the real data"]
fn the_default_beats_the_noisy_forest_under_other_laws_and_with_kaolinite() {
    let (library, truth) = (Library::at_steps_of(4), uniform_proportions(360));
    let forest = IronBoomerang::new().method(Method::NoisyForest).fit(&library.endmembers(TRIAL));
    let (models, ore) =
        ([library.fit(TRIAL), forest.unwrap()], library.mix(TRIAL, Absorbance, &truth));
    for (case, ore) in [
        ("in absorbance", ore.clone()),
        ("in reflectance", library.mix(TRIAL, Reflectance, &truth)),
        ("kaolinite in absorbance", library.diluted(&ore, KAOLINITE, 0.1, Absorbance)),
        ("kaolinite in reflectance", library.diluted(&ore, KAOLINITE, 0.1, Reflectance)),
    ] {
        let [ours, forest] = models.each_ref().map(|model| library.score(model, &ore, &truth));
        println!("{case}: {ours:.3?}, and the forest {:.3}", forest.0);
        assert!(ours.0 < forest.0);
    }
}

#[test]
#[ignore = "needs the real data"]
fn naming_another_mineral_lowers_the_error() {
    let (library, truth) = (Library::at_steps_of(4), uniform_proportions(200));
    let gibbsite = "Gibbsite_HS423.3B_ASDFRb";
    let ore = library.diluted(&library.mix(TRIAL, Absorbance, &truth), gibbsite, 0.3, Absorbance);
    let named = library.endmembers(TRIAL).with_others(&[library.named(&[gibbsite])]).unwrap();
    let models = [library.fit(TRIAL), IronBoomerang::new().fit(&named).unwrap()];
    let [without, with] = models.map(|model| library.score(&model, &ore, &truth).0);
    println!("30% gibbsite: {without:.3} unnamed, {with:.3} named");
    assert!(with < without / 3.0);
}

#[test]
#[ignore = "needs the real data"]
fn proportions_hardly_depend_on_the_band_spacing() {
    let (library, truth) = (Library::at_steps_of(1), uniform_proportions(200));
    let model = library.fit(TRIAL);
    let spectra = measured(&library.mix(TRIAL, Absorbance, &truth));
    let [fine, medium, coarse] = [1, 4, 8].map(|step| {
        let nm: Vec<f64> = library.nm.iter().copied().step_by(step).collect();
        model.predict(&nm, &spectra.slice(s![.., ..;step])).unwrap().proportions
    });
    for (a, b) in [(&fine, &medium), (&fine, &coarse), (&medium, &coarse)] {
        let moved = (a - b).pow2().mean().unwrap().sqrt();
        println!("between spacings: {moved:.3}");
        assert!(moved < 0.02);
    }
}

#[test]
#[ignore = "needs the real data"]
fn endmembers_from_the_core_halve_the_error_and_find_the_zones() {
    let (library, planted) = (Library::at_steps_of(4), IronOre::new().core(5).unwrap());
    let truth = &planted.proportions;
    for (case, unknown) in TRIAL[0].iter().chain(OTHERS[0]).enumerate() {
        // From one to all of each goethite's specimens.
        let [ochreous, vitreous] = [1, 2].map(|at| &TRIAL[at][case % TRIAL[at].len()..]);
        let ore = library.mix([&[unknown], ochreous, vitreous], Absorbance, truth);
        let core = planted.spectra.clone().with_values(library.nm.clone(), measured(&ore)).unwrap();
        let rest: Vec<_> = TRIAL[0].iter().copied().filter(|name| name != unknown).collect();
        let given = library.endmembers([&rest, TRIAL[1], TRIAL[2]]);
        let mut sample = CoreSample::new();
        sample.add(&core).unwrap();
        let picked = sample.pick(Endmembers::default()).unwrap();
        assert_eq!(Mineral::ALL.map(|mineral| picked.origin(mineral)), [Origin::Core; 3], "{case}");
        let errors = [given, picked]
            .map(|set| library.score(&IronBoomerang::new().fit(&set).unwrap(), &ore, truth).0);
        println!("{unknown}: the library's and the core's endmembers give {errors:.3?}");
        assert!(errors[1] <= errors[0] / 2.0);

        let log = IronLog::of_core(core, Scratch::new().path("log"), "core").unwrap();
        let tops: Vec<f64> = log.holes[0].zones[1..].iter().map(|zone| zone.from).collect();
        assert_eq!(tops.len(), planted.boundaries.len(), "{tops:?}");
        assert!(tops.iter().zip(&planted.boundaries).all(|(a, b)| (a - b).abs() < 1.0));
    }
}

#[test]
#[ignore = "needs the real data"]
fn the_paper_s_test_is_within_a_tenth_of_scikit_learn_s() {
    let endmembers = Library::at_steps_of(4).endmembers(TRIAL);
    let errors = IronBoomerang::new().paper_test(&endmembers, Monitor::default()).unwrap();
    println!("RMSE {:.4}, deviation {:.4}", errors.mean(), errors.standard_deviation());
    let with_scikit_learn = [0.030, 0.089, 0.078];
    assert!(
        errors.mean().iter().zip(with_scikit_learn).all(|(&ours, theirs)| ours <= 1.1 * theirs)
    );
}
