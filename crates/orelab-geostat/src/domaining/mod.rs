//! domaining
