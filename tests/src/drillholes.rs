//! `composite`, and real drillholes.

use std::collections::HashMap;

use orelab::drillhole::{Dips, Fault, Import, Imported};
use orelab::table::Table;

use crate::support::{Scratch, data};

fn read(file: &str) -> Table {
    Table::read(data(file)).unwrap()
}

fn column(table: &Table, name: &str) -> Vec<f64> {
    table.column(name).unwrap().optional_numbers().unwrap()
}

fn import(set: &str, files: [&str; 3]) -> Imported {
    let read =
        |file: &str| (!file.is_empty()).then(|| read(&format!("drillholes/{set}/{file}.csv")));
    let [collars, surveys, assays] = files.map(read);
    let import = Import::new().collars(&collars).surveys(&surveys).dips(Dips::Down);
    import.intervals(assays.as_ref().unwrap()).read().unwrap()
}

fn babbitt() -> Imported {
    import("babbitt", ["collar_BABBITT", "survey_BABBITT", "assay_BABBITT"])
}

fn count(imported: &Imported, fault: Fault) -> usize {
    imported.findings.iter().filter(|finding| finding.fault == fault).count()
}

/// The sum of grade times length.
fn metal(grades: &[f64], lengths: impl IntoIterator<Item = f64>) -> f64 {
    grades.iter().zip(lengths).map(|(grade, length)| grade * length).filter(|m| !m.is_nan()).sum()
}

#[test]
fn composite_writes_the_promised_columns() {
    let scratch = Scratch::new();
    scratch.write("collar.csv", "Poço;E;Northing;RL\n007;10;20;100\n");
    scratch
        .write("assay.csv", "hole,from,to,Cu,Lith\n007,0,1,<2,=a\n007,1,2,4,=a\n007,2,4,-99,b\n");
    let line = "composite --collar collar.csv --assay assay.csv --columns x=E,hole=Poço";
    let notes = scratch.run(&format!("{line} --length 2 --findings faults.csv -o out.csv"));
    let expected = "hole,from,to,x,y,z,Cu,Lith,sampled_length\n007,0,2,10,20,99,2.5,'=a,2\n007,2,4,10,20,97,,b,0\n";
    assert_eq!(scratch.read("out.csv"), expected);
    assert!(notes.contains("Cu: 1 coded as missing, 1 below detection"), "{notes}");
    assert!(scratch.read("faults.csv").contains("no survey,007,collar.csv,2"));

    scratch.exits_with(2, &format!("{line} --length 0 -o out.csv"));
    assert!(
        scratch.exits_with(1, &format!("{line} --length 2 -o assay.csv")).contains("is an input")
    );
}

#[test]
#[ignore = "needs the real data"]
fn desurvey_matches_wellpathpy() {
    let drillholes = babbitt().drillholes;
    let paths: HashMap<_, _> =
        drillholes.holes().iter().map(|hole| (&*hole.name, &hole.trajectory)).collect();
    for file in ["stations", "midpoints"] {
        let table = read(&format!("reference/desurvey_babbitt_{file}.csv"));
        let [depths, x, y, z] = ["depth", "x", "y", "z"].map(|name| column(&table, name));
        for (row, hole) in table.column("BHID").unwrap().texts().enumerate() {
            let (found, expected) = (paths[hole].position(depths[row]), [x[row], y[row], z[row]]);
            let is_close = (0..3).all(|axis| (found[axis] - expected[axis]).abs() < 1e-6);
            assert!(is_close, "{hole} at {}: {found:?}, not {expected:?}", depths[row]);
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn babbitt_composites_conserve_every_metal() {
    let (scratch, set) = (Scratch::new(), "data/drillholes/babbitt");
    scratch.run(&format!(
        "composite --collar {set}/collar_BABBITT.csv --survey {set}/survey_BABBITT.csv \
         --assay {set}/assay_BABBITT.csv --length 40 --assay-lengths -o out.csv"
    ));
    let (raw, out) = (
        read("drillholes/babbitt/assay_BABBITT.csv"),
        Table::read(scratch.path("out.csv")).unwrap(),
    );
    let lengths: Vec<_> =
        column(&raw, "TO").iter().zip(column(&raw, "FROM")).map(|(to, from)| to - from).collect();
    for name in ["CU", "NI", "S", "FE"] {
        // Some core has nickel or sulphur but no copper, so each grade has its own length.
        let (grades, weights) = (column(&out, name), column(&out, &format!("{name}_length")));
        assert!(
            grades.iter().zip(&weights).all(|(grade, length)| grade.is_nan() == (*length == 0.0))
        );
        let (before, after) =
            (metal(&column(&raw, name), lengths.clone()), metal(&grades, weights));
        assert!((after / before - 1.0).abs() < 1e-9, "{name}: {before} became {after}");
    }
    let drilled: f64 = lengths.iter().sum();
    let unassayed = 1.0 - column(&out, "sampled_length").iter().sum::<f64>() / drilled;
    assert!((unassayed - 0.61).abs() < 0.01, "{unassayed}");
}

#[test]
#[ignore = "needs the real data"]
fn the_checks_find_the_known_faults() {
    use Fault::*;
    let vale = import("vale_iron", ["collar", "", "assays"]);
    let counts = [FarCollar, ConflictingCollars, Overlap, Gap, UnsortedSurvey, LetterCase]
        .map(|f| count(&vale, f));
    assert_eq!(counts, [54, 54, 16, 551, 32, 13]);
    assert!(count(&vale, CopiedGrades) > 500 && count(&vale, OverlongInterval) > 0);
    assert!(
        vale.drillholes
            .holes()
            .iter()
            .all(|hole| (6.4e5..6.5e5).contains(&hole.trajectory.collar()[0]))
    );
    assert_eq!((&*vale.repairs[0].0, vale.repairs[0].1.missing_codes), ("FE", 361));

    let nickel = import("forrestania", ["collar", "survey", "assay"]);
    let counts = [NoSurvey, NoIntervals, SurveyBelowCollar, DuplicateStation, Overlap, Gap]
        .map(|f| count(&nickel, f));
    assert_eq!(counts, [28, 28, 7, 2, 2, 208]);
    assert_eq!(
        nickel.repairs.iter().map(|(_, repairs)| repairs.negatives_replaced).sum::<usize>(),
        18
    );

    for (sound, holes) in [(babbitt(), 399), (import("phosphate", ["", "", "drillholes"]), 545)] {
        assert_eq!(sound.drillholes.holes().len(), holes);
        assert_eq!([Gap, Overlap, FarCollar, WildSurvey].map(|fault| count(&sound, fault)), [0; 4]);
    }
}

#[test]
#[ignore = "needs the real data"]
fn excluding_unassayed_rows_restores_the_mean_iron_grade() {
    let scratch = Scratch::new();
    let line = "composite --assay data/drillholes/vale_iron/assays.csv --length 10 -o out.csv";
    assert!(scratch.exits_with(1, line).contains("--dips"));
    for (exclusion, expected) in [("", 52.7), ("--exclude AMOSTRA=*-NS", 58.0)] {
        scratch.run(&format!("{line} --dips down {exclusion}"));
        let out = Table::read(scratch.path("out.csv")).unwrap();
        let lengths = column(&out, "sampled_length");
        let mean = metal(&column(&out, "FE"), lengths.clone()) / lengths.iter().sum::<f64>();
        assert!((mean - expected).abs() < 0.1, "{mean}");
    }
}

/// Composites `a.csv` to a length of 10, under the collars in `c.csv`.
fn composited(scratch: &Scratch, rest: &str) -> Table {
    scratch.run(&format!("composite --collar c.csv --assay a.csv --length 10 -o out.csv {rest}"));
    Table::read(scratch.path("out.csv")).unwrap()
}

#[test]
fn a_code_for_unsampled_core_is_no_detection_limit() {
    let scratch = Scratch::new();
    scratch.write("c.csv", "hole,x,y,z\nA,0,0,0\n");
    for (code, expected) in
        [("-99.9", 60.0), ("-9", 32.25), ("-111", 60.0), ("-500", 60.0), ("-2", 30.5)]
    {
        scratch.write("a.csv", format!("hole,from,to,Fe\nA,0,5,60\nA,5,10,{code}\n"));
        assert_eq!(column(&composited(&scratch, ""), "Fe"), [expected], "{code}");
    }
    scratch.write("a.csv", "hole,from,to,Fe\nA,0,5,60\nA,5,10,-111\n");
    assert_eq!(column(&composited(&scratch, "--negatives detection-limit"), "Fe"), [57.75]);
    assert_eq!(column(&composited(&scratch, "--missing 60"), "sampled_length"), [0.0]);
}

#[test]
fn a_missing_code_is_a_place_but_no_bearing() {
    let scratch = Scratch::new();
    scratch.write("c.csv", "hole,x,y,z\nA,-99,0,300\nB,-80,0,-999\nC,-120,0,310\n");
    scratch.write("a.csv", "hole,from,to,Cu\nA,0,10,1\nB,0,10,2\n");
    scratch.write("s.csv", "hole,at,az,dip\nA,0,0,60\nA,4,-99,60\n");
    let out = composited(&scratch, "--survey s.csv --findings f.csv");
    assert_eq!((column(&out, "x"), column(&out, "z")[1]), (vec![-99.0, -80.0], -1004.0));
    assert!(scratch.read("f.csv").contains("impossible survey,A"));
}

#[test]
fn the_collar_gives_the_direction_above_the_first_station() {
    let scratch = Scratch::new();
    scratch.write("c.csv", "hole,x,y,z,az,dip\nA,0,0,0,90,-60\nB,0,0,0,0,0\n");
    scratch.write("a.csv", "hole,from,to,Cu\nA,0,10,1\nB,0,10,2\n");
    scratch.write("s.csv", "hole,at,az,dip\nA,1000,90,-50\nB,1000,90,-60\n");
    let east = column(&composited(&scratch, "--survey s.csv"), "x");
    approx::assert_abs_diff_eq!(east[..], [2.5, 2.5], epsilon = 0.01);
}

#[test]
fn mixed_units_and_surveys_of_other_holes_are_refused() {
    let scratch = Scratch::new();
    scratch.write("c.csv", "hole,Easting (m),Northing (m),RL\nDH1,0,0,0\n");
    scratch.write("feet.csv", "hole,from_ft,to_ft,Cu\nDH1,0,10,1\n");
    scratch.write("a.csv", "hole,from_m,to_m,Cu\nDH1,0,10,1\n");
    scratch.write("s.csv", "hole,at,az,dip\nDH-1,0,90,45\n");
    let refused =
        |rest| scratch.exits_with(1, &format!("composite --collar c.csv --length 5 -o o {rest}"));
    assert!(refused("--assay feet.csv").contains("from_ft is in feet, but Easting (m)"));
    assert!(refused("--assay a.csv --survey s.csv").contains("s.csv: it has no usable station"));
}

#[test]
fn a_mistyped_depth_and_one_file_for_two_outputs_are_refused() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "hole,from,to,x,y,z,Cu\nA,0,99999999,0,0,0,1\n");
    let line = "composite --assay a.csv --length 5 -o out.csv";
    assert!(scratch.exits_with(1, line).contains("hole A ends at 99999999"));
    assert!(scratch.exits_with(2, &format!("{line} --findings ./out.csv")).contains("of its own"));
}
