//! The page of a calibration.

use orelab_report::{Axis, Colour, Mark, Page, Palette, Plot, Table, format_number};

use super::findings::Columns;
use super::networks::{FOLDS, HIDDEN, REPEATS};
use super::view::are_broad;
use super::{Findings, HighOrLow, Method, Outcome, Regression};

const CLASSES: [&str; 2] = ["Low", "High"];

impl Findings {
    /// The report: verdicts, the correlation of the targets, and for each its held-out predictions,
    /// confusion matrix and important wavelengths.
    pub fn report(&self) -> Page {
        let mut page = Page::new("Calibration");
        if let Some(notice) = &self.notice {
            page.notice(notice);
        }
        page.section("Verdicts").text(self.introduction()).table(table(self.verdicts()));
        if !self.notes.is_empty() {
            page.list(&self.notes);
        }
        if self.outcomes.len() > 1 {
            page.section("Correlation of the targets")
                .text("A target with no absorption of its own may be predicted through one that it follows, and then only where it does.")
                .figure(self.correlation_matrix());
        }
        self.outcomes.iter().for_each(|outcome| self.describe(outcome, &mut page));
        if self.outcomes.iter().any(|it| !it.networks.is_empty()) {
            page.section("Networks compared")
                .text(format!(
                    "Each has {HIDDEN} hidden units and reads z-scored reflectance. {FOLDS} folds \
                     were drawn {REPEATS} times, with new weights each time."
                ))
                .table(table(self.networks()))
                .figures(self.outcomes.iter().filter(|it| !it.networks.is_empty()).map(networks));
        }
        page
    }

    fn introduction(&self) -> String {
        let protocol = match self.parameters.method {
            Method::Nested => {
                "Preprocessing, outliers and models were chosen afresh without each fold, so the \
                 scores are those to expect of new samples of the same kind. Outliers are scored too."
            }
            Method::Paper => {
                "By the paper's protocol, outliers were removed first and the test samples also \
                 chose the model, so new samples will score worse."
            }
        };
        let ends = [self.wavelengths.first(), self.wavelengths.last()];
        let [first, last] = ends.map(|it| it.copied().unwrap_or(f64::NAN));
        format!(
            "The models read {} bands from {first:.0} to {last:.0} nm. At the {} scale a regression \
             needs a held-out R² of {:.2}; below that, a classifier must tell high from low better \
             than chance. R² and RMSE are the regression's under any verdict. {protocol}",
            self.wavelengths.len(),
            self.parameters.scale,
            self.parameters.r2_threshold(),
        )
    }

    fn correlation_matrix(&self) -> Plot {
        let names = || self.outcomes.iter().map(|it| it.model.target());
        let plot = Plot::new("Pearson's correlation")
            .palette(Palette::Diverging)
            .colour_bar(Axis::new("r").range([-1.0, 1.0]))
            .with(Mark::matrix(names(), names(), &self.correlations));
        if self.outcomes.len() > 8 {
            plot.wide().height(26 * self.outcomes.len() as u32)
        } else {
            plot
        }
    }

    fn describe(&self, outcome: &Outcome, page: &mut Page) {
        page.section(format!("{}: {}", outcome.model.target(), outcome.model.verdict()));
        if let Some(reason) = outcome.model.refusal() {
            page.text(format!("There is no model: {reason}."));
        }
        let Some(regression) = &outcome.regression else { return };
        let mut plots = vec![self.scatter(outcome, regression)];
        plots.extend(outcome.classes.as_ref().map(confusion));
        plots.extend((!outcome.importance.is_empty()).then(|| self.importance(outcome)));
        page.figures(plots);
        if outcome.classes.is_none() && outcome.model.refusal().is_none() {
            let members = || regression.members.iter();
            page.table(
                Table::new().text("The model is the mean of", members().map(|it| &it.0)).fixed(
                    "Weight",
                    members().map(|it| it.1),
                    2,
                ),
            );
        }
    }

    fn scatter(&self, outcome: &Outcome, regression: &Regression) -> Plot {
        let Regression { rows, observed, predicted, scores, .. } = regression;
        let target = outcome.model.target();
        let title = format!("Held out: R² {:.2}, RMSE {}", scores.r2, format_number(scores.rmse));
        let plot = Plot::new(title)
            .x(format!("Observed {target}"))
            .y(format!("Predicted {target}"))
            .with(Mark::points(observed, predicted))
            .with(Mark::diagonal());
        let outliers = || (0..rows.len()).filter(|&at| outcome.outliers.contains(&rows[at]));
        if outliers().next().is_none() {
            return plot;
        }
        let marks =
            Mark::points(outliers().map(|at| observed[at]), outliers().map(|at| predicted[at]));
        let names = outliers().map(|at| &self.names[rows[at]]);
        plot.with(marks.labels(names).name("Outlier, not learnt from"))
    }

    fn importance(&self, outcome: &Outcome) -> Plot {
        let plot = Plot::new("Important wavelengths")
            .note("From a PLS model of the target. Above 1, a band matters more than most.");
        let vip = Axis::new("Importance (VIP)").range([0.0, f64::NAN]);
        let points = outcome.importance.iter().copied();
        if are_broad(&self.wavelengths) {
            let bars = Mark::bars(
                points.clone().map(|[nm, _]| format!("{nm:.0} nm")),
                points.map(|it| it[1]),
            );
            return plot.x(vip).with(bars).with(Mark::vertical(1.0).dashed());
        }
        let mean = self.wavelengths.iter().zip(&self.mean_spectrum).map(|(&nm, &it)| [nm, it]);
        plot.x("Wavelength (nm)")
            .y(vip)
            .right("Reflectance")
            .with(curve(mean).on_right_axis().colour(Colour::GREY).name("Mean spectrum"))
            .with(curve(points).name("Importance"))
            .with(Mark::horizontal(1.0).dashed())
    }
}

/// A line that breaks where bands were left out.
fn curve(points: impl Iterator<Item = [f64; 2]>) -> Mark {
    const WIDEST_STEP: f64 = 3.0;
    let points: Vec<[f64; 2]> = points.collect();
    let usual = super::bands::usual_step(&Vec::from_iter(points.iter().map(|it| it[0])));
    let pieces = points.chunk_by(|a, b| b[0] - a[0] < WIDEST_STEP * usual);
    let broken = pieces.collect::<Vec<_>>().join(&[f64::NAN; 2]);
    Mark::line(broken.iter().map(|it| it[0]), broken.iter().map(|it| it[1]))
}

fn confusion(classes: &HighOrLow) -> Plot {
    let counts = classes.confusion.counts();
    let count = |cell: usize| counts.get([cell / 2, cell % 2]).map_or(0.0, |&it| it as f64);
    Plot::new(format!("Held out: {}, precision {:.2}", classes.model, classes.precision))
        .x("Predicted")
        .y("Observed")
        .palette(Palette::Blues)
        .colour_bar(Axis::new("Spectra").range([0.0, f64::NAN]))
        .with(Mark::matrix(CLASSES, CLASSES, (0..4).map(count)))
        .note(format!("High is above {}.", format_number(classes.cut)))
}

fn networks(outcome: &Outcome) -> Plot {
    let groups = outcome.networks.iter().map(|it| (&it.name, it.repeats.iter().map(|it| it.r2)));
    Plot::new(outcome.model.target()).x("Held-out R²").with(Mark::boxes(groups))
}

fn table(columns: Columns) -> Table {
    columns.into_iter().fold(Table::new(), |table, (heading, cells)| table.text(heading, cells))
}
