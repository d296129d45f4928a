//! The text of a variogram, such as `nugget(1) + spherical(9, 300)`.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::{Ellipsoid, Orientation, Shape, Structure, Variogram};

/// An error quotes at most this many characters, in case a whole table was given by mistake.
const QUOTED: usize = 80;
const DEFAULT_SMOOTHNESS: f64 = 1.5;

/// Text that is not a variogram.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read the variogram at {term:?}: {reason}")]
#[non_exhaustive]
pub struct SpecError {
    /// The start of the text at fault.
    pub term: String,
    /// What is wrong with it.
    pub reason: String,
}

impl SpecError {
    fn new(term: &str, reason: impl Display) -> Self {
        Self { term: quote(term), reason: reason.to_string() }
    }
}

fn quote(text: &str) -> String {
    text.trim().chars().take(QUOTED).collect()
}

type Reason = Box<dyn std::error::Error>;

impl FromStr for Shape {
    type Err = SpecError;

    /// A shape by its name, in any letter case. `matern` has smoothness 1.5.
    fn from_str(name: &str) -> Result<Self, SpecError> {
        match name.trim().to_lowercase().as_str() {
            "spherical" => Ok(Self::Spherical),
            "exponential" => Ok(Self::Exponential),
            "gaussian" => Ok(Self::Gaussian),
            "matern" | "matérn" => Ok(Self::Matern { smoothness: DEFAULT_SMOOTHNESS }),
            _ => Err(SpecError::new(
                name,
                "the shapes are spherical, exponential, gaussian and matern",
            )),
        }
    }
}

impl FromStr for Variogram {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let lines = text.lines().map(|line| line.split_once('#').map_or(line, |(code, _)| code));
        let text = lines.collect::<Vec<_>>().join(" ");
        let (mut nugget, mut structures, mut rest) = (0.0, Vec::new(), text.as_str());
        loop {
            let example = "expected terms such as nugget(1) + spherical(9, 300)";
            let (term, after) =
                rest.split_once(')').ok_or_else(|| SpecError::new(rest, example))?;
            let fault = |reason: Reason| SpecError::new(&rest[..=term.len()], reason);
            let (name, arguments) = term.split_once('(').ok_or_else(|| fault(example.into()))?;
            if name.trim().eq_ignore_ascii_case("nugget") {
                let variance = number(arguments).map_err(fault)?;
                if variance < 0.0 {
                    return Err(fault("a nugget is 0 or more".into()));
                }
                nugget += variance;
            } else {
                structures.push(structure(name.parse()?, arguments).map_err(fault)?);
            }
            if after.trim().is_empty() {
                return Self::new(nugget, structures).map_err(|error| SpecError::new(&text, error));
            }
            let next = after.trim_start().strip_prefix('+');
            rest = next.ok_or_else(|| SpecError::new(after, "join the terms with +"))?;
        }
    }
}

fn number(text: &str) -> Result<f64, Reason> {
    let hint = if text.contains(',') { ": write decimals with a point" } else { "" };
    text.trim().parse().map_err(|_| format!("{:?} is not a number{hint}", quote(text)).into())
}

fn structure(mut shape: Shape, arguments: &str) -> Result<Structure, Reason> {
    const KEYS: [&str; 7] =
        ["partial_sill", "practical_range", "scale", "azimuth", "dip", "roll", "smoothness"];
    let mut given = [None; KEYS.len()];
    for (position, argument) in arguments.split(',').enumerate() {
        let (slot, value) = match argument.split_once('=') {
            None if position < 2 => (position, argument),
            None => Err("only the partial sill and the range go unnamed; decimals take a point")?,
            Some((key, value)) => {
                let slot = KEYS.iter().position(|known| key.trim().eq_ignore_ascii_case(known));
                let unknown = || format!("{:?} is none of {}", quote(key), KEYS.join(", "));
                (slot.ok_or_else(unknown)?, value)
            }
        };
        if given[slot].replace(value).is_some() {
            Err(format!("{} is given twice", KEYS[slot]))?;
        }
    }
    let [partial_sill, range, scale, azimuth, dip, roll, smoothness] = given;
    let partial_sill = number(partial_sill.ok_or("the partial sill comes first")?)?;
    let angle = |text: Option<&str>| text.map_or(Ok(0.0), number);
    let orientation =
        Orientation { azimuth: angle(azimuth)?, dip: angle(dip)?, roll: angle(roll)? };
    match (&mut shape, smoothness) {
        (Shape::Matern { smoothness }, Some(text)) => *smoothness = number(text)?,
        (_, Some(_)) => Err("only matern takes a smoothness")?,
        (_, None) => {}
    }
    let reach = |lengths: &str| -> Result<Ellipsoid, Reason> {
        let radii = match lengths.split('/').map(number).collect::<Result<Vec<_>, _>>()?[..] {
            [radius] => [radius; 3],
            [major, minor] => [major, minor, minor],
            [major, semi_major, minor] => [major, semi_major, minor],
            _ => Err("a range has at most three parts: major/semi-major/minor")?,
        };
        Ok(Ellipsoid::new(radii, orientation)?)
    };
    Ok(match (range, scale) {
        (Some(range), None) => Structure::from_practical_range(shape, partial_sill, reach(range)?)?,
        (None, Some(scale)) => Structure::from_scale(shape, partial_sill, reach(scale)?)?,
        _ => Err("give either a practical range or scale=, after the partial sill")?,
    })
}

impl Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, reach) = self.given_range().map_or(("scale=", self.scale()), |range| ("", range));
        let [major, semi_major, minor] = reach.radii();
        write!(f, "{}({}, {key}{major}", self.shape().as_str(), self.partial_sill())?;
        if !reach.is_sphere() {
            write!(f, "/{semi_major}")?;
        }
        if minor != semi_major {
            write!(f, "/{minor}")?;
        }
        let Orientation { azimuth, dip, roll } = reach.orientation();
        for (key, angle) in [("azimuth", azimuth), ("dip", dip), ("roll", roll)] {
            if angle != 0.0 {
                write!(f, ", {key}={angle}")?;
            }
        }
        if let Shape::Matern { smoothness } = self.shape() {
            write!(f, ", smoothness={smoothness}")?;
        }
        f.write_str(")")
    }
}

impl Display for Variogram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nugget = (self.nugget() > 0.0).then(|| format!("nugget({})", self.nugget()));
        let terms = nugget.into_iter().chain(self.structures().iter().map(Structure::to_string));
        f.write_str(&terms.collect::<Vec<_>>().join(" + "))
    }
}

impl From<Variogram> for String {
    fn from(model: Variogram) -> Self {
        model.to_string()
    }
}

impl TryFrom<String> for Variogram {
    type Error = SpecError;

    fn try_from(text: String) -> Result<Self, SpecError> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use orelab_core::encoding::{from_bytes, to_bytes};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn layout_case_and_comments_do_not_matter() {
        let file = "# zinc (log)\r\nNugget( 1e+0 )  # downhole\r\n + SPHERICAL(9,300/150, Azimuth = 57)\r\n";
        let text = file.parse::<Variogram>().unwrap().to_string();
        assert_eq!(text, "nugget(1) + spherical(9, 300/150, azimuth=57)");
    }

    #[test]
    fn mistakes_are_named() {
        for (text, reason) in [
            ("", "expected terms"),
            ("nugget(1) +", "expected terms"),
            ("nugget(1) spherical(1, 2)", "join the terms"),
            ("nugget(0,5)", "decimals with a point"),
            ("spherical(0,5, 300)", "decimals take a point"),
            ("nugget(2) + nugget(-1)", "0 or more"),
            ("nugget(0)", "total sill is 0"),
            ("cubic(1, 2)", "the shapes are"),
            ("spherical(1)", "either a practical range"),
            ("exponential(1, 2, scale=3)", "either a practical range"),
            ("spherical(-1, 2)", "partial sill is -1"),
            ("spherical(1, nan)", "range is NaN"),
            ("spherical(1, 2, dip=1, dip=2)", "dip is given twice"),
            ("spherical(1, 2, plunge=1)", "\"plunge\" is none of"),
            ("matern(1, 200)", "must be a scale"),
            ("matern(1, scale=2, smoothness=0)", "smoothness is 0"),
        ] {
            let message = text.parse::<Variogram>().unwrap_err().to_string();
            assert!(message.contains(reason), "{text}: {message}");
        }
    }

    fn any_structure() -> impl Strategy<Value = Structure> {
        let radii = prop::array::uniform3(prop_oneof![Just(30.0), 1e-3..1e6]);
        let angles = prop::array::uniform3(prop_oneof![Just(0.0), -360.0..360.0]);
        (0..7usize, 0.0..1e5, radii, angles).prop_map(
            |(kind, sill, radii, [azimuth, dip, roll])| {
                let reach = Ellipsoid::new(radii, Orientation { azimuth, dip, roll }).unwrap();
                let matern = Shape::Matern { smoothness: 0.7 };
                let shape =
                    [Shape::Spherical, Shape::Exponential, Shape::Gaussian, matern][kind % 4];
                let make =
                    if kind < 4 { Structure::from_scale } else { Structure::from_practical_range };
                make(shape, sill, reach).unwrap()
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn text_and_bytes_read_back_exactly(
            nugget in 1e-9..1e3,
            structures in prop::collection::vec(any_structure(), 0..4),
        ) {
            let model = Variogram::new(nugget, structures).unwrap();
            prop_assert_eq!(&model.to_string().parse::<Variogram>().unwrap(), &model);
            prop_assert_eq!(from_bytes::<Variogram>(&to_bytes(&model).unwrap()).unwrap(), model);
        }
    }
}
