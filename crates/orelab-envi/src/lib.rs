//! ENVI headers and raw sample layouts.
