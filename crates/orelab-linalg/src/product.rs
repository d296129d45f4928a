use faer::linalg::matmul::matmul as faer_matmul;
use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{Array2, ArrayRef2};

use crate::error::{Error, check_dimension};
use crate::views::{with_mut, with_ref};

/// Multiply-adds below which a product is not worth splitting between threads.
const TILE_WORK: usize = 1 << 22;
/// A tile narrower than this would spend its time packing the other operand.
const TILE_SIDE: usize = 192;

/// The product `left × right`, row-major, on the caller's rayon pool.
///
/// # Errors
/// [`Error::Shape`] unless `left` has as many columns as `right` has rows.
///
/// ```
/// use ndarray::array;
///
/// let product = orelab_linalg::matmul(&array![[1.0, 2.0]], &array![[3.0], [4.0]])?;
/// assert_eq!(product, array![[11.0]]);
/// # Ok::<(), orelab_linalg::Error>(())
/// ```
pub fn matmul(left: &ArrayRef2<f64>, right: &ArrayRef2<f64>) -> Result<Array2<f64>, Error> {
    check_dimension(left.ncols(), right.nrows())?;
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    matmul_into(&mut product, left, right)?;
    Ok(product)
}

/// [`matmul`] into an array that is reused, and overwritten.
///
/// # Errors
/// [`Error::Shape`] if the three shapes do not agree.
pub fn matmul_into(
    product: &mut ArrayRef2<f64>,
    left: &ArrayRef2<f64>,
    right: &ArrayRef2<f64>,
) -> Result<(), Error> {
    check_dimension(left.ncols(), right.nrows())?;
    check_dimension(left.nrows(), product.nrows())?;
    check_dimension(right.ncols(), product.ncols())?;
    with_ref(left.view(), |left| {
        with_ref(right.view(), |right| with_mut(product, |product| tiled(product, left, right)));
    });
    Ok(())
}

/// The dot product of every pair of rows, `rows × rowsᵀ`, exactly symmetric and in about half the
/// time of [`matmul`]. For `XᵀX`, pass `&x.t()`.
///
/// ```
/// use ndarray::array;
///
/// let gram = orelab_linalg::gram(&array![[1.0, 2.0], [0.0, 3.0]]);
/// assert_eq!(gram, array![[5.0, 6.0], [6.0, 9.0]]);
/// ```
pub fn gram(rows: &ArrayRef2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((rows.nrows(), rows.nrows()));
    with_ref(rows.view(), |rows| with_mut(&mut product, |product| symmetric(product, rows)));
    product
}

fn symmetric(mut product: MatMut<'_, f64>, rows: MatRef<'_, f64>) {
    let order = rows.nrows();
    if order <= TILE_SIDE {
        tiled(product.as_mut(), rows, rows.transpose());
        for i in 0..order {
            (0..i).for_each(|j| product[(j, i)] = product[(i, j)]);
        }
        return;
    }
    let (top, bottom) = rows.split_at_row(order / 2);
    let (first, mut above, mut below, second) = product.split_at_mut(order / 2, order / 2);
    rayon::join(
        || rayon::join(|| symmetric(first, top), || symmetric(second, bottom)),
        || tiled(below.as_mut(), bottom, top.transpose()),
    );
    above.copy_from(below.transpose());
}

/// Halves the longer side of the product. The tiles depend on the shapes alone, never on threads.
fn tiled(product: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    let (rows, columns) = product.shape();
    if rows.max(columns) < 2 * TILE_SIDE || rows * columns * left.ncols() < TILE_WORK {
        faer_matmul(product, Accum::Replace, left, right, 1.0, Par::Seq);
    } else if rows >= columns {
        let (first, second) = product.split_at_row_mut(rows / 2);
        let (top, bottom) = left.split_at_row(rows / 2);
        rayon::join(|| tiled(first, top, right), || tiled(second, bottom, right));
    } else {
        let (first, second) = product.split_at_col_mut(columns / 2);
        let (near, far) = right.split_at_col(columns / 2);
        rayon::join(|| tiled(first, left, near), || tiled(second, left, far));
    }
}
