//! The minerals in figures.

use orelab_report::Colour;

pub const LABELS: [&str; 3] = ["Hematite", "Ochreous goethite", "Vitreous goethite"];
/// As the minerals look, but far enough apart in lightness for any reader.
pub const COLOURS: [Colour; 3] =
    [Colour([200, 45, 40]), Colour([245, 200, 50]), Colour([30, 50, 110])];

pub fn false_colour(shares: &[f64; 3]) -> Colour {
    if shares.iter().all(|share| share.is_nan()) {
        return Colour::GREY;
    }
    let part = |channel: usize| {
        let parts = shares.iter().zip(COLOURS).filter(|(share, _)| share.is_finite());
        parts.map(|(share, colour)| share * f64::from(colour.0[channel]) / 255.0).sum()
    };
    Colour::from_fractions([0, 1, 2].map(part))
}
