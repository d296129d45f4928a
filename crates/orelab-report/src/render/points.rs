//! Dots, their binning, and their labels.

use std::collections::BTreeMap;

use super::panel::{Layer, Panel};
use super::svg::{Anchor, LINE, Px, Rect, Svg, shorten, text_width};
use crate::mark::{Kind, Paint};
use crate::{Colour, format_number};

/// Points that are drawn one by one.
const MOST_DOTS: usize = 3000;
/// The side of a bin, in pixels.
const BIN: f64 = 3.0;
/// Points in a bin from which its dot is centred, so that crowded bins leave no gaps.
const FULL_BIN: usize = 4;
const MOST_LABELS: usize = 300;
const HALO: &str =
    r##" stroke="#fff" stroke-width="3" stroke-linejoin="round" paint-order="stroke""##;

/// Draws the points, and returns a note if they had to be binned.
pub fn draw(svg: &mut Svg, layer: &Layer<'_>) -> Option<String> {
    let mark = layer.mark;
    let shown = (0..mark.len()).filter_map(|item| {
        let at = layer.point(item, 0).filter(|&at| layer.panel.frame.holds(at))?;
        Some((item, at, layer.colour_of(item)?))
    });
    if shown.clone().nth(MOST_DOTS).is_some() {
        return Some(draw_binned(svg, layer, shown));
    }
    let mut shown: Vec<_> = shown.collect();
    if let Some(z) = &mark.z {
        shown.sort_by(|a, b| z[a.0].total_cmp(&z[b.0]));
    }
    let size = mark.size.unwrap_or((11.0 - (shown.len() as f64).ln()).clamp(3.5, 7.0));
    let opacity = if shown.len() > 100 && mark.paint == Paint::Next { 0.7 } else { 1.0 };
    for alike in shown.chunk_by(|a, b| a.2 == b.2) {
        dots(svg, &alike.iter().map(|dot| dot.1).collect::<Vec<_>>(), alike[0].2, size, opacity);
    }
    None
}

#[derive(Clone, Copy, Default)]
struct Bin {
    count: usize,
    sum: f64,
    /// The item on top, where it lies, and its colour.
    top: Option<(usize, [f64; 2], Colour)>,
}

fn draw_binned(
    svg: &mut Svg,
    layer: &Layer<'_>,
    shown: impl Iterator<Item = (usize, [f64; 2], Colour)>,
) -> String {
    let (mark, frame) = (layer.mark, layer.panel.frame);
    // A large plot gets larger bins, which bounds the size of the file.
    let side = BIN.max((frame.width * frame.height / 30_000.0).sqrt());
    let across = (frame.width / side) as usize + 2;
    let mut bins = vec![Bin::default(); across * ((frame.height / side) as usize + 2)];
    for dot @ (item, [x, y], _) in shown {
        let bin = &mut bins
            [((y - frame.top) / side) as usize * across + ((x - frame.left) / side) as usize];
        bin.count += 1;
        if let Paint::Values(values) = &mark.paint {
            bin.sum += values[item];
        }
        if mark.z.as_ref().zip(bin.top).is_none_or(|(z, top)| z[item] > z[top.0]) {
            bin.top = Some(dot);
        }
    }

    let plain = matches!(mark.paint, Paint::Next | Paint::One(_));
    let averaged = matches!(mark.paint, Paint::Values(_)) && mark.z.is_none();
    let fullest = bins.iter().map(|bin| bin.count).fold(1, usize::max) as f64;
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, bin) in bins.iter().enumerate() {
        let Some((_, mut at, mut colour)) = bin.top else { continue };
        if bin.count >= FULL_BIN && mark.z.is_none() {
            let centre = |start: f64, place: usize| start + (place as f64 + 0.5) * side;
            at = [centre(frame.left, index % across), centre(frame.top, index / across)];
        }
        if averaged {
            colour = layer.panel.shade(bin.sum / bin.count as f64).unwrap_or(colour);
        } else if matches!(mark.paint, Paint::Each(_)) {
            colour = Colour(colour.0.map(|part| ((u16::from(part) + 8) / 17 * 17) as u8));
        }
        let tenths =
            if plain { 3 + (7.0 * (bin.count as f64 / fullest).sqrt()).round() as u8 } else { 10 };
        groups.entry((tenths, colour)).or_default().push(at.map(f64::floor));
    }
    for ((tenths, colour), places) in groups {
        dots(svg, &places, colour, mark.size.unwrap_or(1.45 * side), f64::from(tenths) / 10.0);
    }
    let meaning = match (plain, averaged) {
        (true, _) => "darker dots stand for more",
        (_, true) => "each dot shows a mean",
        _ => "each dot shows the one on top",
    };
    let count = bins.iter().map(|bin| bin.count).sum::<usize>() as f64;
    format!("{} points, binned: {meaning}.", format_number(count))
}

/// Round dots, as the caps of strokes that have no length.
pub fn dots(svg: &mut Svg, places: &[[f64; 2]], colour: Colour, size: f64, opacity: f64) {
    write!(svg, r#"<path stroke="{colour}" stroke-width="{}" stroke-linecap="round" "#, Px(size));
    if opacity < 1.0 {
        write!(svg, r#"opacity="{opacity}" "#);
    }
    write!(svg, r#"d=""#);
    places.iter().for_each(|&[x, y]| write!(svg, "M{} {}h0", Px(x), Px(y)));
    write!(svg, r#""/>"#);
}

/// Writes each point's label on the first side of it that is free.
pub fn draw_labels(svg: &mut Svg, panel: &Panel<'_>, sides: [f64; 2]) {
    let frame = panel.frame;
    let bounds =
        if panel.x.axis.hidden { Rect::between(sides, [frame.top, frame.bottom()]) } else { frame };
    let mut taken: Vec<Rect> = Vec::new();
    for (index, mark) in
        panel.plot.marks.iter().enumerate().filter(|(_, mark)| mark.kind == Kind::Points)
    {
        let layer = Layer { panel, mark, index };
        for (item, label) in mark.labels.iter().flatten().enumerate().take(MOST_LABELS) {
            let Some([x, y]) = layer.point(item, 0).filter(|&at| frame.holds(at)) else { continue };
            let label = shorten(label, frame.width / 2.0);
            let (width, gap) = (text_width(&label), 3.0 + mark.size.unwrap_or(7.0) / 2.0);
            let (level, centred) = (y - LINE / 2.0, x - width / 2.0);
            let mut corners = [
                [x + gap, level],
                [x - gap - width, level],
                [centred, y - gap - LINE],
                [centred, y + gap],
            ];
            // Outward from the middle is where there is least to hide.
            let [middle_x, middle_y] = frame.centre();
            let outwardness = |[left, top]: [f64; 2]| {
                (left + width / 2.0 - x).signum() * f64::from(left != centred) * (x - middle_x)
                    / frame.width
                    + (top - level).signum() * f64::from(top != level) * (y - middle_y)
                        / frame.height
            };
            corners.sort_by(|&a, &b| outwardness(b).total_cmp(&outwardness(a)));
            let is_free = |rect: &Rect| {
                bounds.holds([rect.left, rect.top])
                    && bounds.holds([rect.right(), rect.bottom()])
                    && !taken.iter().any(|other| other.meets(*rect))
            };
            let places = corners.map(|[left, top]| Rect { left, top, width, height: LINE });
            if let Some(place) = places.into_iter().find(is_free) {
                svg.text(place.centre(), Anchor::Middle, HALO, &label);
                taken.push(place);
            }
        }
    }
}
