//! Finding coordinates, holes and depths under the names that people give them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::quote;
use crate::table::simplified;
use crate::{Column, Error, Result, Table};

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Easting.
    X,
    /// Northing.
    Y,
    /// Elevation.
    Z,
    /// The name of the drillhole.
    Hole,
    /// The depth at which an interval starts.
    From,
    /// The depth at which it ends.
    To,
    /// The depth of a survey station; in a collar table, the length of the hole.
    Depth,
    /// The bearing of the hole.
    Azimuth,
    /// Its angle from the horizontal.
    Dip,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 9] = {
        use Role::*;
        [X, Y, Z, Hole, From, To, Depth, Azimuth, Dip]
    };

    /// Usual names in simplified form, the surest first. The first is the role's own.
    fn usual_names(self) -> std::str::SplitWhitespace<'static> {
        let names = match self {
            Self::X => {
                "x easting east xcollar collarx xcoord coordx xloc xlocation midx xmid xc xpt \
                 utmx xutm utme utmeast mgae mgaeast localeast este leste"
            }
            Self::Y => {
                "y northing north ycollar collary ycoord coordy yloc ylocation midy ymid yc ypt \
                 utmy yutm utmn utmnorth mgan mganorth localnorth norte"
            }
            Self::Z => {
                "z rl zcollar collarz collarrl zcoord coordz zloc zlocation midz zmid zc zpt \
                 elevation cota altitude elev"
            }
            Self::Hole => {
                "hole holeid bhid dhid holename holeno holenumber drillhole drillholeid borehole \
                 drillholename drillholeno boreholeid boreholename boreholeno ddh furo sondaje"
            }
            Self::From => "from depthfrom fromdepth mfrom sampfrom samplefrom geolfrom de desde",
            Self::To => "to depthto todepth mto sampto sampleto geolto ate até hasta",
            Self::Depth => {
                "depth at md surveydepth measureddepth distance maxdepth totaldepth holedepth \
                 finaldepth eoh prof profundidade"
            }
            Self::Azimuth => "azimuth az azi azm azim brg bearing azimute azimut",
            Self::Dip => "dip inclination incl mergulho",
        };
        names.split_whitespace()
    }

    /// The place of `name` among the usual names, with or without a unit after it.
    fn rank(self, name: &str) -> Option<usize> {
        const UNITS: [&str; 8] = ["m", "ft", "metres", "meters", "feet", "deg", "degrees", "°"];
        let spelled = simplified(name).replace('.', "");
        let lower = name.to_lowercase();
        let lower = lower.trim_end_matches([')', ']']);
        // A unit must stand apart, or `Tom` would be a depth.
        let stem = UNITS.iter().find_map(|unit| {
            let stem = lower.strip_suffix(unit)?;
            (!stem.ends_with(char::is_alphanumeric)).then(|| simplified(stem).replace('.', ""))
        });
        self.usual_names().position(|usual| usual == spelled || Some(usual) == stem.as_deref())
    }

    /// The role that `name` usually has.
    pub fn of(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.rank(name).is_some())
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.usual_names().next().unwrap_or_default())
    }
}

/// The columns that play each [`Role`]: the usual names, unless the user gives others.
///
/// ```
/// use orelab_table::{ColumnNames, Role, Table};
///
/// let table = Table::from_bytes("a.csv", "Poço,E1,Northing (m)\nA,1,2\n")?;
/// let names: ColumnNames = "x=e1,hole=Poço".parse()?;
/// assert_eq!(names.require(&table, Role::X)?.name(), "E1");
/// assert_eq!(names.require(&table, Role::Y)?.index(), 2);
/// assert!(names.find(&table, Role::Z)?.is_none());
/// # Ok::<(), orelab_table::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnNames(Vec<(Role, String)>);

impl ColumnNames {
    /// Gives `role` to the column `name`. An empty name means that no column has the role. A role
    /// may be given several names, for several tables.
    #[must_use]
    pub fn with(mut self, role: Role, name: impl Into<String>) -> Self {
        self.0.push((role, name.into()));
        self
    }

    /// The names that were given, each with its role.
    pub fn given(&self) -> impl Iterator<Item = (Role, &str)> {
        self.0.iter().map(|(role, name)| (*role, name.as_str()))
    }

    /// Only the names that `table` has, for a job whose tables name one role differently.
    #[must_use]
    pub fn present_in(&self, table: &Table) -> Self {
        let present = |(_, name): &&(Role, String)| name.is_empty() || table.find(name).is_some();
        Self(self.0.iter().filter(present).cloned().collect())
    }

    /// The column of `table` that plays `role`, if any does.
    ///
    /// `elev` or `altitude` is a `z` only in a table that names its holes: elsewhere it is more often something
    /// measured at the places of a map.
    ///
    /// # Errors
    /// If a name was given and the table lacks it, or two columns have the same name.
    pub fn find<'t>(&self, table: &'t Table, role: Role) -> Result<Option<Column<'t>>> {
        let given: Vec<_> = self.given().filter(|(r, _)| *r == role).map(|(_, n)| n).collect();
        if let Some(name) = given.iter().find(|name| table.find(name).is_some()).or(given.first()) {
            return if name.is_empty() { Ok(None) } else { table.column(name).map(Some) };
        }
        let taken: Vec<_> = self.given().filter_map(|(_, name)| table.find(name)).collect();
        let free = table.columns().filter(|column| !taken.contains(column));
        let mut ranked: Vec<_> = free.filter_map(|c| Some((role.rank(c.name())?, c))).collect();
        if role == Role::Y && ranked.len() > 1 {
            // Beside a northing that is named like the easting, `Y` is yttrium.
            let x = self.find(table, Role::X)?.map(Column::name);
            ranked.retain(|(_, column)| column.name() != "Y" || x == Some("X"));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        match ranked[..] {
            [] => Ok(None),
            [(a, first), (b, second), ..] if a == b => Err(Error::SeveralColumns {
                file: table.file.clone(),
                name: format!("for {role}"),
                advice: format!(
                    "rename {} or {}, or choose with --columns {role}=NAME",
                    quote(first.name()),
                    quote(second.name())
                ),
            }),
            [(_, column), ..] => {
                let on_a_map =
                    ["elev", "altitude"].iter().any(|it| column.name().eq_ignore_ascii_case(it))
                        && self.find(table, Role::Hole)?.is_none();
                Ok((!on_a_map).then_some(column))
            }
        }
    }

    /// The column of `table` that plays `role`.
    ///
    /// # Errors
    /// If there is none, and as for [`find`](Self::find).
    pub fn require<'t>(&self, table: &'t Table, role: Role) -> Result<Column<'t>> {
        self.find(table, role)?.ok_or_else(|| Error::NoColumn {
            file: table.file.clone(),
            name: format!("for {role}"),
            advice: format!("name it with --columns {role}=NAME; {}", table.describe_columns()),
        })
    }
}

impl FromStr for ColumnNames {
    type Err = Error;

    /// Reads a list such as `x=East,hole=FURO`.
    fn from_str(text: &str) -> Result<Self> {
        let parse = |pair: &str| {
            let (role, name) = pair.split_once('=')?;
            Some((Role::of(role.trim())?, name.trim().to_owned()))
        };
        let expected = "ROLE=NAME, where ROLE is x, y, z, hole, from, to, depth, azimuth or dip";
        let pairs = text.split(',').filter(|pair| !pair.trim().is_empty());
        let refuse = |pair: &str| Error::Parameter { text: pair.to_owned(), expected };
        pairs.map(|pair| parse(pair).ok_or_else(|| refuse(pair))).collect::<Result<_>>().map(Self)
    }
}
