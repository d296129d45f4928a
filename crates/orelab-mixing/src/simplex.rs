use ndarray::Array2;

use crate::Result;
use crate::error::check_size;

/// Every way of sharing 1 among `classes` in multiples of 1 / `divisions`, a row each.
///
/// Rows are in lexical order, from all of the last class to all of the first.
///
/// # Errors
/// If either count is 0, or the grid would hold over [`MAX_VALUES`](crate::MAX_VALUES) values.
///
/// ```
/// use orelab_mixing::{ndarray::array, simplex_grid};
///
/// assert_eq!(simplex_grid(2, 2)?, array![[0.0, 1.0], [0.5, 0.5], [1.0, 0.0]]);
/// assert_eq!(simplex_grid(3, 20)?.nrows(), 231);
/// # Ok::<(), orelab_mixing::Error>(())
/// ```
pub fn simplex_grid(classes: usize, divisions: usize) -> Result<Array2<f64>> {
    orelab_core::Error::require(classes > 0, "classes", classes, "at least 1")?;
    orelab_core::Error::require(divisions > 0, "divisions", divisions, "at least 1")?;
    // The binomial coefficient (divisions + classes - 1) choose (classes - 1), built up exactly.
    let mut rows = 1_usize;
    for class in 1..classes {
        rows = rows.saturating_mul(divisions.saturating_add(class)) / class;
        check_size("the grid's size", rows.saturating_mul(classes), "take fewer divisions")?;
    }

    let (mut grid, mut counts) = (Array2::zeros((rows, classes)), vec![0; classes]);
    counts[classes - 1] = divisions;
    for mut row in grid.outer_iter_mut() {
        row.iter_mut().zip(&counts).for_each(|(share, &n)| *share = n as f64 / divisions as f64);
        // The last class that has any passes one to the class before, and the rest to the end.
        if let Some(giver) = (1..classes).rfind(|&class| counts[class] > 0) {
            counts[giver - 1] += 1;
            counts[classes - 1] = std::mem::take(&mut counts[giver]) - 1;
        }
    }
    Ok(grid)
}
