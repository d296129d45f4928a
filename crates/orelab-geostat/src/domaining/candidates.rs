//! Trying each number of domains by one method, and choosing among them.

use fearless_simd::Level;
use ndarray::{Array2, ArrayRef2, Axis, CowArray, Ix2, aview1};
use orelab_core::{Classification, Monitor, Prediction, Result};
use orelab_numeric::neighbours::{Metric, NeighbourIndex};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::contiguous::Refiner;
use super::dissimilarity::{AllVariograms, DirectVariograms};
use super::eigen::Leading;
use super::encoding::thinned;
use super::field::Field;
use super::model::votes;
use super::partition::{Scatter, k_means, label_count};
use super::spectral::{component_count, eigenvectors, embedding};
use super::{Domaining, KernelVariograms, Method};

/// A domain that lowers the cost by this share of the variance, or less, is hardly one.
const SLIGHT_GAIN: f64 = 3e-4;
/// Gain ratios vary this much by chance, so within this share of the best the fewest domains win.
const NEAR_TIE: f64 = 0.8;
/// Counts tried past the last candidate, so that no candidate wins for want of later rivals.
const LOOK_AHEAD: usize = 2;

/// The most samples that [`Method::Paper`] clusters itself. Their similarities take 0.8 GB.
pub const MAX_PAPER_SAMPLES: usize = 20_000;
/// The most variables and levels that [`Method::Paper`] takes: its time grows with their square.
pub const MAX_PAPER_COLUMNS: usize = 64;
/// A [`Candidate`] keeps this many of its rows.
const KEPT_ROWS: usize = 5000;

/// One number of domains that was tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The number of domains asked for.
    pub domains: usize,
    /// What the choice maximises. For [`Method::Contiguous`] it is the gain from the last domain
    /// over the best gain from any further one, and the fewest domains win a near tie. Otherwise
    /// it is the Caliński-Harabasz index.
    pub score: f64,
    /// The rows that k-means clustered, for validity indices: at most 5,000, spread evenly.
    pub rows: Array2<f64>,
    /// The domain of each of those rows.
    pub labels: Vec<usize>,
}

pub struct Choice {
    pub labels: Vec<u8>,
    pub candidates: Vec<Candidate>,
    pub converged: bool,
    pub components: Option<usize>,
}

pub struct Contest<'a> {
    pub settings: &'a Domaining,
    pub field: &'a Field,
    pub monitor: Monitor<'a>,
}

impl Contest<'_> {
    pub fn choose(&self, variables: usize) -> Result<Choice> {
        let Field { scores, means, spreads, .. } = self.field;
        let most = self.counts().last().copied().unwrap_or(1);
        match self.settings.method {
            Method::Contiguous => self.contiguous(variables),
            Method::KMeans => self.cluster(|_| scores.view().into()),
            Method::Paper => self.paper(most),
            Method::Spectral => {
                let direct = DirectVariograms { means: means.view(), spreads: aview1(spreads) };
                // Later eigenvectors belong to the diagonal, and say nothing.
                self.cluster_embedding(eigenvectors(&direct, most.min(means.ncols() + 1), 1e-11)?)
            }
        }
    }

    fn counts(&self) -> Vec<usize> {
        self.settings.counts(self.field.count())
    }

    fn try_each<T: Send>(&self, attempt: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let task = self.monitor.task("numbers of domains", self.counts().len());
        let counted =
            |count| attempt(count).and_then(|result| Ok(task.advance(1).map(|()| result)?));
        self.counts().into_par_iter().map(counted).collect()
    }

    fn candidate(
        &self,
        domains: usize,
        score: f64,
        rows: &ArrayRef2<f64>,
        labels: &[u8],
    ) -> Candidate {
        let kept = thinned(labels.len(), KEPT_ROWS, self.settings.seed);
        let labels = kept.iter().map(|&row| labels[row].into()).collect();
        Candidate { domains, score, rows: rows.select(Axis(0), &kept), labels }
    }

    /// The candidate that was asked for, or else the first with this share of the best score.
    fn winner(&self, candidates: &[Candidate], share: f64) -> usize {
        let asked = candidates.iter().position(|c| Some(c.domains) == self.settings.domains);
        let best = candidates.iter().map(|candidate| candidate.score).fold(0.0, f64::max);
        asked.or(candidates.iter().position(|c| c.score >= share * best)).unwrap_or(0)
    }

    fn contiguous(&self, variables: usize) -> Result<Choice> {
        let refiner = Refiner::new(self.field, variables, self.settings.seed);
        let mut results = self.try_each(|count| refiner.denoised(count))?;
        let undivided = refiner.cost(&vec![0; self.field.count()]);
        let beyond = self.counts().last().copied().filter(|_| self.settings.domains.is_none());
        let beyond = beyond.into_iter().flat_map(|last| last + 1..=last + LOOK_AHEAD);
        let beyond = Vec::from_iter(beyond.filter(|&count| count <= self.field.count().min(255)));
        let further = beyond.into_par_iter().map(|count| Ok(refiner.denoised(count)?.cost));
        let further = further.collect::<Result<Vec<f64>>>()?;
        let scores = gain_ratios(undivided, results.iter().map(|it| it.cost).chain(further));
        let candidates: Vec<Candidate> = (self.counts().into_iter().zip(scores).zip(&results))
            .map(|((count, score), result)| {
                self.candidate(count, score, &self.field.means, &result.labels)
            })
            .collect();
        let chosen = results.swap_remove(self.winner(&candidates, NEAR_TIE));
        let labels = refiner.smoothed(chosen, self.settings.contiguity)?;
        Ok(Choice { labels, candidates, converged: true, components: None })
    }

    fn paper(&self, most: usize) -> Result<Choice> {
        let all = self.field.index.samples();
        let anchors = thinned(all.nrows(), MAX_PAPER_SAMPLES, self.settings.seed);
        let (points, scores) =
            (all.select(Axis(0), &anchors), self.field.scores.select(Axis(0), &anchors));
        let variograms =
            KernelVariograms::new(&points, &scores, KernelVariograms::bandwidth(&points)?)?;
        let leading = eigenvectors(
            &AllVariograms::new(Level::new(), &variograms, self.monitor)?,
            most,
            1e-7,
        )?;
        let mut choice = self.cluster_embedding(leading)?;
        if anchors.len() < all.nrows() {
            let index = NeighbourIndex::new(&points, Metric::Euclidean)?;
            let votes = votes(&index, &choice.labels, label_count(&choice.labels), &all)?;
            let classes = Classification::from(Prediction::new(votes)).classes;
            choice.labels = classes.into_iter().map(|class| class.unwrap_or(0) as u8).collect();
        }
        Ok(choice)
    }

    fn cluster_embedding(&self, Leading { vectors, values, settled }: Leading) -> Result<Choice> {
        let choice = self.cluster(|count| embedding(&vectors, count).into())?;
        // Later eigenvectors may be noise, whose eigenvalues are too close together to part.
        let used = label_count(&choice.labels).min(vectors.ncols());
        Ok(Choice {
            converged: settled >= used,
            components: Some(component_count(&values)),
            ..choice
        })
    }

    /// k-means on the rows that `space` gives for each number of domains.
    fn cluster<'s>(
        &self,
        space: impl Fn(usize) -> CowArray<'s, f64, Ix2> + Sync,
    ) -> Result<Choice> {
        let results = self.try_each(|count| {
            let rows = space(count);
            let labels = k_means(&rows, count, None, self.settings.seed)?;
            Ok((self.candidate(count, variance_ratio(&rows, &labels), &rows, &labels), labels))
        })?;
        let (candidates, mut partitions): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        Ok(Choice {
            labels: partitions.swap_remove(self.winner(&candidates, 1.0)),
            candidates,
            converged: true,
            components: None,
        })
    }
}

/// The Caliński-Harabasz index, or 0 where it is not defined.
fn variance_ratio(rows: &ArrayRef2<f64>, labels: &[u8]) -> f64 {
    let Scatter { between, within, .. } = Scatter::new(rows, labels, |_| true);
    let (count, domains) = (labels.len() as f64, label_count(labels) as f64);
    let ratio = between.sum() / within.sum() * (count - domains) / (domains - 1.0);
    if domains > 1.0 { ratio.max(0.0) } else { 0.0 }
}

/// What each further domain saves, over the most that any later one does. A true domain saves
/// much, and halving one saves nothing once its new boundary is paid for. The last has no later
/// one, and is compared with itself.
fn gain_ratios(undivided: f64, costs: impl Iterator<Item = f64>) -> Vec<f64> {
    let gain = |least: &mut f64, cost: f64| {
        Some((std::mem::replace(least, least.min(cost)) - *least) / undivided)
    };
    let gains: Vec<f64> = costs.scan(undivided, gain).collect();
    let best_after =
        |i: usize| gains[(i + 1).min(gains.len() - 1)..].iter().copied().fold(0.0, f64::max);
    (0..gains.len()).map(|i| gains[i] / (best_after(i) + SLIGHT_GAIN)).collect()
}
