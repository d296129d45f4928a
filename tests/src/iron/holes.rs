//! Logs of several files, of feet and intervals, and of barren ground. The spectra are simulated.

use orelab::table::Table;
use orelab::workflows::iron::{Endmembers, IronBoomerang, Mineral};
use orelab::workflows::model_file::Model;
use orelab::workflows::simulate::IronOre;

use crate::support::Scratch;

#[test]
fn each_file_is_a_hole_in_metres_and_barren_ground_parts_zones() {
    let (scratch, ore) = (Scratch::new(), IronOre::new().members(1));
    let model = IronBoomerang::new().fit(&ore.endmembers().unwrap()).unwrap();
    Model::Iron(Box::new(model)).save(scratch.path("m")).unwrap();
    let hematite = ore.specimens(Mineral::Hematite).unwrap();
    let cells = |values: &[f64]| values.iter().map(|v| format!(",{v}")).collect::<String>();
    let bands = cells(hematite.wavelengths());
    let red = cells(&hematite.values().row(0).to_vec());
    let white = cells(&vec![0.8; hematite.wavelengths().len()]);

    let row = |metre| format!("{metre}.5{}\n", if (3..7).contains(&metre) { &white } else { &red });
    scratch.write("A.csv", format!("depth{bands}\n{}", (0..10).map(row).collect::<String>()));
    scratch.write("B.csv", format!("from_ft,to_ft{bands}\n100,102{red}\n103,105{red}\n"));
    scratch.write("C.csv", format!("furo,depth_ft{bands}\nF1,1{red}\nF2,1{red}\n"));
    scratch.run("iron log A.csv B.csv C.csv --model m -o out");

    let zones = Table::read(scratch.path("out/zones.csv")).unwrap();
    let zone = |row| zones.columns().take(3).map(|c| c.text(row)).collect::<Vec<_>>().join(" ");
    let found: Vec<_> = (0..zones.row_count()).map(zone).collect();
    assert_eq!(found, ["A 0 3", "A 7 10", "B 30 32", "F1 0 1", "F2 0 1"]);
}

#[test]
fn a_spectrum_with_only_a_ripple_is_no_endmember() {
    let hematite = IronOre::new().specimens(Mineral::Hematite).unwrap();
    let (bands, faint) = (hematite.wavelengths().to_vec(), hematite.values().powf(0.01));
    let faint = hematite.with_values(bands, faint).unwrap();
    let error = Endmembers::default().with_mineral(Mineral::Vitreous, &[faint]).unwrap_err();
    assert!(error.to_string().contains("too_little_iron"), "{error}");
}
