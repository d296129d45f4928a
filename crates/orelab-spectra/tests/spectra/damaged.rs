//! A damaged file gets an error that names it: never a panic, nor fewer values in silence.

use orelab_spectra::read;
use proptest::prelude::*;

use crate::files::*;

#[test]
fn a_file_that_states_its_length_is_refused_wherever_it_is_cut() {
    let (folder, (header, data)) = (Folder::new(), tsg(3));
    let instrument = asd("as7", 1, 200.0, Some((0xffff, 400.0)));
    let files = [
        ("a.asd", &instrument[..]),
        ("a.sed", SED.trim_end().as_bytes()),
        ("a.txt", ECOSTRESS.trim_end().as_bytes()),
        ("a.jdx", JCAMP.trim_end().as_bytes()),
        ("a.bip", &data[..]),
    ];
    folder.write("a.tsg", &header);
    for (name, whole) in files {
        for length in 0..whole.len() {
            let path = folder.write(name, &whole[..length]);
            let outcome = read(path).map(|spectra| spectra.count());
            assert!(
                outcome.is_err_and(|error| error.to_string().contains(name)),
                "{name} cut to {length}"
            );
        }
        assert!(read(folder.write(name, whole)).is_ok());
    }
    assert!(folder.refusal("a.tsg", &header[..header.find("2:DH").unwrap()]).contains("cut short"));
}

#[test]
fn a_header_that_claims_too_much_is_refused_before_allocating() {
    let (folder, (header, data)) = (Folder::new(), tsg(3));
    folder.write("a.bip", data);
    let greedy = header.replace("= 3", "= 4000000000");
    assert!(folder.refusal("a.tsg", greedy).contains("a.bip is cut short"));
    let greedy = JCAMP.replace("NPOINTS=7", "NPOINTS=9e15").replace("KT%", "Ks99999999999");
    assert!(folder.refusal("a.jdx", greedy).contains("over the limit"));
    folder.write("b.sli", [0; 8]);
    let greedy = "ENVI\nfile type = ENVI Spectral Library\nsamples = 2\nlines = 9000000000\nbands = 1\ndata type = 4\n";
    assert!(folder.refusal("b.hdr", greedy).contains("cut short"));
}

#[test]
fn a_bad_number_is_located() {
    let message = Folder::new().refusal("a.sed", SED.replace("120", "12O"));
    assert!(message.ends_with("a.sed, line 7: column 3 holds \"12O\", not a number"), "{message}");
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn no_mistyped_character_causes_a_panic(file in 0..6_usize, at: prop::sample::Index, typed in "[-0-9A-Za-z#=:,. \té\n]{0,3}") {
        let (folder, (header, data)) = (Folder::new(), tsg(3));
        folder.write("a.bip", data);
        let table = "wavelength,a,fwhm\n400,0.1,5\n410,0.2,5\n";
        let files = [("a.sed", SED), ("a.sig", SIG), ("a.txt", ECOSTRESS), ("a.jdx", JCAMP), ("a.tsg", &header), ("a.csv", table)];
        let (name, mut text) = (files[file].0, files[file].1.to_owned());
        let at = at.index(text.len());
        text.replace_range(at..=at, &typed);
        match read(folder.write(name, text)) {
            Ok(read) => prop_assert!(read.count() > 0),
            Err(error) => prop_assert!(error.to_string().contains("a."), "{error}"),
        }
    }
}
