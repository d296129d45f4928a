//! The demo, and the commands on the files that it leaves.

use orelab::table::Table;

use crate::support::Scratch;

#[test]
fn the_demo_links_only_files_that_it_wrote_and_the_commands_repeat_its_steps() {
    let scratch = Scratch::new();
    scratch.run("demo -o .");
    let index = scratch.read("index.html");
    assert!(index.contains("is simulated"));
    let links = index.split("<a href=\"").skip(1).filter_map(|rest| rest.split('"').next());
    let files: Vec<_> = links.filter(|link| !link.starts_with('#')).collect();
    assert!(
        files.len() >= 10 && files.iter().all(|file| scratch.path(file).is_file()),
        "{files:?}"
    );

    scratch.run("predict spectra/iron.orelab spectra/simulated_mixtures.csv -o again.csv");
    assert_eq!(scratch.read("again.csv"), scratch.read("spectra/proportions.csv"));

    scratch.run("iron log deposit/core.csv -o log");
    let tables = "--collar deposit/collar.csv --assay deposit/assay.csv log/metres.csv";
    scratch.run(&format!("composite {tables} --length 2 -o composites.csv"));
    scratch.run("domain composites.csv --values Fe,hematite,ochreous,vitreous -o again");
    assert!(scratch.read("again/domains.csv") == scratch.read("deposit/domains/domains.csv"));
    let blocks = "--domain-column domain --blocks 12.5,12.5,2";
    scratch.run(&format!("krige again/domains.csv --value Fe {blocks} -o again.csv"));
    let estimates = |file| {
        let table = Table::read(scratch.path(file)).unwrap();
        table.column("estimate").unwrap().texts().map(str::to_owned).collect::<Vec<_>>()
    };
    assert!(estimates("again.csv") == estimates("deposit/blocks.csv"));
}
