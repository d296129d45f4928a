//! What is drawn on a plot.

mod areas;
mod summaries;

use std::borrow::Borrow;

use crate::error::check_length;
use crate::numbers::{collect, strings};
use crate::{Colour, Numbers, Result};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Points,
    Line,
    /// `y` holds the lower and upper edges.
    Band,
    ErrorBars,
    /// `x` and `y` each hold two opposite edges.
    Rectangles,
    /// As rectangles, but standing on zero and seen through where several overlap.
    Columns,
    /// `x` holds zero and the value, and `y` the place on an axis of names.
    Bars,
    /// `x` holds five quantiles, and `y` the place on an axis of names.
    Boxes,
    /// One rectangle, divided into these rows and columns.
    Grid([usize; 2]),
    /// A line across the plot at the one `x` or `y`, or along `y = x` if there is neither.
    Guide,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Paint {
    /// The plot's next unused colour.
    Next,
    One(Colour),
    Each(Vec<Colour>),
    Values(Vec<f64>),
    Categories {
        indices: Vec<usize>,
        names: Vec<String>,
    },
}

/// One series on a [`Plot`](crate::Plot): a constructor gives its shape, and methods its style.
///
/// ```
/// use orelab_report::{Mark, Plot};
///
/// let samples = Mark::points([0.0, 40.0], [5.0, 25.0]).colour_by_category([1, 0], ["ore", "waste"]);
/// let plan = Plot::new("Plan").x("Easting (m)").y("Northing (m)").equal_aspect().with(samples);
/// assert!(plan.to_svg()?.contains(">waste</text>"));
/// # Ok::<(), orelab_report::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Mark {
    pub(crate) kind: Kind,
    /// Lists of positions along each axis, with an entry per item.
    pub(crate) x: Vec<Vec<f64>>,
    pub(crate) y: Vec<Vec<f64>>,
    /// Where points hide each other, the one with the greatest of these shows.
    pub(crate) z: Option<Vec<f64>>,
    /// The names at 0, 1, 2 ... along the x and y axes, if they are not numeric.
    pub(crate) names: [Vec<String>; 2],
    pub(crate) paint: Paint,
    pub(crate) name: Option<String>,
    pub(crate) labels: Option<Vec<String>>,
    pub(crate) size: Option<f64>,
    pub(crate) dashed: bool,
    pub(crate) on_right: bool,
    /// The lengths of two lists that a constructor could not pair.
    mismatch: Option<[usize; 2]>,
}

impl Mark {
    fn new(kind: Kind, x: Vec<Vec<f64>>, y: Vec<Vec<f64>>) -> Self {
        Self {
            kind,
            x,
            y,
            z: None,
            names: Default::default(),
            paint: Paint::Next,
            name: None,
            labels: None,
            size: None,
            dashed: false,
            on_right: false,
            mismatch: None,
        }
    }

    /// Dots. Thousands are binned: each dot then shows its bin's count, mean value or last category.
    pub fn points(x: impl Numbers, y: impl Numbers) -> Self {
        Self::new(Kind::Points, vec![collect(x)], vec![collect(y)])
    }

    /// Dots in space, for [`Plot::view_3d`](crate::Plot::view_3d). A flat plot shows them from above.
    pub fn points_3d(x: impl Numbers, y: impl Numbers, z: impl Numbers) -> Self {
        Self { z: Some(collect(z)), ..Self::points(x, y) }
    }

    /// A line through the points in order, broken at NaN. A long one keeps its peaks.
    pub fn line(x: impl Numbers, y: impl Numbers) -> Self {
        Self::new(Kind::Line, vec![collect(x)], vec![collect(y)])
    }

    /// A pale area between two curves.
    pub fn band(x: impl Numbers, lower: impl Numbers, upper: impl Numbers) -> Self {
        Self::new(Kind::Band, vec![collect(x)], vec![collect(lower), collect(upper)])
    }

    /// An upright bar at each `x`. Of thousands, an even selection is drawn.
    pub fn error_bars(x: impl Numbers, lower: impl Numbers, upper: impl Numbers) -> Self {
        Self { kind: Kind::ErrorBars, ..Self::band(x, lower, upper) }
    }

    /// The line `y = x`. It gives both axes the same range.
    pub fn diagonal() -> Self {
        Self::guide(vec![], vec![])
    }

    /// A line across the plot at `y`.
    pub fn horizontal(y: f64) -> Self {
        Self::guide(vec![], vec![vec![y]])
    }

    /// A line up the plot at `x`.
    pub fn vertical(x: f64) -> Self {
        Self::guide(vec![vec![x]], vec![])
    }

    fn guide(x: Vec<Vec<f64>>, y: Vec<Vec<f64>>) -> Self {
        Self::new(Kind::Guide, x, y).colour([0x55; 3]).dashed().size(1.0)
    }

    /// Lists it in the legend. Marks of one name share a colour and an entry.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Gives it one colour, instead of the plot's next.
    pub fn colour(mut self, colour: impl Into<Colour>) -> Self {
        self.paint = Paint::One(colour.into());
        self
    }

    /// Gives each point, bar, box or cell its own colour.
    pub fn colour_each(mut self, colours: impl IntoIterator<Item: Into<Colour>>) -> Self {
        self.paint = Paint::Each(colours.into_iter().map(Into::into).collect());
        self
    }

    /// Colours each item from the plot's [`colour_bar`](crate::Plot::colour_bar). NaN hides it.
    pub fn colour_by_value(mut self, values: impl Numbers) -> Self {
        self.paint = Paint::Values(collect(values));
        self
    }

    /// Gives each item [`Colour::category`] of its index into `names`, which form the legend.
    /// An index past the names hides the item.
    pub fn colour_by_category(
        mut self,
        indices: impl IntoIterator<Item: Borrow<usize>>,
        names: impl IntoIterator<Item: ToString>,
    ) -> Self {
        let indices = indices.into_iter().map(|index| *index.borrow()).collect();
        self.paint = Paint::Categories { indices, names: strings(names) };
        self
    }

    /// Writes a text beside each point or inside each rectangle, wherever there is room.
    pub fn labels(mut self, labels: impl IntoIterator<Item: ToString>) -> Self {
        self.labels = Some(strings(labels));
        self
    }

    /// Sets the width of dots or lines, in pixels.
    pub fn size(mut self, pixels: f64) -> Self {
        self.size = Some(pixels.clamp(0.1, 50.0)).filter(|size| size.is_finite());
        self
    }

    /// Makes a line dashed.
    pub fn dashed(mut self) -> Self {
        self.dashed = true;
        self
    }

    /// Measures it against the plot's [`right`](crate::Plot::right) axis.
    pub fn on_right_axis(mut self) -> Self {
        self.on_right = true;
        self
    }

    /// How many items it has.
    pub(crate) fn len(&self) -> usize {
        match self.kind {
            Kind::Grid([rows, columns]) => rows.saturating_mul(columns),
            _ => self.x.iter().chain(&self.y).next().map_or(1, Vec::len),
        }
    }

    pub(crate) fn check(&self, plot: &str) -> Result<()> {
        if let Some([expected, found]) = self.mismatch {
            check_length(plot, expected, found)?;
        }
        let painted = match &self.paint {
            Paint::Next | Paint::One(_) => None,
            Paint::Each(colours) => Some(colours.len()),
            Paint::Values(values) => Some(values.len()),
            Paint::Categories { indices, .. } => Some(indices.len()),
        };
        let positions = self.x.iter().chain(&self.y).chain(&self.z).map(Vec::len);
        let positions = positions.filter(|_| !matches!(self.kind, Kind::Grid(_)));
        let mut lengths = positions.chain(painted).chain(self.labels.as_ref().map(Vec::len));
        lengths.try_for_each(|found| check_length(plot, self.len(), found))
    }
}
