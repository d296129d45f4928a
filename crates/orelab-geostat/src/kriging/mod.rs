//! kriging
