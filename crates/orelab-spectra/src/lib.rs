//! Spectra, their instrument and library formats, sensors and resampling.
