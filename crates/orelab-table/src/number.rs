//! Numbers as people and spreadsheets spell them.

use serde::{Deserialize, Serialize};

/// The decimal mark of a file. It matters only for numbers such as `1,234` and `1.234`, whose one
/// mark could also separate thousands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decimal {
    /// `1.234` has decimals, and `1,234` is refused.
    #[default]
    Unknown,
    /// `1.234` has decimals, and `1,234` is 1234.
    Point,
    /// `1,234` has decimals, and `1.234` is 1234.
    Comma,
}

/// Whether a cell says that there is no value: blank, a dash, `NA`, `NaN`, `NULL` and the like.
pub fn is_missing(text: &str) -> bool {
    const WORDS: [&str; 14] = [
        "", "-", "--", "–", "—", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "\\n",
    ];
    let text = text.trim();
    text.len() <= 4 && WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The finite number that `text` spells, correctly rounded.
///
/// Takes surrounding spaces, either decimal mark, groups of thousands, a typographic minus and
/// Fortran's `D` exponent.
///
/// ```
/// use orelab_table::{Decimal, parse_number};
///
/// assert_eq!(parse_number(" 45,2 ", Decimal::Unknown), Some(45.2));
/// assert_eq!(parse_number("8.427.027,4", Decimal::Unknown), Some(8_427_027.4));
/// assert_eq!(parse_number("1,234", Decimal::Unknown), None);
/// assert_eq!(parse_number("1,234", Decimal::Comma), Some(1.234));
/// assert_eq!(parse_number("NaN", Decimal::Point), None);
/// ```
#[inline]
pub fn parse_number(text: &str, decimal: Decimal) -> Option<f64> {
    parse_plain(text.as_bytes(), decimal).or_else(|| parse_spelled(text, decimal))
}

/// The quick path: digits, a sign, an exponent and the file's own decimal mark.
#[inline(always)]
pub(crate) fn parse_plain(bytes: &[u8], decimal: Decimal) -> Option<f64> {
    let mark = if decimal == Decimal::Comma { b',' } else { b'.' };
    let short = match bytes.split_first()? {
        (b'-', digits) => parse_short(digits, mark).map(|magnitude| -magnitude),
        _ => parse_short(bytes, mark),
    };
    short.or_else(|| parse_long(bytes, decimal))
}

/// Up to 15 digits and their power of ten are both exact, so one division rounds correctly.
#[inline(always)]
fn parse_short(bytes: &[u8], mark: u8) -> Option<f64> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    if bytes.is_empty() || bytes.len() > POWERS.len() {
        return None;
    }
    let (mut whole, mut decimals) = (0_i64, 0);
    for (at, &byte) in bytes.iter().enumerate() {
        let digit = byte.wrapping_sub(b'0');
        if digit < 10 {
            whole = 10 * whole + i64::from(digit);
        } else if byte == mark && decimals == 0 && at + 1 < bytes.len() {
            decimals = bytes.len() - at - 1;
        } else {
            return None;
        }
    }
    Some(whole as f64 / POWERS[decimals])
}

#[inline(never)]
fn parse_long(bytes: &[u8], decimal: Decimal) -> Option<f64> {
    if decimal != Decimal::Comma {
        return parse_finite(bytes);
    }
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..bytes.len())?;
    for (to, &from) in swapped.iter_mut().zip(bytes) {
        *to = match from {
            b',' => b'.',
            b'.' => b',',
            other => other,
        };
    }
    parse_finite(swapped)
}

#[inline]
fn parse_finite(bytes: &[u8]) -> Option<f64> {
    fast_float2::parse(bytes).ok().filter(|value: &f64| value.is_finite())
}

#[cold]
fn parse_spelled(text: &str, decimal: Decimal) -> Option<f64> {
    let text = text.trim();
    match decimal {
        Decimal::Point => parse_with(text, '.').or_else(|| parse_with(text, ',')),
        Decimal::Comma => parse_with(text, ',').or_else(|| parse_with(text, '.')),
        Decimal::Unknown if is_ambiguous(text) => None,
        Decimal::Unknown => parse_spelled(text, Decimal::Point),
    }
}

/// Whether `text` is a number whose comma could mark either decimals or thousands.
pub(crate) fn is_ambiguous(text: &str) -> bool {
    text.contains(',') && parse_with(text, '.').is_some() && parse_with(text, ',').is_some()
}

/// Whether `text` is a number only if `mark` is the decimal mark.
pub(crate) fn proves_mark(text: &str, mark: char) -> bool {
    let other = if mark == '.' { ',' } else { '.' };
    text.contains(['.', ','])
        && parse_with(text, mark).is_some()
        && parse_with(text, other).is_none()
}

/// Parses with `mark` before the decimals, and any other usual sign between thousands.
fn parse_with(text: &str, mark: char) -> Option<f64> {
    let is_minus = |c| matches!(c, '-' | '−' | '–');
    let unsigned = text.strip_prefix(|c| c == '+' || is_minus(c)).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let groups = |c| c != mark && matches!(c, '.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’');
    let end = unsigned.find(|c: char| !c.is_ascii_digit() && !groups(c)).unwrap_or(unsigned.len());
    let (whole, rest) = unsigned.split_at(end);
    let mut parts = whole.split(groups);
    let first = parts.next()?;
    if first.len() < whole.len() {
        let one_sign = whole.chars().filter(|&c| groups(c)).collect::<Vec<_>>();
        let grouped = first.len() <= 3
            && !first.starts_with('0')
            && parts.all(|part| part.len() == 3)
            && one_sign.iter().all(|&sign| sign == one_sign[0])
            && (rest.is_empty() || rest.starts_with(mark));
        if !grouped {
            return None;
        }
    }
    // A code such as 12D4 is no number, so Fortran's exponent needs its decimal mark.
    let fortran = rest.starts_with(mark);
    let mut plain: String = whole.chars().filter(char::is_ascii_digit).collect();
    plain.extend(rest.chars().map(|c| match c {
        _ if c == mark => '.',
        '.' => ',',
        'D' | 'd' if fortran => 'e',
        '−' => '-',
        _ => c,
    }));
    let magnitude = parse_finite(plain.as_bytes())?;
    Some(if text.starts_with(is_minus) { -magnitude } else { magnitude })
}
