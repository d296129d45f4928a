//! Draws the manual's pictures that the demo does not have, from simulated data.
//!
//! `cargo run -p orelab-tests --example draw_pictures -- docs/pictures`

use std::error::Error;
use std::path::PathBuf;

use orelab::drillhole::Compositor;
use orelab::features::{Preprocessing, SavitzkyGolay, Step, Window};
use orelab::mixing::MixingLaw;
use orelab::ndarray::{Array2, Axis, array, stack};
use orelab::report::{Colour, Mark, Plot};
use orelab::spectra::{Sensor, Spectra};
use orelab::workflows::iron::Mineral;
use orelab::workflows::simulate::{Deposit, IronOre};

type Drawn = Result<Plot, Box<dyn Error>>;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder")?);
    for (name, plot) in [
        ("composites", composites()?),
        ("mixtures", mixtures()?),
        ("preprocessed", preprocessed()?),
        ("resampled", resampled()?),
    ] {
        std::fs::write(folder.join(name).with_extension("svg"), plot.to_svg()? + "\n")?;
    }
    Ok(())
}

fn composites() -> Drawn {
    let found = Compositor::new(10.0).composite(&Deposit::new().holes(9).drill()?.drillholes)?;
    let assayed =
        Vec::from_iter((0..found.len()).filter(|&row| found.grades[[row, 0]].is_finite()));
    let [places, grades] = [&found.positions, &found.grades].map(|it| it.select(Axis(0), &assayed));
    Ok(Plot::new("Composites of nine simulated holes, from the south")
        .x("Easting (m)")
        .y("Elevation (m)")
        .colour_bar("Cu (%)")
        .with(Mark::points(places.column(0), places.column(2)).colour_by_value(grades.column(0))))
}

fn lines(title: &str, label: &str, wavelengths: &[f64], rows: &Array2<f64>) -> Plot {
    let line = |(row, name): (usize, &&str)| Mark::line(wavelengths, rows.row(row)).name(*name);
    let lines = ["Hematite", "Half of each", "Ochreous goethite"].iter().enumerate().map(line);
    Plot::new(title).x("Wavelength (nm)").y(label).with_all(lines)
}

fn series() -> Result<Spectra, Box<dyn Error>> {
    let ore = IronOre::new().members(1);
    let (hematite, goethite) =
        (ore.specimens(Mineral::Hematite)?, ore.specimens(Mineral::Ochreous)?);
    let ends = stack![Axis(0), hematite.values().row(0), goethite.values().row(0)];
    let mixed = MixingLaw::Absorbance.mix(&ends, &array![[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]])?;
    Ok(Spectra::new(hematite.wavelengths().to_vec(), mixed)?)
}

fn mixtures() -> Drawn {
    let set = series()?;
    Ok(lines(
        "Two simulated minerals, and their mixture",
        "Reflectance",
        set.wavelengths(),
        set.values(),
    ))
}

fn preprocessed() -> Drawn {
    let set = series()?;
    let model = Preprocessing::new(set.wavelengths())
        .then(Step::Keep(Window::new(450.0, 1400.0)))
        .then(Step::Absorbance)
        .then(SavitzkyGolay::new(11, 2).derivative(1))
        .learn(set.values())?;
    let (bands, slopes) = (model.output_wavelengths(), model.apply(set.values())?);
    Ok(lines(
        "Simulated spectra, after three steps",
        "Slope of absorbance (per nm)",
        bands,
        &slopes,
    ))
}

fn resampled() -> Drawn {
    let set = series()?;
    let bands = set.clone().resample(&Sensor::landsat8())?;
    Ok(Plot::new("A simulated spectrum, resampled")
        .x("Wavelength (nm)")
        .y("Reflectance")
        .with(
            Mark::line(set.wavelengths(), set.values().row(1))
                .colour(Colour::GREY)
                .name("Every 4 nm"),
        )
        .with(Mark::points(bands.wavelengths(), bands.values().row(1)).size(8.0).name("Landsat 8")))
}
