use std::fs;

use orelab_table::AtomicFolder;

#[test]
fn a_folder_keeps_its_other_files_and_moves_nothing_if_one_cannot_go() {
    let scratch = tempfile::tempdir().unwrap();
    let path = |name| scratch.path().join(name);
    let write = |content| {
        let folder = AtomicFolder::create(scratch.path())?;
        fs::create_dir(folder.path().join("inner")).unwrap();
        for name in ["a", "inner/b", "z"] {
            fs::write(folder.path().join(name), content).unwrap();
        }
        folder.commit()
    };
    fs::write(path("notes"), "mine").unwrap();
    write("first").unwrap();
    fs::remove_file(path("z")).unwrap();
    fs::create_dir(path("z")).unwrap();
    assert!(write("second").unwrap_err().to_string().contains("z is in the way"));
    let kept = ["notes", "a", "inner/b"].map(|name| fs::read_to_string(path(name)).unwrap());
    assert_eq!(kept, ["mine", "first", "first"]);
    assert_eq!(scratch.path().read_dir().unwrap().count(), 4);
}
