//! Drillholes: collars, surveys and intervals; checks, desurvey and compositing.
//!
//! x is east, y north and z up, in the unit of the depths. Azimuths run clockwise from north and
//! dips are positive downward, both in degrees.
//!
//! With the feature `table`, `Import` builds [`Drillholes`] from files and lists their faults.
//!
//! ```
//! use orelab_drillhole::{Compositor, Drillholes, Hole, Intervals, Station, Trajectory};
//!
//! let due_east = Station { depth: 0.0, azimuth: 90.0, dip: 0.0 };
//! let hole = Hole::new("A", Trajectory::from_survey([0.0, 0.0, 50.0], &[due_east])?);
//! let samples = Intervals::new("assays", [(0, 0.0, 1.0), (0, 1.0, 4.0), (0, 10.0, 12.0)])
//!     .with_assay("Cu", [2.0, 4.0, 1.0]);
//! let composites = Compositor::new(5.0).composite(&Drillholes::new(vec![hole], vec![samples])?)?;
//!
//! assert_eq!(composites.to, [5.0, 10.0, 12.0]);
//! assert_eq!(composites.sampled_length, [4.0, 0.0, 2.0]);
//! assert_eq!(composites.grades[[0, 0]], 3.5);
//! assert!(composites.grades[[1, 0]].is_nan());
//! assert_eq!(composites.positions.row(0).to_vec(), [2.5, 0.0, 50.0]);
//! # Ok::<(), orelab_drillhole::Error>(())
//! ```

mod checks;
mod composite;
mod drillholes;
mod error;
#[cfg(feature = "table")]
mod export;
mod finding;
#[cfg(feature = "table")]
mod import;
mod intervals;
mod trajectory;

pub use composite::{Boundaries, Composites, Compositor, Unsampled};
pub use drillholes::{Drillholes, Hole};
pub use error::{Error, Result};
#[cfg(feature = "table")]
pub use export::write_findings;
pub use finding::{Fault, Finding};
#[cfg(feature = "table")]
pub use import::{Dips, Exclusion, Import, Imported};
pub use intervals::{Assay, Category, Interval, Intervals};
pub use trajectory::{Station, Trajectory};

/// Depths closer than this are the same depth: it is below any measurement, and above rounding.
const DEPTH_TOLERANCE: f64 = 1e-6;
