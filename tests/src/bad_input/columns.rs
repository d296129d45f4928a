//! Names that are mistyped, and names that look like code.

use orelab::table::Table;

use super::{CALIBRATE, COMPARE, HOLES, IRON_FIT, KRIGE, contents, with_spectra};
use crate::support::Scratch;

#[test]
fn a_mistyped_column_gets_a_suggestion_from_every_option_that_names_one() {
    let scratch = with_spectra();
    scratch.write("own.csv", "name,Copper,Zinc,400,410\na,1,2,0.1,0.2\nb,2,1,0.2,0.3\n");
    scratch.run("fit samples.csv --target Zinc --features Copper --model linear -o m");
    scratch.write("other.csv", "Coper\n1\n");
    let message = scratch.exits_with(1, "predict m other.csv -o out");
    assert!(message.contains("did you mean \"Coper\"?"), "{message}");

    let composite = "composite --assay samples.csv --length 2";
    let (variogram, fit) = ("variogram samples.csv --value", "fit samples.csv --model linear");
    let (krige, compare) = (KRIGE.replace("Copper", "Zinc"), COMPARE.replace("Copper", "Zinc"));
    let lines = [
        format!("{composite} --columns x=Coper"),
        format!("{composite} --exclude Coper=1"),
        format!("{composite} --boundaries Coper"),
        format!("{composite} --categories Coper"),
        format!("{variogram} Coper"),
        format!("{variogram} Zinc --cross Coper"),
        format!("{variogram} Zinc --columns hole=Coper"),
        "krige samples.csv --value Coper --blocks 9,9,9".to_owned(),
        format!("{krige} --blocks 9,9,9 --columns z=Coper"),
        format!("{krige} --blocks 9,9,9 --domain-column Coper"),
        format!("{krige} --blocks 9,9,9 --density Coper"),
        "krige samples.csv --value Zinc --blocks 9,9,9 --model auto --covariates Coper".to_owned(),
        "compare samples.csv --value Coper".to_owned(),
        "compare samples.csv --value Zinc --fold-column Coper".to_owned(),
        "compare samples.csv --value Zinc --covariates Coper".to_owned(),
        format!("{compare} --density Coper"),
        "domain samples.csv --values Zinc,Coper".to_owned(),
        "domain samples.csv --values Zinc --categories Coper".to_owned(),
        format!("{CALIBRATE} --target Coper"),
        format!("{CALIBRATE} --target Copper --name-column Coper"),
        format!("{CALIBRATE} --target Copper --sample-column Coper"),
        "calibrate own.csv --target Coper".to_owned(),
        "calibrate own.csv --target Zinc --fold-column Coper".to_owned(),
        format!("{fit} --target Coper"),
        format!("{fit} --target Zinc --features Coper"),
        format!("{fit} --target Zinc --columns hole=Coper"),
    ];
    for line in lines {
        let message = scratch.exits_with(1, &format!("{line} -o out"));
        assert!(message.contains("did you mean \"Copper\"?"), "{line}\n{message}");
    }
}

#[test]
fn names_that_look_like_code_stay_text_in_every_table_and_page() {
    let scratch = with_spectra();
    let extras = "--grade-tonnage out/tonnes.csv --swaths out/swaths.csv --domain-column rock";
    std::fs::create_dir(scratch.path("out")).unwrap();
    scratch.write(
        "collar.csv",
        "hole,x,y,z\n=1+1,0,0,0\n<script>,20,0,0\n=1+1,0,0,0\n<script>,20,0,0\n",
    );
    for line in [
        "convert core.csv -o out/named-spectra.csv",
        "features core.csv -o out/named-features.csv",
        "features core.csv --all -o out/named-all.csv",
        &format!("{IRON_FIT} -o iron"),
        "predict iron core.csv -o out/named-iron.csv",
        "iron log core.csv --model iron -o out/named-log",
        "composite --assay samples.csv --collar collar.csv --length 2 -o out/named-composites.csv \
         --findings out/named-findings.csv",
        &format!("{CALIBRATE} --target Copper -o out/calibrated"),
        "predict out/calibrated/Copper.orelab core.csv -o out/named-copper.csv",
        "variogram samples.csv --value =2+2 -o out/variogram.csv",
        &format!("{KRIGE} --at samples.csv -o out/points.csv"),
        &format!("{KRIGE} --blocks 9,9,9 {extras} -o out/blocks.csv"),
        &format!("{COMPARE} -o out/compared"),
        "domain samples.csv --values Copper,rock --domains 2 -o out/named-domains",
        "predict out/named-domains/domains.orelab samples.csv -o out/named-assigned.csv",
        "fit samples.csv --target rock --features Copper --model knn -o classes",
        "predict classes samples.csv -o out/named-classes.csv",
        "fit samples.csv --target =2+2 --features Copper --model linear -o linear",
        "predict linear samples.csv -o out/named-linear.csv",
    ] {
        scratch.run(line);
    }
    for (path, bytes) in contents(&scratch.path("out")) {
        let (name, text) = (path.to_string_lossy(), String::from_utf8_lossy(&bytes));
        if name.ends_with(".html") {
            assert!(!text.contains("<script>"), "{name}");
        } else if name.ends_with(".csv") {
            let mut cells = text.split([',', '\n']).map(|cell| cell.trim_start_matches('"'));
            let is_run = |cell: &&str| {
                cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err()
            };
            assert_eq!(cells.find(is_run), None, "{name}");
            let table = Table::read(&path).unwrap();
            let holds = |hole| table.columns().any(|column| column.texts().any(|it| it == hole));
            assert!(!name.contains("named") || holds(HOLES[0]) && holds(HOLES[1]), "{name}");
        }
    }
}

#[test]
fn a_missing_code_is_a_place_under_any_name_for_a_coordinate() {
    let scratch = Scratch::new();
    let rows = "A,0,1,-99,-999,-9999,1\nB,0,1,-999,-99,-99,2\nC,0,1,5,6,7,3\n";
    for (names, columns) in [("x,y,z", ""), ("a,b,c", "--columns x=a,y=b,z=c")] {
        scratch.write("t.csv", format!("hole,from,to,{names},Cu\n{rows}"));
        scratch.run(&format!("composite --assay t.csv --length 1 {columns} -o out.csv"));
        assert!(scratch.read("out.csv").contains("A,0,1,-99,-999,-9999,1"));
        let krige = "krige t.csv --value Cu --variogram spherical(1,90) --at t.csv";
        scratch.run(&format!("{krige} {columns} -o out.csv"));
        assert!(scratch.read("out.csv").contains("-999,-99,-99,2,0,ok"));
        let notes = scratch.run(&format!("fit t.csv --target Cu --model idw {columns} -o m"));
        assert!(notes.contains("fitted on 3 of 3"), "{notes}");
        scratch.run("predict m t.csv -o out.csv");
        assert!(!scratch.read("out.csv").contains("missing"), "{names}");
    }
}
