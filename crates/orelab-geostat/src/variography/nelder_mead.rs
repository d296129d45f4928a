//! The simplex search of Nelder and Mead (1965), for the few parameters that sills leave over.

/// A point and the cost there.
pub type Vertex = (Vec<f64>, f64);

/// Descends from `start`, with first moves of `step`, until the simplex is within `tolerance`.
pub fn minimise(
    mut cost: impl FnMut(&[f64]) -> f64,
    start: &[f64],
    step: f64,
    tolerance: f64,
) -> Vertex {
    let n = start.len();
    let mut vertex = |point: Vec<f64>| {
        let value = cost(&point);
        (point, if value.is_nan() { f64::INFINITY } else { value })
    };
    let moved = |axis| (0..n).map(|i| start[i] + if i == axis { step } else { 0.0 }).collect();
    let mut simplex: Vec<Vertex> = (0..=n).rev().map(moved).map(&mut vertex).collect();
    let between = |from: &[f64], to: &[f64], share: f64| -> Vec<f64> {
        from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
    };
    for iteration in 0.. {
        simplex.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (best, worst) = (&simplex[0], &simplex[n]);
        let is_near = |v: &Vertex| v.0.iter().zip(&best.0).all(|(a, b)| (a - b).abs() < tolerance);
        if iteration == 200 * n || simplex.iter().all(is_near) {
            break;
        }
        let mean = |i: usize| simplex[..n].iter().map(|v| v.0[i]).sum::<f64>() / n as f64;
        let centre: Vec<f64> = (0..n).map(mean).collect();
        let reflected = vertex(between(&centre, &worst.0, -1.0));
        if reflected.1 < best.1 {
            let expanded = vertex(between(&centre, &worst.0, -2.0));
            simplex[n] = if expanded.1 < reflected.1 { expanded } else { reflected };
        } else if reflected.1 < simplex[n - 1].1 {
            simplex[n] = reflected;
        } else {
            let better = if reflected.1 < worst.1 { &reflected } else { worst };
            let contracted = vertex(between(&centre, &better.0, 0.5));
            if contracted.1 < better.1 {
                simplex[n] = contracted;
            } else {
                for i in 1..=n {
                    simplex[i] = vertex(between(&simplex[0].0, &simplex[i].0, 0.5));
                }
            }
        }
    }
    simplex.swap_remove(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_follows_rosenbrocks_valley() {
        let valley = |p: &[f64]| (1.0 - p[0]).powi(2) + 100.0 * (p[1] - p[0] * p[0]).powi(2);
        let (point, _) = super::minimise(valley, &[-1.2, 1.0], 0.5, 1e-9);
        approx::assert_abs_diff_eq!(point[..], [1.0, 1.0], epsilon = 1e-7);
    }
}
