use crate::{ByteOrder, DataType, Header, HeaderError};

/// The order of a cube's three axes in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interleave {
    /// Band after band.
    Bsq,
    /// Line after line, each holding its bands in turn.
    Bil,
    /// Pixel after pixel.
    Bip,
}

impl Interleave {
    fn name(self) -> &'static str {
        match self {
            Self::Bsq => "bsq",
            Self::Bil => "bil",
            Self::Bip => "bip",
        }
    }
}

/// Where each value lies in a data file.
///
/// A spectral library has one band, a line per spectrum and a sample per wavelength.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Pixels in a line.
    pub samples: usize,
    /// Lines in a band.
    pub lines: usize,
    /// Bands.
    pub bands: usize,
    /// Bytes before the first value.
    pub header_offset: u64,
    /// The type of each value.
    pub data_type: DataType,
    /// The order of each value's bytes.
    pub byte_order: ByteOrder,
    /// The order of the axes.
    pub interleave: Interleave,
}

impl Layout {
    /// Little-endian and band after band, from the start of the file.
    pub fn new(samples: usize, lines: usize, bands: usize, data_type: DataType) -> Self {
        let (byte_order, interleave) = (ByteOrder::Little, Interleave::Bsq);
        Self { samples, lines, bands, header_offset: 0, data_type, byte_order, interleave }
    }

    /// How long the data file must be, in bytes.
    pub fn file_size(&self) -> u128 {
        let factors = [self.samples, self.lines, self.bands, self.data_type.size()];
        let values = factors.iter().fold(1, |size: u128, &n| size.saturating_mul(n as u128));
        values.saturating_add(self.header_offset.into())
    }

    /// The position of a value, in bytes from the start of the file. Indices count from 0.
    pub fn position(&self, line: usize, sample: usize, band: usize) -> u64 {
        let [line, sample, band, lines, samples, bands] =
            [line, sample, band, self.lines, self.samples, self.bands].map(|n| n as u64);
        let index = match self.interleave {
            Interleave::Bsq => (band * lines + line) * samples + sample,
            Interleave::Bil => (line * bands + band) * samples + sample,
            Interleave::Bip => (line * samples + sample) * bands + band,
        };
        self.header_offset + index * self.data_type.size() as u64
    }
}

impl Header {
    /// A header of file type `ENVI Standard` that states all of `layout`.
    pub fn new(layout: &Layout) -> Self {
        let mut header = Self::default();
        header
            .set("samples", layout.samples)
            .set("lines", layout.lines)
            .set("bands", layout.bands)
            .set("header offset", layout.header_offset)
            .set("file type", "ENVI Standard")
            .set("data type", layout.data_type as u8)
            .set("interleave", layout.interleave.name())
            .set("byte order", layout.byte_order as u8);
        header
    }

    /// The layout of the data file.
    ///
    /// `header offset` defaults to 0 and `byte order` to little-endian. `interleave` may be left
    /// out where there is one band.
    ///
    /// # Errors
    /// Names a key that is missing or wrong. Complex, compressed and framed data are refused.
    pub fn layout(&self) -> Result<Layout, HeaderError> {
        let missing = |key: &str| HeaderError::Missing { key: key.to_owned() };
        let extent = |key| {
            let positive = |n| usize::try_from(n).ok().filter(|&n| n > 0);
            self.integer(key, "a whole number above 0", positive)?.ok_or_else(|| missing(key))
        };
        let (samples, lines, bands) = (extent("samples")?, extent("lines")?, extent("bands")?);
        let header_offset = self.integer("header offset", "a count of bytes", Some)?.unwrap_or(0);
        let data_type = self
            .integer("data type", "a real type: 1 to 5 or 12 to 15", |code| {
                DataType::ALL.into_iter().find(|&data_type| data_type as u64 == code)
            })?
            .ok_or_else(|| missing("data type"))?;
        let byte_order = self
            .integer("byte order", "0 or 1", |code| {
                [ByteOrder::Little, ByteOrder::Big].into_iter().find(|&order| order as u64 == code)
            })?
            .unwrap_or(ByteOrder::Little);
        let interleave = match self.get("interleave") {
            None if bands == 1 => Interleave::Bsq,
            None => return Err(missing("interleave")),
            Some(name) => [Interleave::Bsq, Interleave::Bil, Interleave::Bip]
                .into_iter()
                .find(|interleave| name.eq_ignore_ascii_case(interleave.name()))
                .ok_or_else(|| HeaderError::invalid("interleave", name, "bsq, bil or bip"))?,
        };
        for key in ["file compression", "major frame offsets", "minor frame offsets"] {
            if self.numbers(key)?.is_some_and(|values| values.iter().any(|&value| value != 0.0)) {
                let found = self.get(key).unwrap_or_default();
                return Err(HeaderError::invalid(key, found, "0; save the data as plain ENVI"));
            }
        }
        Ok(Layout { samples, lines, bands, header_offset, data_type, byte_order, interleave })
    }

    /// A whole number, perhaps written `4.0`, that `accept` turns into a value.
    fn integer<T>(
        &self,
        key: &str,
        expected: &'static str,
        accept: impl Fn(u64) -> Option<T>,
    ) -> Result<Option<T>, HeaderError> {
        let Some(text) = self.get(key) else { return Ok(None) };
        let whole = text.parse().ok().filter(|n: &f64| *n >= 0.0 && n.fract() == 0.0);
        let value = whole.and_then(|n| accept(n as u64));
        value.map(Some).ok_or_else(|| HeaderError::invalid(key, text, expected))
    }
}
