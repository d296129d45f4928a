//! The words and signs that laboratories write in place of a number.

use crate::number::parse_plain;
use crate::units::without_percent;
use crate::{Decimal, is_missing, parse_number};

/// What a laboratory wrote in one cell.
pub(crate) enum Reading {
    Missing,
    /// A word that the user says is missing.
    Coded,
    Value(f64),
    Below(f64),
    BelowUnstated,
    Above(f64),
}

impl Reading {
    /// Not sampled, insufficient sample, not received, listed but not received, and their kin.
    const NOT_ASSAYED: [&str; 10] =
        ["ns", "n.s.", "n/s", "nss", "is", "i.s.", "i/s", "nr", "lnr", "snr"];

    const BELOW_DETECTION: [&str; 9] =
        ["bdl", "b.d.l.", "bd", "b.d.", "bld", "<dl", "<lod", "<ld", "<mdl"];

    fn is_below_unstated(text: &str) -> bool {
        let letters =
            || text.bytes().filter(|&byte| byte != b' ').map(|byte| byte.to_ascii_lowercase());
        Self::BELOW_DETECTION.iter().any(|code| letters().eq(code.bytes()))
    }

    /// Whether `text` is `ND`: not detected to some laboratories, and not determined to others.
    pub fn is_undecided(text: &str) -> bool {
        ["nd", "n.d.", "n.d", "n/d"].iter().any(|code| code.eq_ignore_ascii_case(text))
    }

    /// Whether `text` is a word that may stand in a column of numbers.
    pub fn is_code(text: &str) -> bool {
        Self::is_undecided(text)
            || matches!(
                Self::parse(text, Decimal::Point),
                Some(Self::Missing | Self::BelowUnstated)
            )
    }

    pub fn parse(text: &str, decimal: Decimal) -> Option<Self> {
        let limit = |rest: &str| parse_number(rest.trim_start_matches('='), decimal);
        if is_missing(text) || Self::NOT_ASSAYED.iter().any(|code| code.eq_ignore_ascii_case(text))
        {
            Some(Self::Missing)
        } else if text.starts_with(['b', 'B', '<']) && Self::is_below_unstated(text) {
            Some(Self::BelowUnstated)
        } else if let Some(rest) = text.strip_prefix(['<', '≤']) {
            limit(rest).filter(|&limit| limit >= 0.0).map(Self::Below)
        } else if let Some(rest) = text.strip_prefix(['>', '≥']) {
            limit(rest).map(Self::Above)
        } else {
            parse_number(text, decimal).map(Self::Value)
        }
    }

    /// Whether `text` is a number or a limit, with either decimal mark.
    pub fn is_number_like(text: &str) -> bool {
        parse_plain(text.as_bytes(), Decimal::Point).is_some()
            || !matches!(
                Self::parse(without_percent(text), Decimal::Point),
                None | Some(Self::Missing | Self::BelowUnstated)
            )
    }
}
