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

    let composites = "simulated_drillholes/composites.csv";
    scratch.run(&format!("krige {composites} --value Cu --blocks 10,10,5 -o again.csv"));
    let estimates = |file| {
        let table = Table::read(scratch.path(file)).unwrap();
        table.column("estimate").unwrap().texts().map(str::to_owned).collect::<Vec<_>>()
    };
    assert!(estimates("again.csv") == estimates("simulated_drillholes/blocks.csv"));
}
