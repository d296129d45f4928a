//! The crate as its users call it, on small files that the tests write.

#[cfg(feature = "files")]
mod damaged;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod instruments;
mod resampling;
mod sets;
#[cfg(feature = "files")]
mod sources;
#[cfg(feature = "files")]
mod tables;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}
