use std::fmt;

use serde::{Deserialize, Serialize};

/// A kind of fault in drillhole tables, and what is done about it. The gravest come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// A hole has intervals or a survey but no collar. It is left out.
    NoCollar,
    /// An interval ends at or above its start, or starts above the collar. It is left out.
    ReversedInterval,
    /// A station lacks a number, has one out of range, or points back. It is left out.
    ImpossibleSurvey,
    /// A collar is far from the rest, as when x and y are swapped.
    FarCollar,
    /// Two tables give a hole different collars. The collar table's is used, unless it alone is
    /// far from the rest.
    ConflictingCollars,
    /// A hole has several rows in the collar table. The first is used.
    DuplicateCollar,
    /// Consecutive intervals repeat their grades to more digits than chance explains.
    CopiedGrades,
    /// A hole turns by over 30 degrees between stations, or by over 10 and a degree per unit depth.
    WildSurvey,
    /// A hole has no survey. It is taken as vertical.
    NoSurvey,
    /// Two rows have the same interval. Their values are averaged.
    DuplicateInterval,
    /// An interval starts above the end of another. The shared ground counts once, at their mean.
    Overlap,
    /// An assayed interval is over ten times as long as the table's median.
    OverlongInterval,
    /// An interval ends below the stated length of its hole.
    BeyondHole,
    /// Two stations are at one depth. The first is used.
    DuplicateStation,
    /// A station is listed after a deeper one. They are sorted.
    UnsortedSurvey,
    /// The first station is below the collar. Its direction holds up to the collar.
    SurveyBelowCollar,
    /// A hole or a class is spelled in another letter case. The spellings are merged.
    LetterCase,
    /// A hole has a collar but no intervals.
    NoIntervals,
    /// No interval covers some ground between two others. It is unsampled.
    Gap,
}

impl Fault {
    /// What is done about it, or what the user can do.
    pub fn treatment(self) -> &'static str {
        match self {
            Self::NoCollar | Self::ReversedInterval | Self::ImpossibleSurvey => "left out",
            Self::FarCollar => "check the coordinates",
            Self::ConflictingCollars => "the collar table's is used unless it alone is far away",
            Self::DuplicateCollar | Self::DuplicateStation => "the first is used",
            Self::CopiedGrades => "kept; if they were never assayed, use --exclude",
            Self::WildSurvey | Self::OverlongInterval | Self::BeyondHole => "kept",
            Self::NoSurvey => "taken as vertical",
            Self::DuplicateInterval | Self::Overlap => "averaged and counted once",
            Self::UnsortedSurvey => "sorted",
            Self::SurveyBelowCollar => "straight up to the collar",
            Self::LetterCase => "merged",
            Self::NoIntervals | Self::Gap => "unsampled",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoCollar => "no collar",
            Self::ReversedInterval => "reversed interval",
            Self::ImpossibleSurvey => "impossible survey",
            Self::FarCollar => "far collar",
            Self::ConflictingCollars => "conflicting collars",
            Self::DuplicateCollar => "duplicate collar",
            Self::CopiedGrades => "copied grades",
            Self::WildSurvey => "wild survey",
            Self::NoSurvey => "no survey",
            Self::DuplicateInterval => "duplicate interval",
            Self::Overlap => "overlap",
            Self::OverlongInterval => "overlong interval",
            Self::BeyondHole => "beyond end of hole",
            Self::DuplicateStation => "duplicate station",
            Self::UnsortedSurvey => "unsorted survey",
            Self::SurveyBelowCollar => "survey starts below collar",
            Self::LetterCase => "letter case",
            Self::NoIntervals => "no intervals",
            Self::Gap => "gap",
        })
    }
}

/// One fault, and where it is. It prints as `FILE, line N, hole NAME: DETAIL`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub fault: Fault,
    /// The table.
    pub file: String,
    /// The line of the table.
    pub line: usize,
    /// The name of the hole.
    pub hole: String,
    /// The values at fault.
    pub detail: String,
}

impl Finding {
    pub(crate) fn new(fault: Fault, file: &str, line: usize, hole: &str, detail: String) -> Self {
        Self { fault, file: file.to_owned(), line, hole: hole.to_owned(), detail }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, hole, detail, .. } = self;
        write!(f, "{file}, line {line}, hole {}: {detail}", hole.escape_debug())
    }
}
