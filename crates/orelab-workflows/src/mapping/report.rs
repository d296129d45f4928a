//! The picture of a map, and its page.

use ndarray::Array2;
use orelab_core::Status;
use orelab_raster::Image;
use orelab_report::{Axis, Mark, Page, Plot, Table, band_png, central_range};

use super::{Cover, MapSummary};

/// The most pixels along a side of the picture.
const LONGEST_SIDE: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Pixel {
    pub estimate: f64,
    pub status: &'static str,
}

/// Every `step`-th pixel of every `step`-th row.
pub(super) struct Overview {
    pub step: usize,
    pub pixels: Array2<Pixel>,
}

impl Overview {
    pub fn new(image: &Image) -> Self {
        let step = image.height().max(image.width()).div_ceil(LONGEST_SIDE);
        let shape = [image.height(), image.width()].map(|side| side.div_ceil(step));
        let blank = Pixel { estimate: f64::NAN, status: Cover::Fill.as_str() };
        Self { step, pixels: Array2::from_elem(shape, blank) }
    }

    /// The estimate alone. A small image is enlarged, since viewers would blur it.
    pub fn png(&self) -> orelab_report::Result<Vec<u8>> {
        let (rows, columns) = self.pixels.dim();
        let zoom = (LONGEST_SIDE / 2 / rows.max(columns)).max(1);
        let shape = [rows * zoom, columns * zoom];
        let enlarged = Array2::from_shape_fn(shape, |(row, column)| {
            self.pixels[[row / zoom, column / zoom]].estimate
        });
        band_png(shape, enlarged.iter().copied(), central_range(self.estimates()))
    }

    pub fn page(&self, image: &Image, summary: &MapSummary, classes: &[String]) -> Page {
        let name = &summary.bands[0];
        let (plot, grid) = self.frame(image, name);
        let estimate = if classes.is_empty() {
            let scale = Axis::new(name).range(central_range(self.estimates()));
            plot.colour_bar(scale).with(grid.colour_by_value(self.estimates()))
        } else {
            let class = |number: f64| if number.is_nan() { usize::MAX } else { number as usize };
            plot.with(grid.colour_by_category(self.estimates().map(class), classes))
        };

        let (statuses, counts): (Vec<_>, Vec<_>) = summary.statuses.counts().into_iter().unzip();
        // In this order, water is blue, ground ochre and vegetation green, on every map.
        let first = [Cover::Water.as_str(), Status::Ok.as_str(), Cover::Vegetation.as_str()];
        let rest = statuses.iter().filter(|&&s| s != Cover::Fill.as_str() && !first.contains(&s));
        let drawn: Vec<_> = first.iter().chain(rest).collect();
        let number = |pixel: &Pixel| drawn.iter().position(|&&status| status == pixel.status);
        let numbers = self.pixels.iter().map(|pixel| number(pixel).unwrap_or(usize::MAX));
        let (plot, grid) = self.frame(image, "Status of each pixel");
        let masks = plot.with(grid.colour_by_category(numbers, &drawn));

        let total = summary.statuses.total() as f64;
        let shares = counts.iter().map(|&count| 100.0 * count as f64 / total);
        let table = Table::new().text("Status", &statuses).counts("Pixels", &counts);
        let mut page = Page::new(format!("Map of {name}"));
        page.notice("A map is not a measurement. Test it against assays on the ground.");
        page.facts([
            ("Image", image.path().file_name().unwrap_or_default().display().to_string()),
            ("Size", format!("{} rows of {} pixels", image.height(), image.width())),
            ("Bands of the map", summary.bands.join(", ")),
        ]);
        for note in summary.notes() {
            page.notice(note);
        }
        page.figures([estimate, masks]).table(table.fixed("Share (%)", shares, 1));
        page
    }

    fn estimates(&self) -> impl Iterator<Item = f64> {
        self.pixels.iter().map(|pixel| pixel.estimate)
    }

    /// In map coordinates, unless the image has none or is rotated.
    fn frame(&self, image: &Image, title: &str) -> (Plot, Mark) {
        let (rows, columns) = self.pixels.dim();
        let [height, width] = [rows, columns].map(|side| (side * self.step) as f64);
        let plot = Plot::new(title).equal_aspect();
        match image.georeference().filter(|place| place.is_axis_aligned()) {
            Some(place) => {
                let ([left, top], [right, bottom]) =
                    (place.to_map(0.0, 0.0), place.to_map(height, width));
                let system = match place.epsg() {
                    Some(utm @ (32601..=32660 | 32701..=32760)) => format!("m, EPSG:{utm}"),
                    Some(4326) => "degrees, EPSG:4326".into(),
                    Some(code) => format!("EPSG:{code}"),
                    None => "map units".into(),
                };
                let plot = plot.x(format!("x ({system})")).y(format!("y ({system})"));
                (plot, Mark::grid([rows, columns], [left, right], [top, bottom]))
            }
            None => {
                let plot = plot.x("Column (pixels)").y(Axis::new("Row (pixels)").reversed());
                (plot, Mark::grid([rows, columns], [0.0, width], [0.0, height]))
            }
        }
    }
}
