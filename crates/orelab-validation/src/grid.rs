use std::collections::HashSet;

use orelab_core::random::stream;
use orelab_core::{Error, Result};
use rand::RngExt;

/// The most candidates that a grid will list.
const MAX_CANDIDATES: usize = 1_000_000;

/// Every combination of some values of an estimator's parameters, for a [`Search`](crate::Search).
///
/// Each axis is a list of values and the builder method that sets them, so a wrong name or type
/// does not compile.
///
/// ```
/// use orelab_numeric::KMeans;
/// use orelab_validation::Grid;
///
/// let grid = Grid::new(KMeans::new(4)).vary([1, 10], KMeans::restarts).vary([0, 1, 2], KMeans::seed);
/// assert_eq!(grid.all()?.len(), 6);
/// assert_eq!(grid.all()?[5], KMeans::new(4).restarts(10).seed(2));
/// assert_eq!(grid.sample(4, 0)?.len(), 4);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub struct Grid<E> {
    base: E,
    axes: Vec<GridAxis<E>>,
}

struct GridAxis<E> {
    length: usize,
    set: Box<dyn Fn(E, usize) -> E + Send + Sync>,
}

impl<E: Clone> Grid<E> {
    /// A grid of one candidate, whose parameters stand wherever no axis changes them.
    pub fn new(base: E) -> Self {
        Self { base, axes: Vec::new() }
    }

    /// Adds an axis.
    pub fn vary<V: Clone + Send + Sync + 'static>(
        mut self,
        values: impl IntoIterator<Item = V>,
        set: impl Fn(E, V) -> E + Send + Sync + 'static,
    ) -> Self {
        let values: Vec<V> = values.into_iter().collect();
        let length = values.len();
        self.axes.push(GridAxis { length, set: Box::new(move |e, at| set(e, values[at].clone())) });
        self
    }

    /// Grid search: every combination, with the last axis running fastest.
    ///
    /// # Errors
    /// [`Error::TooLarge`] above a million.
    pub fn all(&self) -> Result<Vec<E>> {
        let combination = |mut number: usize| {
            let mut choices = vec![0; self.axes.len()];
            for (choice, axis) in choices.iter_mut().zip(&self.axes).rev() {
                (*choice, number) = (number % axis.length, number / axis.length);
            }
            self.candidate(&choices)
        };
        Ok((0..within_limit(self.size())?).map(combination).collect())
    }

    /// Random search: `count` different combinations, or all if there are no more than that.
    ///
    /// # Errors
    /// [`Error::TooLarge`] above a million.
    pub fn sample(&self, count: usize, seed: u64) -> Result<Vec<E>> {
        if count >= self.size() {
            return self.all();
        }
        let (mut random, mut seen) = (stream(seed, 0), HashSet::new());
        let draw = || self.axes.iter().map(|axis| random.random_range(0..axis.length)).collect();
        let fresh = std::iter::repeat_with(draw).filter(|c: &Vec<usize>| seen.insert(c.clone()));
        Ok(fresh.take(within_limit(count)?).map(|choices| self.candidate(&choices)).collect())
    }

    fn size(&self) -> usize {
        self.axes.iter().fold(1, |size: usize, axis| size.saturating_mul(axis.length))
    }

    fn candidate(&self, choices: &[usize]) -> E {
        self.axes.iter().zip(choices).fold(self.base.clone(), |e, (axis, &at)| (axis.set)(e, at))
    }
}

fn within_limit(size: usize) -> Result<usize> {
    if size <= MAX_CANDIDATES {
        return Ok(size);
    }
    let (what, advice) = ("the candidate count", "sample fewer of them");
    Err(Error::TooLarge { what, size, limit: MAX_CANDIDATES, advice })
}
