//! The short texts of options. Each input goes to every parser, and what parses is built.
#![no_main]

use orelab_drillhole::{Dips, Exclusion, Import, Unsampled};
use orelab_features::{Fit, Window};
use orelab_fuzz::{Folder, Outcome, texts};
use orelab_spectra::{AxisUnit, Reader, Sensor, Source, Unit};
use orelab_table::{ColumnNames, Negatives, Table};
use orelab_workflows::tabular::{Preparation, Recipe, Setting, TableFit};

orelab_fuzz::target!(seeds, attempt);

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let texts_of_options = "x=East,hole=name name=*-NS missing positive-down 400:420 polynomial:4 \
        cm-1 Landsat-8 10000 by-name derivative:5 pca:2 max_depth=16 hidden=[4,4] 0.5-1.5 \
        variogram=spherical(1,90) bags=2";
    texts(&Vec::from_iter(texts_of_options.split(' ')))
}

fn attempt(input: &[u8]) -> Outcome {
    const TABLE: &str = "name,hole,from,to,depth,x,y,z,400,410,420\na-NS,A,0,2,1,0,0,0,.1,.2,.3\n";
    let (text, table) = (str::from_utf8(input)?, Table::from_bytes("a.csv", TABLE)?);
    _ = (text.parse::<Dips>(), text.parse::<Unsampled>(), text.parse::<Negatives>());
    _ = (text.parse::<Fit>(), text.parse::<Window>());
    _ = (text.parse::<AxisUnit>(), text.parse::<Sensor>(), text.parse::<Unit>());
    if let Ok(names) = text.parse::<ColumnNames>() {
        _ = Import::new().columns(names).intervals(&table).read();
    }
    if let Ok(exclusion) = text.parse::<Exclusion>() {
        _ = Import::new().exclude(exclusion).intervals(&table).read();
    }
    if let Ok(step) = text.parse::<Preparation>() {
        _ = Recipe::new("pls").steps([step]).regressor(Some(&[400.0, 410.0, 420.0]));
    }
    if let Ok(setting) = text.parse::<Setting>() {
        let recipe = |name| Recipe::new(name).settings([setting.clone()]);
        Recipe::regressor_names().for_each(|name| _ = recipe(name).regressor(None));
        Recipe::classifier_names().for_each(|name| _ = recipe(name).classifier(None));
    }
    _ = TableFit::new(["depth"]).features([text]).wavelengths(&table);
    let folder = Folder::with(&["a.csv"], TABLE.as_bytes());
    _ = Reader::new().read([Source::new(folder.path("a.csv")).select(text)]);
    Ok(())
}
