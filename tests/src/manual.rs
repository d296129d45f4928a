//! Every `orelab` command line in the README, the manual and `--help` is run as it is written.

use std::path::Path;
use std::process::Command;

use crate::support::{ORELAB, Scratch};

/// Runs shell lines among the files that they name, and stops at the first that fails.
fn run(source: &str, script: &str) {
    let scratch = Scratch::new();
    orelab_tests::write_stand_ins(&scratch.path(""));
    let script = format!("orelab() {{ \"$0\" \"$@\"; }}\n{script}");
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-exc", &script, ORELAB]).current_dir(scratch.path("")).output().unwrap();
    assert!(output.status.success(), "{source}\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs the real data"]
fn the_manuals_commands_run() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let manual = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in manual.chain([root.join("README.md")]).filter(|path| path.is_file()) {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        let script: String = blocks.filter(|block| block.starts_with("orelab ")).collect();
        if !script.is_empty() {
            run(&page.display().to_string(), &script);
            count += 1;
        }
    }
    assert!(count >= 12, "only {count} pages have commands");
}

/// What `--help` prints under a heading, up to the next empty line.
fn help_section(command: &[&str], heading: &str) -> Vec<String> {
    let help = Command::new(ORELAB).args(command).arg("--help").output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let section = help.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    section.take_while(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// The examples of a command or, if it has subcommands, of each of those.
fn examples(command: &[&str]) -> Vec<String> {
    let listed = help_section(command, "Commands:");
    let names = listed.iter().filter_map(|line| line.split_whitespace().next());
    let below = |name| examples(&[command, &[name]].concat());
    let found = match listed.is_empty() {
        true => help_section(command, "Example"),
        false => names.filter(|&name| name != "help").flat_map(below).collect(),
    };
    assert!(!found.is_empty(), "{command:?} has no example");
    found
}

#[test]
#[ignore = "needs the real data"]
fn every_command_has_examples_and_they_run() {
    let mut examples = examples(&[]);
    // The manual runs it, and it is the slowest.
    examples.retain(|line| !line.contains("orelab demo"));
    run("--help", &examples.join("\n"));
}
