//! Lends `ndarray` arrays to faer, copying only those that are not contiguous.

use faer::{MatMut, MatRef};
use ndarray::{ArrayRef2, ArrayView2};

pub(crate) fn with_ref<T>(
    array: ArrayView2<'_, f64>,
    work: impl FnOnce(MatRef<'_, f64>) -> T,
) -> T {
    let (rows, columns) = array.dim();
    if let Some(values) = array.to_slice() {
        work(MatRef::from_row_major_slice(values, rows, columns))
    } else if let Some(values) = array.t().to_slice() {
        work(MatRef::from_column_major_slice(values, rows, columns))
    } else {
        let values: Vec<f64> = array.iter().copied().collect();
        work(MatRef::from_row_major_slice(&values, rows, columns))
    }
}

pub(crate) fn with_mut<T>(
    array: &mut ArrayRef2<f64>,
    work: impl FnOnce(MatMut<'_, f64>) -> T,
) -> T {
    let (rows, columns) = array.dim();
    if let Some(values) = array.as_slice_mut() {
        return work(MatMut::from_row_major_slice_mut(values, rows, columns));
    }
    if let Some(values) = array.view_mut().reversed_axes().into_slice() {
        return work(MatMut::from_column_major_slice_mut(values, rows, columns));
    }
    let mut values: Vec<f64> = array.iter().copied().collect();
    let result = work(MatMut::from_row_major_slice_mut(&mut values, rows, columns));
    array.iter_mut().zip(values).for_each(|(to, from)| *to = from);
    result
}
