//! What goes under a plot: its legend, colour bar and notes.

use super::panel::{Panel, SHADES};
use super::svg::{Anchor, LINE, Rect, Svg, shorten, text_width, wrap};
use super::{MARGIN, axes, points, shapes};
use crate::mark::{Kind, Paint};
use crate::{Colour, Mark};

const SWATCH: f64 = 20.0;
const MOST_ENTRIES: usize = 30;
const BAR: [f64; 2] = [300.0, 10.0];

/// A name, and each mark and colour that stands for it.
type Entry<'a> = (String, Vec<(&'a Mark, Colour)>);

/// Draws down from `top` between `sides`, and returns where it ends.
pub fn draw(
    svg: &mut Svg,
    panel: &Panel<'_>,
    notes: &[String],
    sides: [f64; 2],
    mut top: f64,
) -> f64 {
    let [left, right] = sides;
    let mut x = f64::INFINITY;
    let entries = entries(panel);
    top += if entries.is_empty() { 0.0 } else { MARGIN };
    for (name, swatches) in entries {
        let name = shorten(&name, right - left - SWATCH - 4.0);
        let width = SWATCH + 4.0 + text_width(&name);
        if x + width > right {
            (x, top) = (left, top + LINE + 2.0);
        }
        let y = top - LINE / 2.0;
        swatches.into_iter().for_each(|(mark, colour)| swatch(svg, mark, colour, [x, y]));
        svg.text([x + SWATCH + 4.0, y], Anchor::Start, "", &name);
        x += width + 14.0;
    }

    if let Some(mut scale) = panel.colour_bar.clone() {
        let (width, height) = (BAR[0].min(panel.frame.width), BAR[1]);
        let bar = Rect {
            left: panel.frame.centre()[0] - width / 2.0,
            top: top + 1.5 * MARGIN,
            width,
            height,
        };
        svg.image(bar, SHADES, &panel.shades.map(Some));
        scale.place([bar.left, bar.right()]);
        top = axes::draw_level(
            svg,
            &scale,
            [bar.centre()[0], bar.bottom()],
            [left - MARGIN, right + 4.0],
        );
    }

    top += if notes.is_empty() { 0.0 } else { MARGIN };
    for line in notes.iter().flat_map(|note| wrap(note, right - left, 8)) {
        svg.text([left, top + LINE / 2.0], Anchor::Start, r##" fill="#666""##, &line);
        top += LINE;
    }
    top
}

fn entries<'a>(panel: &Panel<'a>) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry<'_>> = Vec::new();
    let mut add = |name: String, swatch| match entries.iter_mut().find(|entry| entry.0 == name) {
        Some(entry) => entry.1.push(swatch),
        None => entries.push((name, vec![swatch])),
    };
    for (mark, &colour) in panel.plot.marks.iter().zip(&panel.colours) {
        if let Paint::Categories { names, .. } = &mark.paint {
            for (index, name) in names.iter().enumerate().take(Colour::CATEGORY_COUNT + 1) {
                let rest = names.len() - index;
                let shares_grey = index == Colour::CATEGORY_COUNT && rest > 1;
                add(
                    if shares_grey { format!("{rest} others") } else { name.clone() },
                    (mark, Colour::category(index)),
                );
            }
        } else if let Some(name) = &mark.name {
            add(
                if mark.on_right { format!("{name} (right axis)") } else { name.clone() },
                (mark, colour),
            );
        }
    }
    if entries.len() > MOST_ENTRIES {
        let rest = entries.drain(MOST_ENTRIES - 1..).count();
        entries.push((format!("and {rest} more"), Vec::new()));
    }
    entries
}

fn swatch(svg: &mut Svg, mark: &Mark, colour: Colour, [left, y]: [f64; 2]) {
    let (middle, right) = (left + SWATCH / 2.0, left + SWATCH);
    let patch = Rect::between([left + 2.0, right - 2.0], [y - 6.0, y + 6.0]);
    match mark.kind {
        Kind::Points => points::dots(svg, &[[middle, y]], colour, 8.0, 1.0),
        Kind::Line | Kind::Guide => {
            shapes::stroke(svg, &[vec![[left, y], [right, y]]], mark, colour)
        }
        Kind::ErrorBars => svg.rule([middle, y - 7.0], [middle, y + 7.0], colour),
        Kind::Band => svg.fill(patch, colour, shapes::PALE),
        _ => svg.fill(patch, colour, ""),
    }
}
