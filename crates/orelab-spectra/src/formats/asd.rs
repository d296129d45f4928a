//! ASD binary files, versions 1 to 8.
//!
//! A header of 484 bytes and the spectrum; from version 2, a block that describes the white
//! reference, and the reference. Calibration and audit blocks may follow, and are not read.

use std::path::Path;

use ndarray::Zip;
use orelab_envi::{ByteOrder, DataType, Decoder};

use super::{as_row, in_order, malformed, name_of, read_start, require_present, single};
use crate::{Quantity, Result, Spectra, could_be_fractions};

const HEADER_BYTES: usize = 484;
/// The reference block starts with a flag, two times and the length of its description.
const REFERENCE_HEADER_BYTES: usize = 20;
/// More than the header, two spectra and a description can take, whose lengths are 16 bits.
const MAX_BYTES: u64 = 2 << 20;

/// Where the header's fields are.
mod offset {
    pub const COMMENT: usize = 3;
    pub const SAVED: usize = 160;
    pub const DATA_TYPE: usize = 186;
    pub const FIRST_WAVELENGTH: usize = 191;
    pub const STEP: usize = 195;
    pub const NUMBER_FORMAT: usize = 199;
    pub const CHANNELS: usize = 204;
    pub const LATITUDE: usize = 350;
    pub const LONGITUDE: usize = 358;
    pub const ALTITUDE: usize = 366;
    pub const INTEGRATION_TIME: usize = 390;
    pub const SERIAL_NUMBER: usize = 400;
    pub const SPLICES: [usize; 2] = [444, 448];
}

/// The zero byte tells it from a text file that happens to start with the same letters.
pub fn recognises(head: &[u8]) -> bool {
    matches!(head, [b'A', b'S', b'D', ..] | [b'a', b's', b'2'..=b'8', ..]) && head.contains(&0)
}

pub fn read(path: &Path) -> Result<Spectra> {
    let bytes = read_start(path, MAX_BYTES)?;
    let section = |start: usize, length: usize| {
        require_present(path, "bytes", (start + length) as u64, bytes.len() as u64)
            .map(|()| &bytes[start..start + length])
    };
    let header = Header(section(0, HEADER_BYTES)?);
    let data_type = match header.0[offset::NUMBER_FORMAT] {
        0 => DataType::F32,
        2 => DataType::F64,
        code => return Err(malformed(path, format!("its number format is {code}, not 0 or 2"))),
    };
    let channels = usize::from(header.u16(offset::CHANNELS));
    let size = channels * data_type.size();
    let spectrum_at = |start| -> Result<Vec<f64>> {
        let mut values = vec![0.0; channels];
        Decoder::new(data_type, ByteOrder::Little).decode(section(start, size)?, &mut values);
        Ok(values)
    };
    let target = spectrum_at(HEADER_BYTES)?;
    let block_start = HEADER_BYTES + size;
    let version = if bytes[2] == b'D' { 1 } else { bytes[2] - b'0' };
    let has_block = version >= 6 || version > 1 && bytes.len() > block_start;
    let (mut reference, mut is_referenced) = (None, false);
    if has_block {
        let block = Header(section(block_start, REFERENCE_HEADER_BYTES)?);
        let description = usize::from(block.u16(REFERENCE_HEADER_BYTES - 2));
        let values = spectrum_at(block_start + REFERENCE_HEADER_BYTES + description)?;
        reference = Some(values).filter(|white| white.iter().any(|&count| count > 0.0));
        is_referenced = block.u16(0) != 0;
    }

    let (first, step) = (header.f32(offset::FIRST_WAVELENGTH), header.f32(offset::STEP));
    let wavelengths = (0..channels as i32).map(|band| first + step * f64::from(band)).collect();
    let fields = header.fields();
    let fields = fields.iter().map(|(key, value)| (*key, value.as_str()));
    let mut spectra = single(path, name_of(path), wavelengths, target, fields)?;
    let inside = first..first + step * channels as f64;
    spectra.splices = offset::SPLICES.map(|at| header.f32(at)).to_vec();
    spectra.splices.retain(|splice| inside.contains(splice));

    let labelled = header.quantity();
    spectra.white_reference = reference.map(as_row);
    // Without the flag, the stored reference is left over from other settings, and is not applied.
    if let Some(reference) = spectra.white_reference.as_ref().filter(|_| is_referenced) {
        let ratio = Zip::from(&spectra.values).and(reference).map_collect(|target, white| {
            let ratio = target / white;
            if ratio.is_finite() { ratio } else { f64::NAN }
        });
        spectra.raw_target = Some(std::mem::replace(&mut spectra.values, ratio));

        spectra.quantity = match labelled {
            Quantity::Transmittance => Quantity::Transmittance,
            _ => Quantity::Reflectance,
        };
    } else {
        // From version 2 the label only says what to display, and instruments store counts.
        let converted =
            labelled == Quantity::Reflectance && could_be_fractions(spectra.values.row(0));
        spectra.quantity = if !has_block || converted { labelled } else { Quantity::Counts };
    }
    Ok(in_order(spectra))
}

/// Bytes that are known to be long enough for the fields asked of them.
struct Header<'a>(&'a [u8]);

impl Header<'_> {
    fn bytes<const N: usize>(&self, at: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[at + index])
    }

    fn u16(&self, at: usize) -> u16 {
        u16::from_le_bytes(self.bytes(at))
    }

    fn f32(&self, at: usize) -> f64 {
        f32::from_le_bytes(self.bytes(at)).into()
    }

    fn quantity(&self) -> Quantity {
        match self.0[offset::DATA_TYPE] {
            0 => Quantity::Counts,
            1 => Quantity::Reflectance,
            2 => Quantity::Radiance,
            4 => Quantity::Irradiance,
            5 => Quantity::Other,
            6 => Quantity::Transmittance,
            8 => Quantity::Absorbance,
            _ => Quantity::Unstated,
        }
    }

    fn fields(&self) -> Vec<(&'static str, String)> {
        let comment = self.0[offset::COMMENT..offset::SAVED].split(|&byte| byte == 0).next();
        let comment = String::from_utf8_lossy(comment.unwrap_or_default());
        let [second, minute, hour, day, month, year] =
            std::array::from_fn(|field| u32::from(self.u16(offset::SAVED + 2 * field)));
        let (year, month) = (year + 1900, month + 1);
        let saved = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
        let integration = u32::from_le_bytes(self.bytes(offset::INTEGRATION_TIME));
        let mut fields = vec![
            ("comment", comment.trim().to_owned()),
            ("saved", if day == 0 { String::new() } else { saved }),
            ("serial_number", self.u16(offset::SERIAL_NUMBER).to_string()),
            ("integration_ms", integration.to_string()),
        ];
        let position = [offset::LATITUDE, offset::LONGITUDE, offset::ALTITUDE]
            .map(|at| f64::from_le_bytes(self.bytes(at)));
        if position != [0.0; 3] {
            let names = ["latitude_ddmm", "longitude_ddmm", "altitude_m"];
            fields.extend(names.into_iter().zip(position.map(|value| value.to_string())));
        }
        fields
    }
}
