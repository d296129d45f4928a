/// `eˣ` to a few units in the last place. It is 0 below -708, and levels off above 709.
///
/// It has no branch or library call, so a loop over it vectorises; and nothing is fused, so every
/// processor rounds alike.
///
/// ```
/// assert!((orelab_numeric::exp(1.0) - std::f64::consts::E).abs() < 1e-15);
/// ```
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    /// Adding this rounds to an integer, and leaves that integer in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    /// ln 2 in two parts, the first short enough for its multiples to be exact.
    const LN_2: (f64, f64) = (0.693_145_751_953_125, 1.428_606_820_309_417_3e-6);
    const TAYLOR: [f64; 13] = {
        let (mut terms, mut power) = ([1.0; 13], 1);
        while power < terms.len() {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };

    let bounded = x.clamp(-708.0, 709.0);
    let rounded = bounded * std::f64::consts::LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let r = bounded - doublings * LN_2.0 - doublings * LN_2.1;
    let (r2, r4) = (r * r, r * r * (r * r));
    let four =
        |at: usize| TAYLOR[at] + TAYLOR[at + 1] * r + (TAYLOR[at + 2] + TAYLOR[at + 3] * r) * r2;
    let series = four(0) + (four(4) + (four(8) + TAYLOR[12] * r4) * r4) * r4;
    let power_of_two = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < -708.0 { 0.0 } else { series * power_of_two }
}

#[cfg(test)]
mod tests {
    use super::exp;

    #[test]
    fn it_matches_the_standard_library() {
        for x in (-7000..7000).map(|step| f64::from(step) * 0.1003) {
            approx::assert_relative_eq!(exp(x), x.exp(), epsilon = 0.0, max_relative = 1e-15);
        }
        assert!(exp(f64::NAN).is_nan());
        assert_eq!((exp(f64::NEG_INFINITY), exp(0.0)), (0.0, 1.0));
    }
}
