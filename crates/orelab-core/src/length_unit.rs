use serde::{Deserialize, Serialize};

/// The unit of depths or coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LengthUnit {
    /// Metres.
    #[default]
    Metres,
    /// International feet, of 0.3048 m.
    Feet,
}

impl LengthUnit {
    /// Its length in metres.
    pub fn metres(self) -> f64 {
        match self {
            Self::Metres => 1.0,
            Self::Feet => 0.3048,
        }
    }
}
