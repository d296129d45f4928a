//! The four factorisations, on one library or the other. Inputs are finite and not empty.

#[cfg_attr(feature = "lapack", path = "lapack.rs")]
#[cfg_attr(not(feature = "lapack"), path = "faer.rs")]
mod chosen;

pub(crate) use chosen::{ascending_eigen, cholesky, qr, svd};

/// The library that factorises in this build: `"faer"` or `"lapack"`.
pub const BACKEND: &str = if cfg!(feature = "lapack") { "lapack" } else { "faer" };
