use std::path::{Path, PathBuf};

use ndarray::{Array3, Axis, s};
use orelab_core::Monitor;
use orelab_envi::{ByteOrder, DataType, Header, Interleave, Layout};
use orelab_raster::{Scale, Window, is_image, open};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_refused, pattern, streamed, whole};

const INTERLEAVES: [Interleave; 3] = [Interleave::Bsq, Interleave::Bil, Interleave::Bip];

/// Big-endian 16-bit integers after five spare bytes, with `more` at the end of the header.
pub fn write_cube(
    folder: &Path,
    values: &Array3<f64>,
    interleave: Interleave,
    more: &str,
) -> PathBuf {
    let (lines, samples, bands) = values.dim();
    let plain = Layout::new(samples, lines, bands, DataType::I16);
    let layout = Layout { interleave, byte_order: ByteOrder::Big, header_offset: 5, ..plain };
    let axes = match interleave {
        Interleave::Bsq => [2, 0, 1],
        Interleave::Bil => [0, 2, 1],
        Interleave::Bip => [0, 1, 2],
    };
    let stored =
        values.view().permuted_axes(axes).into_iter().flat_map(|&v| (v as i16).to_be_bytes());
    std::fs::write(folder.join("cube.dat"), [9; 5].into_iter().chain(stored).collect::<Vec<_>>())
        .unwrap();
    std::fs::write(folder.join("cube.hdr"), format!("{}{more}", Header::new(&layout))).unwrap();
    folder.join("cube.dat")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_window_and_bands_of_any_interleave_read_back(
        shape in (1..9_usize, 1..600_usize, 1..20_usize),
        corner in (0..9_usize, 0..600_usize),
        picks in prop::collection::vec(0..20_usize, 1..12),
    ) {
        let (folder, values) = (tempfile::tempdir().unwrap(), pattern(shape));
        let (row, column) = (corner.0 % shape.0, corner.1 % shape.1);
        let window = Window { row, column, height: shape.0 - row, width: (shape.1 - column).div_ceil(2) };
        let picks: Vec<_> = picks.iter().map(|pick| pick % shape.2).collect();
        let part = values.slice(s![row.., column..column + window.width, ..]).select(Axis(2), &picks);
        for interleave in INTERLEAVES {
            let image = open(write_cube(folder.path(), &values, interleave, "")).unwrap();
            prop_assert_eq!(&streamed(&image), &values);
            let tile = image.select_bands(&picks).unwrap().read(window).unwrap();
            prop_assert!(tile.values.iter().eq(&part));
        }
    }
}

#[test]
fn a_cube_of_many_blocks_with_rows_longer_than_a_tile_is_covered_once() {
    let (folder, values) = (tempfile::tempdir().unwrap(), pattern((23, 2500, 60)));
    for interleave in INTERLEAVES {
        let image = open(write_cube(folder.path(), &values, interleave, "")).unwrap();
        assert_eq!(streamed(&image), values);
        let picked = image.scan_tiles(Monitor::default(), |tile| {
            let cells = tile.window.thinned(7).map(|(cell, pixel)| (cell, tile.values[[pixel, 4]]));
            Ok::<Vec<_>, orelab_raster::Error>(cells.collect())
        });
        let mut thinned = ndarray::Array2::from_elem((4, 358), f64::NAN);
        picked.unwrap().concat().into_iter().for_each(|(cell, value)| thinned[cell] = value);
        assert_eq!(thinned, values.slice(s![..;7, ..;7, 4]));
    }
}

#[test]
fn scale_ignore_value_and_bad_bands_apply_in_every_interleave() {
    let folder = tempfile::tempdir().unwrap();
    let values = Array3::from_shape_vec((1, 1, 3), vec![2500.0, -9999.0, 100.0]).unwrap();
    let gains = "data gain values = {0.5, 1, 1}\ndata offset values = {2, 0, 0}";
    let factor = "reflectance scale factor = 10000";
    for (stated, scale, first) in [
        ("", Scale::Unstated, 2500.0),
        (factor, Scale::Reflectance, 0.25),
        (gains, Scale::Calibrated, 1252.0),
        (&format!("{factor}\ndata gain values = {{1e-4, 1e-4, 1e-4}}"), Scale::Reflectance, 0.25),
    ] {
        for interleave in INTERLEAVES {
            let more = format!("data ignore value = -9999\nbbl = {{1, 1, 0}}\n{stated}");
            let image = open(write_cube(folder.path(), &values, interleave, &more)).unwrap();
            let read = whole(&image);
            assert_eq!((image.scale(), read[[0, 0]]), (scale, first));
            assert!(read[[0, 1]].is_nan() && read[[0, 2]].is_nan() && !image.bands()[2].good);
            assert_eq!(streamed(&image.stored()), values);
        }
    }
}

#[test]
fn coordinates_find_their_pixel_in_a_rotated_cube() {
    let (folder, values) = (tempfile::tempdir().unwrap(), pattern((4, 5, 1)));
    let more = "map info = {UTM, 1, 1, 1000, 2000, 10, 10, 12, North, WGS-84, rotation=90}";
    let image = open(write_cube(folder.path(), &values, Interleave::Bsq, more)).unwrap();
    assert_eq!(image.georeference().unwrap().epsg(), Some(32612));
    // Turned a quarter anticlockwise, columns run north and rows east.
    let found = image.pixel_at(1015.0, 2035.0).unwrap().unwrap();
    assert_eq!(
        (found.window.row, found.window.column, found.values[[0, 0]]),
        (1, 3, values[[1, 3, 0]])
    );
    for (x, y) in [(999.0, 2035.0), (1041.0, 2035.0), (f64::NAN, 2035.0)] {
        assert_eq!(image.pixel_at(x, y).unwrap(), None);
    }
}

#[test]
fn bad_files_and_requests_are_explained() {
    let folder = tempfile::tempdir().unwrap();
    let cube = |more| open(write_cube(folder.path(), &pattern((2, 3, 2)), Interleave::Bil, more));
    assert_refused(cube("lines = 4000000000"), "cut short");
    assert_refused(cube("wavelength = {400, 500, 600}"), "3 values for 2 bands");
    assert_refused(cube("map info = {UTM, 1, 1}"), "map info");
    assert_refused(cube("file type = ENVI Spectral Library"), "spectral library");
    assert_refused(open(folder.path()), "_MTL.txt");
    let image = cube("").unwrap();
    assert_refused(image.pixel(2, 0), "do not lie in its 2 by 3");
    assert_refused(image.pixel(0, usize::MAX), "do not lie in");
    assert_refused(image.select_bands(&[2]), "no band 2");
    assert_refused(image.pixel_at(0.0, 0.0), "not georeferenced");
}

#[test]
fn libraries_and_tables_are_not_taken_for_images() {
    let folder = tempfile::tempdir().unwrap();
    let cube = write_cube(folder.path(), &pattern((1, 1, 1)), Interleave::Bsq, "");
    std::fs::write(cube.with_extension("csv"), "x\n1").unwrap();
    assert!(is_image(&cube) && is_image(cube.with_extension("hdr")));
    assert!(!is_image(cube.with_extension("csv")) && !is_image(folder.path()));
    write_cube(
        folder.path(),
        &pattern((1, 1, 1)),
        Interleave::Bsq,
        "file type = ENVI Spectral Library",
    );
    assert!(!is_image(&cube));
}
