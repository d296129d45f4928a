use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, ArrayView2, Axis, s};
use orelab_core::{Error, FittedTransform, Result, Training, Transform};
use orelab_numeric::linalg::{SymmetricEigen, gram, matmul};
use orelab_numeric::{ZScores, failed};
use serde::{Deserialize, Serialize};

/// The longest that the shorter side of the data may be: its square is held and decomposed.
const MAX_ORDER: usize = 20_000;

/// Principal component analysis: projects centred rows on their directions of greatest variance.
///
/// It decomposes the smaller of the two matrices of dot products, so it is quick for many samples
/// and for many bands. A component with under 1e-14 of the first one's variance is rounding error
/// at that precision, and is returned as zeros. Each component's largest entry is positive.
///
/// ```
/// use ndarray::array;
/// use orelab_core::{FittedTransform, Transform};
///
/// let pca = orelab_learn::Pca::new(1).fit(&array![[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]])?;
/// assert!((pca.transform(&array![[6.0, 8.0]])?[[0, 0]] - 5.0).abs() < 1e-12);
/// assert!((pca.explained_shares()[0] - 1.0).abs() < 1e-12);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pca {
    components: usize,
    whiten: bool,
}

/// A fitted [`Pca`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PcaModel {
    parameters: Pca,
    means: Array1<f64>,
    components: Array2<f64>,
    variances: Array1<f64>,
    total_variance: f64,
}

impl Pca {
    /// Keeps this many components: at least 1, and at most the rows or the columns.
    pub fn new(components: usize) -> Self {
        Self { components, whiten: false }
    }

    /// Whether to scale each component's scores to variance 1. Off by default.
    pub fn whiten(self, whiten: bool) -> Self {
        Self { whiten, ..self }
    }
}

impl Transform for Pca {
    type Model = PcaModel;

    fn train(&self, training: &Training<'_, ()>) -> Result<PcaModel> {
        let (features, kept) = (training.features(), self.components);
        let (rows, columns) = features.dim();
        let order = rows.min(columns);
        Error::require((1..=order).contains(&kept), "components", kept, format!("1 to {order}"))?;
        if order > MAX_ORDER {
            let (what, advice) = ("the shorter side of the data", "average neighbouring bands");
            return Err(Error::TooLarge { what, size: order, limit: MAX_ORDER, advice });
        }
        let means = ZScores::fit(&features)?.means().to_owned();
        let centred = &features - &means;
        let products = gram(&if rows < columns { centred.view() } else { centred.t() });
        let SymmetricEigen { values, vectors } =
            SymmetricEigen::new(&products).map_err(failed("PCA"))?;
        let leading = vectors.slice(s![.., ..kept]).reversed_axes();
        let mut components = if rows < columns {
            matmul(&leading, &centred).map_err(failed("PCA"))?
        } else {
            leading.as_standard_layout().into_owned()
        };

        let squares =
            values.slice(s![..kept]).mapv(|v| if v > 1e-14 * values[0] { v } else { 0.0 });
        for (mut component, &square) in components.outer_iter_mut().zip(&squares) {
            let lead =
                component.fold(0.0_f64, |lead, &x| if x.abs() > lead.abs() { x } else { lead });
            let length = component.dot(&component).sqrt().copysign(lead);
            component.mapv_inplace(|x| if square > 0.0 { x / length } else { 0.0 });
        }
        let freedom = (rows - 1).max(1) as f64;
        let (variances, total_variance) = (squares / freedom, products.diag().sum() / freedom);
        Ok(PcaModel { parameters: *self, means, components, variances, total_variance })
    }
}

impl PcaModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &Pca {
        &self.parameters
    }

    /// A row of length 1 per component, the one of greatest variance first.
    pub fn components(&self) -> ArrayView2<'_, f64> {
        self.components.view()
    }

    /// The variance along each component, dividing by n - 1.
    pub fn variances(&self) -> ArrayView1<'_, f64> {
        self.variances.view()
    }

    /// Each component's share of the total variance.
    pub fn explained_shares(&self) -> Array1<f64> {
        &self.variances / self.total_variance.max(f64::MIN_POSITIVE)
    }

    /// The rows that these scores stand for.
    ///
    /// # Errors
    /// Unless there is a column of scores per component.
    pub fn invert(&self, scores: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        let stretched = &self.components * &self.score_units().insert_axis(Axis(1));
        Ok(matmul(scores, &stretched).map_err(failed("inverting PCA"))? + &self.means)
    }

    fn score_units(&self) -> Array1<f64> {
        self.variances.mapv(|v| if self.parameters.whiten && v > 0.0 { v.sqrt() } else { 1.0 })
    }
}

#[typetag::serde(name = "pca")]
impl FittedTransform for PcaModel {
    fn feature_count(&self) -> usize {
        self.means.len()
    }

    fn output_count(&self) -> usize {
        self.variances.len()
    }

    fn transform_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let scores = matmul(&(&rows - &self.means), &self.components.t()).map_err(failed("PCA"))?;
        Ok(scores / self.score_units())
    }

    fn validate(&self) -> Result<()> {
        let shape = (self.variances.len(), self.means.len());
        Error::require_intact(self.components.dim() == shape, "the components have the wrong shape")
    }
}
