//! Metrics, statistical tests, cross-validation and parameter search for orelab.
