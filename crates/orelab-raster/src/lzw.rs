//! TIFF's LZW (revision 6.0, section 13).
//!
//! Every string in the table has already been written out once, so the table holds only where, and
//! a code is decoded by one short copy. Decoders that stream must walk a chain instead.

const CLEAR: usize = 256;
const END: usize = 257;
const CODES: usize = 4096;
/// Bytes copied at once, however few are needed.
const WORD: usize = 16;

/// Whether `packed` held enough to fill `bytes`, which must be shorter than 4 GiB.
pub fn expand(packed: &[u8], bytes: &mut [u8], spare: &mut Vec<u8>) -> bool {
    // The single bytes come first in the output, so that they are copied like any other string.
    const LITERALS: usize = 256 + WORD;
    let end = LITERALS + bytes.len();
    spare.resize(end + CODES + WORD, 0);
    let output = spare.as_mut_slice();
    // String `code` runs from `starts[code]` to one byte past `starts[code + 1]`.
    let mut starts = [0_u32; CODES + 1];
    for byte in 0..=255 {
        (output[usize::from(byte)], starts[usize::from(byte)]) = (byte, byte.into());
    }

    let (mut bit, mut written, mut newest, mut width) = (0, LITERALS, END, 9);
    while written < end {
        let word = match packed[bit / 8..].first_chunk() {
            Some(&word) => word,
            None if bit + width > 8 * packed.len() => return false,
            None => std::array::from_fn(|next| packed.get(bit / 8 + next).copied().unwrap_or(0)),
        };
        let code = (u32::from_be_bytes(word) << (bit % 8) >> (32 - width)) as usize % CODES;
        bit += width;
        if code == CLEAR {
            (newest, width) = (END, 9);
            continue;
        }
        if code == END || code > newest {
            return false;
        }
        if newest < CODES {
            starts[newest + 1] = written as u32;
        }
        let start = starts[code] as usize;
        let string_length = (starts[code + 1] as usize).wrapping_sub(start).wrapping_add(1);
        let length = std::hint::select_unpredictable(code < CLEAR, 1, string_length);
        if length <= WORD && code != newest {
            output.copy_within(start..start + WORD, written);
        } else {
            // The newest string ends with the byte that this copy begins with.
            output.copy_within(start..start + length - 1, written);
            output[written + length - 1] = output[start + length - 1];
        }
        written += length;
        newest += 1;
        width += usize::from(newest + 1 == 1 << width && width < 12);
    }
    bytes.copy_from_slice(&output[LITERALS..end]);
    true
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use weezl::{BitOrder, encode::Encoder};

    fn expand(packed: &[u8], bytes: &mut [u8]) -> bool {
        super::expand(packed, bytes, &mut vec![7; 5000])
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn undoes_another_encoder(
            runs in prop::collection::vec((any::<u8>(), prop_oneof![30 => 1..3_usize, 1 => 1..400_usize]), 1..9000),
            mask in prop::sample::select(vec![0, 1, 15, 255_u8]),
            (place, flip) in any::<(prop::sample::Index, u8)>(),
        ) {
            let plain: Vec<_> = runs.iter().flat_map(|&(byte, count)| vec![byte & mask; count]).collect();
            let mut packed = Encoder::with_tiff_size_switch(BitOrder::Msb, 8).encode(&plain).unwrap();
            let mut bytes = vec![0; plain.len() + 1];
            prop_assert!(!expand(&packed, &mut bytes));
            for length in [plain.len(), plain.len() / 2] {
                prop_assert!(expand(&packed, &mut bytes[..length]) && bytes[..length] == plain[..length]);
            }
            prop_assert!(!expand(&packed[..packed.len() / 2], &mut bytes));
            // Damage may go unnoticed, as the format has no checksum, but must not panic.
            *place.get_mut(&mut packed) ^= flip;
            expand(&packed, &mut bytes);
        }
    }
}
