use ndarray::{Array2, array};
use orelab_spectra::*;
use proptest::prelude::*;

use crate::files::Folder;

#[test]
fn every_layout_gives_the_same_spectra() {
    for table in [
        "name,400,410,420\na,0.1,0.2,0.3\nb,0.4,0.5,0.6\n",
        "Fe,Sample,400,410,420\n61,a,0.1,0.2,0.3\n58,b,0.4,0.5,0.6\n",
        "Wavelengths,400,410,420\na,0.1,0.2,0.3\nb,0.4,0.5,0.6\n",
        ",420,400,410\na,0.3,0.1,0.2\nb,0.6,0.4,0.5\n",
        "id,wl_400,wl_410,wl_420\na,0.1,0.2,0.3\nb,0.4,0.5,0.6\n",
        "id,X400,X410,X420\na,0.1,0.2,0.3\nb,0.4,0.5,0.6\n",
        "id,400 nm,410 nm,420 nm\na,0.1,0.2,0.3\nb,0.4,0.5,0.6\n",
        "Survey 3\n\nname;0,4;0,41;0,42\r\na;0,1;0,2;0,3\r\n\r\nb;0,4;0,5;0,6\r\n",
        "wavelength_nm,a,b\n400,0.1,0.4\n410,0.2,0.5\n420,0.3,0.6\n",
        "x\ta\tb\n420,0\t0,3\t0,6\n410,0\t0,2\t0,5\n400,0\t0,1\t0,4\n",
        ",Wavelength (µm),a,b,\n0,0.4,0.1,0.4,\n1,0.41,0.2,0.5,\n2,0.42,0.3,0.6,\n",
        "a,b,Wavelength,Remarks\n0.1,0.4,400,noisy\n0.2,0.5,410,\n0.3,0.6,420,\n",
        "wl,a,wl,b\n400,0.1,420,0.6\n410,0.2,410,0.5\n420,0.3,400,0.4\n",
        "a,,b,\nWavelength (nm),%R,Wavelength (nm),%R\n400,10,400,40\n410,20,410,50\n420,30,420,60\n",
        "Sample,a,b\nWavelength,Reflectance,Reflectance\n400,0.1,0.4\n410,0.2,0.5\n420,0.3,0.6\n",
        "Wavelength,a,b\nnm,%,%\n400,10,40\n410,20,50\n420,30,60\n",
        "Wavelength,a,b\n400,10%,40%\n410,20%,50%\n420,30%,60%\n",
        "name;400;410;420\na;10,0%;20,0%;30,0%\nb;40,0%;50,0%;60,0%\n",
        "Wavelength,a,b\nrock,BIF,shale\n400,0.1,0.4\n410,0.2,0.5\n420,0.3,0.6\n",
        ",a,b\nFe,61,58\n400,0.1,0.4\n410,0.2,0.5\n420,0.3,0.6\n",
        "name,400,410,420\n-,%,%,%\na,10,20,30\nb,40,50,60\n",
        "ENVI ASCII Plot File [today]\nColumn 1: X Axis\nColumn 2: a~~2\nColumn 3: b~~3\n 400 0.1 0.4\n 410 0.2 0.5\n 420 0.3 0.6\n",
        "nm,value,sample\n400,0.1,a\n410,0.2,a\n420,0.3,a\n400,0.4,b\n410,0.5,b\n420,0.6,b\n",
        "hole,Fe,sample,nm,R\nH,61,a,400,0.1\nH,61,a,410,0.2\nH,61,a,420,0.3\nH,58,b,400,0.4\nH,58,b,410,0.5\nH,58,b,420,0.6\n",
        "nm,sample,value\n400,a,0.1\n410,a,0.2\n420,a,0.3\n400,b,0.4\n410,b,0.5\n420,b,0.6\n",
        "name,wavelength,value\na,400,0.1\nb,400,0.4\na,410,0.2\nb,410,0.5\na,420,0.3\nb,420,0.6\n",
    ] {
        let spectra = Folder::new().read("t.csv", table);
        assert_eq!(spectra.names(), ["a", "b"], "{table}");
        assert_eq!(spectra.wavelengths(), [400.0, 410.0, 420.0], "{table}");
        assert_eq!(spectra.values(), array![[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]], "{table}");
    }
}

#[test]
fn numbered_samples_are_not_taken_for_wavelengths() {
    let folder = Folder::new();
    for table in [
        "id,400,410\n1001,0.1,0.2\n1002,0.3,0.4\n",
        "Wavelengths,400,410\n1,0.1,0.2\n2,0.3,0.4\n",
        "wavelength,1001,1002\n400,0.1,0.3\n410,0.2,0.4\n",
        "400,410\n0.1,0.2\n0.3,0.4\n",
        "400 0.1 0.3\n410 0.2 0.4\n",
    ] {
        assert_eq!(folder.read("t.txt", table).values(), array![[0.1, 0.2], [0.3, 0.4]], "{table}");
    }
    for table in ["name,1,2,3\na,0.1,0.2,0.3\n", "depth,Fe\n100.5,61\n101.5,62\n"] {
        assert!(folder.refusal("t.csv", table).contains("holds no spectra"), "{table}");
    }
}

#[test]
fn a_column_of_remarks_is_left_out_with_a_note() {
    let read =
        read(Folder::new().write("t.csv", "nm,Remarks,a\n400,ok,0.1\n410,ok,0.2\n")).unwrap();
    assert_eq!(read.sets[0].names(), ["a"]);
    assert!(read.notes[0].to_string().contains("Remarks"));
}

#[test]
fn only_a_header_states_the_scale() {
    let table =
        "nm,Reflectance (%),2% hematite,dark (fraction)\n400,0.8,0.8,0.008\n410,0.5,0.5,0.005\n";
    let spectra = read(Folder::new().write("t.csv", table)).unwrap().into_reflectance().unwrap();
    assert_eq!(spectra.values(), array![[0.008, 0.005], [0.8, 0.5], [0.008, 0.005]]);
}

#[test]
fn falling_positions_without_a_label_need_their_unit() {
    let (folder, table) = (Folder::new(), "name,10000,5000,4000\na,0.1,0.2,0.3\n");
    assert!(folder.refusal("t.csv", table).contains("--axis-unit"));
    let read = Reader::new().axis_unit(AxisUnit::Wavenumbers).read([folder.path()]).unwrap();
    assert_eq!(read.sets[0].wavelengths(), [1000.0, 2000.0, 2500.0]);
}

#[test]
fn a_unit_that_cannot_be_right_is_questioned() {
    for table in ["Wavelength (um),a\n400,0.1\n410,0.2\n", "nm,a\n0.4,0.1\n0.41,0.2\n"] {
        assert!(Folder::new().refusal("t.csv", table).contains("--axis-unit"), "{table}");
    }
}

#[test]
fn metadata_stay_text_and_no_data_markers_are_counted() {
    let table = "hole;name;Fe;400;410\n007;a;<0,01;-9999;0,2\n008;b;61,5;NA;-1,23e34\n";
    let read = read(Folder::new().write("t.csv", table)).unwrap();
    assert_eq!(read.notes[0].repair, Repair::NoData(2));
    let spectra = &read.sets[0];
    assert_eq!(spectra.holes().unwrap().text(0), "007");
    assert_eq!(
        spectra.column("fe").unwrap().values,
        ColumnValues::Text(vec!["<0.01".into(), "61.5".into()])
    );
    assert_eq!(spectra.values().map(|value| value.is_nan()), array![[true, false], [true, true]]);
}

#[test]
fn a_mistyped_value_or_wavelength_is_located() {
    let folder = Folder::new();
    assert!(
        folder
            .refusal("t.csv", "name,400,410\na,0.1,0.2\nb,0.1,O.2\n")
            .contains("line 3, column 410")
    );
    assert!(
        folder.refusal("t.csv", "nm,a\n400,0.1\n41O,0.2\n420,0.3\n").contains("line 3, column nm")
    );
    assert!(folder.refusal("t.csv", "name,400,41O,420\na,0.1,0.2,0.3\n").contains("41O"));
    assert!(folder.refusal("t.csv", "name,400,,420\na,0.1,0.2,0.3\n").contains("column 3"));
}

#[test]
fn counts_stay_apart_from_reflectance_through_both_writers() {
    let folder = Folder::new();
    let set = |quantity| {
        Spectra::new(vec![400.0, 410.0], array![[1.0, 0.5]]).unwrap().with_quantity(quantity)
    };
    let sets = [Quantity::Reflectance, Quantity::Counts, Quantity::Other].map(set);
    let (table, library) = (folder.path().join("t.csv"), folder.path().join("t.sli"));
    write_table(&table, &sets).unwrap();
    assert_eq!(read(&table).unwrap().sets, sets);
    for set in sets {
        write_library(&library, &set).unwrap();
        assert_eq!(read(&library).unwrap().sets, [set]);
    }
}

#[test]
fn metadata_cannot_pass_for_a_band_or_a_name() {
    let folder = Folder::new();
    let column = |name| Column::of_numbers(name, vec![7.0]);
    let spectra =
        Spectra::new(vec![400.0, 410.0], array![[0.1, 0.2]]).unwrap().with_names(["=a"]).unwrap();
    let spectra = spectra.with_column(column("2200")).unwrap().with_column(column("name")).unwrap();
    write_table(folder.path().join("t.csv"), &[spectra]).unwrap();
    let back = read(folder.path()).unwrap().into_single().unwrap();
    assert_eq!(
        (back.wavelengths(), &*back.names()[0], back.columns().len()),
        (&[400., 410.][..], "=a", 2)
    );
}

#[test]
fn a_library_never_replaces_the_header_of_an_image() {
    let folder = Folder::new();
    folder.write("cube.img", [0]);
    folder.write("cube.hdr", "ENVI\n");
    let spectra = Spectra::new(vec![900.0], array![[0.5]]).unwrap();
    let refusal = write_library(folder.path().join("cube.sli"), &spectra).unwrap_err();
    assert!(refusal.to_string().contains("another file"), "{refusal}");
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn both_writers_read_back_exactly(
        steps in prop::collection::vec(0.01..300.0, 2..20),
        cells in prop::collection::vec(-1.0..2.0, 60),
        rows in 1..4_usize,
    ) {
        let wavelengths: Vec<f64> = steps.iter().scan(350.0, |nm, step: &f64| { *nm += step; Some(*nm) }).collect();
        let values = Array2::from_shape_fn((rows, steps.len()), |(row, band)| cells[20 * row + band]);
        let (folder, spectra) = (Folder::new(), Spectra::new(wavelengths, values).unwrap());
        write_table(folder.path().join("a.csv"), std::slice::from_ref(&spectra)).unwrap();
        write_library(folder.path().join("b.sli"), &spectra).unwrap();
        for name in ["a.csv", "b.sli"] {
            prop_assert_eq!(&read(folder.path().join(name)).unwrap().sets[0], &spectra);
        }
    }
}

#[test]
fn each_column_of_wavelengths_serves_the_spectra_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    std::fs::write(&path, "wl,a,wl.1,b\n400,0.1,405,0.4\n410,0.2,415,0.5\n420,0.3,,\n").unwrap();
    let sets = read(&path).unwrap().sets;
    let axes: Vec<_> = sets.iter().map(Spectra::wavelengths).collect();
    assert_eq!(axes, [&[400.0, 410.0, 420.0][..], &[405.0, 415.0]]);
    assert_eq!(sets[1].values(), array![[0.4, 0.5]]);
}

#[test]
fn stacked_spectra_are_told_apart_by_all_their_labels_or_refused() {
    let folder = Folder::new();
    let table = "name,depth,nm,R\nH,5,400,0.1\nH,5,410,0.2\nH,6,400,0.3\nH,6,410,0.4\n";
    let spectra = folder.read("t.csv", table);
    assert_eq!(spectra.values(), array![[0.1, 0.2], [0.3, 0.4]]);
    assert_eq!(spectra.depths(), Some(&[5.0, 6.0][..]));
    for table in [
        "nm,R\n400,0.1\n410,0.2\n400,0.3\n410,0.4\n",
        "name,nm,R\nH,400,0.1\nH,410,0.2\nH,400,0.3\nH,410,0.4\n",
    ] {
        assert!(folder.refusal("t.csv", table).contains("repeat"), "{table}");
    }
}

#[test]
fn what_is_labelled_as_something_else_is_not_taken_for_reflectance() {
    let folder = Folder::new();
    for (header, quantity) in [
        ("Abs", Quantity::Absorbance),
        ("log(1/R)", Quantity::Absorbance),
        ("%T", Quantity::Transmittance),
        ("Kubelka-Munk", Quantity::Other),
        ("Emissivity", Quantity::Other),
        ("Radiance (W/m2/sr/nm)", Quantity::Radiance),
        ("Abs. reflectance", Quantity::Unstated),
        ("T", Quantity::Unstated),
    ] {
        let spectra = folder.read("t.csv", format!("nm,{header}\n400,0.1\n410,0.2\n"));
        assert_eq!(spectra.quantity(), quantity, "{header}");
    }
    let spectra = folder.read("t.csv", "Wavelength,a\n(cm-1),(-)\n4000,0.2\n5000,0.1\n");
    assert_eq!(spectra.wavelengths(), [2000.0, 2500.0]);
}

#[test]
#[ignore = "needs python3 with Spectral Python"]
fn spectral_python_reads_our_libraries() {
    const SCRIPT: &str = "import sys; from spectral.io import envi; l = envi.open(sys.argv[1]); \
        print(l.names, l.bands.centers, l.bands.bandwidths, l.bands.band_unit, l.spectra.tolist())";
    let folder = Folder::new();
    let table = folder.write("t.csv", "nm,fwhm,red ochre,007\n400.5,8,0.125,0.5\n410,9,0.25,\n");
    let library = folder.path().join("t.sli");
    Conversion::new(Reader::new()).prepare([table]).unwrap().write(&library).unwrap();
    let mut python = std::process::Command::new("python3");
    let output = python.args(["-c", SCRIPT]).arg(library.with_extension("hdr")).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        "['red ochre', '007'] [400.5, 410.0] [8.0, 9.0] Nanometers [[0.125, 0.25], [0.5, nan]]",
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn an_empty_corner_between_numbers_is_settled_by_their_size_or_refused() {
    let folder = Folder::new();
    for table in [",101,102\n400,0.1,0.3\n410,0.2,0.4\n", ",400,410\n101,0.1,0.2\n102,0.3,0.4\n"] {
        let spectra = folder.read("t.csv", table);
        assert_eq!(spectra.names(), ["101", "102"], "{table}");
        assert_eq!(spectra.values(), array![[0.1, 0.2], [0.3, 0.4]], "{table}");
    }
    let either = folder.write("t.csv", ",1001,1002\n400,0.1,0.3\n410,0.2,0.4\n");
    assert!(read(either).unwrap_err().to_string().contains("empty corner"));
}

#[test]
fn rows_under_a_header_of_columns_are_metadata_but_a_mistyped_wavelength_is_not() {
    let table =
        "Wavelength (nm);a;b\nrock;BIF;shale\nDepth;1,5;2,5\nFe2O3;61;\n400;0,1;0,4\n410;0,2;0,5\n";
    let spectra = Folder::new().read("a.csv", table);
    assert_eq!(spectra.values(), array![[0.1, 0.2], [0.4, 0.5]]);
    assert_eq!((&*spectra.names()[1], spectra.depths()), ("b", Some(&[1.5, 2.5][..])));
    assert_eq!(spectra.column("rock").unwrap().text(1), "shale");
    assert_eq!(spectra.column("Fe2O3").unwrap().number(0), Some(61.0));
    let mistyped = "wavelength,a\n4OO,0.1\n410,0.2\n420,0.3\n";
    assert!(Folder::new().refusal("a.csv", mistyped).contains("line 2"));
    let mixed = "name,400,410\na,0.1,20%\n";
    assert!(Folder::new().refusal("a.csv", mixed).contains("band 400 has none"));
}
