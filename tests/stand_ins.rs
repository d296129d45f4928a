//! Small files with the names that the manual's examples use. All are simulated, but for a core
//! scanner's data set and a Landsat scene, which are copied from the real data.

use std::error::Error;
use std::fs;
use std::path::Path;

use orelab::ndarray::Array2;
use orelab::raster::{Band, Georeference, Output};
use orelab::spectra::{Column, Spectra, write_table};
use orelab::workflows::calibration::{Join, Study};
use orelab::workflows::iron::Mineral;
use orelab::workflows::model_file::Model;
use orelab::workflows::simulate::{Deposit, IronOre};
use orelab::{Monitor, drillhole::Compositor, spectra::Sensor};
use tempfile::TempDir;

use crate::data;

type Written = Result<(), Box<dyn Error>>;

const SCENE: &str = "LC08_L2SP_098084_20210503_20210508_02_T1";
const SPECTRA: usize = 40;

/// Writes the files into a folder that exists.
///
/// # Panics
/// If they cannot be written.
pub fn write_stand_ins(folder: &Path) {
    [drillholes, endmembers, soils, real].iter().for_each(|write| write(folder).unwrap());
}

/// Makes a new folder of the files the current one, until the result is dropped.
///
/// # Panics
/// If they cannot be written.
pub fn enter_stand_ins() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_stand_ins(folder.path());
    std::env::set_current_dir(&folder).unwrap();
    folder
}

fn drillholes(folder: &Path) -> Written {
    let drilling = Deposit::new().holes(9).drill()?;
    drilling.write(folder)?;
    let composites = Compositor::new(8.0).composite(&drilling.drillholes)?;
    let mut table = "hole,from,to,x,y,z,Cu,Au,Zn,Fe,SiO2,Al2O3,Lito\n".to_owned();
    let mut assays = "sample,hole,from,to,Cu,Au,Fe,SiO2,Al2O3,Lito\n".to_owned();
    for row in (0..composites.len()).filter(|&row| composites.grades[[row, 0]].is_finite()) {
        let [x, y, z] = [0, 1, 2].map(|axis| composites.positions[[row, axis]]);
        let [cu, au, s] = [0, 1, 2].map(|assay| composites.grades[[row, assay]]);
        let hole = &composites.hole_names[composites.hole[row]];
        let interval = format!("{hole},{},{}", composites.from[row], composites.to[row]);
        let (fe, rock) = (48.0 + 12.0 * cu.sqrt(), if cu > 0.4 { "ore" } else { "waste" });
        let iron = format!("{fe},{},{},{rock}", 4.0 / s, 1.0 + au);
        table += &format!("{interval},{x},{y},{z},{cu},{au},{s},{iron}\n");
        assays += &format!("S{row},{interval},{cu},{au},{iron}\n");
    }
    fs::write(
        folder.join("lithology.csv"),
        "hole,from,to,unit\nSIM001,0,12,cover\nSIM001,12,40,shale\n",
    )?;
    fs::write(folder.join("assay.csv"), assays)?;
    let names = ["composites", "samples", "new_samples", "points", "sites", "soil"];
    Ok(names.iter().try_for_each(|name| fs::write(folder.join(format!("{name}.csv")), &table))?)
}

fn endmembers(folder: &Path) -> Written {
    let mut library = Vec::new();
    for (mineral, code) in Mineral::ALL.into_iter().zip(["H", "OG", "VG"]) {
        let specimens =
            IronOre::new().specimens(mineral)?.with_names([1, 2].map(|n| format!("{code}{n}")))?;
        write_folder(&folder.join(mineral.as_str()), &specimens)?;
        library.push(specimens);
    }
    let bands = library[0].wavelengths().to_vec();
    let clay =
        |(_, band): (usize, usize)| 0.8 - 0.3 * (-((bands[band] - 2205.0) / 25.0).powi(2)).exp();
    let clay = Array2::from_shape_fn((1, bands.len()), clay);
    let clay = Spectra::new(bands, clay)?.with_quantity(library[0].quantity());
    library.push(clay.with_names(["kaolinite"])?);
    write_table(folder.join("lib.csv"), &library)?;
    write_folder(&folder.join("holes"), &IronOre::new().core(2)?.spectra)
}

fn soils(folder: &Path) -> Written {
    let (spectra, shares) = IronOre::new().mixtures(SPECTRA)?;
    ["field", "training", "new"]
        .iter()
        .try_for_each(|name| write_folder(&folder.join(name), &spectra))?;
    write_table(folder.join("new.csv"), std::slice::from_ref(&spectra))?;

    let place = Georeference::north_up([0.0, 1.0], 1.0, Some(32750));
    let cube = spectra.values().to_shape([1, SPECTRA, spectra.wavelengths().len()])?;
    let bands = spectra.wavelengths().iter().map(|&nm| Band::at(nm));
    Output::new(folder.join("cube.img"), bands).write(&cube, Some(&place))?;
    let line = |(row, name): (usize, &String)| {
        format!("{name},{row}.5,0.5,{},{}\n", shares[[row, 0]], shares[[row, 1]])
    };
    let lines: String = spectra.names().iter().enumerate().map(line).collect();
    fs::write(folder.join("assays.csv"), format!("name,x,y,Cu,Mo\n{lines}"))?;

    let assay = |name, column| Column::of_numbers(name, (100.0 * &shares.column(column)).to_vec());
    let soils = spectra.with_column(assay("clay", 0))?.with_column(assay("carbon", 1))?;
    write_table(folder.join("soils.csv"), std::slice::from_ref(&soils))?;
    let calibration = Study::new().sensor(Sensor::landsat8()).learners(["pls".parse()?]);
    let mut findings =
        calibration.run(&Join::new(["clay"]).own_columns(soils)?, Monitor::default())?;
    Ok(Model::Calibration(findings.outcomes.remove(0).model.into())
        .save(folder.join("clay.orelab"))?)
}

fn real(folder: &Path) -> Written {
    for extension in ["tsg", "bip"] {
        let from = data("core/SWMB007d/SWMB007d_chips_tsg").with_extension(extension);
        fs::copy(from, folder.join("hole").with_extension(extension))?;
    }
    fs::create_dir(folder.join(SCENE))?;
    for entry in data("images").join(SCENE).read_dir()? {
        let entry = entry?;
        fs::copy(entry.path(), folder.join(SCENE).join(entry.file_name()))?;
    }
    Ok(())
}

fn write_folder(folder: &Path, spectra: &Spectra) -> Written {
    fs::create_dir(folder)?;
    Ok(write_table(folder.join("simulated.csv"), std::slice::from_ref(spectra)).map(drop)?)
}
