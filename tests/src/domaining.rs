//! Domains of real deposits, and the way from `domain` through `predict` to `krige`.

use approx::assert_abs_diff_eq;
use orelab::geostat::domaining::{Domaining, Method};
use orelab::ndarray::Axis;
use orelab::table::Table;
use orelab::workflows::samples::SampleReader;

use crate::support::{Scratch, data};

const OXIDES: [&str; 9] = ["P2O5", "CAO", "FE2O3", "SIO2", "AL2O3", "MGO", "TIO2", "NB2O5", "BAO"];

fn column(scratch: &Scratch, file: &str, name: &str) -> Vec<String> {
    let table = Table::read(scratch.path(file)).unwrap();
    table.column(name).unwrap().texts().map(str::to_owned).collect()
}

#[test]
#[ignore = "needs the real data"]
fn a_third_of_the_phosphate_holes_gives_the_numpy_prototypes_scores() {
    let table = Table::read(data("drillholes/phosphate/drillholes.csv")).unwrap();
    let samples = SampleReader::new().read(&table, &OXIDES).unwrap();
    let holes = samples.hole_numbers().unwrap();
    let rows: Vec<usize> = (0..holes.len()).filter(|&row| holes[row].is_multiple_of(3)).collect();
    assert_eq!(rows.len(), 5644);
    let scores = |method| {
        let [points, values] =
            [&samples.points, &samples.values].map(|all| all.select(Axis(0), &rows));
        let domains = Domaining::new().method(method).domains(4).fit(&points, &values).unwrap();
        [domains.contiguity, domains.explained]
    };
    assert_abs_diff_eq!(scores(Method::KMeans)[..], [0.69, 0.55], epsilon = 0.01);
    assert_abs_diff_eq!(scores(Method::Paper)[..], [0.93, 0.12], epsilon = 0.01);
    assert_abs_diff_eq!(scores(Method::Spectral)[..], [0.86, 0.38], epsilon = 0.01);
    let [contiguity, explained] = scores(Method::Contiguous);
    assert!(contiguity >= 0.88 && explained >= 0.41, "{contiguity}, {explained}");
}

#[test]
#[ignore = "needs the real data"]
fn whole_deposits_are_domained() {
    let scratch = Scratch::new();
    let vale = "data/drillholes/vale_iron/assays.csv";
    let refusal = scratch.exits_with(1, &format!("domain {vale} --values FE,SI -o out"));
    assert!(refusal.contains("orelab composite"), "{refusal}");
    scratch.run(&format!(
        "composite --assay {vale} --dips down --exclude AMOSTRA=*-NS --length 10 -o vale.csv"
    ));
    for (file, values) in [
        ("data/drillholes/phosphate/drillholes.csv", OXIDES.join(",").as_str()),
        ("vale.csv", "FE,SI,G1,Lito_Final"),
        ("data/classic/windarling.csv", "Fe,P,SiO2,Al2O3,S,Mn,CL,LOI"),
    ] {
        let notes = scratch.run(&format!("domain {file} --values {values} -o out"));
        let contiguity = notes.split("contiguity ").last().unwrap()[..5].parse::<f64>().unwrap();
        assert!(contiguity > 0.8, "{notes}");
        let first = column(&scratch, "out/domains.csv", values.split(',').next().unwrap());
        let mut sums = std::collections::BTreeMap::<String, (f64, f64)>::new();
        for (value, domain) in first.iter().zip(column(&scratch, "out/domains.csv", "domain")) {
            if let Ok(value) = value.parse::<f64>() {
                let (sum, count) = sums.entry(domain).or_default();
                (*sum, *count) = (*sum + value, *count + 1.0);
            }
        }
        assert!(sums.len() > 1 && !sums.contains_key(""), "{file}: {sums:?}");
        assert!(sums.values().map(|(sum, count)| sum / count).is_sorted(), "{file}: {sums:?}");
    }
}

/// A bench of 20 by 10 with ore in the west. The first row has no values, and the second no Fe.
fn bench() -> String {
    let row = |i: usize| {
        let (x, y) = (i % 20, i / 20);
        let (grade, code) = if x < 10 { (60 + i % 3, "7") } else { (20 + i % 3, "3") };
        match i {
            0 => format!("{x};{y};-99;-99;old\n"),
            1 => format!("{x};{y};;7,0;old\n"),
            _ => format!("{x};{y};{grade},5;{code};old\n"),
        }
    };
    format!("E1;N1;Fe;code;Domain\n{}", (0..200).map(row).collect::<String>())
}

#[test]
fn domains_feed_predict_and_krige() {
    let scratch = Scratch::new();
    scratch.write("bench.csv", bench());
    let notes =
        scratch.run("domain bench.csv --columns x=E1,y=N1 --values fe --categories code -o out");
    assert!(
        notes.contains("lack of a value: 1") && notes.contains("their neighbours: 1"),
        "{notes}"
    );
    assert!(scratch.read("out/domains.csv").starts_with("E1,N1,Fe,code,previous_Domain,domain\n"));
    let expected = (0..200).map(|i| {
        if i == 0 {
            ""
        } else if i % 20 < 10 {
            "2"
        } else {
            "1"
        }
    });
    assert_eq!(column(&scratch, "out/domains.csv", "domain"), expected.collect::<Vec<_>>());

    scratch.write("at.csv", "x,y,status\n2.5,4,a\n9.6,4,b\n,4,c\n");
    scratch.run("predict out/domains.orelab at.csv -o placed.csv");
    let placed = scratch.read("placed.csv");
    assert!(
        placed.starts_with(
            "x,y,previous_status,domain,confidence,status\n2.5,4,a,2,1,ok\n9.6,4,b,1,0.6"
        ),
        "{placed}"
    );
    assert!(placed.ends_with(",4,c,,,missing_input\n"), "{placed}");
    scratch.write("new.csv", "x,y,code\n9.6,4,7\n9.6,4,99\n");
    scratch.run("predict out/domains.orelab new.csv -o new_placed.csv");
    assert_eq!(column(&scratch, "new_placed.csv", "domain"), ["2", "1"]);

    scratch.write("at.csv", "E1,N1\n9.4,4\n9.6,4\n");
    scratch.run("predict out/domains.orelab at.csv -o placed.csv");
    scratch.run("krige out/domains.csv --columns x=E1,y=N1 --value Fe --domain-column domain --at placed.csv -o fe.csv");
    let grades = column(&scratch, "fe.csv", "estimate");
    assert_abs_diff_eq!(grades[0].parse::<f64>().unwrap(), 61.5, epsilon = 1.0);
    assert_abs_diff_eq!(grades[1].parse::<f64>().unwrap(), 21.5, epsilon = 1.0);
}

#[test]
fn bad_requests_are_named_and_write_nothing() {
    let scratch = Scratch::new();
    scratch.write("domains.csv", "x,y,Fe\n0,0,1\n1,0,2\n2,0,3\n");
    for (status, options, reason) in [
        (1, "--domains 4 -o out", "at least 4 samples, but has 3"),
        (1, "--domains 0 -o out", "must be 1 to 64"),
        (1, "--contiguity 88 -o out", "from 0 to 1"),
        (2, "--contiguity 0.9 --method paper -o out", "only to the default"),
        (1, "-o .", "is an input"),
    ] {
        let message =
            scratch.exits_with(status, &format!("domain domains.csv --values Fe {options}"));
        assert!(message.contains(reason), "{message}");
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn a_log_of_metres_is_domained_without_coordinates() {
    let scratch = Scratch::new();
    let row = |i: u32| {
        let share = f64::from(u8::from(i % 40 < 20)) * 0.6 + 0.05 * f64::from(i * i).sin();
        format!("H{},{},{},{share}\n", i / 40, i % 40, i % 40 + 1)
    };
    let rows: String = (0..80).map(row).collect();
    scratch.write("metres.csv", format!("hole,from,to,hematite\n{rows}"));
    let notes = scratch.run("domain metres.csv --values hematite --domains 2 -o out");
    assert!(notes.contains("--columns"), "{notes}");
    let refusal = scratch.exits_with(1, "predict out/domains.orelab metres.csv -o again.csv");
    assert!(refusal.contains("without coordinates"), "{refusal}");
    let table = Table::read(scratch.path("out/domains.csv")).unwrap();
    let planted = (0..80).map(|i| if i % 40 < 20 { "2" } else { "1" });
    assert!(table.column("domain").unwrap().texts().eq(planted));
}

#[test]
#[ignore = "needs the real data"]
fn the_count_of_domains_does_not_follow_the_most_tried_and_collars_are_no_places() {
    let scratch = Scratch::new();
    let assays = "data/drillholes/vale_iron/assays.csv";
    scratch.run(&format!("composite --assay {assays} --dips down --length 10 -o fe.csv"));
    let [eight, nine] = [8, 9].map(|most| {
        scratch.run(&format!("domain fe.csv --values FE,SI,Lito_Final --max-domains {most} -o d"));
        scratch.read("d/domains.csv")
    });
    assert!(eight == nine);
    let refusal = scratch.exits_with(1, &format!("predict d/domains.orelab {assays} -o p.csv"));
    assert!(refusal.contains("composite"), "{refusal}");
    scratch.write("odd.csv", "a,b,c\n641233,8427027,900\n");
    scratch.run("predict d/domains.orelab odd.csv --columns x=a,y=b,z=c -o p.csv");
    assert!(scratch.read("p.csv").trim_end().ends_with("ok"));
}
