use std::ops::ControlFlow;

use orelab_core::Monitor;
use orelab_envi::Interleave;
use orelab_raster::{Band, Error, Georeference, Image, Output, Precision, Scale, open};

use crate::cubes::write_cube;
use crate::{assert_refused, pattern, streamed};

fn copy(image: &Image, output: &Output, monitor: Monitor<'_>) -> Result<Vec<usize>, Error> {
    image.map_tiles(output, monitor, |tile, mut mapped| {
        mapped.assign(&tile.values);
        Ok(tile.window.row)
    })
}

#[test]
fn both_formats_keep_values_bands_and_position() {
    let folder = tempfile::tempdir().unwrap();
    let values = pattern((3, 4, 2)) / 251.0;
    let named = Band { name: "Fe <µ> & \"Cu\"".into(), fwhm: Some(9.5), ..Band::at(900.5) };
    let bands = [named, Band { good: false, fwhm: Some(10.0), ..Band::at(1400.0) }];
    let (sin, cos) = (-2_f64).sin_cos();
    let places = [
        Georeference::north_up([5e5, 7e6], 30.0, Some(7850)),
        Georeference::north_up([118.5, -22.25], 1e-4, Some(4326)),
        Georeference::new([10.0, 2.0, 0.0, 20.0, 0.0, 3.0], None),
        Georeference::new([5e5, cos, sin, 4e6, sin, -cos], Some(26912)),
    ];
    for (name, place) in
        ["a.tif", "a.img"].iter().flat_map(|name| places.iter().map(move |p| (name, p)))
    {
        let output = Output::new(folder.path().join(name), bands.clone());
        output.precision(Precision::Double).reflectance().write(&values, Some(place)).unwrap();
        let image = open(folder.path().join(name)).unwrap();
        assert_eq!((image.bands(), image.scale()), (&bands[..], Scale::Reflectance));
        assert_eq!(streamed(&image.stored()), values);
        let read = image.georeference().unwrap();
        assert_eq!(read.epsg(), place.epsg());
        assert!(read.transform().iter().zip(place.transform()).all(|(a, b)| (a - b).abs() < 1e-14));
    }
}

#[test]
fn a_map_is_the_same_on_any_number_of_threads() {
    let (folder, values) = (tempfile::tempdir().unwrap(), pattern((130, 9000, 2)));
    let image = open(write_cube(folder.path(), &values, Interleave::Bil, "")).unwrap();
    let path = folder.path().join("map.tif");
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let rows =
            pool.install(|| copy(&image, &Output::new(&path, ["a", "b"]), Monitor::default()));
        (rows.unwrap(), std::fs::read(&path).unwrap())
    };
    assert!(on_threads(1) == on_threads(3));
    assert_eq!(streamed(&open(&path).unwrap()), values);
}

#[test]
fn a_failed_map_leaves_every_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let more = "map info = {Mine Grid, 1, 1, 0, 0, 1, 1}";
    let image =
        open(write_cube(folder.path(), &pattern((2, 2, 1)), Interleave::Bsq, more)).unwrap();
    let to = |name| Output::new(folder.path().join(name), ["a"]);
    let listing = || {
        let files = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        files
            .map(|path| (std::fs::read(&path).unwrap(), path))
            .collect::<std::collections::BTreeSet<_>>()
    };
    copy(&image, &to("earlier.img"), Monitor::default()).unwrap();
    let before = listing();
    for (name, words) in [
        ("cube.dat", "is an input"),
        ("cube.img", "cube.hdr describes"),
        ("cube.hdr", "cube.hdr describes"),
        ("earlier.dat", "earlier.hdr describes"),
        ("map.png", ".tif for GeoTIFF"),
        ("map.tif", "write ENVI (.img) instead"),
    ] {
        assert_refused(copy(&image, &to(name), Monitor::default()), words);
    }
    assert_refused(
        copy(&image, &to("earlier.img"), Monitor::new(&|_| ControlFlow::Break(()))),
        "cancelled",
    );
    let skewed = Georeference::new([0.0, 1.0, 0.5, 0.0, 0.0, -1.0], None);
    assert_refused(to("skewed.img").write(&pattern((1, 1, 1)), Some(&skewed)), "skewed or rotated");
    assert_refused(to("empty.tif").write(&pattern((0, 1, 1)), None), "pixels a side");
    assert_eq!(listing(), before);
}
