//! Desurveying: from depth down a hole to a place.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

type Vector = [f64; 3];

/// Beyond this turn between two stations, in degrees, the plane of the arc is lost in rounding.
pub(crate) const MAX_TURN: f64 = 179.0;

/// The direction of a hole, measured at one depth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Station {
    /// Distance from the collar, along the hole.
    pub depth: f64,
    /// Degrees clockwise from north.
    pub azimuth: f64,
    /// Degrees below the horizontal, from -90 to 90.
    pub dip: f64,
}

impl Station {
    const STRAIGHT_DOWN: Self = Self { depth: 0.0, azimuth: 0.0, dip: 90.0 };

    /// The unit vector along the hole: east, north, up.
    pub fn direction(&self) -> [f64; 3] {
        let ((east, north), (down, level)) = (sin_cos(self.azimuth), sin_cos(self.dip));
        [level * east, level * north, -down]
    }

    /// The dogleg: the angle in degrees between this direction and another's.
    pub fn turn_to(&self, other: &Self) -> f64 {
        turn(self.direction(), other.direction()).0.to_degrees()
    }
}

/// The path of a hole. Above its first station and below its last, it runs straight.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trajectory {
    /// In order of depth, and never empty.
    arcs: Vec<Arc>,
}

/// A piece of a circle, or of a line if it has no curvature.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Arc {
    depth: f64,
    start: Vector,
    tangent: Vector,
    /// The unit vector from the start toward the centre.
    normal: Vector,
    curvature: f64,
}

impl Arc {
    fn straight(depth: f64, start: Vector, tangent: Vector) -> Self {
        Self { depth, start, tangent, normal: [0.0; 3], curvature: 0.0 }
    }

    fn position(&self, depth: f64) -> Vector {
        let length = depth - self.depth;
        let half_turn = 0.5 * self.curvature * length;
        if half_turn <= 0.0 {
            return step(self.start, self.tangent, length);
        }
        // The chord leaves the tangent by half the turn. This form is exact for slight bends too.
        let (sin, cos) = half_turn.sin_cos();
        let chord = length * sin / half_turn;
        step(step(self.start, self.tangent, chord * cos), self.normal, chord * sin)
    }
}

impl Trajectory {
    /// Desurveys by minimum curvature: a circular arc joins each station to the next, tangent to
    /// both. With no stations, the hole is vertical.
    ///
    /// # Errors
    /// Unless all numbers are finite, depths rise from 0 or more, dips are within 90 degrees, and
    /// no station points back along the one before.
    ///
    /// ```
    /// use orelab_drillhole::{Station, Trajectory};
    ///
    /// // A quarter circle of radius 100, from straight down to due north.
    /// let end = 50.0 * std::f64::consts::PI;
    /// let stations = [(0.0, 90.0), (end, 0.0)].map(|(depth, dip)| Station { depth, azimuth: 0.0, dip });
    /// let [x, y, z] = Trajectory::from_survey([0.0; 3], &stations)?.position(end);
    /// assert!(x == 0.0 && (y - 100.0).abs() < 1e-12 && (z + 100.0).abs() < 1e-12);
    /// # Ok::<(), orelab_drillhole::Error>(())
    /// ```
    pub fn from_survey(collar: [f64; 3], stations: &[Station]) -> Result<Self> {
        let stations = if stations.is_empty() { &[Station::STRAIGHT_DOWN] } else { stations };
        require(collar.iter().all(|c| c.is_finite()), 0.0, "the collar is not finite")?;
        require_rising(stations.iter().map(|station| station.depth))?;
        for Station { depth, azimuth, dip } in stations {
            require(azimuth.is_finite() && dip.abs() <= 90.0, *depth, "an angle is out of range")?;
        }
        let (depth, tangent) = (stations[0].depth, stations[0].direction());
        let mut arc = Arc::straight(depth, step(collar, tangent, depth), tangent);
        let mut arcs = Vec::with_capacity(stations.len());
        for next in &stations[1..] {
            let tangent = next.direction();
            let (angle, normal) = turn(arc.tangent, tangent);
            require(angle.to_degrees() <= MAX_TURN, next.depth, "it turns back on itself")?;
            arc = Arc { normal, curvature: angle / (next.depth - arc.depth), ..arc };
            require(arc.curvature.is_finite(), next.depth, "it turns on the spot")?;
            arcs.push(arc);
            arc = Arc::straight(next.depth, arc.position(next.depth), tangent);
        }
        arcs.push(arc);
        Ok(Self { arcs })
    }

    /// Straight lines through points that are already desurveyed, each a depth and a place. With
    /// one point, the hole is vertical.
    ///
    /// # Errors
    /// Unless there is a point, all numbers are finite, and depths rise from 0 or more.
    pub fn through(points: &[(f64, [f64; 3])]) -> Result<Self> {
        require(!points.is_empty(), 0.0, "it has no points")?;
        require_rising(points.iter().map(|(depth, _)| *depth))?;
        let mut tangent = Station::STRAIGHT_DOWN.direction();
        let mut arcs = Vec::with_capacity(points.len());
        for (index, &(depth, start)) in points.iter().enumerate() {
            require(start.iter().all(|c| c.is_finite()), depth, "a coordinate is not finite")?;
            if let Some(&(next_depth, next)) = points.get(index + 1) {
                tangent = step(next, start, -1.0).map(|rise| rise / (next_depth - depth));
            }
            arcs.push(Arc::straight(depth, start, tangent));
        }
        Ok(Self { arcs })
    }

    /// The place at `depth` along the hole.
    pub fn position(&self, depth: f64) -> [f64; 3] {
        let after = self.arcs.partition_point(|arc| arc.depth <= depth);
        self.arcs[after.saturating_sub(1)].position(depth)
    }

    /// The place where the hole starts.
    pub fn collar(&self) -> [f64; 3] {
        self.position(0.0)
    }
}

fn require(valid: bool, depth: f64, problem: &'static str) -> Result<()> {
    if valid { Ok(()) } else { Err(Error::Path { depth, problem }) }
}

fn require_rising(mut depths: impl Iterator<Item = f64>) -> Result<()> {
    let mut above = f64::NEG_INFINITY;
    depths.try_for_each(|depth| {
        let rises =
            depth.is_finite() && depth >= 0.0 && depth > std::mem::replace(&mut above, depth);
        require(rises, depth, "depths must be finite and rise from 0 or more")
    })
}

/// Sine and cosine of degrees, exact at right angles so that a vertical hole stays on its collar.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let snap = |value: f64| if value.abs() < 1e-15 { 0.0 } else { value };
    (snap(sin), snap(cos))
}

fn step(from: Vector, along: Vector, distance: f64) -> Vector {
    std::array::from_fn(|axis| from[axis] + distance * along[axis])
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The angle from one unit vector to another, and the unit vector toward which the first turns.
fn turn(from: Vector, to: Vector) -> (f64, Vector) {
    let cos = dot(from, to);
    let across = step(to, from, -cos);
    let sin = dot(across, across).sqrt();
    (sin.atan2(cos), if sin > 0.0 { across.map(|part| part / sin) } else { [0.0; 3] })
}
