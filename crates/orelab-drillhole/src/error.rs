use std::fmt::Display;

/// The result of importing, desurveying or compositing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why drillholes could not be built or composited. Faults that spoil only a row or a hole are
/// [`Finding`](crate::Finding)s instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table could not be read or written.
    #[cfg(feature = "table")]
    #[error(transparent)]
    Table(#[from] orelab_table::Error),
    /// A collar, station or point cannot be part of a hole's path.
    #[error("the path of a hole is impossible at depth {depth}: {problem}")]
    Path {
        /// The depth at fault.
        depth: f64,
        /// What is wrong there.
        problem: &'static str,
    },
    /// A table of intervals cannot be used.
    #[error("{table}: {problem}")]
    Intervals {
        /// The table's name.
        table: String,
        /// The cause, and what to do.
        problem: String,
    },
    /// A table has dips of both signs, so it is not clear which way the holes run.
    #[error(
        "{table} has positive dips (line {positive_line}) and negative dips (line \
         {negative_line}): give --dips down if every hole runs downward, or else --dips \
         positive-down or --dips negative-down"
    )]
    MixedDips {
        /// The table's name.
        table: String,
        /// The line of the first positive dip.
        positive_line: usize,
        /// The line of the first negative dip.
        negative_line: usize,
    },
    /// An option is outside its range, or does not fit the data.
    #[error("{name} is {value}, but must be {requirement}")]
    Parameter {
        /// The option.
        name: &'static str,
        /// The value given.
        value: String,
        /// What is allowed.
        requirement: String,
    },
    /// The job is past a stated limit, and was refused before allocating.
    #[error("hole {hole} {problem}")]
    TooLarge {
        /// The hole that is most to blame.
        hole: String,
        /// The limit, and what to do.
        problem: String,
    },
}

impl Error {
    pub(crate) fn parameter(
        name: &'static str,
        value: impl Display,
        must_be: impl Display,
    ) -> Self {
        Self::Parameter { name, value: value.to_string(), requirement: must_be.to_string() }
    }

    pub(crate) fn intervals(table: &str, problem: impl Display) -> Self {
        Self::Intervals { table: table.to_owned(), problem: problem.to_string() }
    }
}
