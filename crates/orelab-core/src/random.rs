//! Random numbers that do not depend on the number of threads.
//!
//! Give each piece of parallel work (a tree, a restart, a fold) its own [`stream`] of one seed.

use rand::SeedableRng;

/// The generator used throughout orelab. Its output is the same on every platform.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// The generator for piece `index` of the work that `seed` governs.
///
/// ```
/// use orelab_core::random::stream;
///
/// assert_eq!(stream(7, 1), stream(7, 1));
/// assert_ne!(stream(7, 1), stream(7, 2));
/// assert_ne!(stream(7, 1), stream(8, 0));
/// ```
pub fn stream(seed: u64, index: u64) -> Generator {
    // Scrambling the seed first keeps the streams of neighbouring seeds apart.
    let scrambled = rand::Rng::next_u64(&mut Generator::seed_from_u64(seed));
    Generator::seed_from_u64(scrambled ^ index)
}
