//! `compare`, `krige --model`, and grade models on real deposits.

use orelab::drillhole::Compositor;
use orelab::table::Table;
use orelab::workflows::simulate::Deposit;

use crate::support::Scratch;

/// A folder with the composites of a simulated deposit, in `in.csv`.
fn drilled() -> Scratch {
    let (scratch, drilling) = (Scratch::new(), Deposit::new().holes(12).drill().unwrap());
    let composites = Compositor::new(12.0).composite(&drilling.drillholes).unwrap();
    composites.write(scratch.path("in.csv")).unwrap();
    scratch
}

fn table(scratch: &Scratch, name: &str) -> Table {
    Table::read(scratch.path(name)).unwrap()
}

fn numbers(table: &Table, name: &str) -> Vec<f64> {
    table.column(name).unwrap().optional_numbers().unwrap()
}

fn texts<'a>(table: &'a Table, name: &str) -> Vec<&'a str> {
    table.column(name).unwrap().texts().collect()
}

/// A flat survey of 12 by 12 samples, in three folds.
fn soil() -> String {
    let row = |at: u32| {
        let (x, y) = (f64::from(at % 12), f64::from(at / 12));
        format!(
            "{x},{y},{},{}\n",
            5.0 + (x / 2.0).sin() + y / 4.0,
            ["a", "b", "c"][at as usize % 3]
        )
    };
    "x,y,Zn,part\n".to_owned() + &(0..144).map(row).collect::<String>()
}

#[test]
fn scores_are_pooled_from_predictions_that_name_their_input_rows() {
    let scratch = drilled();
    scratch.run("compare in.csv --value cu --candidates 2 --folds 3 --density 2.8 -o out");
    let (scores, all) = (table(&scratch, "out/scores.csv"), table(&scratch, "out/predictions.csv"));
    assert_eq!(scores.names()[..6], ["model", "folds", "r2", "rmse", "mae", "unestimated"]);
    assert_eq!(all.names(), ["row", "model", "folds", "observed", "predicted", "lower", "upper"]);
    assert_eq!(
        texts(&scores, "model"),
        ["kriging", "forest", "boosting", "knn", "svr", "auto"].repeat(2)
    );
    assert_eq!(texts(&scores, "folds"), [["holes"; 6], ["random"; 6]].concat());

    let copper = numbers(&table(&scratch, "in.csv"), "Cu");
    let assayed = copper.iter().filter(|grade| grade.is_finite()).count();
    assert!(assayed < copper.len() && all.row_count() == 12 * assayed);
    let [rows, observed, predicted, lower, upper] =
        ["row", "observed", "predicted", "lower", "upper"].map(|name| numbers(&all, name));
    for (run, rmse) in numbers(&scores, "rmse").into_iter().enumerate() {
        let mut squares = 0.0;
        for at in run * assayed..(run + 1) * assayed {
            assert_eq!(observed[at], copper[rows[at] as usize]);
            assert!(lower[at] <= predicted[at] && predicted[at] <= upper[at]);
            squares += (observed[at] - predicted[at]).powi(2);
        }
        approx::assert_relative_eq!(rmse, (squares / assayed as f64).sqrt(), max_relative = 1e-12);
    }
    let report = scratch.read("out/report.html");
    for part in ["Variogram", "Residuals", "Plan at", "Section at", "Swaths", "Tonnes"] {
        assert!(report.contains(part), "{part}");
    }
}

#[test]
fn without_holes_squares_are_held_out_and_a_column_can_give_the_folds() {
    let scratch = Scratch::new();
    scratch.write("soil.csv", soil());
    scratch.run("compare soil.csv --value Zn --models idw -o out");
    let scores = table(&scratch, "out/scores.csv");
    assert_eq!(texts(&scores, "folds"), ["blocks", "random"]);
    assert!(numbers(&scores, "rmse").is_sorted_by(|blocks, random| blocks > random));

    scratch
        .run("compare soil.csv --value Zn --models idw,linear+kriging --fold-column part -o out");
    assert_eq!(texts(&table(&scratch, "out/scores.csv"), "folds"), ["given"; 2]);
}

#[test]
fn the_papers_protocol_drops_low_grades_and_tests_on_fifteen_percent() {
    let scratch = drilled();
    scratch.run("compare in.csv --value Cu --method paper --candidates 2 --min-grade 0.05 -o out");
    let kept = numbers(&table(&scratch, "in.csv"), "Cu").iter().filter(|&&cu| cu >= 0.05).count();
    let all = table(&scratch, "out/predictions.csv");
    assert_eq!(all.row_count(), 5 * (kept * 15).div_ceil(100));
    assert!(numbers(&all, "observed").iter().all(|&cu| cu >= 0.05));
    assert!(scratch.read("out/report.html").contains("Table 7"));
}

#[test]
fn compare_names_what_is_wrong_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("soil.csv", soil());
    scratch.write("scores.csv", soil());
    scratch.write("gap.csv", soil() + "1,20,3,\n");
    scratch.write("few.csv", "x,y,Zn\n0,0,1\n1,0,2\n");
    scratch.write("flat.csv", "x,y,Zn\n".to_owned() + &"0,0,1\n1,0,1\n".repeat(15));
    for (status, line, message) in [
        (2, "soil.csv --models krigging -o out", "choose kriging"),
        (2, "soil.csv --models idw,IDW -o out", "only once"),
        (1, "soil.csv --covariates Cu -o out", "Cu"),
        (1, "gap.csv --fold-column part -o out", "line 146"),
        (1, "few.csv -o out", "at least 20 samples"),
        (1, "flat.csv -o out", "every value is 1"),
        (1, "soil.csv -o few.csv", "name a folder"),
        (1, "scores.csv -o .", "is an input"),
    ] {
        let stderr = scratch.exits_with(status, &format!("compare --value Zn {line}"));
        assert!(stderr.contains(message) && !scratch.path("out").exists(), "{stderr}");
    }
}

#[test]
fn any_model_fills_blocks_with_block_averages() {
    let scratch = Scratch::new();
    scratch.write("soil.csv", soil());
    scratch.write("quarters.csv", "x,y\n1,1\n3,1\n1,3\n3,3\n");
    let krige = "krige soil.csv --value Zn --model auto";
    scratch.run(&format!("{krige} --blocks 4,4 --origin 0,0 -o blocks.csv"));
    scratch.run(&format!("{krige} --at quarters.csv -o points.csv"));
    let (blocks, points) = (table(&scratch, "blocks.csv"), table(&scratch, "points.csv"));
    assert_eq!(blocks.names()[3..], ["estimate", "variance", "status", "lower", "upper"]);
    let mean = numbers(&points, "estimate").iter().sum::<f64>() / 4.0;
    approx::assert_relative_eq!(numbers(&blocks, "estimate")[0], mean, max_relative = 1e-12);
    let stderr = scratch.exits_with(2, &format!("{krige} --neighbours 8 --blocks 4,4 -o b.csv"));
    assert!(stderr.contains("only to kriging"), "{stderr}");
}

#[test]
fn krige_searches_as_many_candidates_as_it_is_told() {
    let scratch = Scratch::new();
    scratch.write("soil.csv", soil());
    let krige = "krige soil.csv --value Zn --at soil.csv -o out.csv --candidates";
    let [one, many] = [1, 30].map(|count| {
        scratch.run(&format!("{krige} {count} --model knn"));
        scratch.read("out.csv")
    });
    assert_ne!(one, many);
    assert!(scratch.exits_with(2, &format!("{krige} 3")).contains("no search"));
}

#[test]
#[ignore = "needs the real data"]
fn vale_iron_goes_from_raw_files_to_a_report_and_a_block_model() {
    let scratch = Scratch::new();
    scratch.run(
        "composite --assay data/drillholes/vale_iron/assays.csv --dips down \
         --exclude AMOSTRA=*-NS --length 10 -o fe.csv",
    );
    scratch.run(
        "compare fe.csv --value FE --models paper-kriging,auto --folds 3 --no-random-folds -o out",
    );
    scratch.run("krige fe.csv --value FE --model auto --blocks 100,100,25 -o blocks.csv");

    let scores = table(&scratch, "out/scores.csv");
    assert!(numbers(&scores, "rmse").is_sorted_by(|paper, auto| paper > auto));
    assert!((0.87..=0.93).contains(&numbers(&scores, "coverage")[1]));
    let mut grades = numbers(&table(&scratch, "blocks.csv"), "estimate");
    grades.retain(|grade| grade.is_finite());
    assert!(grades.len() > 500 && grades.iter().all(|fe| (20.0..70.0).contains(fe)));
}

#[test]
fn a_report_says_when_low_grades_were_dropped() {
    let scratch = Scratch::new();
    scratch.write("in.csv", soil());
    scratch.run("compare in.csv --value Zn --models idw --min-grade 6 -o out");
    assert!(scratch.read("out/report.html").contains("samples under 6 were dropped"));
}

#[test]
fn a_domain_of_one_sample_gets_no_variogram_and_no_certainty() {
    let scratch = Scratch::new();
    scratch.write("in.csv", soil() + "50,50,9,lone\n");
    scratch.write("at.csv", "x,y,part\n3,3,a\n90,90,lone\n");
    scratch.run("krige in.csv --value Zn --domain-column part --at at.csv -o out.csv");
    assert_eq!(texts(&table(&scratch, "out.csv"), "status"), ["ok", "too_few_neighbours"]);
}
