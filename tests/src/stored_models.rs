//! Model files of every released format still open, and predict what they did.

use std::path::{Path, PathBuf};

use approx::relative_eq;
use orelab::geostat::kriging::Kriging;
use orelab::table::Table;
use orelab::workflows::block_model::WithDiagnostics;
use orelab::workflows::model_file::FORMAT_VERSION;
use orelab::workflows::tabular::TableFit;
use orelab::{FittedClassifier, FittedRegressor, FittedTransform};
use serde::de::DeserializeOwned;

use crate::support::Scratch;

/// The models in a folder, at any depth.
fn models_in(folder: &Path) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => models_in(&path),
        Some(extension) if extension == "orelab" => vec![path],
        _ => Vec::new(),
    };
    folder.read_dir().unwrap().flat_map(|entry| within(entry.unwrap().path())).collect()
}

fn fixtures() -> Vec<PathBuf> {
    models_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures"))
}

#[test]
fn every_stored_model_predicts_what_it_did() {
    let scratch = Scratch::new();
    for model in fixtures() {
        let input = model.with_file_name("input.csv");
        scratch.run(&format!("predict '{}' '{}' -o now.csv", model.display(), input.display()));
        let [then, now] = [model.with_extension("csv"), scratch.path("now.csv")]
            .map(|path| Table::read(path).unwrap());
        assert_eq!(then.row_count(), now.row_count());
        for column in then.columns() {
            for (then, now) in column.texts().zip(now.column(column.name()).unwrap().texts()) {
                let same = match (then.parse::<f64>(), now.parse::<f64>()) {
                    // Some models predict in single precision, which processors round differently.
                    (Ok(then), Ok(now)) => {
                        relative_eq!(then, now, epsilon = 1e-7, max_relative = 1e-5)
                    }
                    _ => then == now,
                };
                assert!(same, "{}: {} was {then}, and is {now}", model.display(), column.name());
            }
        }
    }
}

/// The registered kinds, which the message for an unknown one lists.
fn kinds<Boxed: DeserializeOwned>() -> Vec<String> {
    let message = serde_json::from_str::<Boxed>(r#"{"?": null}"#).err().unwrap().to_string();
    let kinds: Vec<_> = message.split('`').skip(3).step_by(2).map(str::to_owned).collect();
    assert!(kinds.len() >= 4, "{message}");
    kinds
}

#[test]
fn every_kind_of_model_is_stored_in_the_present_format() {
    let files = fixtures().into_iter().map(|path| std::fs::read(path).unwrap());
    let present: Vec<u8> =
        files.filter(|bytes| bytes[8..12] == FORMAT_VERSION.to_le_bytes()).flatten().collect();
    let mut kinds = [
        kinds::<Box<dyn FittedRegressor>>(),
        kinds::<Box<dyn FittedClassifier>>(),
        kinds::<Box<dyn FittedTransform>>(),
        ["table", "domains", "iron", "calibration"].map(String::from).to_vec(),
    ]
    .concat();
    // No file can hold these: `TableFit` refuses the first three, and the last refuses to be saved.
    let unstored = ["block_average", "kriging_with_diagnostics", "with_interval", "smartcore"];
    kinds.retain(|kind| !unstored.contains(&kind.as_str()));
    // MessagePack starts a map of one entry, and then its short key, with these two bytes.
    let key = |kind: &str| [&[0x81, 0xa0 + kind.len() as u8], kind.as_bytes()].concat();
    kinds.retain(|kind| memchr::memmem::find(&present, &key(kind)).is_none());
    assert!(kinds.is_empty(), "no model file holds {kinds:?}");
}

#[test]
fn a_model_that_could_not_be_opened_again_is_refused_when_it_is_fitted() {
    let table = Table::from_bytes("a.csv", "x,y,Fe\n0,0,60\n5,0,61\n0,5,63\n").unwrap();
    let kriging = Kriging::new().variogram("spherical(1, 20)".parse().unwrap());
    assert!(TableFit::new(["Fe"]).regress(&table, &kriging).is_ok());
    assert!(TableFit::new(["Fe"]).regress(&table, &WithDiagnostics(kriging)).is_err());
}
