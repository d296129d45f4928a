//! Taking numbers in, and writing them for people.

use std::borrow::Borrow;

/// Any list of `f64`: a slice, an array, a vector, an ndarray view or an iterator.
pub trait Numbers: IntoIterator<Item: Borrow<f64>> {}

impl<T: IntoIterator<Item: Borrow<f64>>> Numbers for T {}

pub(crate) fn collect(numbers: impl Numbers) -> Vec<f64> {
    numbers.into_iter().map(|number| *number.borrow()).collect()
}

pub(crate) fn strings(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// Finite, and small enough that differences and squares are too.
pub(crate) fn is_drawable(value: f64) -> bool {
    value.abs() < 1e150
}

/// Quantiles of the drawable values, interpolated between neighbours; NaN if there are none.
pub(crate) fn quantiles<const N: usize>(values: impl Numbers, shares: [f64; N]) -> [f64; N] {
    let mut values = collect(values);
    values.retain(|&value| is_drawable(value));
    let Some(last) = values.len().checked_sub(1) else { return [f64::NAN; N] };
    shares.map(|share| {
        let rank = share * last as f64;
        let (_, &mut below, above) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
        below + rank.fract() * (above.iter().copied().reduce(f64::min).unwrap_or(below) - below)
    })
}

/// The 2nd and 98th percentiles: a range for colours that a few extremes do not flatten.
///
/// ```
/// assert_eq!(orelab_report::central_range((0..=100).map(f64::from)), [2.0, 98.0]);
/// ```
pub fn central_range(values: impl Numbers) -> [f64; 2] {
    quantiles(values, [0.02, 0.98])
}

/// A number for prose: four significant digits or all whole ones, with thousands marked.
///
/// ```
/// use orelab_report::format_number;
/// assert_eq!([1234567.8, -0.012345, 2.5].map(format_number), ["1,234,568", "−0.01235", "2.5"]);
/// ```
pub fn format_number(value: f64) -> String {
    let text = fixed(value, decimals_for(value, 4));
    match text.contains('.') && !text.contains('e') {
        true => text.trim_end_matches('0').trim_end_matches('.').into(),
        false => text,
    }
}

/// The decimals that show `value` to so many significant digits.
pub(crate) fn decimals_for(value: f64, digits: i32) -> usize {
    if value.is_normal() {
        (digits - 1 - value.abs().log10().floor() as i32).max(0) as usize
    } else {
        0
    }
}

/// With so many decimals, unless an exponent is much shorter. A missing value is a dash.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    if !value.is_finite() {
        return "–".into();
    }
    let size = value.abs();
    let mut text = if size >= 1e12 || (decimals > 7 && size < 1e-4) {
        let rounded: f64 = format!("{size:.3e}").parse().unwrap_or(size);
        if size == 0.0 { "0".into() } else { format!("{rounded:e}").replace('-', "−") }
    } else {
        let mut text = format!("{size:.0$}", decimals.min(15));
        let whole = text.find('.').unwrap_or(text.len());
        (1..whole).rev().skip(2).step_by(3).for_each(|position| text.insert(position, ','));
        text
    };
    if value < 0.0 && text.contains(|digit| ('1'..='9').contains(&digit)) {
        text.insert(0, '−');
    }
    text
}
