//! How every command reads tables of assays.

use std::path::Path;

use orelab::table::{AssayRules, Decimal, Negatives, Reader, Table};

use crate::context::Context;

pub const READING: &str = "Reading tables";

#[derive(clap::Args)]
pub struct TableOptions {
    /// Numbers or words that mean "no value", beside -99, -999, -9999, -99999 and -999.25. With
    /// `none`, no number is a code
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(help_heading = READING)]
    missing: Vec<String>,
    /// Words that mean "below detection", beside BDL and the like
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = READING)]
    below_detection: Vec<String>,
    /// The share of its limit that a value below detection takes
    #[arg(long, value_name = "SHARE", default_value_t = 0.5, value_parser = parse_share)]
    #[arg(help_heading = READING)]
    detection_factor: f64,
    /// What a negative value is: detection-limit, keep or missing [default: a detection limit in a
    /// grade, and a value in a column such as LOI]
    #[arg(long, value_name = "RULE", help_heading = READING)]
    negatives: Option<Negatives>,
    #[command(flatten)]
    layout: TableLayout,
}

#[derive(clap::Args)]
pub struct TableLayout {
    /// The decimal mark, where numbers such as 1,250 leave it in doubt
    #[arg(long, value_name = "MARK", help_heading = READING)]
    decimal: Option<Mark>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

pub fn parse_share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("it must be from 0 to 1")
}

impl TableOptions {
    /// The rules, with the command's own for negative values if none was given.
    pub fn rules(&self, negatives: Negatives) -> AssayRules {
        let mut rules = AssayRules::default()
            .negatives(self.negatives.unwrap_or(negatives))
            .detection_factor(self.detection_factor);
        if self.missing.iter().any(|code| code.eq_ignore_ascii_case("none")) {
            rules = rules.missing_codes([]);
        }
        let rules = self.missing.iter().fold(rules, |rules, code| rules.also_missing(code));
        self.below_detection.iter().fold(rules, |rules, word| rules.also_below_detection(word))
    }

    pub fn read(&self, path: &Path, context: &Context) -> anyhow::Result<Table> {
        self.layout.read(path, context)
    }
}

impl TableLayout {
    pub fn reader(&self) -> Reader {
        Reader::new().decimal(match self.decimal {
            Some(Mark::Point) => Decimal::Point,
            Some(Mark::Comma) => Decimal::Comma,
            None => Decimal::Unknown,
        })
    }

    /// Reads a table, and tells the user what was mended.
    pub fn read(&self, path: &Path, context: &Context) -> anyhow::Result<Table> {
        let table = self.reader().read(path)?;
        table
            .notes()
            .iter()
            .for_each(|note| context.note(format_args!("{}: {note}", table.file())));
        Ok(table)
    }
}
