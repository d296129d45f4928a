//! Smooth measures of a profile, which hardly change with noise, dilution or the instrument.

use ndarray::{Array1, Array2, ArrayRef1, Axis};
use orelab_features::{Hull, Window};
use rayon::prelude::*;

use super::profile::{CENTRES, bin, bridged};
use super::{IronStatus, Result};

/// The iron band, short of the hydroxyl band at 1400 nm.
const IRON_BAND: Window = Window::new(740.0, 1320.0);
/// Its middle, whose position follows the ratio of hematite to goethite.
const BAND_CORE: Window = Window::new(780.0, 1060.0);
const DROP_OFF: Window = Window::new(1520.0, 1840.0);
/// Wide enough to hold the bands of ferrous iron too.
const BOTH_IRONS: Window = Window::new(740.0, 1720.0);

/// In absorbance. The shape of a shallower band is mostly that of the other minerals.
const MIN_DEPTH: f64 = 0.04;
/// Where hematite and goethite of any grain size absorb most.
const FERRIC_POSITIONS: Window = Window::new(840.0, 1020.0);
/// Both oxides reflect more at 760 than at 700 nm. Jarosite and sulphides do not.
const MIN_RED_SLOPE: f64 = -0.03;
/// Their band has faded by 1240 nm. That of ferrous iron, as in siderite or chlorite, has not.
const MAX_FERROUS: f64 = 0.6;

/// The measures of one profile. Positions are centroids, in nm.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// The iron band's depth under its hull, in absorbance.
    pub depth: f64,
    pub peak: f64,
    pub centroid: f64,
    pub core: f64,
    /// Area over depth, in bins.
    pub width: f64,
    pub drop_off: f64,
    /// The shares of the colour edge that lie before 540 nm and after 580 nm, if it was measured.
    pub colour: Option<[f64; 2]>,
    red_slope: f64,
    ferrous: f64,
    /// Whether at least half of the iron band's bins have values.
    is_covered: bool,
}

impl Shape {
    /// Whether this can be hematite and goethite, or why not.
    pub fn status(&self) -> IronStatus {
        if !self.is_covered {
            IronStatus::MaskedBands
        } else if self.depth < MIN_DEPTH {
            IronStatus::TooLittleIron
        } else if FERRIC_POSITIONS.contains(self.peak)
            && self.red_slope >= MIN_RED_SLOPE
            && self.ferrous <= MAX_FERROUS
        {
            IronStatus::Ok
        } else {
            IronStatus::OutsideMixingSpace
        }
    }
}

/// A workspace for measuring shapes.
struct ShapeMeter([(Window, Hull); 4]);

impl ShapeMeter {
    fn new() -> Result<Self> {
        let [a, b, c, d] = [IRON_BAND, BAND_CORE, DROP_OFF, BOTH_IRONS]
            .map(|window| Hull::new(&CENTRES[window.bands(&CENTRES)]).map(|hull| (window, hull)));
        Ok(Self([a?, b?, c?, d?]))
    }

    fn measure(&mut self, profile: &ArrayRef1<f64>) -> Result<Shape> {
        let absorbance = bridged(profile);
        let at = |nm| absorbance[bin(nm)];
        let reflectance = absorbance.mapv(|value| (at(740.0) - value).exp()).to_vec();
        let [iron, core, drop_off, both] = self.0.each_mut().map(|(window, hull)| -> Result<_> {
            let inside = &reflectance[window.bands(&CENTRES)];
            let depths = hull.draw(inside)?.iter().zip(inside);
            // The floor gives a flat window a centroid.
            Ok(Array1::from_iter(depths.map(|(hull, value)| (hull / value).ln().max(1e-9))))
        });
        let (iron, core, drop_off, both) = (iron?, core?, drop_off?, both?);

        let deepest = |depths: &ArrayRef1<f64>| depths.fold(0.0, |most: f64, &d| most.max(d));
        let centroid = |window: Window, depths: &Array1<f64>, power| {
            let weights = depths.powi(power);
            weights.dot(&ndarray::aview1(&CENTRES[window.bands(&CENTRES)])) / weights.sum()
        };
        let depth = deepest(&iron);
        let edge = (at(480.0) - at(740.0)).abs() + depth;
        let offset = |nm| bin(nm) - bin(BOTH_IRONS.from);
        let covered = IRON_BAND.bands(&CENTRES).filter(|&at| profile[at].is_finite());
        Ok(Shape {
            depth,
            peak: centroid(IRON_BAND, &iron, 4),
            centroid: centroid(IRON_BAND, &iron, 1),
            core: centroid(BAND_CORE, &core, 2),
            width: iron.sum() / depth,
            drop_off: deepest(&drop_off) / (depth + 0.05),
            colour: ([480.0, 540.0, 580.0].iter().all(|&nm| profile[bin(nm)].is_finite()))
                .then(|| [(at(480.0) - at(540.0)) / edge, (at(580.0) - at(740.0)) / edge]),
            is_covered: 2 * covered.count() >= iron.len(),
            red_slope: (at(700.0) - at(760.0)) / depth,
            ferrous: both[offset(1240.0)] / deepest(&both.slice(ndarray::s![..=offset(1000.0)])),
        })
    }
}

/// The shape of each profile.
pub(super) fn shapes(profiles: &Array2<f64>) -> Result<Vec<Shape>> {
    let blocks = profiles.axis_chunks_iter(Axis(0), 256).into_par_iter().map(|block| {
        let mut meter = ShapeMeter::new()?;
        block.outer_iter().map(|profile| meter.measure(&profile)).collect::<Result<Vec<_>>>()
    });
    Ok(blocks.collect::<Result<Vec<_>>>()?.concat())
}
