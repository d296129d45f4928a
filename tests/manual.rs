//! Compiles and runs the Rust samples in the README and the manual.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/architecture.md")]
mod architecture {}

#[cfg(doctest)]
#[doc = include_str!("../docs/drillholes.md")]
mod drillholes {}

#[cfg(doctest)]
#[doc = include_str!("../docs/figures.md")]
mod figures {}

#[cfg(doctest)]
#[doc = include_str!("../docs/images.md")]
mod images {}

#[cfg(doctest)]
#[doc = include_str!("../docs/learners.md")]
mod learners {}

#[cfg(doctest)]
#[doc = include_str!("../docs/models.md")]
mod models {}

#[cfg(doctest)]
#[doc = include_str!("../docs/preprocessing.md")]
mod preprocessing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/spectra.md")]
mod spectra {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tables.md")]
mod tables {}

#[cfg(doctest)]
#[doc = include_str!("../docs/trees.md")]
mod trees {}

#[cfg(doctest)]
#[doc = include_str!("../docs/validation.md")]
mod validation {}
