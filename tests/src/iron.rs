//! The iron model, from endmember files to proportions.

use orelab::Monitor;
use orelab::ndarray::{Array2, Axis};
use orelab::spectra::{Reader, Source, Spectra};
use orelab::table::{Cells, Table, write_table};
use orelab::workflows::iron::{Endmembers, IronBoomerang, Mineral};
use orelab::workflows::simulate::IronOre;

use crate::support::{Scratch, data};

const LIBRARY: &str = "endmembers/minerals_350-2500nm_1nm.csv";
/// No sample is labelled ochreous or vitreous: the goethites stand in for them by their looks.
const TRIAL: [&[&str]; 3] = [
    &[
        "Hematite_GDS27_BECKa",
        "Hematite_GDS69.g_lt10um_BECKb",
        "Hematite_HS45.3_ASDFRb",
        "Hematite_JPL_O-1A_fine",
    ],
    &["Goethite_WS220_BECKc", "Goethite_WS222_Medium_Gr._BECKa", "Goethite_JPL_OH-2A_fine"],
    &["Goethite_WS222_Coarse_Gr._BECKa", "Goethite_GDS134_ASDFRb"],
];

fn save(scratch: &Scratch, name: &str, spectra: &Spectra) {
    let header =
        ["name".to_owned()].into_iter().chain(spectra.wavelengths().iter().map(f64::to_string));
    let cells = [Cells::text(spectra.names()), Cells::matrix(spectra.values())];
    write_table(scratch.path(name), header, &cells).unwrap();
}

/// The proportions in a table of predictions, having checked them against its statuses.
fn proportions(scratch: &Scratch, name: &str) -> Array2<f64> {
    assert!(scratch.read(name).starts_with("name,hematite,ochreous,vitreous,status\n"));
    let table = Table::read(scratch.path(name)).unwrap();
    let columns =
        Mineral::ALL.map(|m| table.column(m.as_str()).unwrap().optional_numbers().unwrap());
    let found =
        Array2::from_shape_fn((table.row_count(), 3), |(row, mineral)| columns[mineral][row]);
    for (row, sum) in found.sum_axis(Axis(1)).iter().enumerate() {
        let status = table.column("status").unwrap().text(row);
        assert!(if status == "ok" {
            (sum - 1.0).abs() < 1e-9
        } else {
            sum.is_nan() && !status.is_empty()
        });
    }
    found
}

fn trial_endmembers() -> Endmembers {
    let [hematite, ochreous, vitreous] = TRIAL.map(|names| {
        let sources = names.iter().map(|&name| Source::new(data(LIBRARY)).select(name));
        Reader::new().read(sources).unwrap().sets
    });
    Endmembers::new(&hematite, &ochreous, &vitreous).unwrap()
}

fn fit_the_trial(scratch: &Scratch) {
    let flags = Mineral::ALL.iter().zip(TRIAL).map(|(mineral, names)| {
        let sources: Vec<_> = names.iter().map(|name| format!("data/{LIBRARY}#{name}")).collect();
        format!("--{mineral} {}", sources.join(" "))
    });
    scratch.run(&format!("iron fit {} -o iron.orelab", flags.collect::<Vec<_>>().join(" ")));
}

#[test]
fn a_saved_model_recovers_simulated_proportions() {
    let (scratch, ore) = (Scratch::new(), IronOre::new().members(1).noise(0.0));
    for mineral in Mineral::ALL {
        save(&scratch, &format!("{mineral}.csv"), &ore.specimens(mineral).unwrap());
    }
    let to_2000_nm: Vec<f64> = (500..2000).step_by(3).map(f64::from).collect();
    let (spectra, truth) = ore.wavelengths(&to_2000_nm).mixtures(30).unwrap();
    save(&scratch, "ore.csv", &spectra);
    scratch.write("vnir.csv", "name,400,500,600\nshort,0.1,0.2,0.3\n");

    let fit = "iron fit --hematite hematite.csv --ochreous ochreous.csv --vitreous vitreous.csv";
    scratch.run(&format!("{fit} --method paper -o iron.orelab"));
    scratch.run("predict iron.orelab ore.csv -o out.csv");
    assert!((proportions(&scratch, "out.csv") - truth).abs().mean() < Some(0.02));
    assert!(
        scratch.run("predict iron.orelab vnir.csv ore.csv -o out.csv").contains("1 not_covered")
    );
    assert!(scratch.exits_with(1, "predict iron.orelab vnir.csv -o out.csv").contains("1550-1850"));
    scratch.exits_with(1, &format!("{fit} -o ochreous.csv"));
}

#[test]
#[ignore = "needs the real data"]
fn real_ore_gets_proportions_that_follow_the_spectral_geologist() {
    let scratch = Scratch::new();
    fit_the_trial(&scratch);
    scratch.run("predict iron.orelab data/core/csiro_iron_oxide_rich_380nm-25um.csv -o ore.csv");
    let ore = proportions(&scratch, "ore.csv");
    assert_eq!(ore.nrows(), 134);
    assert!(ore.column(0).iter().filter(|share| share.is_finite()).count() >= 120);

    scratch.run("predict iron.orelab data/core/SWMB007d/SWMB007d_chips_tsg.tsg -o chips.csv");
    let scalars = Table::read(data("core/SWMB007d/SWMB007d_chips_scalars.csv")).unwrap();
    let theirs = scalars.column("Hematite-goethite_distr").unwrap().optional_numbers().unwrap();
    let chips = proportions(&scratch, "chips.csv");
    let pairs =
        chips.column(0).into_iter().zip(&theirs).map(|(hematite, &nm)| [1.0 - hematite, nm]);
    let pairs = Array2::from(pairs.filter(|[a, b]| (a + b).is_finite()).collect::<Vec<_>>());
    let correlation = orelab::validation::statistics::spearman(&pairs)[[0, 1]];
    println!("rank correlation {correlation:.3} on {} chips", pairs.nrows());
    assert!(pairs.nrows() >= 50 && correlation >= 0.85);
}

#[test]
#[ignore = "needs the real data"]
fn the_paper_s_test_is_within_a_tenth_of_scikit_learn_s() {
    let errors = IronBoomerang::new().paper_test(&trial_endmembers(), Monitor::default()).unwrap();
    println!("RMSE {:.4}, deviation {:.4}", errors.mean(), errors.standard_deviation());
    let with_scikit_learn = [0.030, 0.089, 0.078];
    assert!(
        errors.mean().iter().zip(with_scikit_learn).all(|(&ours, theirs)| ours <= 1.1 * theirs)
    );
}
