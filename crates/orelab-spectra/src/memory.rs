//! Large arrays that are quick to fill.

use ndarray::Array2;

/// Zeros that are about to be overwritten. On small pages, the faults would cost more than the work.
pub(crate) fn blank(rows: usize, columns: usize) -> Array2<f64> {
    let mut values = vec![0.0; rows * columns];
    prefer_huge_pages(&mut values);
    Array2::from_shape_vec((rows, columns), values).expect("sized to the shape")
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn prefer_huge_pages(values: &mut [f64]) {
    const PAGE_BYTES: usize = 2 << 20;
    let aligned = values.as_ptr().align_offset(PAGE_BYTES);
    if let Some(rest) = values.get_mut(aligned..).filter(|rest| size_of_val(*rest) >= PAGE_BYTES) {
        let length = size_of_val(rest) / PAGE_BYTES * PAGE_BYTES;
        // SAFETY: the range is within the slice, and the advice alters no content or permission.
        unsafe { libc::madvise(rest.as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: &mut [f64]) {}
