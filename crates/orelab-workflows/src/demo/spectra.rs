use orelab_report::{Axis, Mark, Plot};
use orelab_spectra::{Spectra, write_table};
use orelab_validation::metrics::Scores;

use super::{Stage, Step};
use crate::iron::palette::{COLOURS, LABELS, false_colour};
use crate::iron::{IronBoomerang, Mineral, ProportionTable, boomerang_metrics};
use crate::model_file::Model;
use crate::simulate::IronOre;

const MIXTURES: usize = 500;

pub(super) fn to_proportions(stage: &mut Stage<'_>) -> Step<()> {
    let (folder, ore) = (stage.subfolder("spectra")?, IronOre::new().seed(stage.seed));
    let keyed = |mark: Mark, mineral: Mineral| {
        mark.name(LABELS[mineral as usize]).colour(COLOURS[mineral as usize])
    };
    let mut tips = Vec::new();
    let mut specimens = Plot::new("Endmembers").x("Wavelength (nm)").y("Reflectance");
    for mineral in Mineral::ALL {
        let set = ore.specimens(mineral)?;
        let line = |row| keyed(Mark::line(set.wavelengths(), row), mineral);
        tips.push(keyed(in_boomerang(&set)?.size(10.0), mineral));
        specimens = specimens.with_all(set.values().outer_iter().map(line));
        write_table(folder.join(format!("simulated_{}.csv", mineral.as_str())), &[set])?;
    }
    let (mixtures, truth) = ore.mixtures(MIXTURES)?;
    write_table(folder.join("simulated_mixtures.csv"), std::slice::from_ref(&mixtures))?;

    let model = IronBoomerang::new().seed(stage.seed).train(&ore.endmembers()?, stage.monitor)?;
    let found = model.predict(mixtures.wavelengths(), mixtures.values())?.proportions;
    let points = in_boomerang(&mixtures)?;
    let mut table = ProportionTable::create(folder.join("proportions.csv"), &model)?;
    table.add(mixtures)?;
    table.finish()?;
    Model::Iron(Box::new(model)).save(folder.join("iron.orelab"))?;

    let boomerang = Plot::new("The boomerang, coloured by true mixture")
        .x("Wavelength of the iron oxide band (nm)")
        .y("Its width at half depth (nm)")
        .with(points.colour_each(
            truth.outer_iter().map(|shares| false_colour(&[0, 1, 2].map(|at| shares[at]))),
        ))
        .with_all(tips);
    let share = |label| Axis::new(label).range([0.0, 1.0]);
    let mut recovery = Plot::new("Proportions").x(share("True share")).y(share("Predicted share"));
    let mut errors = Vec::new();
    for (column, mineral) in Mineral::ALL.into_iter().enumerate() {
        let (truth, found) = (truth.column(column), found.column(column));
        recovery = recovery.with(keyed(Mark::points(truth, found), mineral));
        errors.push(format!("{:.3} {}", Scores::new(&truth, &found)?.rmse, mineral.as_str()));
    }

    let outcome =
        format!("{MIXTURES} simulated spectra, unmixed with an RMSE of {}.", errors.join(", "));
    stage
        .report("Spectra to mineral proportions", outcome)
        .figures([specimens, boomerang, recovery.with(Mark::diagonal())])
        .link("simulated_mixtures.csv", "spectra/simulated_mixtures.csv", "The spectra")
        .link("iron.orelab", "spectra/iron.orelab", "The model, for orelab predict")
        .link("proportions.csv", "spectra/proportions.csv", "Its answers");
    Ok(())
}

fn in_boomerang(spectra: &Spectra) -> Step<Mark> {
    let metrics = boomerang_metrics(spectra.wavelengths(), spectra.values())?;
    let bands = || metrics.iter().map(|metrics| &metrics.iron_oxide);
    Ok(Mark::points(bands().map(|band| band.wavelength), bands().map(|band| band.fwhm)))
}
