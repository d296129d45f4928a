use std::fmt;

use ndarray::{Array1, Axis, concatenate};
use orelab_core::{Error, Result};
use orelab_numeric::ZScores;
use orelab_report::{Page, Table};
use orelab_validation::Fold;
use orelab_validation::metrics::Scores;
use orelab_validation::statistics::{Summary, anderson_darling, two_sample_z};
use serde::{Deserialize, Serialize};

use crate::grade::Run;
use crate::samples::Samples;

const MEASURES: [&str; 10] =
    ["count", "mean", "std", "min", "25%", "50%", "75%", "max", "skewness", "kurtosis"];
const CHOICES: &str = "Chosen settings (the paper's Table 5)";

/// A table of numbers. `Display` prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Statistics {
    /// What it shows.
    pub title: String,
    /// The name of each row.
    pub rows: Vec<String>,
    /// Each column's name and numbers.
    pub columns: Vec<(String, Vec<f64>)>,
}

/// The paper's tables, worked out for your samples. `Display` prints them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tables {
    /// Its Table 2: the grade and the coordinates, with a test of normality.
    pub samples: Statistics,
    /// Table 3: the grade in each part of the split, tested against the whole.
    pub split: Statistics,
    /// Table 4: both parts, z-scored as the training part is.
    pub scaled: Statistics,
    /// Table 5: each model's name, and the settings that its search chose.
    pub choices: Vec<(String, String)>,
    /// Table 7: scores on the training and the test part.
    pub scores: Statistics,
}

/// The name of a row, and the p-value that goes in it.
type Test<'a> = (&'a str, &'a dyn Fn(&Array1<f64>) -> Result<f64>);

fn described(
    title: &str,
    columns: impl IntoIterator<Item = (String, Array1<f64>)>,
    test: Option<Test<'_>>,
) -> Statistics {
    let describe = |(name, values): (String, Array1<f64>)| {
        let it = Summary::of(&values);
        let mut numbers = vec![it.count as f64, it.mean, it.standard_deviation, it.minimum];
        numbers.extend([it.lower_quartile, it.median, it.upper_quartile, it.maximum]);
        numbers.extend([it.skewness, it.excess_kurtosis]);
        numbers.extend(test.map(|(_, p_value)| p_value(&values).unwrap_or(f64::NAN)));
        (name, numbers)
    };
    Statistics {
        title: title.to_owned(),
        rows: MEASURES.into_iter().chain(test.map(|test| test.0)).map(str::to_owned).collect(),
        columns: columns.into_iter().map(describe).collect(),
    }
}

impl Tables {
    /// `fitted` holds each model's scores on its own training samples.
    pub(in crate::grade) fn new(
        samples: &Samples,
        fold: &Fold,
        run: &Run,
        fitted: &[Scores],
    ) -> Result<Self> {
        let all = [samples.values.view(), samples.points.view()];
        let all = concatenate(Axis(1), &all).map_err(Error::other)?;
        let names = [samples.variables.first().map_or("grade", |it| &it.name), "x", "y", "z"];
        let parts = [("train", &fold.train), ("test", &fold.test)];
        let parts = parts.map(|(part, rows)| (part, all.select(Axis(0), rows)));
        let z_scores = ZScores::fit(&parts[0].1)?;
        let mut scaled = Vec::new();
        for (column, name) in names.iter().enumerate().take(all.ncols()) {
            for (part, values) in &parts {
                let scores = z_scores.apply(values)?.column(column).to_owned();
                scaled.push((format!("{name} {part}"), scores));
            }
        }
        let whole = names.iter().zip(all.columns()).map(|(it, at)| (it.to_string(), at.to_owned()));
        let split = [("all", &all)].into_iter().chain(parts.iter().map(|(part, it)| (*part, it)));
        let entries = &run.comparison.entries;
        let mut scores = Vec::new();
        for (at, measure) in ["R²", "RMSE", "MAE"].into_iter().enumerate() {
            let pick = |scores: &Scores| [scores.r2, scores.rmse, scores.mae][at];
            scores.push((format!("{measure} train"), fitted.iter().map(pick).collect()));
            let tested = entries.iter().map(|entry| pick(&entry.scores));
            scores.push((format!("{measure} test"), tested.collect()));
        }
        let models = || entries.iter().map(|entry| entry.name.clone());
        Ok(Self {
            samples: described(
                "The samples (the paper's Table 2)",
                whole,
                Some(("Anderson-Darling p", &|values| Ok(anderson_darling(values)?.p_value))),
            ),
            split: described(
                "The grade after splitting (the paper's Table 3)",
                split.map(|(part, values)| (part.to_owned(), values.column(0).to_owned())),
                Some(("z-test p", &|values| Ok(two_sample_z(all.column(0), values)?.p_value))),
            ),
            scaled: described("After scaling (the paper's Table 4)", scaled, None),
            choices: models().zip(run.choices.iter().map(|it| it.concat())).collect(),
            scores: Statistics {
                title: "Scores (the paper's Table 7)".to_owned(),
                rows: models().collect(),
                columns: scores,
            },
        })
    }

    pub(in crate::grade) fn add_to(&self, page: &mut Page) {
        let add = |page: &mut Page, Statistics { title, rows, columns }: &Statistics| {
            let column = |table: Table, (name, values): &(String, _)| table.fixed(name, values, 3);
            page.text(title).table(columns.iter().fold(Table::new().text("", rows), column));
        };
        [&self.samples, &self.split, &self.scaled].into_iter().for_each(|table| add(page, table));
        page.text(CHOICES).facts(self.choices.iter().cloned());
        add(page, &self.scores);
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
        write!(f, "{}\n{:width$}", self.title, "")?;
        self.columns.iter().try_for_each(|(name, _)| write!(f, " {name:>12}"))?;
        for (row, name) in self.rows.iter().enumerate() {
            write!(f, "\n{name:width$}")?;
            let mut cells = self.columns.iter().filter_map(|(_, values)| values.get(row));
            cells.try_for_each(|value| write!(f, " {value:12.3}"))?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}\n{}\n{CHOICES}", self.samples, self.split, self.scaled)?;
        self.choices.iter().try_for_each(|(name, choice)| writeln!(f, "{name}: {choice}"))?;
        write!(f, "\n{}", self.scores)
    }
}
