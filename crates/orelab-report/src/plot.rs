use crate::{Axis, Mark, Palette, Result, render};

/// A title and axes, with [`Mark`]s drawn in the order that they are added.
///
/// The legend, colour bar and notes go underneath, where they hide no data.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Plot {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) right: Axis,
    pub(crate) colour_bar: Axis,
    pub(crate) palette: Palette,
    pub(crate) marks: Vec<Mark>,
    pub(crate) notes: Vec<String>,
    pub(crate) equal_aspect: bool,
    pub(crate) width: Option<f64>,
    pub(crate) height: Option<f64>,
}

impl Plot {
    /// An empty plot, half a page wide.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            x: Axis::default(),
            y: Axis::default(),
            right: Axis::default(),
            colour_bar: Axis::default(),
            palette: Palette::default(),
            marks: Vec::new(),
            notes: Vec::new(),
            equal_aspect: false,
            width: None,
            height: None,
        }
    }

    /// Sets the axis along the bottom.
    pub fn x(mut self, axis: impl Into<Axis>) -> Self {
        self.x = axis.into();
        self
    }

    /// Sets the axis on the left.
    pub fn y(mut self, axis: impl Into<Axis>) -> Self {
        self.y = axis.into();
        self
    }

    /// Sets the axis of the marks that are [`on_right_axis`](Mark::on_right_axis).
    pub fn right(mut self, axis: impl Into<Axis>) -> Self {
        self.right = axis.into();
        self
    }

    /// Sets the scale of the marks that are [coloured by value](Mark::colour_by_value). Values
    /// outside its range take the end colours.
    pub fn colour_bar(mut self, axis: impl Into<Axis>) -> Self {
        self.colour_bar = axis.into();
        self
    }

    /// Sets the colours of the colour bar.
    pub fn palette(mut self, palette: Palette) -> Self {
        self.palette = palette;
        self
    }

    /// Adds a mark.
    pub fn with(mut self, mark: Mark) -> Self {
        self.marks.push(mark);
        self
    }

    /// Adds several marks.
    pub fn with_all(mut self, marks: impl IntoIterator<Item = Mark>) -> Self {
        self.marks.extend(marks);
        self
    }

    /// Adds a line of small print.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Makes a unit as long on both axes, as on a map, widening a range if need be.
    pub fn equal_aspect(mut self) -> Self {
        self.equal_aspect = true;
        self
    }

    /// Makes it as wide as the page.
    pub fn wide(self) -> Self {
        self.width(render::PAGE_WIDTH)
    }

    /// Sets the width in pixels, from 80 to 2,000. Among strips it is the width of the data area.
    pub fn width(mut self, pixels: u32) -> Self {
        self.width = Some(pixels.clamp(80, 2000).into());
        self
    }

    /// Sets the height of the data area in pixels, from 40 to 2,000.
    pub fn height(mut self, pixels: u32) -> Self {
        self.height = Some(pixels.clamp(40, 2000).into());
        self
    }

    /// The text of an SVG file.
    ///
    /// # Errors
    /// If a mark's lists differ in length, or marks disagree on the names along an axis.
    pub fn to_svg(&self) -> Result<String> {
        render::plot(self)
    }
}
