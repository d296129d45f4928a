//! Tables as people save them, through the commands: each gives the clean table's result, or a
//! message that names the cause.

use orelab::spectra::{Column, write_table};
use orelab::table::Table;
use orelab::workflows::iron::Mineral;
use orelab::workflows::simulate::IronOre;

use crate::support::Scratch;

const COMPOSITE: &str = "composite --collar collar.csv --length 2 -o out.csv --assay assay.csv";
const KRIGE: &str = "krige samples.csv --variogram spherical(1,90) -o out.csv --value Fe";

fn holes(assays: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("collar.csv", "hole,x,y,z\nA,0,0,100\nB,20,20,100\n");
    scratch.write("assay.csv", assays);
    scratch
}

fn cells(scratch: &Scratch, file: &str, column: &str) -> Vec<String> {
    let table = Table::read(scratch.path(file)).unwrap();
    table.column(column).unwrap().texts().map(str::to_owned).collect()
}

fn iron(assays: &str, options: &str) -> Vec<String> {
    let scratch = holes(assays);
    scratch.run(&format!("{COMPOSITE} {options}"));
    cells(&scratch, "out.csv", "Fe")
}

#[test]
fn declared_codes_join_the_usual_ones() {
    let assays = "hole,from,to,Fe\nA,0,2,60\nA,2,4,-99\nA,4,6,-1\nA,6,8,X\nA,8,10,nd\nA,10,12,<2\n";
    let declared = "--missing -1,x --below-detection ND";
    assert_eq!(iron(assays, declared), ["60", "", "", "", "1", "1"]);
    assert_eq!(iron(assays, &format!("{declared} --missing none --negatives keep"))[1], "-99");
    assert!(holes(assays).exits_with(1, COMPOSITE).contains("declare it (--missing"));
}

#[test]
fn a_remark_does_not_settle_the_decimal_mark() {
    let expected = ["61.125", "58.25"];
    assert_eq!(
        iron("hole,from,to,Fe,Notes\nA,0,2,61.125,\"3,4\"\nA,2,4,58.250,ok\n", ""),
        expected
    );
    let semicolons = "hole;from;to;Fe;Notes\nA;0;2;61,125;ok\nA;2;4;58,250;4.2\n";
    assert_eq!(iron(semicolons, ""), expected);
    assert_eq!(iron(semicolons, "--decimal point"), ["61125", "58250"]);
}

#[test]
fn one_assay_in_two_units_is_two_columns() {
    let scratch = holes("hole,from,to,Cu\n,m,m,ppm\nA,0,2,6000\n");
    scratch.write("more.csv", "hole,from,to,Cu\n,m,m,%\nB,0,2,0.6\n");
    scratch.run(&format!("{COMPOSITE} more.csv"));
    assert_eq!(cells(&scratch, "out.csv", "Cu_ppm"), ["6000", ""]);
    assert_eq!(cells(&scratch, "out.csv", "Cu_%"), ["", "0.6"]);
    scratch.write("more.csv", "hole,from,to,Cu\n,m,m,g/t\nB,0,2,7000\n");
    scratch.run(&format!("{COMPOSITE} more.csv"));
    assert_eq!(cells(&scratch, "out.csv", "Cu"), ["6000", "7000"]);
}

#[test]
fn feet_reach_the_tonnes_and_are_not_joined_to_depths_of_no_unit() {
    let scratch = holes("hole,from_ft,to_ft,Fe\nA,0,10,60\nB,0,10,62\n");
    scratch.run(&COMPOSITE.replace("out.csv", "samples.csv"));
    let krige = format!("{KRIGE} --blocks 10,10,5 --density 3");
    let in_feet = scratch.run(&format!("{krige} --length-unit ft"));
    let inferred = scratch.run(&krige);
    assert_eq!(
        inferred.replace("tonnes take the coordinates as feet, as the table states\n", ""),
        in_feet
    );
    assert_ne!(scratch.run(&format!("{krige} --length-unit m")), in_feet);

    scratch.write("samples.csv", "x,y,Elevation_ft,Fe\n0,0,0,60\n20,20,9,62\n");
    assert!(scratch.exits_with(1, &krige).contains("only some of its coordinates"));

    scratch.write("metres.csv", "hole,from,to,hematite\nA,0,1,0.5\n");
    let refusal = scratch.exits_with(1, &format!("{COMPOSITE} metres.csv"));
    assert!(refusal.contains("metres.csv states no unit"), "{refusal}");
}

#[test]
fn an_inclined_collar_needs_its_azimuth() {
    let scratch = holes("hole,from,to,Fe\nA,0,2,60\n");
    scratch.write("collar.csv", "hole,x,y,z,Bearing_mag,Dip\nA,0,0,100,90,-60\n");
    assert!(scratch.exits_with(1, COMPOSITE).contains("--columns azimuth=NAME"));
    scratch.write("collar.csv", "hole,x,y,z,Dip\nA,0,0,100,-89.9\n");
    scratch.run(COMPOSITE);
    scratch.write("collar.csv", "hole,x,y,z,Dip\nA,0,0,100,-60\n");
    scratch.write("assay.csv", "hole,from,to,azimuth,dip,Fe\nA,0,2,90,-60,60\n");
    scratch.run(COMPOSITE);
}

fn estimate(samples: &str, options: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("samples.csv", samples);
    scratch.write("at.csv", "x,y,zone\n10,0,2.0\n");
    scratch.run(&format!("{KRIGE} --at at.csv {options}"));
    cells(&scratch, "out.csv", "estimate").remove(0)
}

#[test]
fn statistics_under_a_table_are_no_samples() {
    let samples = "id,x,y,Fe\na,0,0,58\nb,20,0,62\n";
    let summarised = format!("{samples}Mean,10,0,60\nMax,20,0,62\nStd dev,14.1,0,2.8\n");
    assert_eq!(estimate(&summarised, ""), estimate(samples, ""));
}

#[test]
fn a_domain_is_the_same_with_a_decimal_point() {
    let samples = "x,y,Fe,zone\n0,0,58,2\n20,0,62,2.0\n9,0,5,1\n";
    assert_eq!(
        estimate(samples, "--domain-column zone"),
        estimate("x,y,Fe\n0,0,58\n20,0,62\n", "")
    );
}

#[test]
fn a_row_of_nines_is_a_code_even_where_negatives_are_values() {
    let table = Table::from_bytes("a.csv", "LOI,d2H\n5,-99.9\n-0.3,-120\n-999.9,-80\n").unwrap();
    let read = |name| table.column(name).unwrap().assays(&Default::default()).unwrap().values;
    assert!(read("LOI")[1] == -0.3 && read("LOI")[2].is_nan());
    assert_eq!(read("d2H"), [-99.9, -120.0, -80.0]);
}

#[test]
fn intervals_are_not_flattened_for_want_of_a_z() {
    let scratch = Scratch::new();
    let krige = format!("{KRIGE} --blocks 10,10,5");
    let rows = "A,0,2,0,0,99,60\nA,2,4,0,0,97,61\nB,0,2,20,20,99,62\n";
    scratch.write("samples.csv", format!("hole,from,to,x,y,Height,Fe\n{rows}"));
    assert!(scratch.exits_with(1, &krige).contains("--columns z=NAME"));
    assert!(scratch.run(&format!("{krige} --columns z=")).contains("in 2-D"));
    scratch.write("samples.csv", "hole,from,to,x,y,Fe\nTrench,0,2,1,0,60\nTrench,2,4,3,20,61\n");
    scratch.run(&krige);
    scratch.write("samples.csv", "hole,from,to,Fe\nA,0,2,60\n");
    assert!(scratch.exits_with(1, &krige).contains("`orelab composite`"));
}

#[test]
fn the_wrong_kind_of_file_is_named() {
    let scratch = Scratch::new();
    let krige = format!("{KRIGE} --blocks 10,10,5");
    for (content, cause) in [
        (&b"II*\0\x08\0\0\0"[..], "a TIFF image"),
        (b"<!DOCTYPE html><html>", "a web page"),
        (b"Ort \xd6st,y,Fe\n1,2,3\n", "save the file as UTF-8"),
    ] {
        scratch.write("samples.csv", content);
        let refusal = scratch.exits_with(1, &krige);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_model_does_not_learn_from_the_depths_of_intervals() {
    let scratch = holes("hole,from,to,SiO2,Fe\nA,0,2,1,66\nA,2,4,2,65\nA,4,6,3,63\n");
    let notes = scratch.run("fit assay.csv --target Fe --model forest -o model.orelab");
    assert!(notes.contains("features: SiO2\n"), "{notes}");
}

/// A folder with a table of each mineral's simulated specimens, and a model of them.
fn iron_model() -> Scratch {
    let scratch = Scratch::new();
    for mineral in Mineral::ALL {
        let specimens = IronOre::new().members(1).specimens(mineral).unwrap();
        write_table(scratch.path(&format!("{mineral}.csv")), &[specimens]).unwrap();
    }
    let notes = scratch.run(
        "iron fit --hematite hematite.csv --ochreous ochreous.csv --vitreous vitreous.csv -o iron.orelab",
    );
    assert!(!notes.contains("swapped"));
    scratch
}

#[test]
fn swapped_endmembers_are_pointed_out() {
    let notes = iron_model().run(
        "iron fit --hematite vitreous.csv --ochreous ochreous.csv --vitreous hematite.csv -o iron.orelab",
    );
    assert!(notes.contains("are they swapped?"), "{notes}");
}

#[test]
fn a_log_finds_its_holes_and_its_feet() {
    let scratch = iron_model();
    let log = |heading: &str, holes: [&str; 6], units: &str| {
        let holes = Column::of_text(heading, holes.map(String::from).into());
        let depths = Column::of_numbers("depth", vec![0.5, 4.0, 7.5, 0.5, 4.0, 7.5]);
        let spectra = IronOre::new().members(1).mixtures(6).unwrap().0;
        let spectra = spectra.with_column(holes).unwrap().with_column(depths).unwrap();
        write_table(scratch.path("core.csv"), &[spectra]).unwrap();
        let text = scratch.read("core.csv");
        let (header, rows) = text.split_once('\n').unwrap();
        let unit = |name| if name == "depth" { units } else { "" };
        let units = Vec::from_iter(header.split(',').map(unit)).join(",");
        scratch.write("core.csv", format!("{header}\n{units}\n{rows}"));
        scratch.run("iron log core.csv --model iron.orelab -o log");
        ["hole", "from"].map(|column| cells(&scratch, "log/metres.csv", column).join(" "))
    };
    let clean = ["A A A B B B", "0 4 7 0 4 7"];
    assert_eq!(log("Poço", ["A", "A", "A", "B", "B", "B"], ""), clean);
    assert_eq!(log("hole", ["A", "a", "A", "B", "b", "b"], ""), clean);
    assert_eq!(log("hole", ["A", "A", "A", "B", "B", "B"], "ft"), [clean[0], "0 1 2 0 1 2"]);
    scratch.run("convert core.csv -o converted.csv");
    scratch.run("iron log converted.csv --model iron.orelab -o log");
    assert_eq!(cells(&scratch, "log/metres.csv", "from").join(" "), "0 1 2 0 1 2");
}

#[test]
fn a_hole_that_leaves_one_sample_to_learn_from_is_explained() {
    let scratch = Scratch::new();
    let rows: String = (0..20).map(|depth| format!("A,0,0,{depth},{}\n", 60 + depth % 3)).collect();
    scratch.write("samples.csv", format!("hole,x,y,z,Fe\n{rows}B,9,9,0,58\n"));
    let refusal = scratch.exits_with(1, "compare samples.csv --value Fe -o out");
    assert!(refusal.contains("when a fold or a hole is held out"), "{refusal}");
}

#[test]
fn rocks_holes_and_spectra_named_like_statistics_are_kept() {
    for (table, rows) in [
        ("rock,x,Cu\nWST,0,0.1\nMIN,1,2\nMIN,2,3\n", 3),
        ("rock,x,Cu\nWST,0,0.1\nMIN,1,2\nMIN,2,3\nMean,1,1.7\n", 3),
        ("hole,x,y\nA,0,0\nMAX,1,2\n", 2),
        ("name,400,410\nmin,0.1,0.2\nmean,0.2,0.3\nmax,0.3,0.4\n", 3),
    ] {
        assert_eq!(Table::from_bytes("a.csv", table).unwrap().row_count(), rows, "{table}");
    }
}

#[test]
fn a_column_of_mostly_codes_keeps_its_numbers() {
    let rows = "A;0;2;tr\nA;2;4;tr\nA;4;6;tr\nA;6;8;0,5\nA;8;10;1,250\n";
    let scratch = holes(&format!("hole;from;to;Value\n{rows}"));
    scratch.run(&format!("{COMPOSITE} --below-detection tr"));
    assert_eq!(cells(&scratch, "out.csv", "Value"), ["0", "0", "0", "0.5", "1.25"]);
}

#[test]
fn predict_takes_the_decimal_mark_that_fit_took() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "id;a;Cu\np;1.250;1\nq;2.250;2\n");
    scratch.run("fit a.csv --target Cu --model knn --set neighbours=1 --decimal comma -o m.orelab");
    scratch.run("predict m.orelab a.csv --decimal comma -o out.csv");
    assert_eq!(cells(&scratch, "out.csv", "Cu"), ["1", "2"]);
}

#[test]
fn a_stray_negative_is_mentioned_and_a_signed_variable_is_not() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "x,y,index,trend\n0,0,5,-1\n1,0,6,-2\n2,0,-1,3\n3,0,7,4\n");
    let notes =
        |name| scratch.run(&format!("variogram a.csv --value {name} --lag 2 --lags 2 -o v.csv"));
    assert!(notes("index").contains("1 negative and kept") && !notes("trend").contains("negative"));
}
