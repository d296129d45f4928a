//! ASD binary files.
#![no_main]

use orelab_fuzz::Outcome;

orelab_fuzz::target!(seeds, |input| orelab_fuzz::spectra::attempt(&["a.asd"], input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let file = |signature: &[u8], has_reference: bool| {
        let mut bytes = vec![0; 484];
        let mut put = |at: usize, field: &[u8]| bytes[at..][..field.len()].copy_from_slice(field);
        put(0, signature);
        put(186, &[1]);
        put(191, &[919_f32, 1.0].map(f32::to_le_bytes).concat());
        put(199, &[2]);
        put(204, &3_u16.to_le_bytes());
        put(444, &920_f32.to_le_bytes());
        bytes.extend(0.5_f64.to_le_bytes().repeat(3));
        if has_reference {
            bytes.extend([&[255; 2][..], &[0; 16], &[5, 0], b"panel"].concat());
            bytes.extend(0.9_f64.to_le_bytes().repeat(3));
        }
        bytes
    };
    Ok(vec![file(b"ASDrock", false), file(b"as2", true), file(b"as8", true)])
}
