//! The apostrophe that keeps a spreadsheet from running text as a formula.

/// Whether a spreadsheet would run `text`, once any leading apostrophes are gone.
fn looks_like_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'').trim_start_matches(' ');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Whether `text` must be written after an apostrophe. A signed number is harmless.
pub(crate) fn needs_guard(text: &str) -> bool {
    looks_like_formula(text) && !fast_float2::parse::<f64, _>(text).is_ok_and(f64::is_finite)
}

/// `text` without the apostrophe that the writer added.
pub(crate) fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(text)
}
