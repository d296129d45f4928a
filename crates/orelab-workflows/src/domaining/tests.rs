use orelab_core::Monitor;
use orelab_geostat::domaining::Domaining;
use orelab_table::Table;
use orelab_validation::metrics::adjusted_rand;

use super::Study;
use crate::simulate::{Layout, Planted};

#[test]
fn the_default_counts_planted_domains() {
    let (mut right, mut runs, mut agreement) = (0, 0, 0.0);
    for layout in [Layout::Layers, Layout::Channel, Layout::Pods] {
        for count in 2..=6 {
            let planted = Planted::new(layout, count, 1000 + runs).simulate();
            let domains = Domaining::new().fit(&planted.points, &planted.values).unwrap();
            let labels: Vec<usize> = domains.labels.iter().flatten().copied().collect();
            agreement += adjusted_rand(&labels, &planted.domains).unwrap();
            right += u64::from(domains.model.domain_count() == count);
            runs += 1;
        }
    }
    assert!(10 * right >= 9 * runs, "{right} of {runs}");
    assert!(agreement / runs as f64 > 0.9, "{agreement} over {runs}");
}

#[test]
fn a_study_is_written_whole_and_its_model_repeats_its_domains() {
    let planted = Planted { variables: 6, ..Planted::new(Layout::Channel, 4, 0) }.simulate();
    let row = |row: usize| {
        let numbers = planted.points.row(row).into_iter().chain(planted.values.row(row));
        format!("{},unit {}\n", itertools::join(numbers, ","), planted.domains[row] % 2)
    };
    let rows: String = (0..planted.domains.len()).map(row).collect();
    let table = Table::from_bytes("a.csv", format!("x,y,z,a,b,c,d,e,f,rock\n{rows}")).unwrap();
    let (settings, names) = (Domaining::new().domains(4), ["a", "b", "c", "d", "e", "f", "rock"]);
    let study = Study::new(settings).run(&table, &names, Monitor::default());
    let (study, folder) = (study.unwrap(), tempfile::tempdir().unwrap());
    study.write(&table, "Simulated", &folder).unwrap();
    let page = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("Variograms by domain") && page.contains("unit 1"));
    let table = Table::read(folder.path().join("domains.csv")).unwrap();
    let assigned = study.saved().assign(&table).unwrap().domains.classes;
    let same = assigned.iter().zip(&study.domains.labels).filter(|(a, b)| a == b).count();
    assert!(same as f64 > 0.99 * assigned.len() as f64, "{same}");
}

#[test]
fn small_and_constant_tables_get_a_report() {
    for rows in
        ["0,0,0,1,a\n", "0,0,0,1,a\n0,0,0,2,b\n0,0,0,,\n", "0,0,0,1,a\n1,0,0,1,a\n2,1,5,1,b\n"]
    {
        let table = Table::from_bytes("a.csv", format!("x,y,z,<b>,rock\n{rows}")).unwrap();
        let settings = Domaining::new();
        let study = Study::new(settings).run(&table, &["<b>", "rock"], Monitor::default());
        let page = study.unwrap().report("Few").unwrap().to_html().unwrap();
        assert!(page.contains("&lt;b&gt;") && !page.contains("<b>"));
    }
}
