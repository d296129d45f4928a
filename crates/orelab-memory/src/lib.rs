//! Large buffers that are quick to fill.
//!
//! Touching fresh memory 4 kB at a time takes longer than most of the work that fills it, so on
//! Linux these ask for huge pages, as NumPy does. Elsewhere they are ordinary allocations.

use ndarray::Array2;

/// `length` default values, which for numbers are zeros.
pub fn buffer<T: Clone + Default>(length: usize) -> Vec<T> {
    let mut buffer = vec![T::default(); length];
    prefer_huge_pages(&mut buffer);
    buffer
}

/// A row-major array of zeros.
///
/// ```
/// let large = orelab_memory::matrix(1000, 1000);
/// assert_eq!((large.dim(), large.sum()), ((1000, 1000), 0.0));
/// ```
pub fn matrix(rows: usize, columns: usize) -> Array2<f64> {
    let mut matrix = Array2::zeros((rows, columns));
    prefer_huge_pages(matrix.as_slice_mut().unwrap_or_default());
    matrix
}

/// Asks for the untouched parts of `buffer` to be mapped in huge pages. Its content is unchanged.
#[cfg(target_os = "linux")]
pub fn prefer_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let length = size_of_val(buffer).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        #[expect(unsafe_code)]
        // SAFETY: the range lies within `buffer`, and this advice changes only how its memory is
        // mapped, never its content. If it is refused, the pages stay small.
        let _ = unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

/// Does nothing: this system takes no advice on pages.
#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages<T>(_: &mut [T]) {}
