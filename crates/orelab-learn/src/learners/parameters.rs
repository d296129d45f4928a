//! What the learners' parameters and results share.

use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// A parameter that is either given, or chosen while fitting. It is written `auto` or as a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", expecting = "expected `auto` or a number")]
pub enum Tuned<T> {
    /// Chosen from the training samples.
    #[default]
    Auto,
    /// This value.
    #[serde(untagged)]
    Fixed(T),
}

impl<T> From<T> for Tuned<T> {
    fn from(value: T) -> Self {
        Self::Fixed(value)
    }
}

/// How an iterative solver ended. One that runs out of iterations still gives its last model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Convergence {
    /// Whether the solver met its tolerance.
    pub converged: bool,
    /// The iterations that it took.
    pub iterations: usize,
    /// The last value of the figure that the solver compares with its tolerance.
    pub gap: f64,
}

impl Convergence {
    pub(super) const NOTHING_TO_DO: Self = Self { converged: true, iterations: 0, gap: 0.0 };

    pub(super) fn warnings(self) -> Vec<String> {
        let warning = "the solver ran out of iterations before it met its tolerance";
        Vec::from_iter((!self.converged).then(|| warning.to_owned()))
    }

    /// The outcome of two solves together.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            converged: self.converged && other.converged,
            iterations: self.iterations.saturating_add(other.iterations),
            gap: self.gap.max(other.gap),
        }
    }
}

/// Writes `new`, and a builder method for each named field. `Wrapper(Inner)` sets `Inner`'s fields.
macro_rules! builder {
    ($name:ident { $($field:ident: $kind:ty),* $(,)? }) => {
        builder!(@methods $name, $name, this => this, $($field: $kind),*);
    };
    ($name:ident($inner:ident) $fields:tt) => {
        builder!($inner $fields);
        builder!(@wrapper $name, $inner, $fields);
    };
    (@wrapper $name:ident, $inner:ident, { $($field:ident: $kind:ty),* $(,)? }) => {
        builder!(@methods $name, $inner, this => this.0, $($field: $kind),*);
    };
    (@methods $name:ident, $owner:ident, $this:ident => $place:expr, $($field:ident: $kind:ty),*) => {
        impl $name {
            /// The default parameters.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                #[doc = concat!(
                    "Sets [`", stringify!($field), "`](field@",
                    stringify!($owner), "::", stringify!($field), ")."
                )]
                #[must_use]
                pub fn $field(self, $field: $kind) -> Self {
                    let mut $this = self;
                    $place.$field = $field.into();
                    $this
                }
            )*
        }
    };
}
pub(super) use builder;

pub(super) fn require_positive(name: &'static str, value: f64) -> Result<()> {
    Error::require(value > 0.0 && value.is_finite(), name, value, "finite and above 0")
}

pub(super) fn require_non_negative(name: &'static str, value: f64) -> Result<()> {
    Error::require(value >= 0.0 && value.is_finite(), name, value, "finite and 0 or more")
}

pub(super) fn require_some(name: &'static str, count: usize) -> Result<()> {
    Error::require(count > 0, name, count, "at least 1")
}

pub(super) fn require_up_to(name: &'static str, count: usize, most: usize) -> Result<()> {
    Error::require((1..=most).contains(&count), name, count, format_args!("from 1 to {most}"))
}

/// Refuses the outcome of a step that overflowed.
pub(super) fn require_finite<'a>(
    what: &'static str,
    values: impl IntoIterator<Item = &'a f64>,
) -> Result<()> {
    if values.into_iter().fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    let reason = "the arithmetic overflowed: scale the features and the targets".to_owned();
    Err(Error::Numerical { what, reason })
}
