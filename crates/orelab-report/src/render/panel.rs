//! One plot's data area: its scales, and the colour of each item.

use super::scale::Scale;
use super::svg::{Rect, Svg};
use super::{axes, key, points, shapes};
use crate::mark::{Kind, Paint};
use crate::{Axis, Colour, Error, Mark, Palette, Plot, Result};

/// Steps of a colour bar. Few enough that dots can be grouped by colour, and pictures stay small.
pub const SHADES: usize = 65;
const HEIGHT: f64 = 290.0;
const NAME_HEIGHT: f64 = 24.0;

pub struct Panel<'a> {
    pub plot: &'a Plot,
    pub frame: Rect,
    pub x: Scale<'a>,
    pub y: Scale<'a>,
    pub right: Option<Scale<'a>>,
    /// From values to indices into `shades`.
    pub colour_bar: Option<Scale<'a>>,
    pub shades: [Colour; SHADES],
    /// The colour of each mark as a whole.
    pub colours: Vec<Colour>,
    /// The ends of x and y before equal aspect widens them.
    fitted: [[f64; 2]; 2],
}

impl<'a> Panel<'a> {
    /// The y axis is given apart, with all the marks that share it.
    pub fn new(plot: &'a Plot, y_axis: &'a Axis, sharing_y: &[&'a Mark]) -> Result<Self> {
        plot.marks.iter().try_for_each(|mark| mark.check(&plot.title))?;
        let own: Vec<_> = plot.marks.iter().collect();
        let (on_right, on_left): (Vec<_>, Vec<_>) =
            sharing_y.iter().partition(|mark| mark.on_right);
        let diagonal = own
            .iter()
            .any(|mark| mark.kind == Kind::Guide && mark.x.is_empty() && mark.y.is_empty());
        let fit = |axis: &'a Axis, marks: &[&'a Mark], side: usize| {
            let mut named =
                marks.iter().map(|mark| &mark.names[side]).filter(|names| !names.is_empty());
            let Some(names) = named.next() else {
                let sides = if diagonal { 0..2 } else { side..side + 1 };
                let lists =
                    sides.flat_map(|side| marks.iter().flat_map(move |mark| positions(mark, side)));
                return Ok(Scale::fit(axis, lists));
            };
            match named.all(|others| others == names) {
                true => Ok(Scale::of_names(axis, names)),
                false => Err(Error::Categories { name: plot.title.clone() }),
            }
        };
        let (x, y) = (fit(&plot.x, &own, 0)?, fit(y_axis, &on_left, 1)?);
        let right = own
            .iter()
            .any(|mark| mark.on_right)
            .then(|| fit(&plot.right, &on_right, 1))
            .transpose()?;
        Ok(Self {
            plot,
            frame: Rect::between([0.0, 1.0], [0.0, 1.0]),
            fitted: [x.ends, y.ends],
            x,
            y,
            right,
            colour_bar: colour_bar(plot),
            shades: std::array::from_fn(|step| plot.palette.at(step as f64 / (SHADES - 1) as f64)),
            colours: series_colours(&plot.marks),
        })
    }

    /// The height that suits a data area of this width.
    pub fn height(&self, width: f64) -> f64 {
        let [across, up] = self.fitted.map(|[low, high]| high - low);
        let natural = match (self.x.names.len() as f64, self.y.names.len() as f64) {
            (_, 0.0) if self.plot.equal_aspect => {
                (width * up / across).clamp(120.0, width.clamp(120.0, 640.0))
            }
            (_, 0.0) => HEIGHT,
            (0.0, rows) => {
                (rows * NAME_HEIGHT.max(12.0 * self.grouped().count() as f64)).clamp(90.0, 900.0)
            }
            (columns, rows) => (rows * (width / columns).clamp(16.0, 48.0)).min(900.0),
        };
        self.plot.height.unwrap_or(natural).round()
    }

    pub fn place(&mut self, frame: Rect) {
        self.frame = frame;
        [self.x.ends, self.y.ends] = self.fitted;
        if self.plot.equal_aspect {
            let per_pixel = (self.x.span() / frame.width).max(self.y.span() / frame.height);
            self.x.widen_to(per_pixel * frame.width);
            self.y.widen_to(per_pixel * frame.height);
        }
        self.x.place([frame.left, frame.right()]);
        for scale in [&mut self.y].into_iter().chain(&mut self.right) {
            // Names read from the top down.
            let ends = [frame.bottom(), frame.top];
            scale.place(if scale.names.is_empty() { ends } else { [ends[1], ends[0]] });
        }
    }

    /// Draws all but the y axes, keeping text between `sides`, and returns where it ends.
    pub fn draw(&self, svg: &mut Svg, sides: [f64; 2]) -> f64 {
        let mut notes = self.plot.notes.clone();
        axes::draw_grid(svg, self);
        svg.clipped(self.frame, |svg| {
            for (index, mark) in self.plot.marks.iter().enumerate() {
                let layer = Layer { panel: self, mark, index };
                for note in shapes::draw(svg, &layer) {
                    if !notes.contains(&note) {
                        notes.push(note);
                    }
                }
            }
        });
        points::draw_labels(svg, self, sides);
        let below = axes::draw_x(svg, self, sides);
        key::draw(svg, self, &notes, [self.frame.left.min(sides[0] + 70.0), sides[1] - 4.0], below)
    }

    /// The indices of the marks that stand side by side at each name.
    pub fn grouped(&self) -> impl Iterator<Item = usize> {
        let marks = &self.plot.marks;
        (0..marks.len()).filter(|&index| matches!(marks[index].kind, Kind::Bars | Kind::Boxes))
    }

    pub fn shade(&self, value: f64) -> Option<Colour> {
        let step = self.colour_bar.as_ref()?.edge(value);
        (!step.is_nan()).then(|| self.shades[(step.round() as usize).min(SHADES - 1)])
    }
}

/// A mark in its panel.
pub struct Layer<'a> {
    pub panel: &'a Panel<'a>,
    pub mark: &'a Mark,
    pub index: usize,
}

impl Layer<'_> {
    pub fn y(&self) -> &Scale<'_> {
        self.panel.right.as_ref().filter(|_| self.mark.on_right).unwrap_or(&self.panel.y)
    }

    /// Where an item lies by one of its lists of y, if it has a place.
    pub fn point(&self, item: usize, list: usize) -> Option<[f64; 2]> {
        let at =
            [self.panel.x.pixel(self.mark.x[0][item]), self.y().pixel(self.mark.y[list][item])];
        (!at[0].is_nan() && !at[1].is_nan()).then_some(at)
    }

    pub fn colour(&self) -> Colour {
        self.panel.colours[self.index]
    }

    /// `None` for an item that is hidden.
    pub fn colour_of(&self, item: usize) -> Option<Colour> {
        match &self.mark.paint {
            Paint::Next | Paint::One(_) => Some(self.colour()),
            Paint::Each(colours) => Some(colours[item]),
            Paint::Values(values) => self.panel.shade(values[item]),
            Paint::Categories { indices, names } => {
                (indices[item] < names.len()).then(|| Colour::category(indices[item]))
            }
        }
    }
}

/// A mark's lists along x (0) or y (1), each with whether it should stay clear of the frame.
fn positions(mark: &Mark, side: usize) -> impl Iterator<Item = (&[f64], bool)> {
    [&mark.x, &mark.y][side].iter().enumerate().map(move |(list, values)| {
        let wants_margin = match mark.kind {
            Kind::Rectangles | Kind::Grid(_) => false,
            // Bars stand on their zero.
            Kind::Columns => side == 0 || list == 1,
            Kind::Bars => list == 1,
            _ => true,
        };
        (values.as_slice(), wants_margin)
    })
}

fn colour_bar(plot: &Plot) -> Option<Scale<'_>> {
    let mut lists = (plot.marks.iter())
        .filter_map(|mark| {
            if let Paint::Values(values) = &mark.paint { Some((&values[..], false)) } else { None }
        })
        .peekable();
    lists.peek()?;
    let mut scale = Scale::fit(&plot.colour_bar, lists);
    if plot.palette == Palette::Diverging && plot.colour_bar.range.is_none() {
        let farthest = scale.ends[0].abs().max(scale.ends[1].abs());
        scale.ends = [-farthest, farthest];
    }
    scale.place([0.0, (SHADES - 1) as f64]);
    Some(scale)
}

fn series_colours(marks: &[Mark]) -> Vec<Colour> {
    let mut colours: Vec<Colour> = Vec::new();
    let mut unused = (0..).map(Colour::category).filter(|&colour| {
        colour == Colour::GREY || marks.iter().all(|mark| mark.paint != Paint::One(colour))
    });
    for mark in marks {
        let namesake = marks
            .iter()
            .zip(&colours)
            .find(|(other, _)| mark.name.is_some() && other.name == mark.name);
        let colour = match (&mark.paint, namesake) {
            (Paint::One(colour), _) | (Paint::Next, Some((_, colour))) => Some(*colour),
            (Paint::Next, None) => unused.next(),
            _ => None,
        };
        colours.push(colour.unwrap_or(Colour::GREY));
    }
    colours
}
