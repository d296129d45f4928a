//! A limit on the size of files stands in for a full disk, and its signal for a kill in mid-write.

use super::{CALIBRATE, COMPARE, IRON_FIT, KRIGE, contents, with_spectra};
use crate::support::Scratch;

/// Runs `line` with room for half of its largest file, where `out` is new and where it is not.
#[track_caller]
fn survives_interruption(scratch: &Scratch, line: &str) {
    let root = scratch.path("");
    let inputs = contents(&root);
    scratch.run(line);
    let mut outputs = contents(&root);
    outputs.retain(|path, _| !inputs.contains_key(path));
    let blocks = outputs.values().map(Vec::len).max().unwrap() / 2 / 512;
    let (killed, full) = (format!("ulimit -c 0; ulimit -f {blocks}"), "trap '' XFSZ");
    let fails_cleanly = || {
        let before = contents(&root);
        let (status, message) = scratch.after(&format!("{full}; {killed}"), line);
        assert!(status == Some(1) && message.contains("File too large"), "{line}\n{message}");
        let after = contents(&root);
        assert!(after == before, "{line} left {:?}", after.keys());
    };

    // The same bytes would hide a file that was replaced.
    for path in outputs.keys().filter(|path| path.is_file()) {
        std::fs::write(path, "earlier").unwrap();
    }
    fails_cleanly();
    let before = contents(&root);
    assert_eq!(scratch.after(&killed, line).0, None, "{line}");
    let mut after = contents(&root);
    after.retain(|path, _| !path.to_string_lossy().contains("/.orelab-"));
    assert!(after == before, "{line} was killed, and left {:?}", after.keys());

    for path in contents(&root).keys().rev().filter(|path| !inputs.contains_key(*path)) {
        std::fs::remove_file(path).or_else(|_| std::fs::remove_dir(path)).unwrap();
    }
    fails_cleanly();
}

#[test]
fn a_file_or_an_envi_pair_is_replaced_whole_or_not_at_all() {
    let scratch = with_spectra();
    scratch.run("fit samples.csv --target Zinc --features Copper --model linear -o m");
    scratch.run(&format!("{IRON_FIT} -o iron"));
    for line in [
        "predict iron cube.img -o out.img",
        "convert core.csv -o out.csv",
        "convert core.csv -o out.csv.gz",
        "convert core.csv -o out.sli",
        "convert hematite.csv --grid 900:2000:0.1234567 -o out.sli",
        "features core.csv -o out.csv",
        "features cube.img -o out.img",
        "features cube.img -o out.tif",
        "composite --assay samples.csv --length 1 -o out.csv",
        "variogram samples.csv --value Copper --lags 200 -o out.csv",
        &format!("{KRIGE} --at samples.csv -o out.csv"),
        &format!("{KRIGE} --blocks 5,5,5 -o out.csv"),
        &format!("{KRIGE} --blocks 5,5,5 -o out.vtk"),
        &format!("{KRIGE} --blocks 5,5,5 -o out.gslib"),
        "fit samples.csv --target Zinc --features Copper --model forest -o out",
        "predict m samples.csv -o out.csv",
        &format!("{IRON_FIT} -o out"),
    ] {
        survives_interruption(&scratch, line);
    }
}

#[test]
fn no_file_of_a_folder_is_replaced_unless_all_are() {
    let scratch = with_spectra();
    scratch.run(&format!("{IRON_FIT} -o iron"));
    for line in [
        "domain samples.csv --values Copper,Zinc --domains 2 -o new/out",
        "iron log core.csv --model iron -o new/out",
        &format!("{COMPARE} -o new/out"),
        &format!("{CALIBRATE} --target Copper -o new/out"),
    ] {
        survives_interruption(&scratch, line);
    }
}

#[test]
fn a_demo_that_fills_the_disk_leaves_nothing() {
    let scratch = Scratch::new();
    let (status, message) = scratch.after("trap '' XFSZ; ulimit -f 400", "demo -o out");
    assert!(status == Some(1) && message.contains("File too large"), "{message}");
    assert!(contents(&scratch.path("")).is_empty());
}
