use crate::numbers::{format_number, quantiles};
use crate::{Axis, Colour, Mark, Plot};

/// Where the viewer stands: in degrees east of south, and above the horizon.
const TURN: f64 = 30.0;
const ELEVATION: f64 = 25.0;

impl Plot {
    /// [`Mark::points_3d`] in their bounding box, seen from above the south-south-east, with
    /// `labels` naming the x, y and z edges. Nearer points hide farther ones.
    ///
    /// The three axes have one scale, except that flat data are stretched upward by a round
    /// factor. A note gives that factor and the ranges.
    pub fn view_3d(title: impl Into<String>, labels: [&str; 3], mut points: Mark) -> Self {
        let plot = Self::new(title).x(Axis::hidden()).y(Axis::hidden()).equal_aspect();
        let Some(z) = points.z.as_ref().filter(|_| points.check("").is_ok()) else {
            return plot.with(points);
        };
        let coordinates = [&points.x[0], &points.y[0], z];
        let bounds = coordinates.map(|values| quantiles(values, [0.0, 1.0]));
        let [across, along, up] = bounds.map(|[low, high]| high - low);
        let is_enough = |factor: &f64| factor * up >= 0.15 * across.max(along);
        let stretch = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0].into_iter().find(is_enough).unwrap_or(1.0);

        let (turn, tilt) = (TURN.to_radians().sin_cos(), ELEVATION.to_radians().sin_cos());
        let project = |point: [f64; 3]| {
            let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - bounds[axis][0]);
            let (right, away, z) = (x * turn.1 + y * turn.0, y * turn.1 - x * turn.0, z * stretch);
            [right, away * tilt.0 + z * tilt.1, z * tilt.0 - away * tilt.1]
        };
        let seen: Vec<_> =
            (0..z.len()).map(|item| project(coordinates.map(|list| list[item]))).collect();
        let [x, y, nearness] = [0, 1, 2].map(|axis| seen.iter().map(|point| point[axis]).collect());
        (points.x, points.y, points.z) = (vec![x], vec![y], Some(nearness));

        let on_box =
            |shares: [f64; 3]| {
                project([0, 1, 2].map(|axis| {
                    bounds[axis][0] + shares[axis] * (bounds[axis][1] - bounds[axis][0])
                }))
            };
        // The floor and the two far walls, as one stroke through corners numbered in binary xyz.
        let corners =
            [0b010, 0b000, 0b100, 0b110, 0b010, 0b011, 0b001, 0b000, 0b010, 0b011, 0b111, 0b110];
        let corners =
            corners.map(|bits: u8| on_box([2, 1, 0].map(|bit| f64::from(bits >> bit & 1))));
        let frame =
            Mark::line(corners.map(|at| at[0]), corners.map(|at| at[1])).colour(Colour::GREY);
        let edges = [[0.5, 0.0, 0.0], [1.0, 0.5, 0.0], [0.0, 1.0, 1.0]].map(on_box);
        let names = Mark::points(edges.map(|at| at[0]), edges.map(|at| at[1])).labels(labels);

        let range = |axis: usize| {
            let [low, high] = bounds[axis].map(format_number);
            format!("{} {low} to {high}", labels[axis])
        };
        let mut note = [0, 1, 2].map(range).join("; ") + ".";
        if stretch > 1.0 {
            note += &format!(" Heights are stretched {stretch} times.");
        }
        plot.with(frame.size(1.0))
            .with(points)
            .with(names.colour(Colour::GREY).size(3.0))
            .note(note)
    }
}
