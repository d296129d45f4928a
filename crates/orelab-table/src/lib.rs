//! Tables as people save them: delimited text, gzip, xlsx and GSLIB.

mod atomic_file;

pub use atomic_file::AtomicFile;
