use std::path::{Path, PathBuf};

use crate::{Error, Header, HeaderError, Layout};

const DATA_EXTENSIONS: [&str; 10] =
    ["img", "dat", "sli", "bsq", "bil", "bip", "raw", "bin", "lib", "envi"];

/// A header, and a data file that is long enough for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dataset {
    /// The `.hdr` file.
    pub header_path: PathBuf,
    /// The file of values.
    pub data_path: PathBuf,
    /// The header's content.
    pub header: Header,
    /// Where the values lie.
    pub layout: Layout,
}

impl Dataset {
    /// Opens a data set by its header or by its data file. No values are read.
    ///
    /// # Errors
    /// If either file is missing, the header is faulty, or it claims more than the data file holds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let size = |path: &Path| match path.metadata() {
            Ok(metadata) => Ok(metadata.len()),
            Err(cause) => Err(Error::Io { path: path.into(), cause }),
        };
        size(&path)?;
        let (header_path, data_path) =
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hdr")) {
                (path.clone(), find_data(&path).ok_or(Error::NoData { path })?)
            } else {
                (find_header(&path).ok_or_else(|| Error::NoHeader { path: path.clone() })?, path)
            };
        let header = Header::read(&header_path)?;
        let layout =
            header.layout().map_err(|cause| Error::Header { path: header_path.clone(), cause })?;
        let (claimed, found) = (layout.file_size(), size(&data_path)?);
        if claimed > found.into() {
            return Err(Error::Truncated { path: data_path, claimed, found });
        }
        Ok(Self { header_path, data_path, header, layout })
    }

    /// Adds the header's path to a fault in it.
    pub fn locate(&self, cause: HeaderError) -> Error {
        Error::Header { path: self.header_path.clone(), cause }
    }
}

/// The header of a data file: for `cube.img`, `cube.img.hdr` or else `cube.hdr`, in either case.
pub fn find_header(data: impl AsRef<Path>) -> Option<PathBuf> {
    let data = data.as_ref();
    let appended = ["hdr", "HDR"].map(|extension| data.with_added_extension(extension));
    let replaced = ["hdr", "HDR"].map(|extension| data.with_extension(extension));
    appended.into_iter().chain(replaced).find(|path| path.is_file())
}

/// The data file of a header: for `cube.hdr`, `cube` alone or with one of the usual extensions
/// (`img`, `dat`, `sli`, `bsq`, `bil`, `bip`, `raw`, `bin`, `lib`, `envi`), in either case.
pub fn find_data(header: impl AsRef<Path>) -> Option<PathBuf> {
    let bare = header.as_ref().with_extension("");
    let extensions = DATA_EXTENSIONS.iter().flat_map(|&lower| [lower.into(), lower.to_uppercase()]);
    let named = extensions.map(|extension: String| bare.with_added_extension(extension));
    std::iter::once(bare.clone()).chain(named).find(|path| path.is_file())
}
