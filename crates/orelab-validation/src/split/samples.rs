use ndarray::ArrayView2;
use orelab_core::{Labels, Targets, Training};

/// What a [`Splitter`](crate::Splitter) reads. Every kind of [`Training`] has it.
pub trait Splittable {
    /// A row per sample.
    fn features(&self) -> ArrayView2<'_, f64>;

    /// Each sample's group, if there are groups.
    fn groups(&self) -> Option<&[usize]>;

    /// The number by which each sample is stratified: its class, or its first target.
    fn strata(&self) -> Vec<f64>;
}

impl<Y> Splittable for Training<'_, Y>
where
    Self: Strata,
{
    fn features(&self) -> ArrayView2<'_, f64> {
        self.features()
    }

    fn groups(&self) -> Option<&[usize]> {
        self.groups()
    }

    fn strata(&self) -> Vec<f64> {
        self.answers()
    }
}

/// The one part of [`Splittable`] that differs between kinds of training data.
pub trait Strata {
    fn answers(&self) -> Vec<f64>;
}

impl Strata for Training<'_, Targets<'_>> {
    fn answers(&self) -> Vec<f64> {
        self.targets().column(0).to_vec()
    }
}

impl Strata for Training<'_, Labels<'_>> {
    fn answers(&self) -> Vec<f64> {
        self.classes().iter().map(|&class| class as f64).collect()
    }
}

impl Strata for Training<'_, ()> {
    fn answers(&self) -> Vec<f64> {
        vec![0.0; self.row_count()]
    }
}
