//! Large buffers that are quick to fill.

/// A buffer of zeros, in huge pages where the system has them. Touching a large table's memory
/// 4 kB at a time takes longer than parsing it.
pub(crate) fn zeros<T: Clone + Default>(length: usize) -> Vec<T> {
    let mut buffer = vec![T::default(); length];
    prefer_huge_pages(&mut buffer);
    buffer
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub(crate) fn prefer_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let length = size_of_val(buffer).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within `buffer`, and this advice changes only how its memory is
        // mapped, never its content. If it is refused, the pages stay small.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge_pages<T>(_: &mut [T]) {}
