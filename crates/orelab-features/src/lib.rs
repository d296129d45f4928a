//! Spectral preprocessing, hulls and absorption metrics.
