use orelab_report::{Axis, Colour, Mark, Plot};
use orelab_spectra::write_table;
use orelab_validation::metrics::Scores;

use super::{Stage, Step};
use crate::iron::{IronBoomerang, Mineral, ProportionTable, boomerang_metrics};
use crate::model_file::Model;
use crate::simulate::IronOre;

const MIXTURES: usize = 500;

pub(super) fn to_proportions(stage: &mut Stage<'_>) -> Step<()> {
    let (folder, ore) = (stage.subfolder("spectra")?, IronOre::new().seed(stage.seed));
    let mut specimens = Plot::new("Endmembers").x("Wavelength (nm)").y("Reflectance");
    for mineral in Mineral::ALL {
        let set = ore.specimens(mineral)?;
        let line = |row| Mark::line(set.wavelengths(), row).name(mineral.as_str());
        specimens = specimens.with_all(set.values().outer_iter().map(line));
        write_table(folder.join(format!("simulated_{}.csv", mineral.as_str())), &[set])?;
    }
    let (mixtures, truth) = ore.mixtures(MIXTURES)?;
    write_table(folder.join("simulated_mixtures.csv"), std::slice::from_ref(&mixtures))?;

    let model = IronBoomerang::new().seed(stage.seed).train(&ore.endmembers()?, stage.monitor)?;
    let found = model.predict(mixtures.wavelengths(), mixtures.values())?.proportions;
    let metrics = boomerang_metrics(mixtures.wavelengths(), mixtures.values())?;
    let mut table = ProportionTable::create(folder.join("proportions.csv"), &model)?;
    table.add(mixtures)?;
    table.finish()?;
    Model::Iron(Box::new(model)).save(folder.join("iron.orelab"))?;

    let points = Mark::points(
        metrics.iter().map(|metrics| metrics.iron_oxide.wavelength),
        metrics.iter().map(|metrics| metrics.iron_oxide.fwhm),
    );
    let boomerang = Plot::new("The boomerang, coloured by true mixture")
        .x("Wavelength of the iron oxide band (nm)")
        .y("Its width at half depth (nm)")
        .with(points.colour_each(truth.outer_iter().map(|shares| Colour::blend(&shares.to_vec()))));
    let share = |label| Axis::new(label).range([0.0, 1.0]);
    let mut recovery = Plot::new("Proportions").x(share("True share")).y(share("Predicted share"));
    let mut errors = Vec::new();
    for (column, mineral) in Mineral::ALL.into_iter().enumerate() {
        let (truth, found) = (truth.column(column), found.column(column));
        recovery = recovery.with(Mark::points(truth, found).name(mineral.as_str()));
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
