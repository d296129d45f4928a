/// The result of drawing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a figure or table cannot be drawn. Builders never fail; faults come out when they are drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// Lists that belong together differ in length.
    #[error("`{name}` is given {found} values where {expected} are needed")]
    Length { name: String, expected: usize, found: usize },
    /// Marks on one axis of names do not list the same names.
    #[error("the marks of `{name}` must list the same names in the same order")]
    Categories { name: String },
    /// A picture has no pixels, or more than PNG allows.
    #[error("a picture cannot have {rows} rows and {columns} columns")]
    Shape { rows: usize, columns: usize },
}

pub(crate) fn check_length(name: &str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(Error::Length { name: name.into(), expected, found })
    }
}
