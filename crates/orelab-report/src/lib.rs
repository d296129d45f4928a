//! SVG figures and self-contained HTML reports, from plain numbers.
//!
//! A [`Plot`] is axes with [`Mark`]s on them. A [`Page`] holds plots, [`Table`]s and prose, and
//! becomes one HTML text that has no scripts and fetches nothing.
//!
//! ```
//! use orelab_report::{Mark, Page, Plot, Table};
//!
//! let (observed, predicted) = ([58.1, 61.4, 64.0], [59.0, 60.8, 63.1]);
//! let plot = Plot::new("Held-out holes")
//!     .x("Observed Fe (%)")
//!     .y("Predicted Fe (%)")
//!     .with(Mark::diagonal())
//!     .with(Mark::points(observed, predicted));
//!
//! let mut page = Page::new("Estimates for <hole 7>");
//! page.section("Scores").table(Table::new().text("Model", ["kriging"]).numbers("RMSE", [0.81]));
//! page.figures([plot]);
//! assert!(page.to_html()?.contains("<h1>Estimates for &lt;hole 7&gt;</h1>"));
//! # Ok::<(), orelab_report::Error>(())
//! ```
//!
//! | To draw | Use |
//! |---|---|
//! | Scatter, plan or section | [`Mark::points`], [`Mark::colour_by_value`], [`Plot::equal_aspect`] |
//! | Curves and their uncertainty | [`Mark::line`], [`Mark::band`], [`Mark::error_bars`], [`Mark::on_right_axis`] |
//! | Reference lines | [`Mark::diagonal`], [`Mark::horizontal`], [`Mark::vertical`] |
//! | Distributions | [`Mark::histogram`], [`Mark::boxes`], [`Mark::bars`], [`Mark::columns`] |
//! | Slices, maps and matrices | [`Mark::grid`], [`Mark::cells`], [`Mark::matrix`], [`band_png`] |
//! | Downhole logs | [`Figure::strips`], [`Mark::intervals`], [`Mark::stacked_intervals`] |
//! | Points in space | [`Plot::view_3d`] |
//!
//! Values that are not finite are left out. Marks of many items are reduced to what the figure's
//! size can show, so a figure stays small whatever it is given. All text is escaped. The `gallery`
//! example draws one of each kind.

mod axis;
mod colour;
mod error;
mod figure;
mod mark;
mod numbers;
mod page;
mod picture;
mod plot;
mod render;
mod table;
mod view_3d;

pub use axis::Axis;
pub use colour::{Colour, Palette};
pub use error::{Error, Result};
pub use figure::Figure;
pub use mark::Mark;
pub use numbers::{Numbers, central_range, format_number};
pub use page::Page;
pub use picture::band_png;
pub use plot::Plot;
pub use table::Table;
