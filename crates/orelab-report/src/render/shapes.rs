//! Drawing each kind of mark.

use super::panel::Layer;
use super::points;
use super::svg::{Anchor, FONT, Px, Rect, Svg, text_width};
use crate::mark::Kind;
use crate::{Colour, Mark, format_number};

pub const PALE: &str = r#" fill-opacity="0.25""#;
/// Rectangles or error bars that are drawn one by one.
const MOST_SHAPES: usize = 1000;
/// Corners of a line that doubles back too often to be reduced pixel by pixel.
const MOST_CORNERS: usize = 12_000;

type Path = Vec<[f64; 2]>;

/// Draws a mark, and returns what the reader should be told of it.
pub fn draw(svg: &mut Svg, layer: &Layer<'_>) -> Vec<String> {
    let mark = layer.mark;
    let mut notes = Vec::new();
    match mark.kind {
        Kind::Points => notes.extend(points::draw(svg, layer)),
        Kind::Line => {
            stroke(svg, &reduce(mark.len(), |item| layer.point(item, 0)), mark, layer.colour())
        }
        Kind::Band => band(svg, layer),
        Kind::ErrorBars => notes.extend(error_bars(svg, layer)),
        Kind::Rectangles | Kind::Columns | Kind::Bars => rectangles(svg, layer),
        Kind::Grid(shape) => grid(svg, layer, shape),
        Kind::Guide => guide(svg, layer),
        Kind::Boxes => {
            boxes(svg, layer);
            notes.push("Median, quartiles, and 5th and 95th percentiles.".into());
        }
    }
    if matches!(mark.kind, Kind::Points | Kind::Line) {
        let is_finite = |&item: &usize| mark.x[0][item].is_finite() && mark.y[0][item].is_finite();
        let logs = [(&layer.panel.x, &mark.x[0]), (layer.y(), &mark.y[0])];
        let is_lost =
            |&item: &usize| logs.iter().any(|(scale, list)| scale.axis.log && list[item] <= 0.0);
        let lost = (0..mark.len()).filter(is_lost).filter(is_finite).count();
        if lost > 0 {
            notes.push(format!(
                "Not shown on the logarithmic axis: {} of zero or less.",
                format_number(lost as f64)
            ));
        }
    }
    notes
}

/// The unbroken pieces of a line, keeping of each pixel along it the first, last and extreme points.
fn reduce(count: usize, point: impl Fn(usize) -> Option<[f64; 2]>) -> Vec<Path> {
    let points: Vec<_> = (0..count).filter_map(|item| Some((item, point(item)?))).collect();
    let travel = |axis: usize| {
        points.windows(2).map(|pair| (pair[1].1[axis] - pair[0].1[axis]).abs()).sum::<f64>()
    };
    let (along, across) = if travel(0) <= travel(1) { (0, 1) } else { (1, 0) };
    let mut kept = Vec::new();
    let mut next = None;
    for run in points.chunk_by(|a, b| a.1[along].floor() == b.1[along].floor()) {
        let by_height = |a: &usize, b: &usize| run[*a].1[across].total_cmp(&run[*b].1[across]);
        let (least, greatest) =
            ((0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height));
        let mut picks = vec![0, least.unwrap_or(0), greatest.unwrap_or(0), run.len() - 1];
        picks.sort_unstable();
        picks.dedup();
        kept.extend(picks.iter().map(|&pick| (pick == 0 && next != Some(run[0].0), run[pick].1)));
        next = Some(run[run.len() - 1].0 + 1);
    }
    let step = kept.len().div_ceil(MOST_CORNERS).max(1);
    let thinned: Vec<_> =
        kept.chunks(step).map(|some| (some.iter().any(|corner| corner.0), some[0].1)).collect();
    thinned
        .chunk_by(|_, after| !after.0)
        .map(|piece| piece.iter().map(|corner| corner.1).collect())
        .collect()
}

fn path_data(svg: &mut Svg, paths: &[Path]) {
    write!(svg, r#"<path d=""#);
    for path in paths {
        for (index, &[x, y]) in path.iter().enumerate() {
            write!(svg, "{}{} {}", if index == 0 { 'M' } else { ' ' }, Px(x), Px(y));
        }
        // A lone point still shows.
        write!(svg, "h0");
    }
    write!(svg, r#"" "#);
}

pub fn stroke(svg: &mut Svg, paths: &[Path], mark: &Mark, colour: Colour) {
    let is_dense = paths.iter().map(Vec::len).sum::<usize>() > 600;
    let width = Px(mark.size.unwrap_or(if is_dense { 1.0 } else { 1.8 }));
    let ends = if mark.dashed { r#"stroke-dasharray="6 4""# } else { r#"stroke-linecap="round""# };
    path_data(svg, paths);
    write!(
        svg,
        r#"fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round" {ends}/>"#
    );
}

/// The lower and upper ends of an item of a band or of error bars.
fn span(layer: &Layer<'_>, item: usize) -> Option<[[f64; 2]; 2]> {
    let ([x, upper], lower) = (layer.point(item, 1)?, layer.y().edge(layer.mark.y[0][item]));
    (!lower.is_nan()).then_some([[x, lower], [x, upper]])
}

fn band(svg: &mut Svg, layer: &Layer<'_>) {
    let spans: Vec<_> = (0..layer.mark.len()).map(|item| span(layer, item)).collect();
    // Each group becomes its envelope.
    let envelope = |group: &[Option<[[f64; 2]; 2]>]| {
        let ends = || group.iter().flatten().flatten();
        let (x, heights) = (ends().next()?[0], || ends().map(|end| end[1]));
        Some([[x, heights().reduce(f64::min)?], [x, heights().reduce(f64::max)?]])
    };
    let spans: Vec<_> =
        spans.chunks(spans.len().div_ceil(MOST_SHAPES).max(1)).map(envelope).collect();
    let outline = |piece: &[Option<[[f64; 2]; 2]>]| {
        let spans = || piece.iter().flatten();
        spans().map(|span| span[0]).chain(spans().rev().map(|span| span[1])).collect()
    };
    let pieces = spans.split(Option::is_none).filter(|piece| !piece.is_empty());
    path_data(svg, &pieces.map(outline).collect::<Vec<_>>());
    write!(svg, r#"fill="{}"{PALE}/>"#, layer.colour());
}

fn error_bars(svg: &mut Svg, layer: &Layer<'_>) -> Option<String> {
    let count = layer.mark.len();
    let (step, cap) = (count.div_ceil(MOST_SHAPES).max(1), if count <= 60 { 3.0 } else { 0.0 });
    let mut paths = Vec::new();
    for ends in (0..count).step_by(step).filter_map(|item| span(layer, item)) {
        paths.push(ends.into());
        paths.extend(
            ends.iter().filter(|_| cap > 0.0).map(|&[x, y]| vec![[x - cap, y], [x + cap, y]]),
        );
    }
    path_data(svg, &paths);
    write!(
        svg,
        r#"fill="none" stroke="{}" stroke-width="{}"/>"#,
        layer.colour(),
        Px(layer.mark.size.unwrap_or(1.0))
    );
    (step > 1).then(|| format!("One error bar in {step} is shown."))
}

fn guide(svg: &mut Svg, layer: &Layer<'_>) {
    let (frame, x, y) = (layer.panel.frame, &layer.panel.x, layer.y());
    // In steps, because the diagonal bends where only one axis is logarithmic.
    let steps = if x.axis.log == y.axis.log { 1 } else { 100 };
    let point = |step: usize| {
        let share = step as f64 / steps as f64;
        let across = frame.left + share * frame.width;
        let at = match (layer.mark.x.first(), layer.mark.y.first()) {
            (Some(fixed), _) => [x.pixel(fixed[0]), frame.top + share * frame.height],
            (_, Some(fixed)) => [across, y.pixel(fixed[0])],
            _ => [across, y.pixel(x.value(across))],
        };
        (!at[0].is_nan() && !at[1].is_nan()).then_some(at)
    };
    stroke(svg, &reduce(steps + 1, point), layer.mark, layer.colour());
}

/// The top and bottom, in pixels, of a bar or box among its group.
fn lane(layer: &Layer<'_>, item: usize) -> [f64; 2] {
    let before = layer.panel.grouped().take_while(|&index| index < layer.index).count() as f64;
    let width = 0.72 / layer.panel.grouped().count() as f64;
    [before, before + 1.0].map(|lanes| layer.y().edge(item as f64 - 0.36 + lanes * width))
}

fn boxes(svg: &mut Svg, layer: &Layer<'_>) {
    for item in 0..layer.mark.len().min(MOST_SHAPES) {
        let [low, first, median, third, high] =
            std::array::from_fn(|list| layer.panel.x.edge(layer.mark.x[list][item]));
        let Some(colour) = layer.colour_of(item).filter(|_| !median.is_nan()) else { continue };
        let rect = Rect::between([first, third], lane(layer, item));
        svg.rule([low, rect.centre()[1]], [high, rect.centre()[1]], Colour::BLACK);
        svg.fill(rect, colour, &format!(r#" stroke="{}""#, Colour::BLACK));
        svg.fill(Rect { left: median - 1.0, width: 2.0, ..rect }, colour.ink(), "");
    }
}

fn rectangles(svg: &mut Svg, layer: &Layer<'_>) {
    let (mark, frame) = (layer.mark, layer.panel.frame);
    let shown = (0..mark.len()).filter_map(|item| {
        let x = [0, 1].map(|list| layer.panel.x.edge(mark.x[list][item]));
        let y = match mark.kind {
            Kind::Bars => lane(layer, item),
            _ => [0, 1].map(|list| layer.y().edge(mark.y[list][item])),
        };
        let has_area = (x[1] - x[0]).abs() > 0.0 && (y[1] - y[0]).abs() > 0.0;
        let x = x.map(|x| x.clamp(frame.left, frame.right()));
        let rect = Rect::between(x, y.map(|y| y.clamp(frame.top, frame.bottom())));
        Some((item, rect, layer.colour_of(item).filter(|_| has_area && rect.meets(frame))?))
    });
    if mark.len() > MOST_SHAPES {
        return paint_rectangles(svg, frame, shown.map(|(_, rect, colour)| (rect, colour)));
    }
    let overlaid =
        layer.panel.plot.marks.iter().filter(|other| other.kind == Kind::Columns).count() > 1;
    let style = match mark.kind {
        Kind::Columns if overlaid => r#" fill-opacity="0.55""#,
        Kind::Columns if mark.len() <= 120 => r##" stroke="#fff" stroke-width="0.6""##,
        _ => r#" shape-rendering="crispEdges""#,
    };
    shown.clone().for_each(|(_, rect, colour)| svg.fill(rect, colour, style));

    let Some(labels) = &mark.labels else { return };
    let fits = |(item, rect, _): &(usize, Rect, Colour)| {
        text_width(&labels[*item]) <= rect.width && FONT + 2.0 <= rect.height
    };
    // A matrix with only its shorter numbers written would mislead.
    if mark.names.iter().any(Vec::is_empty) || shown.clone().all(|cell| fits(&cell)) {
        for (item, rect, colour) in shown.filter(fits) {
            svg.text(
                rect.centre(),
                Anchor::Middle,
                &format!(r#" fill="{}""#, colour.ink()),
                &labels[item],
            );
        }
    }
}

/// Many rectangles as one picture. Each takes the pixels whose centres it covers; one that covers
/// none takes the nearest if that is still blank.
fn paint_rectangles(svg: &mut Svg, frame: Rect, rectangles: impl Iterator<Item = (Rect, Colour)>) {
    let (columns, rows) = (frame.width.ceil() as usize, frame.height.ceil() as usize);
    let mut pixels = vec![None; rows * columns];
    let covered = |start: f64, length: f64, count: usize| {
        let [first, end] = [start, start + length].map(|edge| (edge.round() as usize).min(count));
        let nearest = (start as usize).min(count - 1);
        if first < end { (first..end, true) } else { (nearest..nearest + 1, false) }
    };
    for (rect, colour) in rectangles {
        let (across, is_wide) = covered(rect.left - frame.left, rect.width, columns);
        let (down, is_tall) = covered(rect.top - frame.top, rect.height, rows);
        for row in down {
            for pixel in &mut pixels[row * columns..][across.clone()] {
                *pixel = pixel.filter(|_| !(is_wide && is_tall)).or(Some(colour));
            }
        }
    }
    svg.image(frame, columns, &pixels);
}

/// A picture with the colour of the cell under each pixel's centre.
fn grid(svg: &mut Svg, layer: &Layer<'_>, [rows, columns]: [usize; 2]) {
    let (mark, frame) = (layer.mark, layer.panel.frame);
    let cell = |value: f64, edges: &[Vec<f64>], count: usize| {
        let place = (value - edges[0][0]) / (edges[1][0] - edges[0][0]) * count as f64;
        (0.0..count as f64).contains(&place).then_some(place as usize)
    };
    let centres = |start: f64, length: f64| {
        (0..length.ceil() as u32).map(move |pixel| start + f64::from(pixel) + 0.5)
    };
    let across: Vec<_> = centres(frame.left, frame.width)
        .map(|x| cell(layer.panel.x.value(x), &mark.x, columns))
        .collect();
    let down = centres(frame.top, frame.height).map(|y| cell(layer.y().value(y), &mark.y, rows));
    let colour = |row: Option<usize>, column: Option<usize>| {
        layer.colour_of(row?.checked_mul(columns)?.checked_add(column?)?)
    };
    let pixels: Vec<_> =
        down.flat_map(|row| across.iter().map(move |&column| colour(row, column))).collect();
    svg.image(frame, across.len(), &pixels);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_its_spike_and_its_gap_along_either_axis() {
        for turned in [false, true] {
            let pieces = reduce(100_000, |item| {
                let height = if item == 777 { 90.0 } else { (item % 7) as f64 };
                let at = [item as f64 / 1000.0, height];
                (!(50_000..60_000).contains(&item)).then_some(if turned {
                    [at[1], at[0]]
                } else {
                    at
                })
            });
            assert_eq!(pieces.len(), 2);
            assert!(pieces.concat().len() <= 360);
            assert!(pieces[0].iter().any(|at| at.contains(&90.0)));
        }
    }
}
