//! variography
