//! From samples to numbered domains, and how good they are.

use ndarray::{Array2, ArrayRef2, Axis};
use orelab_core::{Error, Monitor, Result, Training};
use orelab_numeric::neighbours::spatial_order;
use serde::{Deserialize, Serialize};

use super::candidates::{Candidate, Choice, Contest};
use super::encoding::{Encoder, Frame};
use super::field::Field;
use super::partition::{Scatter, domain_means, renumber};
use super::{DomainModel, Domaining, Method};

/// The result of [`Domaining`].
///
/// Domains are numbered from 0, in ascending order of their mean of the first variable. There are
/// fewer than were asked for if the samples cannot tell that many apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Domains {
    /// Each sample's domain; `None` if it has no value at all.
    pub labels: Vec<Option<usize>>,
    /// The share of a sample's ten nearest neighbours, in scaled coordinates, in its own domain.
    pub contiguity: f64,
    /// The share of the scores' variance that lies between the domains.
    pub explained: f64,
    /// Each variable's sum of squared scores between the domains, over that within them. It is NaN
    /// for a constant variable, which plays no part.
    pub importance: Vec<f64>,
    /// Each number of domains that was tried.
    pub candidates: Vec<Candidate>,
    /// The samples that lacked some of the values, and borrowed their neighbours' mean.
    pub filled_samples: usize,
    /// False if the eigenvectors behind the domains fell short of full precision.
    pub converged: bool,
    /// For the spectral methods, the groups of samples that have no similarity to each other,
    /// counted up to the most domains that were tried. Fewer domains join them arbitrarily.
    pub components: Option<usize>,
    /// What assigns new samples and blocks.
    pub model: DomainModel,
}

/// The samples that have a value, in spatial order and on common scales.
struct Prepared {
    rows: Vec<usize>,
    frame: Frame,
    encoder: Encoder,
    field: Field,
}

impl Domaining {
    /// Finds the domains of `values` at `points`.
    ///
    /// # Errors
    /// If a point is not finite, no sample has a value, more domains are asked for than there are
    /// samples, or a parameter is out of bounds.
    pub fn fit(&self, points: &ArrayRef2<f64>, values: &ArrayRef2<f64>) -> Result<Domains> {
        self.train(points, values, Monitor::default())
    }

    /// [`fit`](Self::fit), with a progress hook.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or cancellation.
    pub fn train(
        &self,
        points: &ArrayRef2<f64>,
        values: &ArrayRef2<f64>,
        monitor: Monitor<'_>,
    ) -> Result<Domains> {
        self.partition(&self.prepare(points, values, monitor)?, values, monitor)
    }

    /// [`train`](Self::train), and as many clusters by [`Method::KMeans`] on the same scores and
    /// neighbours, to judge the domains against.
    ///
    /// # Errors
    /// As [`train`](Self::train).
    pub fn train_with_baseline(
        &self,
        points: &ArrayRef2<f64>,
        values: &ArrayRef2<f64>,
        monitor: Monitor<'_>,
    ) -> Result<(Domains, Domains)> {
        let prepared = self.prepare(points, values, monitor)?;
        let domains = self.partition(&prepared, values, monitor)?;
        let plain = Self { candidates: None, contiguity: None, ..self.clone() };
        let plain = plain.method(Method::KMeans).domains(domains.model.domain_count());
        Ok((domains, plain.partition(&prepared, values, monitor)?))
    }

    fn prepare(
        &self,
        points: &ArrayRef2<f64>,
        values: &ArrayRef2<f64>,
        monitor: Monitor<'_>,
    ) -> Result<Prepared> {
        self.check(values.ncols())?;
        let rows = self.valued_rows(points, values)?;
        let located = points.select(Axis(0), &rows);
        let frame = Frame::fit(&located, self.method);
        // In spatial order, neighbours are near in memory too.
        let order = spatial_order(&frame.scaled(&located));
        let rows: Vec<usize> = order.iter().map(|&i| rows[i]).collect();
        let scaled = frame.scaled(&located.select(Axis(0), &order));
        let encoder = Encoder::fit(values, self)?;
        let field = Field::new(&scaled, encoder.scores(values, &rows), monitor)?;
        Ok(Prepared { rows, frame, encoder, field })
    }

    fn partition(
        &self,
        Prepared { rows, frame, encoder, field }: &Prepared,
        values: &ArrayRef2<f64>,
        monitor: Monitor<'_>,
    ) -> Result<Domains> {
        let Choice { mut labels, candidates, converged, components } = match encoder.varying_count()
        {
            0 => Choice {
                labels: vec![0; rows.len()],
                candidates: Vec::new(),
                converged: true,
                components: None,
            },
            variables => Contest { settings: self, field, monitor }.choose(variables)?,
        };

        let first = Array2::from_shape_fn((rows.len(), 1), |(i, _)| values[[rows[i], 0]]);
        let means = Scatter::new(&first, &labels, |cell| first[cell].is_finite()).means;
        renumber(&mut labels, |label| means[[label, 0]].min(f64::INFINITY));
        let scatter = Scatter::new(&field.scores, &labels, |cell| field.measured[cell]);
        let mut sums = vec![(0.0, 0.0); values.ncols()];
        for (column, variable) in encoder.sources().into_iter().enumerate() {
            sums[variable].0 += scatter.between[column];
            sums[variable].1 += scatter.within[column];
        }
        let mut all_labels = vec![None; values.nrows()];
        rows.iter().zip(&labels).for_each(|(&row, &label)| all_labels[row] = Some(label.into()));
        let means = domain_means(&field.scores, &labels);
        let variance = (scatter.within.sum() / scatter.count).max(1e-6);
        Ok(Domains {
            labels: all_labels,
            contiguity: field.contiguity(&labels),
            explained: scatter.explained(),
            importance: sums.into_iter().map(|(between, within)| between / within).collect(),
            candidates,
            filled_samples: field
                .measured
                .outer_iter()
                .filter(|row| row.iter().any(|is| !is))
                .count(),
            converged,
            components,
            model: DomainModel {
                parameters: self.clone(),
                frame: frame.clone(),
                encoder: encoder.clone(),
                index: field.index.clone(),
                labels,
                means,
                variance,
            },
        })
    }

    fn valued_rows(&self, points: &ArrayRef2<f64>, values: &ArrayRef2<f64>) -> Result<Vec<usize>> {
        let (expected, dimensions) = Training::from_features(points)?.features().dim();
        Error::require(
            matches!(dimensions, 2 | 3),
            "the number of coordinates",
            dimensions,
            "2 or 3",
        )?;
        Error::require_rows("values", expected, values.nrows())?;
        let has_value = |&row: &usize| values.row(row).iter().any(|value| value.is_finite());
        let rows: Vec<usize> = (0..expected).filter(has_value).collect();
        Error::require_enough("finding that many domains", self.domains.unwrap_or(1), rows.len())?;
        Ok(rows)
    }
}
