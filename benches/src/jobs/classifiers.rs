use anyhow::Result;
use orelab::learn::{KnnClassifier, LogisticRegression, RandomForestClassifier, SvmClassifier};
use orelab::prelude::*;

use super::{Job, Run};
use crate::inputs::Inputs;
use crate::referee::show_array;

pub const JOBS: &[Job] = &[
    Job { name: "classify_forest", prepare: |inputs| race(inputs, RandomForestClassifier::new()) },
    Job { name: "classify_svm", prepare: |inputs| race(inputs, SvmClassifier::new()) },
    Job {
        name: "classify_knn",
        prepare: |inputs| race(inputs, KnnClassifier::new().neighbours(10)),
    },
    Job { name: "classify_logistic", prepare: |inputs| race(inputs, LogisticRegression::new()) },
];

fn race(
    inputs: &Inputs,
    classifier: impl Classifier<Model: FittedClassifier> + 'static,
) -> Result<Run> {
    let (x, y) = (inputs.matrix("x")?, inputs.labels("y")?);
    let (x_test, y_test) = (inputs.matrix("x_test")?, inputs.labels("y_test")?);
    Ok(Box::new(move || {
        let found = classifier.fit(&x, &y)?.classify(&x_test)?;
        show_array(&found.probabilities);
        let right = found.classes.iter().zip(&y_test).filter(|(found, y)| **found == Some(**y));
        Ok(right.count() as f64 / y_test.len() as f64)
    }))
}
