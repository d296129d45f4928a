use std::io::Write;
use std::path::{Path, PathBuf};

use orelab_envi::{ByteOrder, DataType, Header, Layout};
use orelab_table::AtomicFile;

use crate::formats::io_error;
use crate::{Error, Quantity, Result, Spectra};

/// Writes an ENVI spectral library a set at a time, in 64-bit floats with NaN where missing.
///
/// The format holds one axis, and no metadata but names and band widths. Commas in names become
/// semicolons. The files appear only on [`finish`](Self::finish).
#[derive(Debug)]
pub struct LibraryWriter {
    data: AtomicFile,
    paths: [PathBuf; 2],
    /// The first spectrum, whose axis and quantity all must share.
    first: Option<Spectra>,
    names: Vec<String>,
}

impl LibraryWriter {
    /// The data file and the header that `path` stands for: `NAME.sli` and `NAME.hdr`.
    ///
    /// If there is a `NAME.sli.hdr`, which readers would prefer, that is the header.
    pub fn paths(path: impl AsRef<Path>) -> [PathBuf; 2] {
        let path = path.as_ref();
        let is_header =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hdr"));
        let data = if is_header { path.with_extension("sli") } else { path.to_owned() };
        let header = orelab_envi::find_header(&data).unwrap_or_else(|| data.with_extension("hdr"));
        [data, header]
    }

    /// Starts a library.
    ///
    /// # Errors
    /// If the file cannot be created, or its header would replace that of another data file.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let paths = Self::paths(path);
        let [data, header] = &paths;
        if header.exists() && orelab_envi::find_data(header).is_some_and(|owner| owner != *data) {
            let requirement = "a name whose header does not belong to another file";
            return Err(Error::parameter("the output", data.display(), requirement));
        }
        let data = AtomicFile::create(data).map_err(io_error(data))?;
        Ok(Self { data, paths, first: None, names: Vec::new() })
    }

    /// Adds a set.
    ///
    /// # Errors
    /// [`Error::Mixed`] if its axis or quantity differs from the first set's.
    pub fn write(&mut self, spectra: &Spectra) -> Result<()> {
        let first = self.first.get_or_insert_with(|| spectra.filter(|row| row == 0));
        first.require_match(spectra)?;
        first.fwhm.take_if(|fwhm| Some(&*fwhm) != spectra.fwhm.as_ref());
        self.names.extend_from_slice(&spectra.names);
        let values = spectra.values.as_slice().expect("spectra are row-major");
        self.data.write_all(bytemuck::cast_slice(values)).map_err(io_error(&self.paths[0]))
    }

    /// Writes the header, and puts both files in place.
    ///
    /// # Errors
    /// If there are no spectra, or a file cannot be written.
    pub fn finish(self) -> Result<()> {
        let Some(first) = self.first.filter(|_| !self.names.is_empty()) else {
            return Err(Error::Length { what: "spectra", expected: 1, found: 0 });
        };
        let byte_order =
            if cfg!(target_endian = "big") { ByteOrder::Big } else { ByteOrder::Little };
        let layout = Layout::new(first.wavelengths.len(), self.names.len(), 1, DataType::F64);
        let title = match first.quantity {
            Quantity::Reflectance => "Reflectance (fraction)",
            Quantity::Unstated => "Value",
            quantity => quantity.as_str(),
        };
        // An empty name would be lost from the list.
        let names =
            self.names.iter().map(|name| if name.trim().is_empty() { "unnamed" } else { name });
        let mut header = Header::new(&Layout { byte_order, ..layout });
        header
            .set("file type", "ENVI Spectral Library")
            .set("wavelength units", "Nanometers")
            .set_list("z plot titles", ["Wavelength", title])
            .set_list("spectra names", names)
            .set_list("wavelength", &first.wavelengths)
            .set_list("fwhm", first.fwhm.iter().flatten());

        let [data_path, header_path] = &self.paths;
        let failed = io_error(header_path);
        let mut header_file = AtomicFile::create(header_path).map_err(failed)?;
        header_file.write_all(header.to_string().as_bytes()).map_err(failed)?;
        self.data.commit().map_err(io_error(data_path))?;
        header_file.commit().map_err(failed)
    }
}
