//! Limited-memory BFGS (Nocedal 1980), for smooth convex functions whose curvature is about 1.

use std::collections::VecDeque;

use ndarray::{Array2, Zip};
use orelab_core::{Result, Task};

use crate::learners::parameters::Convergence;

pub(super) const MAX_ITERATIONS: usize = 1000;
/// The steps that are remembered.
const MEMORY: usize = 30;
const MAX_SHORTENINGS: usize = 50;

/// The point at which `gradient` is shorter than `tolerance`, or else the last one tried.
pub(super) fn minimise(
    mut point: Array2<f64>,
    gradient: impl Fn(&Array2<f64>) -> Result<Array2<f64>>,
    tolerance: f64,
    task: &Task<'_>,
) -> Result<(Array2<f64>, Convergence)> {
    let (mut slopes, mut history, mut iterations) = (gradient(&point)?, VecDeque::new(), 0);
    while dot(&slopes, &slopes).sqrt() > tolerance && iterations < MAX_ITERATIONS {
        let mut step = direction(&slopes, &history);
        let mut next = gradient(&(&point + &step))?;
        // Near the minimum the function's own changes are lost in rounding, but its slopes are
        // not. A step is cut back while it ends far up the other side (Hager and Zhang 2005).
        for _ in 0..MAX_SHORTENINGS {
            let (fall, rise) = (-dot(&slopes, &step), dot(&next, &step));
            if rise <= 0.5 * fall {
                break;
            }
            step *= (fall / (fall + rise)).max(0.1);
            next = gradient(&(&point + &step))?;
        }
        point += &step;
        let change = &next - &slopes;
        if dot(&step, &change) > 0.0 {
            history.push_front((step, change));
            history.truncate(MEMORY);
        }
        (slopes, iterations) = (next, iterations + 1);
        task.advance(1)?;
    }
    task.advance(MAX_ITERATIONS - iterations)?;
    let gap = dot(&slopes, &slopes).sqrt();
    Ok((point, Convergence { converged: gap <= tolerance, iterations, gap }))
}

/// The two-loop recursion. `history` has each step and its change of gradient, the latest first.
fn direction(slopes: &Array2<f64>, history: &VecDeque<(Array2<f64>, Array2<f64>)>) -> Array2<f64> {
    let (mut direction, mut shares) = (-slopes, Vec::new());
    for (step, change) in history {
        shares.push(dot(step, &direction) / dot(step, change));
        direction.scaled_add(-shares[shares.len() - 1], change);
    }
    if let Some((step, change)) = history.front() {
        direction *= dot(step, change) / dot(change, change);
    }
    for ((step, change), share) in history.iter().zip(shares).rev() {
        let excess = share - dot(change, &direction) / dot(step, change);
        direction.scaled_add(excess, step);
    }
    direction
}

fn dot(first: &Array2<f64>, second: &Array2<f64>) -> f64 {
    Zip::from(first).and(second).fold(0.0, |sum, a, b| sum + a * b)
}
