//! Training spectra from an image.

use std::collections::HashMap;

use ndarray::{Array2, ArrayRef2};
use orelab_spectra::{Column, Quantity, Spectra};
use rayon::prelude::*;

use super::{Cover, Ground, Result};
use crate::tally::Tally;

/// The spectra of the pixels under some samples.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampled {
    /// Reflectance on [`Ground::bands`], under the samples' names, with each pixel's `row` and
    /// `column`.
    pub spectra: Spectra,
    /// A number for each spectrum's pixel. Samples in one pixel have one spectrum, so they belong
    /// in one fold.
    pub pixels: Vec<usize>,
    /// The samples that got no spectrum, with the reason: `outside`, or a [`Cover`].
    pub left_out: Vec<(String, &'static str)>,
}

impl Ground {
    /// The spectrum under each sample. `points` has a row of x and y for each name, in the image's
    /// own coordinate system; further columns are ignored.
    ///
    /// # Errors
    /// If the image has no georeferencing or wavelengths, cannot be read, or is not reflectance in
    /// its stated unit; or if `points` does not match `names`.
    pub fn spectra_at(&self, names: &[String], points: &ArrayRef2<f64>) -> Result<Sampled> {
        let (fits, shape) = (points.nrows() == names.len() && points.ncols() >= 2, points.dim());
        let expected = format_args!("x and y for each of {} names", names.len());
        orelab_core::Error::require(fits, "points", format_args!("{shape:?}"), expected)?;
        let reader = self.reflectance()?;
        let tile_at = |row| reader.image.pixel_at(points[[row, 0]], points[[row, 1]]);
        let tiles: Vec<_> =
            (0..names.len()).into_par_iter().map(tile_at).collect::<Result<_, _>>()?;

        let (mut values, mut kept, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let (mut left_out, mut covers) = (Vec::new(), Tally::default());
        for (name, tile) in names.iter().cloned().zip(tiles) {
            let Some(tile) = tile else {
                left_out.push((name, "outside"));
                continue;
            };
            let (cover, row) = reader.read(&tile);
            covers.extend([cover[0].as_str()]);
            if cover[0] == Cover::Ground {
                values.extend(row);
                kept.push(name);
                places.push([tile.window.row, tile.window.column]);
            } else {
                left_out.push((name, cover[0].as_str()));
            }
        }
        reader.check_scale(&covers)?;

        let values = Array2::from_shape_vec((kept.len(), reader.wavelengths.len()), values);
        let mut spectra = Spectra::new(reader.wavelengths, values.expect("a row for each name"))?;
        for (axis, name) in ["row", "column"].into_iter().enumerate() {
            let cells = places.iter().map(|place| place[axis] as f64).collect();
            spectra = spectra.with_column(Column::of_numbers(name, cells))?;
        }
        let mut numbers = HashMap::new();
        let number = |place| {
            let next = numbers.len();
            *numbers.entry(place).or_insert(next)
        };
        Ok(Sampled {
            spectra: spectra.with_quantity(Quantity::Reflectance).with_names(kept)?,
            pixels: places.into_iter().map(number).collect(),
            left_out,
        })
    }
}
