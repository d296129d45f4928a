use orelab::learn::{GradientBoosting, RandomForest};

use super::{Job, fit_and_score};

pub const JOBS: &[Job] = &[
    Job { name: "forest", prepare: |inputs| fit_and_score(inputs, forest().max_depth(16)) },
    Job { name: "forest_multi", prepare: |inputs| fit_and_score(inputs, forest().max_depth(16)) },
    Job { name: "forest_wide", prepare: |inputs| fit_and_score(inputs, forest()) },
    Job { name: "boosting", prepare: |inputs| fit_and_score(inputs, boosting()) },
];

fn forest() -> RandomForest {
    RandomForest::new().trees(100)
}

fn boosting() -> GradientBoosting {
    GradientBoosting::new().trees(200).max_depth(6).learning_rate(0.1)
}
