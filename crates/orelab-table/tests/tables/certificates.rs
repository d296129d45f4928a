//! Tables as laboratories send them.

use orelab_table::{AssayRules, Note};

use crate::table;

fn assays(content: &str, column: &str) -> Result<Vec<f64>, String> {
    let read = table(content).column(column).unwrap().assays(&AssayRules::default());
    read.map(|assays| assays.values).map_err(|error| error.to_string())
}

#[test]
fn units_methods_and_limits_under_the_header_are_left_out_with_a_note() {
    for (header, lead, rows) in [
        ("Sample,Au,Cu", "", "S1,0.5,2\nS2,0.7,3\n"),
        ("hole,from,to,Au,Cu", ",,", "A,0,1,0.5,2\nA,1,2,0.7,3\n"),
    ] {
        for under in [
            "METHOD,#FA50,ICP\nUNITS,#ppm,%\nLOD,#0.01,1\n",
            "Lower Detection Limit:,#0.01,1\nUpper limit,#100,50\n",
            "Method,#Au-AA23,ME-ICP61\n",
            ",#ppm,ppm\n,#FA50,ICP\nMDL,#<0.01,<1\n",
        ] {
            let table = table(format!("{header}\n{}{rows}", under.replace('#', lead)));
            assert_eq!(table.column("Au").unwrap().numbers().unwrap(), [0.5, 0.7], "{under}");
            assert_eq!(
                table.notes(),
                [Note::SkippedLines { count: under.lines().count(), line: 2 }]
            );
        }
    }
}

#[test]
fn a_hole_or_a_rock_unit_may_have_the_name_of_such_a_row() {
    assert_eq!(table("hole,x,y,z\nLOR,1,2,3\nB,4,5,6\n").row_count(), 2);
    assert_eq!(table("rock,Fe\nUnit,61\nBIF,35\n").row_count(), 2);
    assert_eq!(table("Unit,Fe\nBIF,35\n").names(), ["Unit", "Fe"]);
}

#[test]
fn per_cent_signs_are_read_unless_the_column_has_another_unit_too() {
    for content in ["a;Fe\nA;10%\nB;<0,5 %\nC;0\n", "a,Fe (%)\nA,10\nB,<0.5%\nC,0\n"] {
        let name = table(content).names()[1].clone();
        assert_eq!(assays(content, &name), Ok(vec![10.0, 0.25, 0.0]));
    }
    for (content, column, line) in [
        ("a,Cu\nA,0.1\nB,10%\n", "Cu", "line 3"),
        ("a,Cu\nA,10%\nB,0.1\n", "Cu", "line 3"),
        ("a,Cu_ppm\nA,1.2%\nB,3%\n", "Cu_ppm", "line 2"),
    ] {
        let message = assays(content, column).unwrap_err();
        assert!(message.contains(line) && message.contains("mixes per cent"), "{message}");
    }
    let commas = table("a;Fe\nA;10,5%\n");
    assert_eq!(commas.column("Fe").unwrap().respelled()(0), "10.5%");
}

#[test]
fn codes_make_neither_a_header_nor_a_column_of_text() {
    let content = "Sample,g1,g2\nS1,ND,BDL\nS2,n.d.,BDL\nS3,ND,2\nS4,4,3\n";
    assert!(table(content).column("g1").unwrap().is_numeric());
    assert_eq!(assays(content, "g2"), Ok(vec![0.0, 0.0, 2.0, 3.0]));
    let message = assays(content, "g1").unwrap_err();
    assert!(message.contains("line 2") && message.contains("not detected or not determined"));
}

#[test]
fn a_negative_number_that_cannot_be_a_limit_is_a_code() {
    let read = assays("a,Cu\nA,300\nB,-10\nC,-55.5\nD,-700\n", "Cu").unwrap();
    assert_eq!(format!("{read:?}"), "[300.0, 5.0, NaN, NaN]");
}
