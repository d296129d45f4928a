use crate::{Axis, Plot, Result, render};

/// What a page shows as one picture: a [`Plot`], which converts into it, or several as strips.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Figure(Content);

#[derive(Clone, Debug, PartialEq)]
enum Content {
    Plot(Box<Plot>),
    Strips { title: String, depth: Axis, strips: Vec<Plot> },
}

impl Figure {
    /// Plots side by side that share one y axis, which grows downward: a downhole log.
    ///
    /// Strips with no [`width`](Plot::width) share what is left of the page's.
    ///
    /// ```
    /// use orelab_report::{Figure, Mark, Plot};
    ///
    /// let rock = Mark::intervals([0.0, 12.0], [12.0, 30.0]).colour_by_category([0, 1], ["cover", "ore"]);
    /// let grade = Mark::line([21.0, 58.0, 63.0], [5.0, 15.0, 25.0]);
    /// let strips = [Plot::new("Rock").width(100).with(rock), Plot::new("Iron").x("Fe (%)").with(grade)];
    /// assert!(Figure::strips("Hole 7", "Depth (m)", strips).to_svg()?.contains("Depth (m)"));
    /// # Ok::<(), orelab_report::Error>(())
    /// ```
    pub fn strips(
        title: impl Into<String>,
        depth: impl Into<Axis>,
        strips: impl IntoIterator<Item = Plot>,
    ) -> Self {
        let (title, depth) = (title.into(), depth.into().reversed());
        Self(Content::Strips { title, depth, strips: strips.into_iter().collect() })
    }

    /// The text of an SVG file.
    ///
    /// # Errors
    /// As [`Plot::to_svg`].
    pub fn to_svg(&self) -> Result<String> {
        match &self.0 {
            Content::Plot(plot) => render::plot(plot),
            Content::Strips { title, depth, strips } => render::strips(title, depth, strips),
        }
    }
}

impl From<Plot> for Figure {
    fn from(plot: Plot) -> Self {
        Self(Content::Plot(Box::new(plot)))
    }
}
