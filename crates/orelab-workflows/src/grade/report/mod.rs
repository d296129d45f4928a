//! The page of a study.

mod figures;

use orelab_report::{Page, Table, format_number};

use super::{Findings, Folds, Run};
use crate::block_model::{figures as block_figures, summary_notes};

impl Findings {
    /// The report: scores, the variogram, held-out errors, slices, swaths and grade-tonnage curves.
    pub fn report(&self) -> Page {
        let Self { samples, compared, blocks, .. } = self;
        let grade = samples.variables.first().map_or("grade", |variable| &variable.name);
        let mut page = Page::new(format!("Grade estimation: {grade}"));
        if let Some(notice) = &self.notice {
            page.notice(notice);
        }
        let Some(first) = compared.runs.first() else { return page };
        let best = &first.best().name;
        page.facts(self.facts(first));
        page.list(samples.notes().iter().skip(1).chain(&compared.notes));

        page.section("Scores");
        for run in &compared.runs {
            page.text(format!("{}. {}", run.folds.title(), meaning(run.folds))).table(scores(run));
        }
        page.text(
            "Bias is the mean of predicted minus observed. Coverage is the share of held-out \
             samples inside their 90% interval. A model is clearly behind the best only if the \
             whole 95% interval of its extra RMSE is above 0.",
        );
        page.figures([figures::r2(&compared.runs), figures::intervals(first, grade)]);
        if let Some(tables) = &compared.tables {
            tables.add_to(page.section("The paper's tables"));
        }

        page.section("Variogram").text(format!("Fitted to all the samples: {}", self.variogram));
        if compared.tables.is_none() {
            page.text(
                "It is the model under which samples are best predicted from their neighbours. \
                 Distant pairs play little part in that, so it may leave the dots at long lags.",
            );
        }
        page.figures(figures::variograms(&self.experimental, &self.variogram));

        page.section("Predicted against observed").text(format!("{}.", first.folds.title()));
        page.figures(first.comparison.entries.iter().map(|entry| figures::scatter(entry, grade)));
        page.section("Residuals").text(format!("Observed minus predicted, for {best}."));
        page.figures(figures::residuals(first.best(), samples, grade));

        let sides = &blocks.grid.size()[..blocks.grid.dimensions()];
        let sides: Vec<String> = sides.iter().map(f64::to_string).collect();
        page.section("Block model").text(format!(
            "{best}, fitted to all the samples, at the centres of blocks of {}. Dots are the \
             samples inside each slice.",
            sides.join(" × ")
        ));
        page.list(summary_notes(blocks)).figures(block_figures::slices(blocks, samples, grade));
        page.section("Swaths").text("A fair model follows the declustered samples, more smoothly.");
        page.figures(block_figures::swaths(blocks, grade));
        page.section("Grade and tonnage").text(
            "Estimates are smoother than the rock. Expect more tonnes at a low cut-off, and fewer \
             at a high one, than mining would find.",
        );
        page.figure(block_figures::grade_tonnage(blocks, grade));
        page
    }

    fn facts(&self, first: &Run) -> Vec<(&str, String)> {
        let count = |count: usize| format_number(count as f64);
        let mut facts = vec![("Samples", count(self.samples.row_count()))];
        facts.extend(self.samples.holes.as_ref().map(|holes| ("Holes", count(holes.names.len()))));
        let (best, at) = (first.best(), first.comparison.best);
        let rmse = format_number(best.scores.rmse);
        facts.push(("Best model", format!("{}, with an RMSE of {rmse}", best.name)));
        let choice = first.choices[at].first().filter(|choice| !choice.is_empty());
        facts.extend(choice.map(|choice| ("Its choice in the first fold", choice.clone())));
        let has_auto = first.comparison.entries.iter().any(|entry| entry.name == "auto");
        if has_auto && !self.covariates.is_empty() {
            facts.push(("Covariates of auto", self.covariates.join(", ")));
        }
        facts
    }
}

fn meaning(folds: Folds) -> &'static str {
    match folds {
        Folds::Holes => "Each hole is estimated from the other holes alone, as a new one would be.",
        Folds::Random => {
            "Each sample is estimated with its nearest neighbours in training, which flatters \
             every model."
        }
        Folds::Blocks => "Each square of ground is estimated from samples outside it.",
        Folds::Given => "Each fold is estimated from the others.",
    }
}

fn scores(Run { comparison, intervals, .. }: &Run) -> Table {
    let entries = &comparison.entries;
    let behind = entries.iter().enumerate().map(|(at, entry)| {
        let [lower, upper] = [entry.behind_best.lower, entry.behind_best.upper]
            .map(|end| 100.0 * end / entries[comparison.best].scores.rmse);
        if at == comparison.best {
            "best".to_owned()
        } else {
            format!("{lower:.1}% to {upper:.1}%")
        }
    });
    Table::new()
        .text("Model", entries.iter().map(|entry| &entry.name))
        .fixed("R²", entries.iter().map(|entry| entry.scores.r2), 3)
        .numbers("RMSE", entries.iter().map(|entry| entry.scores.rmse))
        .numbers("MAE", entries.iter().map(|entry| entry.scores.mae))
        .numbers("Bias", entries.iter().map(|entry| entry.scores.bias))
        .fixed("Coverage (%)", intervals.iter().map(|it| 100.0 * it.coverage), 1)
        .counts("Unestimated", entries.iter().map(|entry| entry.scores.unestimated))
        .text("Extra RMSE", behind)
        .highlight(comparison.best)
}
