use std::fmt::Write;

use orelab::table::Table;

use super::reference::{assert_matches, numbers};
use crate::support::{Scratch, data};

const KRIGE: &str = "krige s.csv --value cu --variogram 'nugget(0.1) + spherical(1, 90)'";

/// Simulated: nine vertical holes 30 apart, collared at 100. The west is rich, and the north-east
/// hole was not assayed.
fn drilled() -> Scratch {
    let mut text = String::from("hole,from,to,x,y,z,cu,rock,sg\n");
    for (hole, step) in (0..9).flat_map(|hole| (0..4).map(move |step| (hole, step))) {
        let (x, y, from) = (hole % 3 * 30 + 4, hole / 3 * 30 + 4, step * 10);
        let (cu, rock) = if x < 20 { ("5", "ore") } else { ("1", "Waste") };
        let cu = if hole == 8 { "" } else { cu };
        writeln!(text, "H{hole},{from},{},{x},{y},{},{cu},{rock},3", from + 10, 95 - from).unwrap();
    }
    let scratch = Scratch::new();
    scratch.write("s.csv", text);
    scratch
}

fn table(scratch: &Scratch, name: &str) -> Table {
    Table::read(scratch.path(name)).unwrap()
}

fn texts<'a>(table: &'a Table, column: &str) -> Vec<&'a str> {
    table.column(column).unwrap().texts().collect()
}

fn highest(table: &Table) -> f64 {
    numbers(table, "z").into_iter().fold(f64::MIN, f64::max)
}

#[test]
fn points_keep_their_order_and_each_gets_a_status() {
    let scratch = drilled();
    scratch.write("at.csv", "East;North;RL\n900;0;0\n4,0;4,0;95,0\n;3;3\n");
    scratch.run(&format!("{KRIGE} --radius 20,50 --at at.csv -o out.csv"));
    let out = table(&scratch, "out.csv");
    assert_eq!(out.names(), ["x", "y", "z", "estimate", "variance", "status"]);
    assert_eq!(texts(&out, "status"), ["too_few_neighbours", "ok", "missing_input"]);
    assert!((numbers(&out, "estimate")[1] - 5.0).abs() < 1e-12);
}

#[test]
fn a_block_model_counts_its_tonnes_and_spares_unassayed_core() {
    let scratch = drilled();
    let report = "--density sg --cutoffs 0,2 --grade-tonnage gt.csv --swaths sw.csv";
    scratch.run(&format!("{KRIGE} --blocks 10,10,10 {report} -o out.csv"));
    let out = table(&scratch, "out.csv");
    assert_eq!((out.row_count(), highest(&out)), (7 * 7 * 4, 95.0));
    let statuses = texts(&out, "status");
    assert_eq!(statuses.last(), Some(&"near_unassayed_core"));
    let estimated = statuses.iter().filter(|&&status| status == "ok").count();
    assert_eq!(estimated, (7 * 7 - 4) * 4);
    assert_eq!(numbers(&table(&scratch, "gt.csv"), "tonnes")[0], estimated as f64 * 3000.0);
    assert_eq!(table(&scratch, "sw.csv").row_count(), 7 + 7 + 4);

    scratch.write("topo.csv", "x,y,elev\n0,0,80\n99,0,80\n0,99,80\n");
    scratch.run(&format!("{KRIGE} --blocks 10,10,10 --topography topo.csv -o out.csv"));
    assert_eq!(highest(&table(&scratch, "out.csv")), 75.0);
}

#[test]
fn domains_are_hard_and_top_cuts_bite() {
    let scratch = drilled();
    let hard = format!("{KRIGE} --domain-column rock --top-cut 4");
    let notes = scratch.run(&format!("{hard} --diagnostics --blocks 10,10,10 -o out.csv"));
    assert!(notes.contains("samples cut to 4: 12"), "{notes}");
    let out = table(&scratch, "out.csv");
    for (x, estimate) in numbers(&out, "x").into_iter().zip(numbers(&out, "estimate")) {
        assert!(estimate.is_nan() || (estimate - if x < 19.0 { 4.0 } else { 1.0 }).abs() < 1e-9);
    }
    scratch.write("at.csv", "x,y,z,rock\n5,5,90,WASTE\n5,5,90,dyke\n");
    scratch.run(&format!("{hard} --at at.csv -o out.csv"));
    let out = table(&scratch, "out.csv");
    assert!((numbers(&out, "estimate")[0] - 1.0).abs() < 1e-9);
    assert_eq!(texts(&out, "status")[1], "too_few_neighbours");
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let scratch = drilled();
    scratch.write("flat.csv", "x,y\n1,1\n");
    for (status, arguments, words) in [
        (2, "-o out.csv", "--at"),
        (2, "--blocks 10,10 -o out.csv", "DX,DY,DZ"),
        (2, "--blocks 10,0,10 -o out.csv", "above 0"),
        (2, "--at flat.csv --density 3 -o out.csv", "--density"),
        (2, "--blocks 9,9,9 --neighbours all --per-hole 2 -o out.csv", "give a count"),
        (2, "--blocks 9,9,9 --swaths out.csv -o out.csv", "two outputs"),
        (1, "--blocks 9,9,9 --swaths nowhere/sw.csv -o out.csv", "cannot write"),
        (1, "--at flat.csv -o out.csv", "no z"),
        (1, "--blocks 0.001,0.001,0.001 -o out.csv", "over the limit"),
        (1, "--blocks 9,9,9 --density 2700 -o out.csv", "t/m³"),
        (1, "--blocks 9,9,9 --max-distance 0.001 -o out.csv", "beyond the drilling"),
        (1, "--blocks 9,9,9 -o s.csv", "is an input"),
    ] {
        let message = scratch.exits_with(status, &format!("{KRIGE} {arguments}"));
        assert!(message.contains(words), "{arguments}: {message}");
        assert!(!scratch.path("out.csv").exists());
    }
}

#[test]
#[ignore = "needs the real data"]
fn the_command_matches_gstat() {
    let scratch = Scratch::new();
    let babbitt = "reference/babbitt_points.csv --value CU --neighbours 24 \
                   --variogram 'nugget(0.02) + spherical(0.05, 400)'";
    let jura = "classic/jura_prediction.csv --value Ni --neighbours all \
                --variogram 'nugget(11) + spherical(70, 1.4)'";
    for (samples, case) in [(babbitt, "babbitt_ok_iso_n24"), (jura, "jura_ok")] {
        let answers = format!("reference/kriging_{case}.csv");
        scratch.run(&format!("krige data/{samples} --at data/{answers} -o out.csv"));
        let (out, answers) = (table(&scratch, "out.csv"), Table::read(data(&answers)).unwrap());
        for column in ["estimate", "variance"] {
            assert_matches(numbers(&out, column), &answers, column);
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn babbitt_goes_from_drillholes_to_a_block_model() {
    let scratch = Scratch::new();
    let file = |kind| format!("--{kind} data/drillholes/babbitt/{kind}_BABBITT.csv");
    let files = ["assay", "collar", "survey"].map(file).join(" ");
    scratch.run(&format!("composite {files} --length 40 -o composites.csv"));
    let notes = scratch.run("krige composites.csv --value CU --blocks 100,100,40 -o out.csv");
    assert!(notes.contains("fitted variogram"), "{notes}");

    let mean = |values: Vec<f64>| {
        let known: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
        known.iter().sum::<f64>() / known.len() as f64
    };
    let (out, composites) = (table(&scratch, "out.csv"), table(&scratch, "composites.csv"));
    let ratio = mean(numbers(&out, "estimate")) / mean(numbers(&composites, "CU"));
    assert!((0.75..1.1).contains(&ratio), "{ratio}");
    let mut statuses = texts(&out, "status");
    statuses.sort_unstable();
    statuses.dedup();
    assert_eq!(statuses, ["near_unassayed_core", "ok"]);
}

#[test]
fn a_code_is_no_grade_but_is_a_place() {
    let scratch = Scratch::new();
    scratch.write("s.csv", "x,y,cu\n500,0,1\n510,0,-9.99\n-99,0,5\n");
    scratch.write("at.csv", "x,y\n-99,0\n500,0\n");
    let notes = scratch.run(&format!("{KRIGE} --at at.csv -o out.csv"));
    assert!(notes.contains("1 coded as missing"), "{notes}");
    let estimates = numbers(&table(&scratch, "out.csv"), "estimate");
    approx::assert_abs_diff_eq!(estimates[..], [5.0, 1.0], epsilon = 1e-9);
}

#[test]
fn a_bench_of_blast_holes_is_not_clipped_at_its_own_samples() {
    let scratch = Scratch::new();
    scratch
        .write("s.csv", "hole,x,y,z,cu\n1,5,5,102,1\n2,15,5,102,2\n3,5,15,102,3\n4,15,15,102,4\n");
    scratch.run(&format!("{KRIGE} --blocks 10,10,10 -o out.csv"));
    assert_eq!(texts(&table(&scratch, "out.csv"), "status"), ["ok"; 4]);
}

#[test]
fn a_few_smooth_samples_are_not_fitted_as_noise() {
    let scratch = Scratch::new();
    // Simulated: ridges that run north, sampled on a square grid.
    let grade = |x: f64| 2.0 + (x / 20.0).sin();
    scratch.write("at.csv", "x,y\n5,25\n35,25\n");
    for side in [5, 6, 7, 8] {
        let row = |i: i32| {
            let (x, noise) = (f64::from(i % side * 10), 0.1 * f64::from(i * i).sin());
            format!("{x},{},{}\n", i / side * 10, grade(x) + noise)
        };
        let rows: String = (0..side * side).map(row).collect();
        scratch.write("s.csv", format!("x,y,cu\n{rows}"));
        let notes = scratch.run("krige s.csv --value cu --at at.csv -o out.csv");
        for (found, x) in numbers(&table(&scratch, "out.csv"), "estimate").iter().zip([5.0, 35.0]) {
            assert!((found - grade(x)).abs() < 0.1, "{side}: {found} at {x}\n{notes}");
        }
    }
}
