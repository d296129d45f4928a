//! What every command does with input that is too large, mistyped or hostile, and with a full disk.

mod columns;
mod limits;
mod outputs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use orelab::ndarray::Array3;
use orelab::raster::{Band, Output};
use orelab::spectra::{Column, write_table};
use orelab::workflows::iron::Mineral;
use orelab::workflows::simulate::IronOre;

use crate::support::Scratch;

/// Names that a spreadsheet would run, or a page would obey.
const HOLES: [&str; 6] = ["=1+1", "<script>", "+SUM(A1)", "@A1", "-B2", "=A1&B1"];

const KRIGE: &str = "krige samples.csv --value Copper --variogram spherical(1,90)";
const COMPARE: &str = "compare samples.csv --value Copper --models idw --no-random-folds --folds 2";
const CALIBRATE: &str = "calibrate core.csv --models pls --folds 3 --targets assays.csv";
const IRON_FIT: &str = "iron fit --hematite hematite.csv --ochreous ochreous.csv --vitreous vitreous.csv --method paper";

/// `samples.csv`: six simulated holes, which serve as assays and as samples.
fn with_samples() -> Scratch {
    let row = |i: usize| {
        let (hole, depth) = (i / 20, i % 20);
        let (x, y, rock) = (hole % 3 * 20, hole / 3 * 20, HOLES[usize::from(depth < 9)]);
        let (copper, zinc) = (1 + i * i % 7 + depth / 9 * 8, 1 + i % 5);
        let place = format!("{depth},{},{x},{y},{}.5", depth + 1, 99 - depth);
        format!("{},{place},{copper}.25,{zinc},{rock},{}\n", HOLES[hole], i % 3)
    };
    let (scratch, rows) = (Scratch::new(), (0..120).map(row).collect::<String>());
    scratch.write("samples.csv", format!("hole,from,to,x,y,z,Copper,Zinc,rock,=2+2\n{rows}"));
    scratch
}

/// As `with_samples`, with a simulated `core.csv`, its `assays.csv` and `cube.img`, and a file for
/// each iron oxide.
fn with_spectra() -> Scratch {
    let wavelengths: Vec<f64> = (45..=210).map(|tens| f64::from(10 * tens)).collect();
    let (scratch, ore) = (with_samples(), IronOre::new().members(1).wavelengths(&wavelengths));
    for mineral in Mineral::ALL {
        let path = scratch.path(&format!("{}.csv", mineral.as_str()));
        write_table(path, &[ore.specimens(mineral).unwrap()]).unwrap();
    }
    let (core, shares) = ore.mixtures(64).unwrap();
    let cube = Array3::from_shape_fn((40, 40, wavelengths.len()), |(row, _, band)| {
        core.values()[[row, band]]
    });
    let bands = wavelengths.iter().copied().map(Band::at);
    Output::new(scratch.path("cube.img"), bands).reflectance().write(&cube, None).unwrap();
    let holes: Vec<String> = (0..64).map(|row| HOLES[row % 2].into()).collect();
    let name = |row: usize| HOLES.get(row).map_or(format!("S{row}"), |&name| name.into());
    let assay = |row| format!("{},{}\n", name(row), 100.0 * shares[[row, 0]]);
    scratch.write("assays.csv", format!("name,Copper\n{}", (0..64).map(assay).collect::<String>()));
    let core = core.with_names((0..64).map(name)).unwrap();
    let core = core.with_depths((0..64).map(f64::from).collect()).unwrap();
    let core = core.with_column(Column::of_text("hole", holes)).unwrap();
    write_table(scratch.path("core.csv"), &[core]).unwrap();
    scratch
}

/// Every file and folder under `folder`, hidden or not, with each file's content.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(contents(&path));
        }
        found.insert(path.clone(), std::fs::read(path).unwrap_or_default());
    }
    found
}
