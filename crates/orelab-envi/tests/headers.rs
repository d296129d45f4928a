//! Headers as other programs and people write them.

use orelab_envi::{ByteOrder, DataType, Dataset, Error, Header, Interleave, Layout};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const UNTIDY: &str = "ENVI
; made in the field
Description = {  two lines, with = and {braces}
  in them }  \t
SAMPLES= 4
Lines   =2 ; so far
bands = 3
sensor type =
band names = { }
Data  Type = 12
Interleave = BIL
Wavelength Units = Micrometres
wavelength = {   \t
 1.001, 2.2,
; a noisy one
 2.3, }
fwhm =
{0.01, 0.01, 0.02}
bbl = {1.0, 1.0, 0.0}
";

fn with(line: &str) -> Header {
    Header::parse(&format!("{UNTIDY}{line}")).unwrap()
}

#[test]
fn an_untidy_header_parses_with_defaults() {
    for ending in ["\n", "\r\n", "\r"] {
        let header = Header::parse(&UNTIDY.replace('\n', ending)).unwrap();
        let layout = Layout { interleave: Interleave::Bil, ..Layout::new(4, 2, 3, DataType::U16) };
        assert_eq!(header.layout(), Ok(layout));
        assert!(Header::new(&layout).to_string().contains("\nbyte order = 0\n"));
        assert_eq!(header.wavelengths_nm(), Ok(Some(vec![1001.0, 2200.0, 2300.0])));
        assert_eq!(header.fwhm_nm(), Ok(Some(vec![10.0, 10.0, 20.0])));
        assert_eq!(header.good_bands(), Ok(Some(vec![true, true, false])));
        assert_eq!((header.get("sensor type"), header.list("band names")), (None, None));
        assert_eq!(Header::parse(&header.to_string()), Ok(header));
    }
}

#[test]
fn a_missing_or_wrong_key_is_named() {
    for key in ["samples", "lines", "bands", "data  type", "interleave"] {
        let header = Header::parse(&UNTIDY.to_lowercase().replace(key, "other")).unwrap();
        let message = header.layout().unwrap_err().to_string();
        assert!(message.contains(&format!("no `{}`", key.replace("  ", " "))), "{message}");
    }
    for line in
        ["data type = 6", "lines = -1", "bands = 0", "byte order = 2", "file compression = 1"]
    {
        let message = with(line).layout().unwrap_err().to_string();
        assert!(message.contains(line.split(" =").next().unwrap()), "{message}");
    }
    let commas = with("wavelength = {1,1, 2,2, 2,3}").wavelengths_nm().unwrap_err();
    assert!(commas.to_string().contains("6 values for 3 bands"));
    let unclosed = Header::parse("ENVI\n\nbbl = {1,\n1").unwrap_err();
    assert!(unclosed.to_string().starts_with("line 3"));
}

#[test]
fn wavelengths_come_in_nanometres() {
    let read = |unit: &str, list: &str| {
        with(&format!("wavelength units = {unit}\nwavelength = {{{list}}}")).wavelengths_nm()
    };
    let expected = Ok(Some(vec![500.0, 1000.0, 2500.0]));
    assert_eq!(read("Unknown", "0.5, 1, 2.5"), expected);
    assert_eq!(read("Unknown", "500, 1000, 2500"), expected);
    assert_eq!(read("Wavenumber", "20000, 10000, 4000"), expected);
    assert_eq!(read("Unknown", "1, 2, 3"), Ok(None));
    assert!(read("Unknown", "0.5, 1000, 2500").is_err());
    assert!(read("nm", "500, nan, 2500").is_err());
}

#[test]
fn either_file_opens_the_data_set_unless_it_is_cut_short() {
    let layout = Layout { header_offset: 2, ..Layout::new(2, 2, 1, DataType::I16) };
    for names in
        [["a.hdr", "a.img"], ["a.sli.hdr", "a.sli"], ["a.1.hdr", "a.1"], ["a.HDR", "a.DAT"]]
    {
        let folder = tempfile::tempdir().unwrap();
        let [header, data] = names.map(|name| folder.path().join(name));
        std::fs::write(&header, format!("\u{feff}{}", Header::new(&layout))).unwrap();
        assert!(matches!(Dataset::open(&header), Err(Error::NoData { .. })));
        std::fs::write(&data, [0; 9]).unwrap();
        assert!(matches!(
            Dataset::open(&data),
            Err(Error::Truncated { claimed: 10, found: 9, .. })
        ));
        std::fs::write(&data, [0; 10]).unwrap();
        assert_eq!(Dataset::open(&header).unwrap().data_path, data);
        assert_eq!(Dataset::open(&data).unwrap().header_path, header);
    }
}

#[test]
fn an_absurd_size_does_not_overflow() {
    let layout = with("samples = 4e18\nlines = 4e18\nbands = 4e18").layout();
    assert!(layout.is_err() || layout.is_ok_and(|layout| layout.file_size() == u128::MAX));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_names_are_written_without_harm(names in prop::collection::vec("[a-c{},;= \n]{0,30}", 2..20)) {
        let layout = Layout { byte_order: ByteOrder::Big, ..Layout::new(3, 2, 1, DataType::F64) };
        let mut header = Header::new(&layout);
        header.set_list("spectra names", &names).set("last", 1);
        let read = Header::parse(&header.to_string()).unwrap();
        prop_assert_eq!(read.list("spectra names").unwrap().len(), names.len());
        prop_assert_eq!(read.get("last"), Some("1"));
        prop_assert_eq!(read.layout(), Ok(layout));
    }
}

#[test]
fn wavelengths_are_found_in_band_names_as_gdal_writes_them() {
    let centres = |names: [&str; 2]| {
        let mut header = Header::new(&Layout::new(1, 1, 2, DataType::U8));
        header.set_list("band names", names).wavelengths_nm().unwrap()
    };
    assert_eq!(centres(["450.5 Nanometers", "Red (x) (650 Nanometers)"]), Some(vec![450.5, 650.0]));
    assert_eq!(centres(["0.45 Micrometers", "2.2 Micrometers"]), Some(vec![450.0, 2200.0]));
    assert_eq!(centres(["450 Nanometers", "Band 2"]), None);
}
