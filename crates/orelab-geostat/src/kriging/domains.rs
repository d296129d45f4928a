//! Hard boundaries between domains.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};
use orelab_core::{
    Error, FittedRegressor, Monitor, Prediction, Regressor, Result, Status, Training,
};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
use serde::{Deserialize, Serialize};

/// Hard domain boundaries, for kriging or any other regressor: each domain is fitted on its own
/// samples, and no sample informs another domain.
///
/// The last feature column holds a number that names the domain. A target in a domain without
/// samples, or with too few to fit, gets [`Status::TooFewNeighbours`].
///
/// ```
/// use ndarray::array;
/// use orelab_core::{FittedRegressor, Regressor};
/// use orelab_geostat::kriging::{ByDomain, Kriging};
///
/// let (ore, waste) = (1.0, 2.0);
/// let kriging = ByDomain::new(Kriging::new().variogram("spherical(1, 50)".parse()?));
/// let model = kriging.fit(&array![[0.0, ore], [10.0, waste]], &array![60.0, 5.0])?;
/// assert!((model.predict(&array![[9.0, ore]])?.estimates()[0] - 60.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ByDomain<R> {
    regressor: R,
    from_nearest_sample: bool,
}

impl<R> ByDomain<R> {
    /// Fits `regressor` in each domain.
    pub fn new(regressor: R) -> Self {
        Self { regressor, from_nearest_sample: false }
    }

    /// Lets targets come without the domain column, as blocks do. Each takes the domain of the
    /// sample nearest to it.
    pub fn assign_by_nearest_sample(self) -> Self {
        Self { from_nearest_sample: true, ..self }
    }
}

/// A model for each domain. Made by fitting a [`ByDomain`].
#[derive(Debug, Serialize, Deserialize)]
pub struct ByDomainModel {
    models: Vec<(f64, Box<dyn FittedRegressor>)>,
    unfitted: Vec<f64>,
    /// The samples and their domains, if targets take the nearest.
    nearest: Option<(NeighbourIndex, Vec<f64>)>,
}

impl ByDomainModel {
    /// Each domain's number and model.
    pub fn models(&self) -> impl Iterator<Item = (f64, &dyn FittedRegressor)> {
        self.models.iter().map(|(domain, model)| (*domain, model.as_ref()))
    }

    /// The domains that had too few samples to fit.
    pub fn unfitted(&self) -> &[f64] {
        &self.unfitted
    }
}

fn key(domain: f64) -> u64 {
    (domain + 0.0).to_bits()
}

fn rows_by_domain(domains: ArrayView1<'_, f64>) -> BTreeMap<u64, Vec<usize>> {
    let mut rows: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
    domains.iter().enumerate().for_each(|(row, &it)| rows.entry(key(it)).or_default().push(row));
    rows
}

impl<R: Regressor> Regressor for ByDomain<R> {
    type Model = ByDomainModel;

    fn train(&self, training: &Training<'_>) -> Result<ByDomainModel> {
        let all = training.features();
        let (features, domains) = (all.slice(s![.., ..-1]), all.slice(s![.., -1]));
        let (mut models, mut unfitted, mut shortage) = (Vec::new(), Vec::new(), None);
        let members = rows_by_domain(domains);
        let task = training.monitor().task("domains", members.len());
        for (domain, rows) in members {
            let own = training.select(&rows)?.with_features(features.select(Axis(0), &rows))?;
            match self.regressor.train(&own) {
                Ok(model) => models.push((f64::from_bits(domain), model.into())),
                Err(error @ Error::TooFewRows { .. }) => {
                    unfitted.push(f64::from_bits(domain));
                    shortage = Some(error);
                }
                Err(error) => return Err(error),
            }
            task.advance(1)?;
        }
        if let Some(error) = shortage.filter(|_| models.is_empty()) {
            return Err(error);
        }
        let index =
            self.from_nearest_sample.then(|| NeighbourIndex::new(&features, Metric::Euclidean));
        let nearest = index.transpose()?.map(|index| (index, domains.to_vec()));
        Ok(ByDomainModel { models, unfitted, nearest })
    }
}

#[typetag::serde(name = "by_domain")]
impl FittedRegressor for ByDomainModel {
    fn feature_count(&self) -> usize {
        let inner = self.models.first().map_or(0, |(_, model)| model.feature_count());
        inner + usize::from(self.nearest.is_none())
    }

    fn target_count(&self) -> usize {
        self.models.first().map_or(0, |(_, model)| model.target_count())
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let (features, members) = match &self.nearest {
            None => (rows.slice(s![.., ..-1]), rows_by_domain(rows.slice(s![.., -1]))),
            Some((index, of_samples)) => {
                let (search, mut domains) = (Search::nearest(1), vec![f64::NAN; rows.nrows()]);
                index.for_each(
                    &rows,
                    search,
                    Monitor::default(),
                    &mut domains,
                    |_, near, domain| {
                        near.samples
                            .iter()
                            .for_each(|&sample| domain[0] = of_samples[sample as usize]);
                    },
                )?;
                (rows.view(), rows_by_domain(ArrayView1::from(&domains)))
            }
        };
        let blank = || Array2::from_elem((rows.nrows(), self.target_count()), f64::NAN);
        let statuses = vec![Status::TooFewNeighbours; rows.nrows()];
        let mut whole = Prediction::new(blank()).with_statuses(statuses);
        for (domain, model) in &self.models {
            let Some(members) = members.get(&key(*domain)) else { continue };
            let part = model.predict(&features.select(Axis(0), members))?;
            for (at, &row) in members.iter().enumerate() {
                whole.statuses[row] = part.statuses[at];
                whole.values.row_mut(row).assign(&part.values.row(at));
                if let Some(variances) = &part.variances {
                    whole
                        .variances
                        .get_or_insert_with(blank)
                        .row_mut(row)
                        .assign(&variances.row(at));
                }
            }
        }
        Ok(whole)
    }

    fn validate(&self) -> Result<()> {
        Error::require_intact(!self.models.is_empty(), "there are no domains")?;
        let shape = |model: &dyn FittedRegressor| (model.feature_count(), model.target_count());
        for (_, model) in self.models() {
            model.validate()?;
            let agrees = shape(model) == shape(self.models[0].1.as_ref());
            Error::require_intact(agrees, "the domains' models differ in their columns")?;
        }
        let is_whole = self
            .nearest
            .as_ref()
            .is_none_or(|(index, domains)| index.sample_count() == domains.len());
        Error::require_intact(is_whole, "the samples and their domains differ in number")
    }
}
