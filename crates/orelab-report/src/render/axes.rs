//! Grid lines, ticks and axis labels.

use super::MARGIN;
use super::panel::Panel;
use super::scale::{Scale, Tick};
use super::svg::{Anchor, LINE, Svg, shorten, text_width, wrap};
use crate::Colour;

const GRID: Colour = Colour([0xe8; 3]);
const EDGE: Colour = Colour([0x88; 3]);
const TICK: f64 = 4.0;
/// From the frame to its tick labels.
const GAP: f64 = 7.0;
const LONGEST_UPRIGHT_NAME: f64 = 130.0;

/// The text beside one y axis.
struct Side {
    ticks: Vec<Tick>,
    label: Vec<String>,
}

impl Side {
    fn new(scale: &Scale<'_>, height: f64, figure_width: f64) -> Self {
        let mut ticks = scale.stacked_ticks();
        if !scale.names.is_empty() {
            ticks
                .iter_mut()
                .for_each(|tick| tick.label = shorten(&tick.label, 0.32 * figure_width));
        }
        Self { ticks, label: wrap(&scale.axis.label, height + 2.0 * MARGIN, 2) }
    }

    fn ticks_width(&self) -> f64 {
        GAP + self.ticks.iter().map(|tick| text_width(&tick.label)).fold(0.0, f64::max)
    }

    fn width(&self) -> f64 {
        (self.ticks_width() + LINE * self.label.len() as f64 + MARGIN + TICK).ceil()
    }
}

/// The room that the y axes need on the left and right.
pub fn margins(panel: &Panel<'_>, figure_width: f64) -> [f64; 2] {
    let width = |scale| Side::new(scale, panel.frame.height, figure_width).width();
    [width(&panel.y), panel.right.as_ref().map_or(2.0 * MARGIN, width)]
}

pub fn draw_y(svg: &mut Svg, panel: &Panel<'_>, figure_width: f64) {
    let frame = panel.frame;
    let right = panel.right.iter().map(|scale| (scale, frame.right(), 1.0, Anchor::Start));
    for (scale, edge, outward, anchor) in right.chain([(&panel.y, frame.left, -1.0, Anchor::End)]) {
        let side = Side::new(scale, frame.height, figure_width);
        for Tick { pixel, label } in &side.ticks {
            svg.rule([edge, *pixel], [edge + outward * TICK, *pixel], EDGE);
            svg.text([edge + outward * GAP, *pixel], anchor, "", label);
        }
        let lines = side.label.len() as f64;
        let middle = edge + outward * (side.ticks_width() + TICK + LINE * lines / 2.0);
        for (index, line) in side.label.iter().enumerate() {
            let x = middle + LINE * (index as f64 - (lines - 1.0) / 2.0);
            svg.upright_text([x, frame.centre()[1]], Anchor::Middle, line);
        }
    }
}

pub fn draw_grid(svg: &mut Svg, panel: &Panel<'_>) {
    let frame = panel.frame;
    for tick in panel.x.names.is_empty().then(|| panel.x.level_ticks()).into_iter().flatten() {
        svg.rule([tick.pixel, frame.top], [tick.pixel, frame.bottom()], GRID);
    }
    for tick in panel.y.names.is_empty().then(|| panel.y.stacked_ticks()).into_iter().flatten() {
        svg.rule([frame.left, tick.pixel], [frame.right(), tick.pixel], GRID);
    }
}

/// Draws the frame and what lies along its bottom, and returns where that ends.
pub fn draw_x(svg: &mut Svg, panel: &Panel<'_>, sides: [f64; 2]) -> f64 {
    if !panel.x.axis.hidden {
        write!(svg, r#"<rect {} fill="none" stroke="{EDGE}"/>"#, panel.frame);
    }
    draw_level(svg, &panel.x, [panel.frame.centre()[0], panel.frame.bottom()], sides)
}

/// Draws ticks and a label down from the middle of a level edge, and returns where they end.
pub fn draw_level(
    svg: &mut Svg,
    scale: &Scale<'_>,
    [middle, edge]: [f64; 2],
    sides: [f64; 2],
) -> f64 {
    let mut ticks = scale.level_ticks();
    let inside = |tick: &Tick| {
        let half = text_width(&tick.label) / 2.0;
        tick.pixel - half >= sides[0] && tick.pixel + half <= sides[1]
    };
    let upright =
        !scale.names.is_empty() && (ticks.len() < scale.names.len() || !ticks.iter().all(inside));
    if upright {
        ticks = scale.stacked_ticks();
    }
    let mut bottom = edge;
    for tick in ticks.iter().filter(|tick| !tick.label.is_empty()) {
        svg.rule([tick.pixel, edge], [tick.pixel, edge + TICK], EDGE);
        if upright {
            let name = shorten(&tick.label, LONGEST_UPRIGHT_NAME);
            svg.upright_text([tick.pixel, edge + GAP], Anchor::End, &name);
            bottom = bottom.max(edge + GAP + text_width(&name));
        } else if inside(tick) {
            svg.text([tick.pixel, edge + GAP + LINE / 2.0], Anchor::Middle, "", &tick.label);
            bottom = edge + GAP + LINE;
        }
    }
    let room = 2.0 * (middle - sides[0]).min(sides[1] - middle) - MARGIN;
    for line in wrap(&scale.axis.label, room, 3) {
        svg.text([middle, bottom + 2.0 + LINE / 2.0], Anchor::Middle, "", &line);
        bottom += LINE;
    }
    bottom
}
