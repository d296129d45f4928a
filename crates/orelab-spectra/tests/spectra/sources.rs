//! Folders, several files, and selectors.

use orelab_spectra::{Error, Quantity, Reader, Repair, Source, Unit, read};

use crate::files::*;

#[test]
fn a_folder_keeps_its_order_and_axes_and_gives_a_damaged_file_a_row() {
    let folder = Folder::new();
    let whole = asd("as7", 1, 200.0, Some((0xffff, 400.0)));
    for (name, content) in [
        ("a.asd", &whole[..500]),
        ("b.asd", &whole),
        ("c.sed", SED.as_bytes()),
        ("d/e.asd", &whole),
        ("notes.txt", b"Windy.\n"),
    ] {
        folder.write(name, content);
    }
    let read = read(folder.path()).unwrap();
    let names: Vec<_> = read.sets.iter().map(|set| set.names().join(" ")).collect();
    assert_eq!(names, ["a b", "c", "e"]);
    assert!(read.sets[0].values().row(0).iter().all(|value| value.is_nan()));
    assert!(read.sets[0].column("read_error").unwrap().text(0).contains("cut short"));
    assert!(matches!(read.notes[0].repair, Repair::Unreadable(_)));
    assert_eq!(read.notes[1].repair, Repair::Skipped);
    assert!(matches!(read.into_single(), Err(Error::Mixed { .. })));
}

#[test]
fn a_folder_with_nothing_to_read_is_an_error() {
    let folder = Folder::new();
    assert!(matches!(read(folder.path()), Err(Error::NotSpectra { .. })));
    folder.write("a.asd", b"as7\0");
    assert!(matches!(read(folder.path()), Err(Error::Truncated { .. })));
}

#[test]
fn selectors_pick_by_name_or_depth_and_explain_a_miss() {
    let folder = Folder::new();
    let path = folder
        .write("hole #1.csv", "name,Depth (m),400,410\n1-2,5,0,0\nb#2,1,0,0\nc,2,0,0\nd,2.5,0,0\n");
    let pick = |selector: &str| {
        let source = Source::parse(format!("{}{selector}", path.display()));
        Reader::new().read([source]).map(|read| read.sets[0].names().join(" "))
    };
    assert_eq!(pick("").unwrap(), "1-2 b#2 c d");
    assert_eq!(pick("#b#2").unwrap(), "b#2");
    assert_eq!(pick("#1.0-2").unwrap(), "b#2 c");
    assert_eq!(pick("#1-2").unwrap(), "1-2");
    assert!(pick("#7-9").unwrap_err().to_string().ends_with("its depths run from 1 to 5"));
    assert!(pick("#e").unwrap_err().to_string().contains("\"b#2\""));
}

#[test]
fn a_given_unit_never_overrides_a_stated_one() {
    let folder = Folder::new();
    folder.write("a.sed", SED);
    folder.write("b.csv", "name,900,910,920\nb,0.8,45,50\n");
    let read = Reader::new().unit(Unit::Percent).read([folder.path()]).unwrap();
    assert_eq!(read.sets[0].values().row(0), read.sets[0].values().row(1));
    let read = Reader::new().unit(Unit::Counts).read([folder.path()]).unwrap();
    assert_eq!(read.notes[0].repair, Repair::UnitIgnored(Quantity::Reflectance));
}
