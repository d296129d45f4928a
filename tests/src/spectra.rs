//! Reading, converting and resampling spectra.

use std::path::PathBuf;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orelab::spectra::{
    ColumnValues, Quantity, Reader, Repair, RowWeight, Sensor, Spectra, Unit, read,
};
use orelab::table::Table;

use crate::support::{Scratch, data};

const MINERALS: &str = "endmembers/minerals_350-2500nm_1nm.csv";

fn single(relative: &str) -> Spectra {
    read(data(relative)).unwrap().into_single().unwrap()
}

/// A table's cells by column name: as text, and as numbers.
struct Expected(Table);

impl Expected {
    fn read(relative: &str) -> Self {
        Self(Table::read(data(relative)).unwrap())
    }

    fn rows(&self) -> std::ops::Range<usize> {
        0..self.0.row_count()
    }

    fn text(&self, row: usize, column: &str) -> &str {
        self.0.column(column).unwrap().text(row)
    }

    fn number(&self, row: usize, column: &str) -> f64 {
        self.0.column(column).unwrap().optional_numbers().unwrap()[row]
    }
}

#[test]
fn convert_names_the_unit_option_and_leaves_no_output() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "nm,ochre\n900,45\n910,50\n");
    assert!(scratch.exits_with(1, "convert in.csv -o out.csv").contains("--unit"));
    assert!(!scratch.path("out.csv").exists());
    scratch.run("convert in.csv --unit percent -o out.csv");
    assert_eq!(scratch.read("out.csv"), "name,900,910\nochre,0.45,0.5\n");
    scratch.run("convert 'in.csv#ochre' --unit 1000 --grid 905:905:1 -o out.csv");
    assert_eq!(scratch.read("out.csv"), "name,905\nochre,0.0475\n");
    scratch.exits_with(2, "convert in.csv --unit feet -o out.csv");
    scratch.exits_with(2, "convert in.csv --grid 900:800:1 -o out.csv");
}

#[test]
fn convert_replaces_no_input_nor_the_header_of_one() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "name,900,910\na,0.1,0.2\n");
    scratch.run("convert in.csv -o library.sli");
    for line in [
        "convert . -o in.csv",
        "convert library.sli -o library.hdr",
        "convert library.hdr -o library.sli",
    ] {
        assert!(scratch.exits_with(1, line).contains("is an input"), "{line}");
    }
}

#[test]
fn convert_says_that_it_merged_detectors() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "name,990,1000,1010,1000,1010,1020\na,1,0.2,0.3,0.4,0.5,0.6\n");
    assert!(
        scratch.run("convert in.csv -o out.csv").contains("overlapping detectors at 1005.0 nm")
    );
    assert_eq!(scratch.read("out.csv"), "name,990,1000,1010,1020\na,1,0.2,0.5,0.6\n");
}

#[test]
#[ignore = "needs the real data"]
fn instrument_files_match_other_readers() {
    let expected = Expected::read("instruments/expected.csv");
    for row in expected.rows() {
        let (file, what) = (expected.text(row, "file"), expected.text(row, "quantity"));
        let spectra = Reader::new()
            .raw_signals(true)
            .read([data("instruments").join(file)])
            .unwrap()
            .sets
            .remove(0);
        let values = match what {
            "stored spectrum" => spectra.raw_target().unwrap_or(spectra.values()),
            "stored reference" => spectra.white_reference().unwrap(),
            _ => spectra.values(),
        };
        let mut values = values.row(usize::from(file.ends_with(".sli"))).to_vec();
        let ends = ["first_x", "last_x"].map(|end| match expected.number(row, end) {
            x if what.contains("1/CM") => 1e7 / x,
            x if x < 100.0 => 1e3 * x,
            x => x,
        });
        let mut wavelengths = spectra.wavelengths().to_vec();
        if ends[0] > ends[1] {
            values.reverse();
            wavelengths.reverse();
        }
        assert_eq!(values.len() as f64, expected.number(row, "bands"), "{file}");
        assert_relative_eq!(
            [wavelengths[0], wavelengths[values.len() - 1]][..],
            ends[..],
            max_relative = 1e-6
        );

        let in_percent = file.contains("percent")
            || file.ends_with(".sig")
            || what.contains("percent")
            || file.contains("oceanoptics");
        for cell in ["a", "b", "c"] {
            let found = values[expected.number(row, &format!("index_{cell}")) as usize];
            let wanted = expected.number(row, &format!("value_{cell}"))
                / if in_percent { 100.0 } else { 1.0 };
            let both_missing = found.is_nan() && (wanted.is_nan() || wanted < -1e30);
            assert!(
                both_missing || (found - wanted).abs() <= 1e-9 * wanted.abs(),
                "{file}, {what}: {found} for {wanted}"
            );
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn twins_agree_and_signals_are_not_reflectance() {
    let instrument = |file: &str| single(&format!("instruments/{file}"));
    let export = instrument("viewspec/ribb00003_semicolon_no_header.asd.txt");
    assert_abs_diff_eq!(
        instrument("asd/v7_ribb00003.asd").values(),
        export.values(),
        epsilon = 1e-12
    );
    let german = instrument("sig/hr1024i_german_decimal_comma.sig");
    assert_eq!(german.values(), instrument("sig/hr1024i_english_twin.sig").values());
    for file in [
        "asd/v7_with_calibration_blocks.asd",
        "sed/psr_plus3500_dn_only_no_reflectance.sed",
        "viewspec/gravel_raw_tab_header.tsv",
        "viewspec/sky_irradiance_comma_header.csv",
    ] {
        assert!(instrument(file).into_relative_reflectance().is_err(), "{file}");
    }
}

#[test]
#[ignore = "needs the real data"]
fn whole_folders_open_passing_over_only_what_is_not_spectra() {
    for (folder, count, skipped) in [
        ("instruments", 543, 3),
        ("endmembers", 78, 2),
        ("core", 1125, 7),
        ("calibration", 1329, 2),
    ] {
        let read = read(data(folder)).unwrap();
        assert_eq!(read.count(), count, "{folder}");
        let notes: Vec<_> =
            read.notes.iter().map(|note| (note.repair.clone(), note.files.len())).collect();
        assert_eq!(notes, [(Repair::Skipped, skipped)], "{:?}", read.notes);
    }
}

#[test]
#[ignore = "needs the real data"]
fn library_files_match_their_index_and_the_tidy_table() {
    let (index, tidy) = (Expected::read("endmembers/index.csv"), single(MINERALS));
    for row in index.rows() {
        let native = single(&format!("endmembers/{}", index.text(row, "source_file")));
        let deleted = native.values().iter().filter(|value| value.is_nan()).count();
        assert_eq!(native.wavelengths().len() as f64, index.number(row, "native_channels"));
        assert_eq!(deleted as f64, index.number(row, "deleted_channels"));
        assert_eq!(tidy.names()[row], index.text(row, "column"));
        let wanted =
            ["reflectance_750nm", "reflectance_1650nm"].map(|column| index.number(row, column));
        // The table's Beckman columns come from USGS's oversampled edition, not from these files.
        assert_abs_diff_eq!(
            [400, 1300].map(|band| tidy.values()[[row, band]])[..],
            wanted[..],
            epsilon = 1e-3
        );

        let found = native.resample(&Sensor::points(&[750.0, 1650.0])).unwrap().into_values();
        assert_abs_diff_eq!(found.as_slice().unwrap(), &wanted[..], epsilon = 5.1e-5);
    }
}

#[test]
#[ignore = "needs the real data"]
fn tsg_spectra_and_scalars_match_pytsg() {
    let expected = Expected::read("core/expected.csv");
    for row in expected.rows() {
        let bip = PathBuf::from(expected.text(row, "file"));
        let core = single(&format!("core/{}", bip.with_extension("tsg").display()));
        let ((rows, bands), values, nm) = (core.values().dim(), core.values(), core.wavelengths());
        let found = [
            rows as f64,
            bands as f64,
            nm[0],
            nm[bands - 1],
            values[[0, 0]],
            values[[10, 130]],
            values[[rows - 1, bands - 1]],
        ];
        let wanted: Vec<f64> =
            expected.0.names()[2..].iter().map(|name| expected.number(row, name)).collect();
        assert_relative_eq!(found[..], wanted[..], max_relative = 1e-7);

        let Some(stem) = expected.text(row, "file").strip_suffix("_tsg.bip") else { continue };
        for wanted in Expected::read(&format!("core/{stem}_scalars.csv")).0.columns().skip(1) {
            let found = core.column(wanted.name()).unwrap();
            for (sample, text) in wanted.texts().enumerate() {
                let close = |(a, b): (f64, f64)| (a - b).abs() <= 1e-7 * b.abs();
                // pytsg leaves the first class table's indices as numbers.
                let is_index = matches!(found.values, ColumnValues::Text(_))
                    && text.parse::<f64>().is_ok()
                    && !found.text(sample).is_empty();
                let same = found.text(sample) == text
                    || found.number(sample).zip(text.parse().ok()).is_some_and(close);
                assert!(
                    same || is_index,
                    "{stem} {} {sample}: {:?} for {text:?}",
                    wanted.name(),
                    found.text(sample)
                );
            }
        }
        let scalar = core.column("Depth (m)").unwrap();
        let depths: Vec<f64> = (0..rows).map(|sample| scalar.number(sample).unwrap()).collect();
        assert_abs_diff_eq!(core.depths().unwrap(), &depths[..], epsilon = 1e-5);
    }
}

#[test]
#[ignore = "needs the real data"]
fn tables_give_their_shapes_and_ask_for_a_unit_only_when_they_must() {
    for (file, shape, unit) in [
        ("core/csiro_iron_oxide_rich_380nm-25um.csv", (134, 1476), None),
        ("calibration/soil_nsw_geeves_391_reflectance.csv.gz", (391, 2151), None),
        (
            "calibration/soil_sao_paulo_460_reflectance_percent.csv.gz",
            (460, 830),
            Some(Unit::Percent),
        ),
        (
            "calibration/soil_metals_178_reflectance_percent.csv.gz",
            (178, 3001),
            Some(Unit::Percent),
        ),
        ("images/cuprite_aviris_594_pixels_swir.csv", (594, 50), Some(Unit::Scaled(1000.0))),
    ] {
        assert_eq!(single(file).into_reflectance().is_err(), unit.is_some(), "{file}");
        let spectra =
            Reader::new().unit(unit).read([data(file)]).unwrap().into_reflectance().unwrap();
        assert_eq!((spectra.values().dim(), spectra.quantity()), (shape, Quantity::Reflectance));
        assert!((0.1..0.7).contains(&spectra.values().mean().unwrap()), "{file}");
    }
    let cuprite = single("images/cuprite_aviris_594_pixels_swir.csv");
    assert_eq!(
        (&*cuprite.names()[0], cuprite.wavelengths()[0], cuprite.values()[[0, 0]]),
        ("alunite hill 1", 1990.8, 279.0)
    );
}

#[test]
#[ignore = "needs the real data"]
fn converted_core_reads_back_with_its_depths() {
    let scratch = Scratch::new();
    scratch.run("convert data/core/SWMB007d/SWMB007d_chips_tsg.tsg#10-20 -o chips.csv");
    let chips = read(scratch.path("chips.csv")).unwrap().into_single().unwrap();
    let wanted =
        single("core/SWMB007d/SWMB007d_chips_tsg.tsg").filter(|row| (10..20).contains(&row));
    assert_eq!(
        (chips.values(), chips.depths(), chips.usable()),
        (wanted.values(), wanted.depths(), wanted.usable())
    );
    assert_eq!(chips.holes().unwrap().text(0), "SWMB007d_Chips");
}

#[test]
#[ignore = "needs the real data"]
fn band_convolution_matches_the_usgs() {
    for (name, rows, tolerance) in [
        ("landsat8", RowWeight::Integrated, 1e-5),
        ("sentinel2", RowWeight::Integrated, 1e-5),
        ("landsat8", RowWeight::Equal, 1e-5),
        ("sentinel2", RowWeight::Equal, 1e-5),
        ("aster", RowWeight::Equal, 1e-3),
    ] {
        let sensor =
            Sensor::read(data(&format!("sensors/usgs_resampled/{name}_response_used.csv")), rows)
                .unwrap();
        let expected = Expected::read(&format!("sensors/usgs_resampled/{name}_band_values.csv"));
        let found = single(MINERALS).resample(&sensor).unwrap();
        let mut worst = 0.0_f64;
        for row in expected.rows() {
            let ours = found
                .names()
                .iter()
                .position(|name| name == expected.text(row, "spectrum"))
                .unwrap();
            for (band, value) in sensor.bands.iter().zip(found.values().row(ours)) {
                let wanted = expected.number(row, &band.name);
                assert_eq!(value.is_nan(), wanted.is_nan(), "{name} {} {row}", band.name);
                worst = worst.max((value - wanted).abs());
            }
        }
        println!("{name} {rows:?}: {worst:e}");
        assert!(worst < tolerance, "{name} {rows:?}: {worst}");
    }
}

#[test]
#[ignore = "needs the real data"]
fn built_in_sensors_are_as_near_the_full_curves_as_documented() {
    for (name, curves, largest) in [
        ("landsat8", "landsat8_oli", 0.0025),
        ("landsat9", "landsat9_oli2", 0.0025),
        ("sentinel2", "sentinel2a_msi", 0.0025),
        ("aster", "aster_vnir_swir", 0.015),
    ] {
        let built_in: Sensor = name.parse().unwrap();
        let mut full =
            Sensor::read(data(&format!("sensors/{curves}_rsr.csv")), RowWeight::Integrated)
                .unwrap();
        full.bands.retain(|band| built_in.bands.iter().any(|ours| ours.name == band.name));
        let [ours, theirs] = [built_in, full]
            .map(|sensor| single(MINERALS).resample(&sensor).unwrap().into_values());
        let mut errors: Vec<f64> = (ours - theirs).iter().map(|error| error.abs()).collect();
        errors.sort_by(f64::total_cmp);
        let (median, worst) = (errors[errors.len() / 2], errors[errors.len() - 1]);
        println!("{name}: median {median:.5}, largest {worst:.4}");
        assert!(worst < largest, "{name}: {worst}");
    }
}
