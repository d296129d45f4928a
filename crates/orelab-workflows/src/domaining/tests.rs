use orelab_validation::metrics::adjusted_rand;

use super::*;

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
fn the_demonstration_is_labelled_and_its_model_repeats_its_domains() {
    let folder = tempfile::tempdir().unwrap();
    let study = demo(folder.path(), 0, Monitor::default()).unwrap();
    assert_eq!(study.domains.model.domain_count(), 4);
    let page = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("simulated deposit") && page.contains("Variograms by domain"));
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
        let (settings, reader) = (Domaining::new(), SampleReader::new());
        let study = Study::run(&settings, &reader, &table, &["<b>", "rock"], Monitor::default());
        let page = study.unwrap().report("Few").unwrap().to_html().unwrap();
        assert!(page.contains("&lt;b&gt;") && !page.contains("<b>"));
    }
}
