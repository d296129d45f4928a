use std::io;

/// The result of reading or writing a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a table could not be read or written. Lines count from 1, as in an editor.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened, read or unpacked.
    #[error("cannot read {file}: {cause}")]
    Read {
        /// The file.
        file: String,
        /// What the system or the decoder said.
        cause: io::Error,
    },
    /// The file could not be written.
    #[error("cannot write {file}: {cause}")]
    Write {
        /// The file.
        file: String,
        /// What the system said, or what is wrong with the cells.
        cause: io::Error,
    },
    /// The file as a whole is not a table that can be read.
    #[error("{file}: {problem}")]
    File {
        /// The file.
        file: String,
        /// The cause, and what to do.
        problem: String,
    },
    /// A line does not fit the table.
    #[error("{file}, line {line}: {problem}")]
    Line {
        /// The file.
        file: String,
        /// The line, or the row of a worksheet.
        line: usize,
        /// The cause, and what to do.
        problem: String,
    },
    /// A cell does not hold what its column needs.
    #[error("{file}, line {line}, column {column}: {problem}")]
    Cell {
        /// The file.
        file: String,
        /// The line, or the row of a worksheet.
        line: usize,
        /// The column's name.
        column: String,
        /// The cause, and what to do.
        problem: String,
    },
    /// No column has this name or role.
    #[error("{file} has no column {name}: {advice}")]
    NoColumn {
        /// The file.
        file: String,
        /// What was asked for.
        name: String,
        /// The nearest name, or the names that there are.
        advice: String,
    },
    /// Several columns fit one name or role.
    #[error("{file} has more than one column {name}: {advice}")]
    SeveralColumns {
        /// The file.
        file: String,
        /// What was asked for.
        name: String,
        /// How to choose.
        advice: String,
    },
    /// The text of an option, such as [`ColumnNames`](crate::ColumnNames), is not understood.
    #[error("{} is not {expected}", quote(.text))]
    Parameter {
        /// The text given.
        text: String,
        /// What is allowed.
        expected: &'static str,
    },
}

impl Error {
    pub(crate) fn file(file: &str, problem: impl Into<String>) -> Self {
        Self::File { file: file.to_owned(), problem: problem.into() }
    }
}

/// A user's text, made short and printable for a message.
pub(crate) fn quote(text: &str) -> String {
    const MOST: usize = 40;
    let shown: String = text.chars().take(MOST).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}
