//! The iron model, from endmember files to proportions.

mod holes;
mod trial;

use orelab::ndarray::Array2;
use orelab::spectra::Spectra;
use orelab::table::{Cells, Table, write_table};
use orelab::workflows::iron::Mineral;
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
    assert!(scratch.read(name).contains(",hematite,ochreous,vitreous,status,flags,"));
    let table = Table::read(scratch.path(name)).unwrap();
    let columns =
        Mineral::ALL.map(|m| table.column(m.as_str()).unwrap().optional_numbers().unwrap());
    let found =
        Array2::from_shape_fn((table.row_count(), 3), |(row, mineral)| columns[mineral][row]);
    for (row, shares) in found.outer_iter().enumerate() {
        let status = table.column("status").unwrap().text(row);
        let given: Vec<f64> = shares.iter().copied().filter(|share| share.is_finite()).collect();
        let expected = match status {
            "ok" => 3,
            "partly_resolved" => 2,
            _ => 0,
        };
        assert_eq!(given.len(), expected, "{status}");
        assert!(given.is_empty() || (given.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
    found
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
    let estimated = ore.column(0).iter().filter(|share| share.is_finite()).count();
    println!("{estimated} of CSIRO's spectra have proportions");
    assert!(estimated >= 120);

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
fn other_minerals_get_a_status_and_only_they_are_flagged() {
    let scratch = Scratch::new();
    fit_the_trial(&scratch);
    scratch.run(&format!("predict iron.orelab data/{LIBRARY} -o all.csv"));
    let (found, table) =
        (proportions(&scratch, "all.csv"), Table::read(scratch.path("all.csv")).unwrap());
    let cell = |column, row| table.column(column).unwrap().text(row).to_string();
    let row =
        |start| (0..table.row_count()).find(|&row| cell("name", row).starts_with(start)).unwrap();
    for name in [
        "Quartz",
        "Calcite",
        "Kaolinite_KGa-1",
        "Kaolinite_KGa-2",
        "Pyrite",
        "Siderite",
        "Jarosite",
    ] {
        assert_ne!(cell("status", row(name)), "ok", "{name}");
    }
    for name in TRIAL.concat() {
        assert_eq!([cell("status", row(name)), cell("flags", row(name))], ["ok", ""], "{name}");
    }
    for (name, flag) in
        [("Kaolinite", "clay_or_mica"), ("Muscovite", "clay_or_mica"), ("Calcite", "carbonate")]
    {
        assert_eq!(cell("flags", row(name)), flag);
    }
    let in_quartz = ["Hematite.02", "Goethite0.02"].map(|name| found[[row(name), 0]]);
    println!("hematite's share of 2% of each oxide in quartz: {in_quartz:.2?}");
    assert!(in_quartz[0] > 0.6 && in_quartz[1] < 0.4);
}

#[test]
#[ignore = "needs the real data"]
fn every_real_core_is_logged_with_and_without_a_model() {
    let scratch = Scratch::new();
    fit_the_trial(&scratch);
    for (core, rows, has_depths) in [
        ("SWMB007d/SWMB007d_chips_tsg.tsg", 72, true),
        ("PE257D/PE257D_0001_tsg.tsg", 625, true),
        ("GSNSW_testrocks/HL4_testrocks_tsg.tsg", 222, true),
        ("csiro_iron_oxide_rich_380nm-25um.csv", 134, false),
    ] {
        for model in ["", "--model iron.orelab"] {
            let notes = scratch.run(&format!("iron log data/core/{core} {model} -o log"));
            assert_eq!(proportions(&scratch, "log/log.csv").nrows(), rows);
            assert_eq!(notes.contains("no depth"), !has_depths, "{notes}");
            assert_eq!(scratch.read("log/metres.csv").lines().count() > 1, has_depths);
        }
    }
}

#[test]
fn a_log_s_metres_go_into_composite_and_its_inputs_are_safe() {
    let (scratch, ore) = (Scratch::new(), IronOre::new().members(1));
    let core = ore.core(2).unwrap();
    orelab::spectra::write_table(scratch.path("log.csv"), &[core.spectra]).unwrap();
    assert!(scratch.run("iron log log.csv -o out").contains("160 ok; zones: 7"));
    assert!((proportions(&scratch, "out/log.csv") - core.proportions).abs().mean() < Some(0.02));
    for name in ["out/metres.csv", "out/zones.csv"] {
        assert!(
            scratch.read(name).starts_with("hole,from,to,hematite,ochreous,vitreous\nSIMULATED,0,")
        );
    }
    assert!(scratch.read("out/report.html").contains("Picked from the core"));
    scratch.write("collar.csv", "hole,x,y,z\nSIMULATED,0,0,500\n");
    scratch
        .run("composite --assay out/metres.csv --collar collar.csv --length 2 -o composites.csv");
    assert_eq!(scratch.read("composites.csv").lines().count(), 1 + 40);

    assert!(scratch.exits_with(1, "iron log log.csv -o .").contains("is an input"));
    scratch.exits_with(2, "iron log log.csv --model m --hematite log.csv -o out");
    scratch.exits_with(2, "iron fit --hematite log.csv -o m");
    let notes = scratch.run("iron log log.csv#32-66 -o out");
    assert!(notes.contains("vitreous, which cannot be resolved"), "{notes}");
    let notes = scratch.run("iron log log.csv#32-66 --vitreous log.csv#10-11 -o out");
    assert!(notes.contains("vitreous: from the library"), "{notes}");
}
