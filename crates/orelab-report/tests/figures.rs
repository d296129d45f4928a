//! Figures and pages, read back as XML.

use orelab_report::{Axis, Colour, Error, Figure, Mark, Page, Palette, Plot, Table, band_png};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roxmltree::{Document, Node};

const AWKWARD: &str = "<script>\"&=1+1";

fn number(node: Node<'_, '_>, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

fn text<'a>(svg: &'a Document<'_>, content: &str) -> Node<'a, 'a> {
    svg.descendants()
        .find(|node| node.has_tag_name("text") && node.text() == Some(content))
        .expect(content)
}

/// The centre of each dot of one colour.
fn dots(svg: &Document<'_>, colour: Colour) -> Vec<[f64; 2]> {
    let paths =
        svg.descendants().filter(|node| node.attribute("stroke") == Some(&colour.to_string()));
    let places = paths.flat_map(|path| path.attribute("d").unwrap().split_terminator("h0"));
    let parse =
        |place: &str| place[1..].split_once(' ').map(|(x, y)| [x, y].map(|n| n.parse().unwrap()));
    places.map(|place| parse(place).unwrap()).collect()
}

/// One mark of every kind, all made of the same values and text.
fn every_mark(values: &[f64], words: &str) -> Vec<Mark> {
    let (count, turned) = (values.len(), || values.iter().rev());
    let names = |count: usize| (0..count.min(60)).map(|index| format!("{index}{words}"));
    let few = &values[..count.min(60)];
    let first = values.first().copied().unwrap_or(0.0);
    let colours =
        values.iter().map(|value| Colour::blend(&[value.sin().abs(), value.cos().abs(), 0.2]));
    vec![
        Mark::points(values, turned()).name(words),
        Mark::points(few, few).labels(names(count)),
        Mark::points(values, turned()).colour_by_value(values),
        Mark::points(values, turned()).colour_each(colours),
        Mark::points_3d(values, turned(), values)
            .colour_by_category((0..count).map(|item| item % 23), names(20)),
        Mark::line(values, turned()).name(words).on_right_axis(),
        Mark::band(values, turned(), values),
        Mark::error_bars(values, turned(), values),
        Mark::cells(values, turned(), [first, 1.0]).colour_by_value(values),
        Mark::grid([count.min(2), count / 2], [first, 3.0], [5.0, first])
            .colour_by_value(&values[..count / 2 * 2]),
        Mark::matrix(names(count), [words], few),
        Mark::stacked_intervals(values, turned(), [(words, values)]),
        Mark::columns(values, turned(), first),
        Mark::histogram(values),
        Mark::histogram_between(values, few),
        Mark::bars(names(count), few),
        Mark::boxes([(words, values)]),
        Mark::horizontal(first),
        Mark::vertical(first),
        Mark::diagonal(),
    ]
}

#[test]
fn a_point_lies_at_the_ticks_of_its_values() {
    let x = Axis::new("x").log().range([1.0, 1000.0]);
    let y = Axis::new("y").reversed().range([0.0, 80.0]);
    let svg =
        Plot::new("").x(x).y(y).with(Mark::points([100.0, -1.0], [60.0, 0.0])).to_svg().unwrap();
    let svg = Document::parse(&svg).unwrap();
    let [[x, y]] = dots(&svg, Colour::category(0))[..] else { panic!("one point has a place") };
    assert_eq!(x, number(text(&svg, "100"), "x"));
    assert!((y + 4.2 - number(text(&svg, "60"), "y")).abs() < 0.11);
    assert!(number(text(&svg, "60"), "y") > number(text(&svg, "40"), "y"));
    text(&svg, "Not shown on the logarithmic axis: 1 of zero or less.");
}

#[test]
fn equal_aspect_keeps_a_shape_of_any_proportions() {
    for height in [1.0, 70.0, 4000.0] {
        let plot = Plot::new("").equal_aspect().with(Mark::points([0.0, 100.0], [0.0, height]));
        let svg = plot.to_svg().unwrap();
        let [from, to] = dots(&Document::parse(&svg).unwrap(), Colour::category(0))[..] else {
            panic!()
        };
        let (across, up) = (to[0] - from[0], from[1] - to[1]);
        assert!((across * height - up * 100.0).abs() <= 0.1 * (height + 100.0), "{across} by {up}");
    }
}

#[test]
fn zero_is_white_on_a_diverging_bar_and_a_category_keeps_its_colour() {
    let signed = Mark::points([0.0, 1.0], [0.0, 1.0]).colour_by_value([0.0, 5.0]);
    let third = Mark::points([0.5], [0.5]).colour_by_category([2], ["a", "b", "c"]);
    let svg = Plot::new("").palette(Palette::Diverging).with(signed).with(third).to_svg().unwrap();
    let svg = Document::parse(&svg).unwrap();
    assert_eq!(dots(&svg, Palette::Diverging.at(0.5)).len(), 1);
    // Each category has a dot in the legend too.
    assert_eq!([0, 2].map(|index| dots(&svg, Colour::category(index)).len()), [1, 2]);
}

#[test]
fn users_text_stays_text() {
    let mut page = Page::new(AWKWARD);
    page.section(AWKWARD).text(AWKWARD).notice(AWKWARD).list([AWKWARD]).facts([(AWKWARD, AWKWARD)]);
    page.table(Table::new().text(AWKWARD, [AWKWARD])).link(AWKWARD, "//host/a b:c.html", AWKWARD);
    for mark in every_mark(&[1.0, 2.0], AWKWARD) {
        let plot =
            Plot::new(AWKWARD).x(AWKWARD).y(AWKWARD).colour_bar(AWKWARD).note(AWKWARD).with(mark);
        text(&Document::parse(&plot.to_svg().unwrap()).unwrap(), AWKWARD);
        page.figure(plot);
    }
    let html = page.to_html().unwrap();
    assert!(!html.contains("<script") && html.contains(r#"href="host/a%20b%3Ac.html""#));
    let mut targets = html.split("href=\"").skip(1);
    assert!(targets.all(|target| target.starts_with("data:") || target.starts_with("host/")));
}

#[test]
fn a_figure_of_very_many_items_stays_small() {
    let values: Vec<_> =
        (0..300_000).map(|item| (f64::from(item).sin() * 1e5).rem_euclid(100.0)).collect();
    for (index, mark) in every_mark(&values, "a").into_iter().enumerate() {
        let size = Plot::new("").with(mark).to_svg().unwrap().len();
        assert!(size < 300_000, "mark {index} takes {size} bytes");
    }
}

#[test]
fn lists_that_do_not_pair_are_errors() {
    let length = |name: &str| Error::Length { name: name.into(), expected: 2, found: 1 };
    let two = [1.0, 2.0];
    for mark in [
        Mark::line(two, [1.0]),
        Mark::points(two, two).colour_by_value([1.0]),
        Mark::points_3d(two, two, [1.0]),
        Mark::grid([1, 2], two, two).colour_by_value([1.0]),
        Mark::stacked_intervals(
            two,
            two,
            [("a", vec![1.0]), ("b", vec![1.0; 3]), ("c", vec![1.0])],
        ),
    ] {
        assert_eq!(
            Page::new("").figure(Plot::view_3d("plot", [""; 3], mark)).to_html(),
            Err(length("plot"))
        );
    }
    let table = Table::new().numbers("a", two).counts("b", [1]);
    assert_eq!(Page::new("").table(table).to_html(), Err(length("b")));
    let bars = Plot::new("").with(Mark::bars(["a"], [1.0])).with(Mark::bars(["b"], [1.0]));
    assert!(matches!(bars.to_svg(), Err(Error::Categories { .. })));
    assert_eq!(band_png([1, 2], [1.0], two), Err(length("picture")));
    assert_eq!(band_png([0, 2], [0.0; 0], two), Err(Error::Shape { rows: 0, columns: 2 }));
}

fn any_value() -> impl Strategy<Value = f64> {
    let special = prop::sample::select(vec![
        0.0,
        1.0,
        f64::NAN,
        f64::INFINITY,
        f64::MIN,
        1e-300,
        1e140,
        1.0 + 1e-15,
    ]);
    prop_oneof![-10.0..10.0, special, prop::num::f64::ANY]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_values_and_text_give_well_formed_svg(
        values in prop::collection::vec(any_value(), 0..6),
        range in prop::option::of([any_value(), any_value()]),
        words in ".{0,40}",
        [log, equal] in any::<[bool; 2]>(),
    ) {
        let axis = range.map_or(Axis::new(&words), |range| Axis::new(&words).range(range));
        let axis = if log { axis.log() } else { axis };
        for mark in every_mark(&values, &words) {
            let plot = Plot::new(&words).x(axis.clone()).y(axis.clone()).colour_bar(axis.clone()).height(40);
            let plot = if equal { plot.equal_aspect() } else { plot }.with(mark.clone());
            let strips = Figure::strips(&words, axis.clone(), [plot.clone()]);
            for figure in [plot.into(), strips, Plot::view_3d("", [&words; 3], mark).height(40).into()] {
                let svg = figure.to_svg().unwrap();
                let svg = Document::parse(&svg).unwrap();
                let attributes = svg.descendants().flat_map(|node| node.attributes());
                for attribute in attributes.filter(|found| !["href", "aria-label"].contains(&found.name())) {
                    prop_assert!(!attribute.value().contains("NaN") && !attribute.value().contains("inf"), "{attribute:?}");
                }
            }
        }
    }
}
