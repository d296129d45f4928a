//! Dense linear algebra for orelab, on faer or LAPACK.
//!
//! Everything takes `ndarray` arrays of `f64` in any layout. Cholesky, QR, SVD and the symmetric
//! eigendecomposition run on [faer](https://docs.rs/faer), or on LAPACK under the feature `lapack`.
//! Products and triangular solves always run on faer.
//!
//! Results do not depend on the size of the rayon pool: a product is split into fixed tiles, and
//! faer factorises on one thread. A LAPACK library keeps its own thread settings.

mod backend;
mod cholesky;
mod decompositions;
mod error;
mod product;
mod views;

pub use backend::BACKEND;
pub use cholesky::Cholesky;
pub use decompositions::{Qr, Svd, SymmetricEigen};
pub use error::Error;
pub use product::{gram, matmul, matmul_into};
