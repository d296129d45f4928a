//! A Landsat scene's metadata, and the file that it names for every band.
#![no_main]

use orelab_fuzz::images::{attempt, packed};
use orelab_fuzz::{Folder, Outcome, joined};
use tiff::encoder::{Compression, Predictor, colortype::Gray16};

const FILES: [&str; 3] = ["a_MTL.txt", "B.TIF", "QA.TIF"];

orelab_fuzz::target!(seeds, |input| attempt(&Folder::with(&FILES, input), ""));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let each = |line: &str| (1..=7).map(|n| line.replace('#', &n.to_string())).collect::<String>();
    let metadata = format!(
        "GROUP = PRODUCT_CONTENTS\n{}FILE_NAME_QUALITY_L1_PIXEL = \"QA.TIF\"\n\
         GROUP = IMAGE_ATTRIBUTES\nSPACECRAFT_ID = \"LANDSAT_9\"\n\
         GROUP = LEVEL2_SURFACE_REFLECTANCE_PARAMETERS\n{}",
        each("FILE_NAME_BAND_# = \"B.TIF\"\n"),
        each("REFLECTANCE_MULT_BAND_# = 2.75e-05\nREFLECTANCE_ADD_BAND_# = -0.2\n"),
    );
    let band = packed::<Gray16>(Compression::Lzw, Predictor::None)?;
    Ok(vec![joined(&[metadata.as_bytes(), &band, &band])])
}
