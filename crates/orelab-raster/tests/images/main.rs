//! Images that the tests write themselves.

mod cubes;
mod outputs;
mod tiffs;

use ndarray::{Array2, Array3};
use orelab_core::Monitor;
use orelab_raster::{Error, Image};

/// Whole numbers below 251 that differ along every axis.
fn pattern(shape: (usize, usize, usize)) -> Array3<f64> {
    Array3::from_shape_fn(shape, |(row, column, band)| {
        ((row * 31 + column * 7 + band * 3) % 251) as f64
    })
}

/// Every pixel, put together from streamed tiles.
fn streamed(image: &Image) -> Array3<f64> {
    let tiles = image.scan_tiles(Monitor::default(), |tile| Ok::<_, Error>(tile.clone())).unwrap();
    let mut values = Array3::zeros((image.height(), image.width(), image.bands().len()));
    for tile in tiles {
        for ((row, column), spectrum) in tile.window.pixels().zip(tile.values.rows()) {
            // Adding shows up a pixel that comes twice.
            values.slice_mut(ndarray::s![row, column, ..]).scaled_add(1.0, &spectrum);
        }
    }
    values
}

fn whole(image: &Image) -> Array2<f64> {
    image.read(image.window()).unwrap().values
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}
