use orelab_table::{AssayRules, Assays, ColumnNames, Negatives, Role};

use crate::{numbers, refusal, table};

fn assays(name: &str, cells: &[&str], rules: &AssayRules) -> Assays {
    let rows: String = cells.iter().map(|cell| format!("A,1,{cell}\n")).collect();
    table(format!("hole,x,{name}\n{rows}")).column(name).unwrap().assays(rules).unwrap()
}

#[test]
fn codes_and_limits_are_read_and_counted() {
    let cells =
        ["", "-", "NA", "-99", "-999.0", "-9999", "-1e21", "<0.01", "< 2", ">10", "-0.5", "3"];
    let Assays { values, repairs } = assays("Cu", &cells, &AssayRules::default());
    assert!(values[..7].iter().all(|value| value.is_nan()));
    assert_eq!(values[7..], [0.005, 1.0, 10.0, 0.25, 3.0]);
    let counts = "3 blank, 4 coded as missing, 2 below detection, 1 above the upper limit, 1 negative and replaced";
    assert_eq!(repairs.to_string(), counts);

    let rules =
        AssayRules::default().missing_codes([0.0]).detection_factor(1.0).negatives(Negatives::Keep);
    let Assays { values, repairs } = assays("Cu", &["-99", "<2", "0"], &rules);
    assert_eq!((&values[..2], repairs.missing_codes), (&[-99.0, 2.0][..], 1));
}

#[test]
fn only_concentrations_have_detection_limits() {
    let read =
        |name, rule| assays(name, &["-4", "1"], &AssayRules::default().negatives(rule)).values[0];
    for name in ["LOI", "log_Cu", "temperature"] {
        assert_eq!([read(name, Negatives::ByName), read(name, Negatives::UnlessSigned)], [-4.0; 2]);
    }
    assert_eq!([read("G1", Negatives::ByName), read("G1", Negatives::UnlessSigned)], [-4.0, 2.0]);
    // Logarithms under the metal's own name.
    let logs: Vec<_> = (1..30).map(|step| format!("-0.{step}7")).collect();
    let logs: Vec<_> = logs.iter().map(String::as_str).collect();
    assert_eq!(assays("Cu", &logs, &AssayRules::default()).repairs.negatives_kept, 29);
}

#[test]
fn coordinates_take_no_codes() {
    assert_eq!(numbers("x,y\n-99,1\n-999,2\n", "x"), [-99.0, -999.0]);
    let message = refusal("Title\nx,y\n1,2\n\n3,<5\n6,7\n", "y");
    assert_eq!(message, "t.csv, line 5, column y: \"<5\" is not a number");
    assert!(refusal("x,y\n1,2\n3,\n", "y").contains("line 3, column y: the cell is empty"));
    assert!(refusal("x,y\n1,2\n3,inf\n", "y").contains("line 3"));
}

#[test]
fn a_mark_that_could_be_either_follows_the_rest_of_the_table() {
    assert_eq!(numbers("a\tb\n1,234\t0,5\n", "a"), [1.234]);
    assert_eq!(numbers("a\tb\n1,234\t0.5\n", "a"), [1234.0]);
    assert_eq!(numbers("a;b\n1.234;0,5\n", "a"), [1234.0]);
    assert_eq!(numbers("a;b\n1,234;5\n", "a"), [1.234]);
    assert_eq!(numbers("a;b;note\n1.234;0.5;1,2\n", "a"), [1.234]);
    assert!(refusal("a\tb\n1,234\t5\n", "a").contains("decimals or thousands"));
}

#[test]
fn a_column_of_grades_with_a_mistake_is_still_numeric() {
    let table = table("hole,v,Au,rock,none\nA,1,BDL,HF,\nB,2o,BDL,HF,\n7,3,0.5,CM,\n");
    let numeric: Vec<_> = table.columns().map(|column| column.is_numeric()).collect();
    assert_eq!(numeric, [false, true, true, false, false]);
}

#[test]
fn names_match_in_any_case_and_mistakes_get_a_suggestion() {
    assert_eq!(numbers("Co,CO,Au (ppm)\n1,2,3\n", "CO"), [2.0]);
    assert_eq!(numbers("Co,CO,Au (ppm)\n1,2,3\n", "au_ppm"), [3.0]);
    assert!(refusal("Co,CO\n1,2\n", "co").contains("more than one"));
    assert!(refusal("x,copper\n1,2\n", "coper").ends_with("did you mean \"copper\"?"));
}

#[test]
fn roles_are_found_under_usual_names() {
    let found = |header: &str, given: &str, role| {
        let table = table(format!("{header}\n"));
        given
            .parse::<ColumnNames>()
            .unwrap()
            .find(&table, role)
            .unwrap()
            .map(|column| column.index())
    };
    assert_eq!(found("BHID,From_m,depth_to", "", Role::From), Some(1));
    assert_eq!(found("hole_ID,Tom,To (ft)", "", Role::To), Some(2));
    assert_eq!(found("East,Easting,Northing", "", Role::X), Some(1));
    assert_eq!(found("East,Easting,Northing", "x=east", Role::X), Some(0));
    assert_eq!(found("Easting,Northing,Y", "", Role::Y), Some(1), "Y is yttrium");
    assert_eq!(found("x,y,Y", "", Role::Y), Some(1), "Y is yttrium");
    assert_eq!(found("x,y,elev", "", Role::Z), None);
    assert_eq!(found("hole,x,y,elev", "", Role::Z), Some(3));
    assert_eq!(found("x,y,z", "z=", Role::Z), None);
    assert!("w=East".parse::<ColumnNames>().is_err());
}

#[test]
fn a_word_for_below_detection_takes_the_lowest_stated_limit_or_zero() {
    let rules = AssayRules::default();
    let Assays { values, repairs } = assays("Au", &["BDL", "<0.5", "< LOD", "<0.1", "2"], &rules);
    assert_eq!(values, [0.05, 0.25, 0.05, 0.05, 2.0]);
    assert_eq!(repairs.to_string(), "2 below detection, 2 below an unstated limit");
    assert_eq!(assays("Fe", &["61", "b.d."], &rules).values, [61.0, 0.0]);
    let unclear = table("x,Au\n1,2\n2,ND\n").column("Au").unwrap().assays(&rules).unwrap_err();
    assert!(unclear.to_string().contains("not detected or not determined"));
}

#[test]
fn a_row_of_units_is_kept_apart() {
    for units in ["-,m,m,%", "--,m,m,%", "—,(m),(m),%", ",m,m,%"] {
        let table = table(format!("hole,from,to,Cu\n{units}\nA,0,1,0.5\nA,1,2,0.6\n"));
        let copper = table.column("Cu").unwrap();
        assert_eq!((copper.unit(), copper.numbers().unwrap()), ("%", vec![0.5, 0.6]), "{units}");
    }
}
