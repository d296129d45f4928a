//! absorption
