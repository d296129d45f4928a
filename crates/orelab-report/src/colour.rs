use std::fmt;

/// Red, green and blue. It prints as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Colour(pub [u8; 3]);

/// Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's.
const CATEGORIES: [u32; 14] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x332288, 0xf0e442, 0x882255,
    0x999933, 0x000000, 0x99ddcc, 0x663300, 0xffccbb,
];

impl Colour {
    /// For what matters most.
    pub const BLACK: Self = Self([0x22; 3]);
    /// For context.
    pub const GREY: Self = Self([0xaa; 3]);
    /// How many categories have a colour of their own.
    pub const CATEGORY_COUNT: usize = CATEGORIES.len();

    /// The colour of a series or category. The first eight are the easiest for colour-blind
    /// readers to tell apart, and those past [`CATEGORY_COUNT`](Self::CATEGORY_COUNT) are grey.
    pub fn category(index: usize) -> Self {
        CATEGORIES.get(index).map_or(Self::GREY, |code| {
            let [_, rgb @ ..] = code.to_be_bytes();
            Self(rgb)
        })
    }

    /// From red, green and blue between 0 and 1. Grey if any is NaN.
    pub fn from_fractions(rgb: [f64; 3]) -> Self {
        if rgb.iter().any(|part| part.is_nan()) {
            return Self::GREY;
        }
        Self(rgb.map(|part| (part * 255.0).round() as u8))
    }

    /// The colours of the first categories, mixed in these shares. Three shares make a false colour
    /// that, unlike red, green and blue, colour-blind readers can follow. Grey if any is NaN.
    pub fn blend(shares: &[f64]) -> Self {
        let total: f64 = shares.iter().sum();
        let part = |channel: usize| {
            let amounts = (0..)
                .zip(shares)
                .map(|(index, share)| share * f64::from(Self::category(index).0[channel]));
            amounts.sum::<f64>() / total / 255.0
        };
        Self::from_fractions([0, 1, 2].map(part))
    }

    /// Black or white, whichever reads better on this.
    pub(crate) fn ink(self) -> Self {
        let [red, green, blue] = self.0.map(f64::from);
        if 0.299 * red + 0.587 * green + 0.114 * blue > 130.0 {
            Self::BLACK
        } else {
            Self([255; 3])
        }
    }
}

impl From<[u8; 3]> for Colour {
    fn from(rgb: [u8; 3]) -> Self {
        Self(rgb)
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The colours of a colour bar. All are safe for colour-blind readers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Palette {
    /// Dark purple to yellow, for amounts.
    #[default]
    Viridis,
    /// White to blue, for counts of which many are zero.
    Blues,
    /// Blue through white to red, for signed values. Unless a range is set, zero is in the middle.
    Diverging,
}

impl Palette {
    /// The colour at a position from 0 to 1.
    pub fn at(self, position: f64) -> Colour {
        let position = if position.is_nan() { 0.0 } else { position.clamp(0.0, 1.0) };
        let colour = match self {
            Self::Viridis => colorous::VIRIDIS.eval_continuous(position),
            Self::Blues => colorous::BLUES.eval_continuous(position),
            Self::Diverging => colorous::RED_BLUE.eval_continuous(1.0 - position),
        };
        Colour(colour.into_array())
    }
}
