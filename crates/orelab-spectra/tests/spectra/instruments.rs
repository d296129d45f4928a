use ndarray::array;
use orelab_spectra::{Error, Quantity, Reader, Repair, Resampler, Sensor, read};

use crate::files::*;

#[test]
fn an_asd_file_labelled_reflectance_holds_counts_and_a_described_reference() {
    for version in ["as2", "as5", "as6", "as7", "as8"] {
        let spectra = Folder::new().read("a.asd", asd(version, 1, 200.0, Some((0xffff, 400.0))));
        assert_eq!(spectra.quantity(), Quantity::Reflectance);
        assert_eq!(spectra.values(), array![[0.5, 0.5, 0.5]]);
        assert_eq!(spectra.raw_target().unwrap()[[0, 2]], 200.0);
        assert_eq!(spectra.white_reference().unwrap()[[0, 2]], 400.0);
        assert_eq!(spectra.splices(), [1000.0]);
        assert_eq!(spectra.column("comment").unwrap().text(0), "outcrop");
    }
}

#[test]
fn an_asd_file_without_a_reference_is_reflectance_only_in_version_1() {
    let folder = Folder::new();
    let old = folder.read("site.003", asd("ASD", 1, 0.25, None));
    assert_eq!((old.quantity(), &*old.names()[0]), (Quantity::Reflectance, "site.003"));
    let counts = folder.read("a.asd", asd("as7", 2, 200.0, Some((0, 400.0))));
    assert_eq!((counts.quantity(), counts.values()[[0, 0]]), (Quantity::Counts, 200.0));
    assert!(matches!(counts.into_reflectance(), Err(Error::NotReflectance { .. })));
}

#[test]
fn the_scale_of_a_sed_file_follows_its_header_and_not_its_magnitudes() {
    let read = |name: &str, a: &str, b: &str| {
        let text = format!("Data:\r\nWvl\t{name}\r\n350,0\t{a}\r\n351,0\t{b}\r\n");
        Folder::new().read("a.sed", text).into_values()
    };
    assert_eq!(read("Reflect. %", "0.8", "45.0"), array![[0.008, 0.45]]);
    assert_eq!(read("Reflect. %", "0,8", "0,5"), array![[0.008, 0.005]]);
    assert_eq!(read("Reflect. [1.0]", "0.008", "0.45"), array![[0.008, 0.45]]);
}

#[test]
fn a_sed_file_keeps_its_written_ratio_and_both_signals() {
    let spectra = Folder::new().read("a.sed", SED);
    assert_eq!(spectra.values(), array![[0.008, 0.45, 0.5]]);
    assert_eq!(spectra.raw_target().unwrap(), array![[2.0, 120.0, 130.0]]);
    let radiance =
        Folder::new().read("a.sed", "Data:\nWvl\tRad. (Ref.)\tRad. (Target)\n400 1 0.5\n");
    assert_eq!((radiance.quantity(), radiance.values()[[0, 0]]), (Quantity::Radiance, 0.5));
}

#[test]
fn overlapping_detectors_are_kept_until_merged_and_the_merge_is_noted() {
    let folder = Folder::new();
    let kept = folder.read("a.sig", SIG);
    assert_eq!(kept.wavelengths(), [990., 1000., 1010., 1000., 1010., 1020.]);
    let refusal = Resampler::new(kept.wavelengths(), &Sensor::aster()).unwrap_err();
    assert!(matches!(refusal, Error::UnorderedBands { band: 3, .. }));

    assert!(read(folder.path()).unwrap().sets[0].raw_target().is_none());
    let merged =
        Reader::new().merge_overlaps(true).raw_signals(true).read([folder.path()]).unwrap();
    assert_eq!(merged.notes[0].repair, Repair::OverlapsMerged { cuts: vec![1005.0], dropped: 2 });
    assert_eq!(merged.sets[0].values(), array![[0.1, 0.2, 0.5, 0.6]]);
    assert_eq!(merged.sets[0].raw_target().unwrap(), array![[10., 20., 50., 60.]]);
}

#[test]
fn ecostress_becomes_ascending_nanometres_and_fractions() {
    let spectra = Folder::new().read("a.txt", ECOSTRESS);
    assert_eq!(spectra.names(), ["Ochre X-1"]);
    assert_eq!(spectra.wavelengths(), [351.0, 2200.0, 2210.0]);
    assert_eq!(spectra.values(), array![[0.005, 0.4, 0.5]]);
    assert_eq!(spectra.column("origin").unwrap().text(0), "A hill, and its foot");
}

#[test]
fn a_deleted_usgs_channel_never_enters_a_sum() {
    let text = "USGS Digital Spectral Library splib06a\n------\nClay  AREF\ncopy\n\
        2.19 0.4 0\n2.20 -1.23e34 0\n2.21 0.4 0\n-1.23e34 0.9 0\n";
    let spectra = Folder::new().read("a.asc", text);
    assert_eq!(spectra.wavelengths(), [2190.0, 2200.0, 2210.0]);
    let plan = Resampler::new(spectra.wavelengths(), &Sensor::gaussian(&[2200.], &[20.]).unwrap());
    let plan = plan.unwrap();
    assert!(plan.apply(spectra.values()).unwrap()[[0, 0]].is_nan());
    let lenient = plan.min_coverage(0.25).unwrap().apply(spectra.values()).unwrap();
    approx::assert_abs_diff_eq!(lenient[[0, 0]], 0.4, epsilon = 1e-15);
}

#[test]
fn splib07_finds_its_wavelengths_one_folder_up() {
    let folder = Folder::new();
    let clay = " splib07a Record=9: Clay X1   BECKb AREF\n 2.5e-001\n-1.23e+034\n";
    let name = "minerals/splib07a_Clay_X1_BECKb_AREF.txt";
    assert!(folder.refusal(name, clay).contains("splib07a_Wavelengths_BEC*.txt"));
    let record = |title: &str, values: &str| format!(" splib07a Record=1: {title}\n{values}");
    folder.write("splib07a_Wavelengths_ASD.txt", record("Wavelengths ASD", "1.0\n2.0\n"));
    folder.write(
        "splib07a_Wavelengths_BECK.txt",
        record("Wavelengths BECK", "3.4999999e-001\n2.4990001\n"),
    );
    folder.write("splib07a_Bandpass_BECK.txt", record("Bandpass (FWHM)", "0.008\n0.01\n"));
    let spectra = folder.read(name, clay);
    assert_eq!(spectra.names(), ["Clay_X1_BECKb"]);
    assert_eq!((spectra.wavelengths(), spectra.fwhm()), (&[350., 2499.][..], Some(&[8., 10.][..])));
    assert!(spectra.values()[[0, 1]].is_nan());
}

#[test]
fn jcamp_forms_agree() {
    let folder = Folder::new();
    let compressed = folder.read("a.jdx", JCAMP);
    assert_eq!(compressed.values(), array![[5., 6., 7., 7., 7., -1.5, 2.5]]);
    assert_eq!(compressed.wavelengths()[1], 410.0);
    for plain in [
        "400 10 12 14 14\n440 1.4E+01 -3 5",
        "400+10+12+14+14+14-3+5",
        "400A0A2A4UcE",
        "400,10,12,14,14,14,-3,5",
    ] {
        let text = JCAMP.replace("400A0KT%\n430A4TcQ\n460E", plain);
        assert_eq!(folder.read("a.jdx", text), compressed, "{plain}");
    }
    assert!(folder.refusal("a.jdx", JCAMP.replace("430A4", "430A5")).contains("line 10"));
}

#[test]
fn wavenumbers_become_ascending_nanometres() {
    let text = "##TITLE=\n##XUNITS=1/CM\n##YUNITS=TRANSMITTANCE\n##XYPOINTS=(XY..XY)\n\
        1000, 0.1; 4000, 0.4\n##END=\n";
    let spectra = Folder::new().read("film.dx", text);
    assert_eq!((spectra.wavelengths(), spectra.values()[[0, 0]]), (&[2500., 10_000.][..], 0.4));
    assert_eq!((spectra.quantity(), &*spectra.names()[0]), (Quantity::Transmittance, "film"));
}

#[test]
fn a_viewspec_export_without_a_white_reference_is_not_reflectance() {
    let export = |compared: &str| {
        let text = format!(
            "\r\nText conversion of header file a\r\n\0\0\r\nJoin between VNIR and SWIR1 was 1000 nm\r\n\
             Data is {compared} to a white reference\r\n\r\nWavelength,sky.asd\r\n350, 0.2 \r\n351, 0.3 \r\n"
        );
        Folder::new().read("a.csv", text)
    };
    assert_eq!(export("not compared").quantity(), Quantity::Other);
    let spectra = export("compared").into_reflectance().unwrap();
    assert_eq!((spectra.names(), spectra.splices()), (&["sky".to_owned()][..], &[1000.0][..]));
}

#[test]
fn an_envi_library_applies_its_scale_bad_bands_and_byte_order() {
    let folder = Folder::new();
    folder.write("a.sli", [0x13, 0x88, 0xff, 0xff, 0, 1]);
    let header = "ENVI\nfile type = ENVI Spectral Library\nsamples = 3\nlines = 1\nbands = 1\n\
        data type = 2\nbyte order = 1\nreflectance scale factor = 10000\ndata ignore value = -1\n\
        wavelength = {0.9, 1.0, 1.1}\nbbl = {1, 1, 0}\n";
    let spectra = folder.read("a.hdr", header);
    assert_eq!(spectra.values().map(|v| v.to_string()), array![["0.5", "NaN", "NaN"]]);
    let whole_folder = read(folder.path()).unwrap();
    assert_eq!(
        (whole_folder.count(), whole_folder.files.len(), whole_folder.notes.len()),
        (1, 2, 0)
    );
}

#[test]
fn a_tsg_data_set_gives_depths_hole_mask_and_classes_in_chunks_of_any_size() {
    let (folder, (header, data)) = (Folder::new(), tsg(150));
    folder.write("a.bip", data);
    let whole = folder.read("a.tsg", header);
    assert_eq!(whole.wavelengths(), [380.0, 384.0, 388.0]);
    assert_eq!((&*whole.names()[149], whole.depths().unwrap()[149]), ("DH 7_149", 149.5));
    assert_eq!(whole.holes().unwrap().text(0), "DH 7");
    assert_eq!(whole.usable().unwrap()[..3], [true, false, true]);
    assert_eq!([0, 1].map(|row| whole.column("Mineral").unwrap().text(row)), ["Hematite", ""]);
    assert!(whole.values()[[0, 2]].is_nan());

    let chunks: Vec<_> = Reader::new().chunks([folder.path()], 70).map(Result::unwrap).collect();
    assert_eq!(chunks.iter().map(|chunk| chunk.len()).collect::<Vec<_>>(), [70, 70, 10]);
    assert_eq!(format!("{:?}", chunks[2]), format!("{:?}", whole.filter(|row| row >= 140)));
}
