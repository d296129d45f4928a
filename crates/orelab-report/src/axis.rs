/// An axis or colour bar. A label alone, such as `"Depth (m)"`, converts into one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    pub(crate) label: String,
    pub(crate) range: Option<[f64; 2]>,
    pub(crate) log: bool,
    pub(crate) reversed: bool,
    pub(crate) hidden: bool,
}

impl Axis {
    /// A linear axis that fits its data. Put the unit in the label.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// Fixes the least and greatest values. An end that is NaN still follows the data.
    pub fn range(mut self, range: [f64; 2]) -> Self {
        self.range = Some(range);
        self
    }

    /// Makes it logarithmic. Points of zero or less are left out, and counted under the plot.
    pub fn log(mut self) -> Self {
        self.log = true;
        self
    }

    /// Makes values grow downward or leftward, as depth does.
    pub fn reversed(mut self) -> Self {
        self.reversed = true;
        self
    }

    pub(crate) fn hidden() -> Self {
        Self { hidden: true, ..Self::default() }
    }
}

impl From<&str> for Axis {
    fn from(label: &str) -> Self {
        Self::new(label)
    }
}

impl From<String> for Axis {
    fn from(label: String) -> Self {
        Self::new(label)
    }
}

impl From<&String> for Axis {
    fn from(label: &String) -> Self {
        Self::new(label)
    }
}
