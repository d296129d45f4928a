//! Endmembers from the core itself.

use ndarray::{Array1, Array2, ArrayRef2, Axis};
use orelab_features::{Feature, Window};
use orelab_mixing::{corners, local_means};
use orelab_numeric::ZScores;
use orelab_spectra::Spectra;

use super::endmembers::on_hylogger_bands;
use super::profile::{bridged_rows, centred, profiles};
use super::shape::{Shape, shapes};
use super::thinned::Thinned;
use super::{Endmembers, HYLOGGER_BANDS, IronStatus, Mineral, Result, boomerang_metrics};

/// 35 MB of spectra.
const MAX_SPECTRA: usize = 8192;
/// Fewer than this make no cloud.
const MIN_SPECTRA: usize = 12;
/// Where the minimum of each pure mineral can lie. A tip outside its range is a mixture.
const RANGES: [Window; 3] =
    [Window::new(840.0, 920.0), Window::new(926.0, 966.0), Window::new(966.0, 1040.0)];
/// Coarse hematite absorbs where goethite does, but has less of its colour edge before 540 nm.
const MAX_HEMATITE_YELLOW: f64 = 0.08;
/// Two goethites whose minima are closer are one tip.
const MIN_SEPARATION_NM: f64 = 10.0;
/// Ochreous goethite must stand this far off the line between the other two, over its length.
const MIN_OFFSET: f64 = 0.08;
const MAX_CORNERS: usize = 16;

/// An even sample of a core's spectra, from which to pick endmembers. It holds at most 8,192.
///
/// ```
/// use orelab_workflows::iron::{CoreSample, Endmembers, Mineral, Origin};
///
/// let core = orelab_workflows::simulate::IronOre::new().members(1).core(4)?;
/// let mut sample = CoreSample::new();
/// sample.add(&core.spectra)?;
/// assert_eq!(sample.pick(Endmembers::default())?.origin(Mineral::Hematite), Origin::Core);
/// # Ok::<(), orelab_workflows::iron::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CoreSample(Thinned<(String, Array1<f64>)>);

impl Default for CoreSample {
    fn default() -> Self {
        Self(Thinned::new(MAX_SPECTRA))
    }
}

impl CoreSample {
    /// An empty sample.
    pub fn new() -> Self {
        Self::default()
    }

    /// Samples a set, passing over what a core scanner masks, and counts or radiance.
    ///
    /// # Errors
    /// If its wavelengths do not increase, or its values are too large for fractions and have no
    /// unit.
    pub fn add(&mut self, spectra: &Spectra) -> Result<()> {
        let spectra = match spectra.clone().into_reflectance() {
            Err(orelab_spectra::Error::NotReflectance { .. }) => return Ok(()),
            other => other?,
        };
        let values = on_hylogger_bands(&spectra)?;
        for row in (0..spectra.len()).filter(|&row| spectra.usable().is_none_or(|rock| rock[row])) {
            self.0.offer(|| {
                let depth = spectra.depths().map(|depths| depths[row]).filter(|d| d.is_finite());
                let place = depth.map_or(String::new(), |depth| format!(" at {depth:.2} m"));
                let absorbance = values.row(row).mapv(|r| if r > 0.0 { -r.ln() } else { f64::NAN });
                (format!("{}{place}", spectra.names()[row]), absorbance)
            });
        }
        Ok(())
    }

    /// Picks spectra for each mineral that has a tip in the core's boomerang. The others keep
    /// their spectra in `library`, or stay [unresolved](super::Origin::Unresolved).
    ///
    /// Spectra that are not iron oxide, or stand alone, are dropped. Each of the rest gives way to
    /// the mean of its nearest neighbours, so that a tip rests on several. A tip is the purest rock in the
    /// core, which need not be pure. Where the cloud is clean mixtures of a few specimens, each of
    /// those is picked.
    ///
    /// # Errors
    /// If the arithmetic fails.
    pub fn pick(&self, mut library: Endmembers) -> Result<Endmembers> {
        let Some(cloud) = self.cloud()? else { return Ok(library) };
        let picks = match cloud.corners() {
            Some(corners) => corners,
            None => cloud.tips()?.map(Vec::from_iter),
        };
        let name = |&row: &usize| {
            format!("mean of {} like {}", cloud.averaged, self.0.items[cloud.items[row]].0)
        };
        for (mineral, rows) in
            Mineral::ALL.into_iter().zip(picks).filter(|(_, rows)| !rows.is_empty())
        {
            let spectra = cloud.reflectance.select(Axis(0), &rows);
            library.set_picked(mineral, rows.iter().map(name).collect(), spectra);
        }
        Ok(library)
    }

    fn cloud(&self) -> Result<Option<Cloud>> {
        let value = |(row, band): (usize, usize)| self.0.items[row].1[band];
        let absorbance = Array2::from_shape_fn((self.0.items.len(), HYLOGGER_BANDS.len()), value);
        let (ore, _, points) = iron_oxides(&(-&absorbance).exp())?;
        if ore.len() < MIN_SPECTRA {
            return Ok(None);
        }
        let averaged = (ore.len() / 60).clamp(4, 12);
        let (dense, means) = local_means(&points, &absorbance.select(Axis(0), &ore), averaged)?;
        let reflectance = (-means).exp();
        let (kept, bands, points) = iron_oxides(&reflectance)?;
        let items = kept.iter().map(|&row| ore[dense[row]]).collect();
        let reflectance = reflectance.select(Axis(0), &kept);
        Ok((!kept.is_empty()).then_some(Cloud { items, averaged, reflectance, bands, points }))
    }
}

type Band = (Feature, Shape);

/// The rows that can be hematite and goethite, their iron bands, and their profiles in a space
/// where mixing is linear and noise is about even.
fn iron_oxides(reflectance: &ArrayRef2<f64>) -> Result<(Vec<usize>, Vec<Band>, Array2<f64>)> {
    let metrics = boomerang_metrics(&HYLOGGER_BANDS, reflectance)?;
    let profiles = profiles(&HYLOGGER_BANDS, reflectance)?;
    let shapes = shapes(&profiles)?;
    let is_ore = |&row: &usize| [metrics[row].status, shapes[row].status()] == [IronStatus::Ok; 2];
    let rows: Vec<usize> = (0..metrics.len()).filter(is_ore).collect();
    let points = centred(bridged_rows(profiles.select(Axis(0), &rows)));
    let brightness = (points.sum_axis(Axis(0)) / -(rows.len() as f64)).exp();
    let bands = rows.iter().map(|&row| (metrics[row].iron_oxide, shapes[row])).collect();
    Ok((rows, bands, points * brightness))
}

/// The core's iron oxides, each averaged with its neighbours.
struct Cloud {
    /// The sampled spectrum at the centre of each.
    items: Vec<usize>,
    averaged: usize,
    reflectance: Array2<f64>,
    bands: Vec<Band>,
    points: Array2<f64>,
}

impl Cloud {
    /// The two ends of the boomerang, and its elbow.
    fn tips(&self) -> Result<[Option<usize>; 3]> {
        let nm = |row: usize| self.bands[row].0.wavelength;
        let [hematites, ochreous, vitreous] = RANGES.map(|range| {
            (0..self.bands.len()).filter(|&row| range.contains(nm(row))).collect::<Vec<_>>()
        });
        let hematite = highest(&hematites, |row| -nm(row));
        let vitreous_tip = highest(&vitreous, nm);
        let ends = match (hematite, vitreous_tip) {
            (Some(hematite), Some(vitreous)) => [hematite, vitreous],
            (_, None) => return Ok([hematite, highest(&ochreous, nm), None]),
            (None, Some(tip)) => {
                let apart = |&row: &usize| nm(tip) - nm(row) >= MIN_SEPARATION_NM;
                return Ok([None, highest(&ochreous, |row| -nm(row)).filter(apart), Some(tip)]);
            }
        };

        // The elbow is farthest from the chord, over wavelength, FWHM and asymmetry, and in the
        // spectra too: a bend in the metrics alone can be a mixture.
        let place = |(band, _): &Band| [band.wavelength, band.fwhm, band.asymmetry];
        let places = Array2::from(self.bands.iter().map(place).collect::<Vec<_>>());
        let places = ZScores::fit(&places)?.apply(&places)?;
        let off_chord = |points, row| offset(points, ends, row);
        let elbow =
            highest(&ochreous, |row| off_chord(&places, row) * off_chord(&self.points, row));
        Ok([
            hematite,
            elbow.filter(|&row| off_chord(&self.points, row) >= MIN_OFFSET),
            vitreous_tip,
        ])
    }

    /// Every pure specimen, if the cloud is clean mixtures of a few. The boomerang is bent, and
    /// hides some of these behind its tips.
    fn corners(&self) -> Option<[Vec<usize>; 3]> {
        let found = corners(&self.points, MAX_CORNERS);
        let height = |at: usize| found[at].1;
        // After the last true corner comes a cliff, and then the level floor of the noise.
        let count = (2..found.len().saturating_sub(2)).rfind(|&next| {
            height(next) < (0.4 * height(next - 1)).min(0.05 * height(1))
                && height(next - 1) > 0.005 * height(1)
                && (height(next + 2) > 0.6 * height(next) || height(next) < 0.005 * height(1))
        })?;
        let mut classes = [const { Vec::new() }; 3];
        for &(row, _) in &found[..count] {
            let (band, shape) = &self.bands[row];
            let is_red = shape.colour.is_some_and(|[yellow, _]| yellow < MAX_HEMATITE_YELLOW);
            match RANGES.iter().position(|range| range.contains(band.wavelength)) {
                _ if is_red && band.wavelength < RANGES[1].to => classes[0].push(row),
                Some(class) => classes[class].push(row),
                None => {}
            }
        }
        Some(classes)
    }
}

/// How far a row lies from the line through two others, over their distance apart.
fn offset(points: &Array2<f64>, [from, to]: [usize; 2], row: usize) -> f64 {
    let [chord, point] = [to, row].map(|row| &points.row(row) - &points.row(from));
    let square = chord.dot(&chord);
    (point.dot(&point) / square - (point.dot(&chord) / square).powi(2)).max(0.0).sqrt()
}

fn highest(rows: &[usize], score: impl Fn(usize) -> f64) -> Option<usize> {
    rows.iter().copied().max_by(|&a, &b| score(a).total_cmp(&score(b)))
}
