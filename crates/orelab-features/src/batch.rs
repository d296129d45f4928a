//! Running a workspace over the rows of an array, on threads.

use ndarray::{Array2, ArrayRef2, ArrayView1, Axis};
use rayon::prelude::*;

/// Values in the smallest task: enough to repay the copy of a workspace.
const TASK_VALUES: usize = 1 << 15;

/// Calls `work` on each row, as a slice, together with that row's item of `outputs`.
pub(crate) fn for_each_row<W: Clone + Sync, T: Send>(
    rows: &ArrayRef2<f64>,
    outputs: impl IndexedParallelIterator<Item = T>,
    workspace: &W,
    work: impl Fn(&mut W, &[f64], T) + Sync,
) {
    let task_rows = TASK_VALUES.div_ceil(rows.ncols().max(1));
    rows.axis_iter(Axis(0)).into_par_iter().zip(outputs).with_min_len(task_rows).for_each_init(
        || (workspace.clone(), Vec::new()),
        |(workspace, buffer), (row, output)| work(workspace, contiguous(row, buffer), output),
    );
}

/// A new array of `width` columns, each row of which `work` writes from the same row of `rows`.
pub(crate) fn map_rows<W: Clone + Sync>(
    rows: &ArrayRef2<f64>,
    width: usize,
    workspace: &W,
    work: impl Fn(&mut W, &[f64], &mut [f64]) + Sync,
) -> Array2<f64> {
    let mut mapped = orelab_memory::matrix(rows.nrows(), width);
    if let Some(values) = mapped.as_slice_mut().filter(|values| !values.is_empty()) {
        for_each_row(rows, values.par_chunks_mut(width), workspace, work);
    }
    mapped
}

pub(crate) fn contiguous<'a>(row: ArrayView1<'a, f64>, buffer: &'a mut Vec<f64>) -> &'a [f64] {
    row.to_slice().unwrap_or_else(|| {
        buffer.clear();
        buffer.extend(row);
        buffer
    })
}
