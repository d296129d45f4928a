//! The upper convex hull of a spectrum, and its removal.

use fearless_simd::{Level, dispatch, f64x8, mask64x8, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayRef2};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::bands::{check_band_count, check_increasing};
use crate::batch::map_rows;
use crate::lanes::{self, LANES, load, store};

/// How a spectrum is set against its hull.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Removal {
    /// Spectrum over hull: 1 on the hull, even where that is 0. A band under a hull that is not
    /// positive has no quotient, and becomes NaN.
    #[default]
    Quotient,
    /// Spectrum minus hull: 0 on the hull, and negative under it.
    Difference,
}

/// Divides each row by its upper convex hull, drawn over the true wavelengths.
///
/// Masked bands take no part in the hull, and come back as NaN. The method is that of Clark and
/// Roush (1984).
///
/// # Errors
/// If the wavelengths do not increase, or there is not one per column.
///
/// ```
/// use orelab_features::{ndarray::array, remove_hull};
///
/// let quotient = remove_hull(&[2100.0, 2200.0, 2300.0], &array![[0.5, 0.4, 0.5]])?;
/// assert_eq!(quotient, array![[1.0, 0.8, 1.0]]);
/// # Ok::<(), orelab_features::Error>(())
/// ```
pub fn remove_hull(wavelengths: &[f64], spectra: &ArrayRef2<f64>) -> Result<Array2<f64>> {
    let hull = Hull::new(wavelengths)?;
    check_band_count("spectra", hull.bands, spectra.ncols())?;
    Ok(map_rows(spectra, hull.bands, &hull, |hull, spectrum, output| {
        hull.remove_checked(spectrum, Removal::Quotient, output);
    }))
}

/// A workspace that draws the hulls of spectra on one set of bands, without allocating.
///
/// ```
/// let mut hull = orelab_features::Hull::new(&[1.0, 2.0, 4.0])?;
/// assert_eq!(hull.draw(&[1.0, 0.5, 4.0])?, [1.0, 2.0, 4.0]);
/// # Ok::<(), orelab_features::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hull {
    level: Level,
    bands: usize,
    /// Followed by a vector of infinities, which end the last edge.
    wavelengths: Vec<f64>,
    heights: Vec<f64>,
    candidates: Points,
    spare: Points,
}

impl Hull {
    /// A workspace for spectra at `wavelengths`.
    ///
    /// # Errors
    /// [`Error::UnorderedBands`](crate::Error::UnorderedBands) unless they increase.
    pub fn new(wavelengths: &[f64]) -> Result<Self> {
        check_increasing(wavelengths)?;
        let bands = wavelengths.len();
        Ok(Self {
            level: Level::new(),
            bands,
            wavelengths: [wavelengths, &[f64::INFINITY; LANES]].concat(),
            heights: vec![f64::NAN; bands + LANES],
            candidates: Points::new(bands),
            spare: Points::new(bands),
        })
    }

    /// The hull's height at each band; NaN before the first unmasked band and after the last.
    ///
    /// # Errors
    /// [`Error::BandCount`](crate::Error::BandCount) if the spectrum has another length.
    pub fn draw(&mut self, spectrum: &[f64]) -> Result<&[f64]> {
        check_band_count("spectrum", self.bands, spectrum.len())?;
        dispatch!(self.level, simd => draw(simd, self, spectrum));
        Ok(&self.heights[..self.bands])
    }

    /// Writes the spectrum, without its hull, to `output`.
    ///
    /// # Errors
    /// [`Error::BandCount`](crate::Error::BandCount) if either has another length.
    pub fn remove(&mut self, spectrum: &[f64], removal: Removal, output: &mut [f64]) -> Result<()> {
        check_band_count("spectrum", self.bands, spectrum.len())?;
        check_band_count("output", self.bands, output.len())?;
        self.remove_checked(spectrum, removal, output);
        Ok(())
    }

    pub(crate) fn remove_checked(
        &mut self,
        spectrum: &[f64],
        removal: Removal,
        output: &mut [f64],
    ) {
        dispatch!(self.level, simd => draw(simd, self, spectrum));
        dispatch!(self.level, simd => remove(simd, spectrum, &self.heights, removal, output));
    }

    #[cfg(test)]
    pub(crate) fn at_baseline(self) -> Self {
        Self { level: Level::baseline(), ..self }
    }
}

/// A point is tested against the chord of its neighbours, and of the points this far to each side.
const REACH: usize = 6;

/// Points in order of wavelength, at `REACH..end`, with room for vectors to overrun both ends.
#[derive(Clone, Debug)]
struct Points {
    x: Vec<f64>,
    y: Vec<f64>,
    end: usize,
}

impl Points {
    fn new(capacity: usize) -> Self {
        let values = vec![0.0; REACH + capacity + 2 * LANES];
        Self { x: values.clone(), y: values, end: REACH }
    }

    fn len(&self) -> usize {
        self.end - REACH
    }

    /// Repeats the end points outward, so that every point has neighbours.
    #[inline(always)]
    fn pad(&mut self) {
        for values in [&mut self.x, &mut self.y] {
            let (first, last) = (values[REACH], values[self.end - 1]);
            values[..REACH].fill(first);
            values[self.end..self.end + 2 * LANES].fill(last);
        }
    }
}

/// Writes the chosen lanes of `x` and `y` at `end`, and returns the new end.
#[inline(always)]
fn append<S: Simd>(
    (to_x, to_y): (&mut [f64], &mut [f64]),
    end: usize,
    (x, y): (f64x8<S>, f64x8<S>),
    chosen: mask64x8<S>,
) -> usize {
    store(x.compress(chosen), to_x, end);
    store(y.compress(chosen), to_y, end);
    end + chosen.to_bitmask().count_ones() as usize
}

#[simd]
fn draw<S: Simd>(simd: S, hull: &mut Hull, spectrum: &[f64]) {
    let Hull { wavelengths, heights, candidates, spare, bands, .. } = hull;
    let (to_x, to_y, mut end) = (&mut candidates.x[..], &mut candidates.y[..], REACH);
    lanes::visit(
        simd,
        [spectrum, wavelengths],
        #[inline(always)]
        |[y, x]| end = append((to_x, to_y), end, (x, y), y.is_finite()),
    );
    candidates.end = end;

    // Thinning has no branch to mispredict, so it runs for as long as it pays.
    while candidates.len() > LANES {
        thin(simd, candidates, spare);
        std::mem::swap(candidates, spare);
        if 4 * candidates.len() > 3 * spare.len() {
            break;
        }
    }
    let (x, y) = (&mut candidates.x[REACH..candidates.end], &mut candidates.y[REACH..]);
    let vertices = monotone_chain(x, y);
    if vertices == 0 {
        return heights.fill(f64::NAN);
    }
    join_vertices(simd, (&x[..vertices], &y[..vertices]), wavelengths, heights, *bands);
}

/// Drops points that lie on or under a chord of two others, as no vertex does.
#[inline(always)]
fn thin<S: Simd>(simd: S, points: &mut Points, kept: &mut Points) {
    points.pad();
    let (to_x, to_y) = (&mut kept.x[..], &mut kept.y[..]);
    (to_x[REACH], to_y[REACH]) = (points.x[REACH], points.y[REACH]);
    let mut end = REACH + 1;
    // Lanes at or past the last point equal their right neighbour, and so are dropped.
    for start in (1..points.len() - 1).step_by(LANES) {
        let around = start..start + 2 * REACH + LANES;
        let (xs, ys) = (&points.x[around.clone()], &points.y[around]);
        let (x, y) = (load(simd, xs, REACH), load(simd, ys, REACH));
        let mut above = mask64x8::splat(simd, true);
        for reach in [1, REACH] {
            let (left_x, left_y) = (load(simd, xs, REACH - reach), load(simd, ys, REACH - reach));
            let (run, rise) =
                (load(simd, xs, REACH + reach) - left_x, load(simd, ys, REACH + reach) - left_y);
            above &= ((y - left_y) * run).simd_gt((x - left_x) * rise);
        }
        end = append((to_x, to_y), end, (x, y), above);
    }
    (to_x[end], to_y[end]) = (points.x[points.end - 1], points.y[points.end - 1]);
    kept.end = end + 1;
}

/// Andrew's algorithm: moves the hull's vertices to the front, and returns their number.
fn monotone_chain(x: &mut [f64], y: &mut [f64]) -> usize {
    let y = &mut y[..x.len()];
    let mut count = 0;
    for next in 0..x.len() {
        let (next_x, next_y) = (x[next], y[next]);
        while count >= 2 {
            let (left_x, left_y) = (x[count - 2], y[count - 2]);
            let (run, rise) = (next_x - left_x, next_y - left_y);
            if (y[count - 1] - left_y) * run > (x[count - 1] - left_x) * rise {
                break;
            }
            count -= 1;
        }
        (x[count], y[count]) = (next_x, next_y);
        count += 1;
    }
    count
}

/// Writes the straight edges between the vertices, which are reproduced exactly.
#[inline(always)]
fn join_vertices<S: Simd>(
    simd: S,
    (x, y): (&[f64], &[f64]),
    wavelengths: &[f64],
    heights: &mut [f64],
    bands: usize,
) {
    let mut band = wavelengths.iter().take_while(|&&nm| nm < x[0]).count();
    heights[..band].fill(f64::NAN);
    for (x, y) in x.windows(2).zip(y.windows(2)) {
        let slope = (y[1] - y[0]) / (x[1] - x[0]);
        loop {
            let nm = load(simd, wavelengths, band);
            store((nm - x[0]) * slope + y[0], heights, band);
            let on_edge = nm.simd_lt(x[1]).to_bitmask().count_ones() as usize;
            if on_edge < LANES {
                band += on_edge;
                break;
            }
            band += LANES;
        }
    }
    heights[band] = y[y.len() - 1];
    heights[band + 1..bands].fill(f64::NAN);
}

#[simd]
fn remove<S: Simd>(simd: S, spectrum: &[f64], hull: &[f64], removal: Removal, output: &mut [f64]) {
    let missing = f64x8::splat(simd, f64::NAN);
    let on_hull = f64x8::splat(simd, if removal == Removal::Quotient { 1.0 } else { 0.0 });
    lanes::map(
        simd,
        [spectrum, hull],
        output,
        #[inline(always)]
        |[value, hull]| {
            let under_hull = match removal {
                Removal::Quotient => hull.simd_gt(0.0).select(value / hull, missing),
                Removal::Difference => value - hull,
            };
            value.is_finite().select(value.simd_ge(hull).select(on_hull, under_hull), missing)
        },
    );
}
