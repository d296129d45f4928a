//! A GeoTIFF in each compression, and the four files that may lie beside it.
#![no_main]

use orelab_fuzz::images::{attempt, packed, written};
use orelab_fuzz::{Folder, Outcome, joined};
use tiff::encoder::colortype::{Gray16, RGB16};
use tiff::encoder::{Compression, DeflateLevel, Predictor};

const FILES: [&str; 5] = ["a.tif", "a.tif.aux.xml", "a.tfw", "a.hdr", "a.tif.msk"];

orelab_fuzz::target!(seeds, |input| attempt(&Folder::with(&FILES, input), FILES[0]));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let plain = packed::<Gray16>(Compression::Packbits, Predictor::None)?;
    let auxiliary = br#"<PAMDataset><SRS>PROJCS["x",AUTHORITY["EPSG","32650"]]</SRS>
<GeoTransform>5e5, 30, 0, 7e6, 0, -30</GeoTransform><PAMRasterBand band="1">
<NoDataValue>7</NoDataValue><Scale>0.5</Scale><Metadata><MDI key="wavelength">900</MDI></Metadata>
</PAMRasterBand></PAMDataset>"#;
    let header = b"ENVI\nfile type = TIFF\nsamples = 8\nlines = 6\nbands = 1\ndata type = 12\n\
        wavelength = {0.9}\n";
    Ok(vec![
        written(&FILES[..1], [5e5, 30.0, 0.0, 7e6, 0.0, -30.0], Some(32750))?,
        written(&FILES[..1], [0.0, 3.0, 4.0, 0.0, 4.0, -3.0], Some(4326))?,
        packed::<Gray16>(Compression::Lzw, Predictor::None)?,
        packed::<RGB16>(Compression::Lzw, Predictor::Horizontal)?,
        packed::<RGB16>(Compression::Deflate(DeflateLevel::Fast), Predictor::Horizontal)?,
        in_tiles(),
        joined(&[&plain, auxiliary]),
        joined(&[&plain, b"", b"30,0\n0\n0\n-30\n500015\n6999985\n", header, &plain]),
    ])
}

/// One tile of bytes, larger than its image. The `tiff` crate writes only strips.
fn in_tiles() -> Vec<u8> {
    let (size, samples) = ([(256, 9), (257, 5)], [(258, 8), (259, 1), (262, 1), (277, 1)]);
    let tile = [(284, 1), (317, 1), (322, 16), (323, 16), (324, 200), (325, 256), (339, 1)];
    let mut bytes = b"II*\0\x08\0\0\0\x0d\0".to_vec();
    for (tag, value) in size.into_iter().chain(samples).chain(tile) {
        bytes.extend([tag, 3, 1, 0, value, 0].map(u16::to_le_bytes).concat());
    }
    bytes.resize(456, 0);
    bytes
}
