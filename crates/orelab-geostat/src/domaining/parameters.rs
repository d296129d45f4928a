use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// The most domains that can be asked for.
pub const MAX_DOMAINS: usize = 64;

/// How domains are found. Every method works on normal scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// k-means on each sample's local mean, then iterated conditional modes (Besag 1986), which
    /// moves each sample to the domain that best suits both its own values and its neighbours.
    /// Time and memory are linear in the samples.
    #[default]
    Contiguous,
    /// Geostatistical spectral clustering, as published for the Rocklea Dome deposit: one kernel
    /// bandwidth for the whole deposit, and all direct and cross variograms.
    ///
    /// Time and memory are quadratic, so past [`MAX_PAPER_SAMPLES`](super::MAX_PAPER_SAMPLES) it
    /// runs on that many anchors, and the other samples follow their nearest anchors.
    Paper,
    /// The same with a bandwidth for each sample, and only the direct variograms. The similarity
    /// then has low rank, and its eigenvectors are exact in linear time.
    Spectral,
    /// k-means on the values alone: the baseline, which ignores position.
    KMeans,
}

/// Groups samples into spatial domains.
///
/// Points are rows of 2 or 3 columns, and each coordinate is scaled to the same range. Values have
/// a column per variable, with NaN where one is missing. A sample that lacks some values borrows
/// its neighbours' mean for them, and one that lacks all gets no domain.
///
/// ```
/// use ndarray::Array2;
/// use orelab_geostat::domaining::Domaining;
///
/// // Rich ground in the west, with noise as large as the contrast.
/// let grid = Array2::from_shape_fn((900, 2), |(i, axis)| [i % 30, i / 30][axis] as f64);
/// let grade = |(i, _): (usize, _)| f64::from(i % 30 < 15) + 0.7 * ((i * i) as f64).sin();
/// let domains = Domaining::new().fit(&grid, &Array2::from_shape_fn((900, 1), grade))?;
/// assert_eq!(domains.model.domain_count(), 2);
/// assert_eq!((domains.labels[453], domains.labels[476]), (Some(1), Some(0)));
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Domaining {
    /// The method.
    pub method: Method,
    /// The number of domains, or `None` to choose among the candidates.
    pub domains: Option<usize>,
    /// Every number of domains from 2 to this is tried. By default it is 8, and no other number is
    /// tried if `domains` is set.
    pub candidates: Option<usize>,
    /// The [contiguity](super::Domains::contiguity) wanted of [`Method::Contiguous`], which smooths
    /// just enough to reach it: more gives tidier domains, and less gives more homogeneous ones.
    ///
    /// By default it smooths enough to remove noise. If neighbours still differ from their
    /// domains alike, as where grades change gradually, it goes on moderately towards 0.88.
    pub contiguity: Option<f64>,
    /// The columns that hold categories, numbered from 0.
    pub categorical: Vec<usize>,
    /// The seed of k-means, and of any subsample.
    pub seed: u64,
}

impl Default for Domaining {
    fn default() -> Self {
        Self::new()
    }
}

impl Domaining {
    /// [`Method::Contiguous`], choosing from 2 to 8 domains.
    pub fn new() -> Self {
        let (domains, candidates, contiguity) = (None, None, None);
        Self {
            method: Method::default(),
            domains,
            candidates,
            contiguity,
            categorical: vec![],
            seed: 0,
        }
    }

    /// Sets [`method`](#structfield.method).
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets [`domains`](#structfield.domains).
    pub fn domains(self, domains: usize) -> Self {
        Self { domains: Some(domains), ..self }
    }

    /// Sets [`candidates`](#structfield.candidates).
    pub fn candidates(self, most: usize) -> Self {
        Self { candidates: Some(most), ..self }
    }

    /// Sets [`contiguity`](#structfield.contiguity).
    pub fn contiguity(self, contiguity: f64) -> Self {
        Self { contiguity: Some(contiguity), ..self }
    }

    /// Sets [`categorical`](#structfield.categorical).
    pub fn categorical(self, columns: impl IntoIterator<Item = usize>) -> Self {
        Self { categorical: columns.into_iter().collect(), ..self }
    }

    /// Sets [`seed`](#structfield.seed).
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(super) fn check(&self, variables: usize) -> Result<()> {
        for (name, count, least) in
            [("domains", self.domains, 1), ("candidates", self.candidates, 2)]
        {
            let count = count.unwrap_or(least);
            let requirement = format_args!("{least} to {MAX_DOMAINS}");
            Error::require((least..=MAX_DOMAINS).contains(&count), name, count, requirement)?;
        }
        if let Some(wanted) = self.contiguity {
            Error::require((0.0..=1.0).contains(&wanted), "contiguity", wanted, "from 0 to 1")?;
            let applies = self.method == Method::Contiguous;
            Error::require(applies, "contiguity", wanted, "left unset for this method")?;
        }
        self.categorical.iter().try_for_each(|&column| {
            let requirement = format_args!("below {variables}");
            Error::require(column < variables, "a categorical column", column, requirement)
        })
    }

    /// The numbers of domains to try, in ascending order.
    pub(super) fn counts(&self, samples: usize) -> Vec<usize> {
        let most = self.candidates.unwrap_or(if self.domains.is_some() { 1 } else { 8 });
        let tried = |&count: &usize| {
            Some(count) == self.domains || (2..=most).contains(&count) && count < samples
        };
        let counts: Vec<usize> = (1..=MAX_DOMAINS).filter(tried).collect();
        if counts.is_empty() { vec![1] } else { counts }
    }
}
