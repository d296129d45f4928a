//! Times our side of a job, and takes the notes that the job offers.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use anyhow::Result;
use orelab::ndarray::{ArrayRef, Dimension};

use crate::jobs::Run;

#[derive(Default)]
struct Notes {
    seconds_aside: f64,
    /// Present if the results are wanted.
    results: Option<DefaultHasher>,
    peak_bytes: Option<u64>,
}

thread_local!(static NOTES: RefCell<Notes> = RefCell::default());

/// One run.
pub struct Lap {
    pub seconds: f64,
    pub quality: f64,
    pub peak_bytes: Option<u64>,
}

/// The best of at least four runs and 0.3 s, or of those that start within 5 s: the rivals' rule.
pub fn best_lap(run: &mut Run) -> Result<Lap> {
    let (start, mut laps) = (Instant::now(), Vec::new());
    let spent = || start.elapsed().as_secs_f64();
    while (laps.len() < 4 || spent() < 0.3) && spent() < 5.0 {
        let before = spent();
        let quality = run()?;
        let Notes { seconds_aside, peak_bytes, .. } = NOTES.take();
        laps.push(Lap { seconds: spent() - before - seconds_aside, quality, peak_bytes });
    }
    Ok(laps.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("one is run"))
}

/// A hash of one run's quality, and of all that it shows.
pub fn fingerprint(run: &mut Run) -> Result<Option<u64>> {
    NOTES.set(Notes { results: Some(DefaultHasher::new()), ..Notes::default() });
    let quality = run()?;
    show([quality.to_bits()]);
    Ok(NOTES.take().results.map(|results| results.finish()))
}

/// Offers results for the [`fingerprint`]. In a timed run they are not read.
pub fn show(results: impl IntoIterator<Item: Hash>) {
    NOTES.with_borrow_mut(|notes| {
        if let Some(hasher) = &mut notes.results {
            results.into_iter().for_each(|result| result.hash(hasher));
        }
    });
}

pub fn show_array<D: Dimension>(results: &ArrayRef<f64, D>) {
    show(results.iter().map(|value| value.to_bits()));
}

/// Stops the clock for work that only scores a result.
pub fn aside<T>(work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    NOTES.with_borrow_mut(|notes| notes.seconds_aside += start.elapsed().as_secs_f64());
    result
}

/// The first in a lap counts: later commands only score it.
pub fn note_peak(bytes: Option<u64>) {
    NOTES.with_borrow_mut(|notes| notes.peak_bytes = notes.peak_bytes.or(bytes));
}
