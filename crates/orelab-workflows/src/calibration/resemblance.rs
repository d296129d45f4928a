//! Whether a spectrum is like those that a model was trained on.

use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, Axis};
use orelab_core::{Error, Result, Transform};
use orelab_learn::Pca;
use orelab_numeric::linalg::matmul;
use orelab_numeric::order::{quantile, sorted};
use orelab_numeric::{ZScores, failed};
use serde::{Deserialize, Serialize};

const MOST_COMPONENTS: usize = 10;
const ROWS_PER_COMPONENT: usize = 5;
/// The least variance of a direction, per band: that of noise a hundredth of the bands' spread.
const LEAST_VARIANCE: f64 = 1e-4;
const SHARE_INSIDE: f64 = 0.99;
/// With the mean of their set, 1,029 soils correlate at 0.67 or more, and their absorbance at -0.69 or less.
const MIRRORED: f64 = -0.6;
/// Fewer bands than this correlate by accident.
const FEWEST_FOR_SHAPE: usize = 5;

/// A Mahalanobis distance over the leading principal components of z-scored reflectance, in which
/// all that they leave unexplained counts as one more.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Resemblance {
    scores: ZScores,
    /// A row per component.
    components: Array2<f64>,
    /// One per component.
    variances: Array1<f64>,
    unexplained: f64,
    limit: f64,
}

impl Resemblance {
    pub fn new(spectra: &ArrayRef2<f64>) -> Result<Self> {
        let (rows, bands) = spectra.dim();
        let scores = ZScores::fit(spectra)?;
        let scaled = scores.apply(spectra)?;
        let count = (rows / ROWS_PER_COMPONENT).clamp(1, MOST_COMPONENTS).min(bands);
        let pca = Pca::new(count).fit(&scaled)?;
        let total = scaled.pow2().sum() / (rows - 1).max(1) as f64;
        let least = LEAST_VARIANCE * bands as f64;
        let mut this = Self {
            scores,
            components: pca.components().to_owned(),
            variances: pca.variances().mapv(|variance| variance.max(least)),
            unexplained: (total - pca.variances().sum()).max(least),
            limit: 0.0,
        };
        // The components were fitted to these very spectra, so new ones of their kind lie further out.
        let allowance = 1.0 + 5.0 * count as f64 / rows as f64;
        this.limit = allowance * quantile(&sorted(this.distances(spectra)?), SHARE_INSIDE);
        Ok(this)
    }

    /// Whether each spectrum lies within the limit.
    pub fn holds(&self, spectra: &ArrayRef2<f64>) -> Result<Vec<bool>> {
        Ok(self.distances(spectra)?.into_iter().map(|it| it <= self.limit).collect())
    }

    /// Whether a spectrum falls where the mean training spectrum rises, as its absorbance would.
    pub fn is_mirrored_by(&self, spectrum: ArrayView1<'_, f64>) -> bool {
        let (usual, bands) = (self.scores.means(), spectrum.len());
        let (level, usual_level) = (spectrum.sum() / bands as f64, usual.sum() / bands as f64);
        let [mut product, mut squares, mut usual_squares] = [0.0_f64; 3];
        for (value, usual) in spectrum.iter().zip(usual) {
            let (value, usual) = (value - level, usual - usual_level);
            product += value * usual;
            squares += value * value;
            usual_squares += usual * usual;
        }
        bands >= FEWEST_FOR_SHAPE && product < MIRRORED * (squares * usual_squares).sqrt()
    }

    fn distances(&self, spectra: &ArrayRef2<f64>) -> Result<Array1<f64>> {
        let scaled = self.scores.apply(spectra)?;
        let along = matmul(&scaled, &self.components.t()).map_err(failed("resemblance"))?;
        // Every direction first counts as unexplained, then each component gets its own variance.
        let corrections = self.variances.mapv(|it| it.recip() - self.unexplained.recip());
        let squares = scaled.map_axis(Axis(1), |row| row.dot(&row));
        Ok(squares / self.unexplained + along.pow2().dot(&corrections))
    }

    pub fn validate(&self, bands: usize) -> Result<()> {
        self.scores.validate()?;
        let intact = self.scores.column_count() == bands
            && self.components.dim() == (self.variances.len(), bands);
        Error::require_intact(intact, "its summary of the training spectra does not fit its bands")
    }
}
