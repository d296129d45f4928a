//! How fast this machine's threads together move memory and do arithmetic.

use std::hint::black_box;

use anyhow::Result;
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::jobs::Run;
use crate::referee::best_lap;

/// Far more than any cache holds.
const VALUES: usize = 50_000_000;
const PIECE: usize = 1 << 18;
/// Independent chains of operations, enough to hide each one's delay.
const CHAINS: usize = 12;
const STEPS: usize = 2_000_000;

pub fn print() -> Result<()> {
    let rate = |name: &str, mut run: Run| {
        let lap = best_lap(&mut run)?;
        println!("{name:<36} {:>8.2} billion a second", lap.quality / lap.seconds / 1e9);
        anyhow::Ok(())
    };
    let (source, mut used) = (vec![1.0; VALUES], vec![0.0; VALUES]);
    rate("bytes copied into used memory", Box::new(move || Ok(copy(&source, &mut used))))?;
    let source = vec![1.0; VALUES];
    let into_fresh = move || Ok(copy(&source, &mut orelab_memory::buffer(VALUES)));
    rate("bytes copied into fresh memory", Box::new(into_fresh))?;
    rate("multiply-adds", Box::new(|| Ok(arithmetic::<false>())))?;
    rate("square roots", Box::new(|| Ok(arithmetic::<true>())))
}

/// Returns the bytes copied.
fn copy(from: &[f64], to: &mut [f64]) -> f64 {
    let pieces = to.par_chunks_mut(PIECE).zip(from.par_chunks(PIECE));
    pieces.for_each(|(to, from)| to.copy_from_slice(from));
    size_of_val(black_box(to)) as f64
}

/// Returns the operations done, in double precision.
fn arithmetic<const ROOTS: bool>() -> f64 {
    let counts = rayon::broadcast(|_| dispatch!(Level::new(), simd => chains::<_, ROOTS>(simd)));
    counts.iter().sum::<usize>() as f64
}

#[simd]
fn chains<S: Simd, const ROOTS: bool>(simd: S) -> usize {
    let factor = S::f64s::splat(simd, black_box(0.5));
    let mut chains = black_box([factor; CHAINS]);
    for _ in 0..STEPS {
        for chain in &mut chains {
            *chain = if ROOTS { (*chain + factor).sqrt() } else { chain.mul_add(factor, factor) };
        }
    }
    black_box(chains);
    STEPS * CHAINS * S::f64s::LEN
}
