//! The crate against independent answers, against laws, and against leaks.

mod answers;
mod splits;
mod tuning;
