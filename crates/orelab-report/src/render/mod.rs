//! Laying figures out, and drawing them.

mod axes;
mod key;
mod panel;
mod points;
mod scale;
mod shapes;
mod svg;

use panel::Panel;
pub use scale::round_step;
use svg::{Anchor, FONT, LINE, Rect, Svg, TITLE_FONT, wrap};

use crate::{Axis, Plot, Result};

pub const PAGE_WIDTH: u32 = 1064;
const PLOT_WIDTH: f64 = 520.0;
const STRIP_HEIGHT: f64 = 640.0;
const STRIP_GAP: f64 = 20.0;
/// Around the whole figure, and between its parts.
const MARGIN: f64 = 8.0;
/// How much wider bold text is.
const BOLD: f64 = 1.08;

pub fn plot(plot: &Plot) -> Result<String> {
    let width = plot.width.unwrap_or(PLOT_WIDTH).max(240.0);
    let mut svg = Svg::default();
    let top = heading(&mut svg, &plot.title, [MARGIN, MARGIN], width - 2.0 * MARGIN, TITLE_FONT);
    let mut panel = Panel::new(plot, &plot.y, &plot.marks.iter().collect::<Vec<_>>())?;
    // The margins depend on the ticks, which depend on the room that the margins leave.
    let mut margins = [60.0, 2.0 * MARGIN];
    for _ in 0..3 {
        let across = (width - margins[0] - margins[1]).max(40.0);
        panel.place(Rect {
            left: margins[0],
            top: top + MARGIN,
            width: across,
            height: panel.height(across),
        });
        margins = axes::margins(&panel, width);
    }
    axes::draw_y(&mut svg, &panel, width);
    let bottom = panel.draw(&mut svg, [0.0, width]);
    Ok(svg.finish(&plot.title, width, bottom + MARGIN))
}

pub fn strips(title: &str, depth: &Axis, strips: &[Plot]) -> Result<String> {
    let marks: Vec<_> = strips.iter().flat_map(|strip| &strip.marks).collect();
    let mut panels =
        strips.iter().map(|strip| Panel::new(strip, depth, &marks)).collect::<Result<Vec<_>>>()?;
    let height =
        strips.iter().filter_map(|strip| strip.height).reduce(f64::max).unwrap_or(STRIP_HEIGHT);
    let page = f64::from(PAGE_WIDTH);
    let mut left = panels.first_mut().map_or(MARGIN, |first| {
        first.place(Rect { left: 0.0, top: 0.0, width: page, height });
        axes::margins(first, page)[0]
    });
    let taken: f64 = strips.iter().map(|strip| strip.width.unwrap_or(0.0) + STRIP_GAP).sum();
    let flexible = strips.iter().filter(|strip| strip.width.is_none()).count().max(1);
    let share = ((page - left - taken) / flexible as f64).floor().clamp(80.0, 320.0);
    let width_of = |strip: &Plot| strip.width.unwrap_or(share);
    let width =
        strips.iter().fold(left, |width, strip| width + width_of(strip) + STRIP_GAP).max(240.0);

    let mut svg = Svg::default();
    let titles_top =
        heading(&mut svg, title, [MARGIN, MARGIN], width - 2.0 * MARGIN, TITLE_FONT) + MARGIN;
    let (mut top, mut lefts) = (titles_top, Vec::new());
    for strip in strips {
        top = top.max(heading(&mut svg, &strip.title, [left, titles_top], width_of(strip), FONT));
        lefts.push(left);
        left += width_of(strip) + STRIP_GAP;
    }
    let mut bottom = top;
    for (index, (panel, left)) in panels.iter_mut().zip(lefts).enumerate() {
        panel.place(Rect { left, top: top + MARGIN, width: width_of(panel.plot), height });
        if index == 0 {
            axes::draw_y(&mut svg, panel, page);
        }
        let sides = [left - STRIP_GAP / 2.0, panel.frame.right() + STRIP_GAP / 2.0];
        bottom = bottom.max(panel.draw(&mut svg, sides));
    }
    Ok(svg.finish(title, width, bottom + MARGIN))
}

/// Writes bold lines down from a corner, and returns where they end.
fn heading(svg: &mut Svg, text: &str, [left, mut top]: [f64; 2], room: f64, size: f64) -> f64 {
    let style = format!(r#" font-size="{size}" font-weight="bold""#);
    let line_height = LINE + size - FONT;
    for line in wrap(text, room * FONT / size / BOLD, 3) {
        svg.text([left, top + line_height / 2.0], Anchor::Start, &style, &line);
        top += line_height;
    }
    top
}
