//! Mixing and unmixing of mineral spectra.
