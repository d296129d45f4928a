use std::ops::{Add, Mul, Sub};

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
    let found = exp_lanes(x.clamp(-708.0, 709.0), |k| f64::from_bits(k.to_bits() << 52));
    if x < -708.0 { 0.0 } else { found }
}

/// [`exp`] for a vector type, whose lanes must lie from -708 to 709. `to_exponent` shifts the bits
/// of each lane left by 52.
#[doc(hidden)]
#[inline(always)]
pub fn exp_lanes<V>(x: V, to_exponent: impl FnOnce(V) -> V) -> V
where
    V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V>,
    V: Add<f64, Output = V> + Sub<f64, Output = V> + Mul<f64, Output = V>,
{
    /// Adding this rounds to an integer, and leaves that integer's biased exponent in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64 + 1023.0;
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

    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let r = x - doublings * LN_2.0 - doublings * LN_2.1;
    let (r2, r4) = (r * r, r * r * (r * r));
    // A closure might not be inlined, and would then lose the caller's vector instructions.
    macro_rules! four_terms {
        ($at:literal) => {
            r * TAYLOR[$at + 1] + TAYLOR[$at] + (r * TAYLOR[$at + 3] + TAYLOR[$at + 2]) * r2
        };
    }
    let series = four_terms!(0) + (four_terms!(4) + (four_terms!(8) + r4 * TAYLOR[12]) * r4) * r4;
    series * to_exponent(rounded)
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
