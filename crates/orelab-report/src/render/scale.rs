//! From values to pixels, and where the ticks go.

use super::svg::{LINE, text_width};
use crate::Axis;
use crate::numbers::{decimals_for, fixed, format_number, is_drawable};

/// Positions are held this near, so that far-off points still print briefly.
const FARTHEST_PIXEL: f64 = 1e6;

/// The least of 1, 2 or 5 times a power of ten that reaches `least`.
pub fn round_step(least: f64) -> f64 {
    if !least.is_normal() {
        return 1.0;
    }
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|n| n * power)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

pub struct Tick {
    pub pixel: f64,
    pub label: String,
}

#[derive(Clone, Debug)]
pub struct Scale<'a> {
    pub axis: &'a Axis,
    /// The names at 0, 1, 2 ..., if the axis is not numeric.
    pub names: &'a [String],
    /// The least and greatest values shown, or their logarithms.
    pub ends: [f64; 2],
    /// Where those ends lie.
    pixels: [f64; 2],
    /// Whether all the data are whole numbers, which ticks between them would belie.
    whole: bool,
}

impl<'a> Scale<'a> {
    /// Covers each list of values, with a margin where the outermost list asks for one.
    pub fn fit<'v>(axis: &'a Axis, lists: impl Iterator<Item = (&'v [f64], bool)>) -> Self {
        let mut scale =
            Self { axis, names: &[], ends: [0.0, 1.0], pixels: [0.0, 1.0], whole: true };
        let none = [f64::INFINITY, f64::NEG_INFINITY];
        let (mut all, mut flush) = (none, none);
        let widen = |ends: [f64; 2], [low, high]: [f64; 2]| [ends[0].min(low), ends[1].max(high)];
        for (values, wants_margin) in lists {
            let shown =
                values.iter().filter(|&&value| is_drawable(value) && (value > 0.0 || !axis.log));
            let ends = shown.fold(none, |ends, &value| {
                scale.whole &= value == value as i64 as f64;
                widen(ends, [value; 2])
            });
            if ends != none {
                let ends = ends.map(|end| scale.transform(end));
                all = widen(all, ends);
                flush = if wants_margin { flush } else { widen(flush, ends) };
            }
        }
        if all != none {
            let margin =
                |end: usize| if all[end] == flush[end] { 0.0 } else { 0.04 * (all[1] - all[0]) };
            scale.ends = [all[0] - margin(0), all[1] + margin(1)];
        }
        for (end, fixed) in axis.range.into_iter().flatten().enumerate() {
            if is_drawable(fixed) && is_drawable(scale.transform(fixed)) {
                scale.ends[end] = scale.transform(fixed);
                scale.whole &= fixed.fract() == 0.0;
            }
        }
        scale.ends.sort_by(f64::total_cmp);
        let [low, high] = scale.ends;
        if high - low <= (1e-12 * low.abs()).max(1e-150) {
            let margin = if low.abs() < 1e-100 || axis.log { 1.0 } else { 0.1 * low.abs() };
            (scale.ends, scale.whole) = ([low - margin, high + margin], false);
        }
        scale.whole &= scale.span() >= 2.0;
        scale
    }

    pub fn of_names(axis: &'a Axis, names: &'a [String]) -> Self {
        Self {
            axis,
            names,
            ends: [-0.5, names.len() as f64 - 0.5],
            pixels: [0.0, 1.0],
            whole: true,
        }
    }

    /// Lays it from the pixel of its least value to that of its greatest, unless it is reversed.
    pub fn place(&mut self, [start, end]: [f64; 2]) {
        self.pixels = if self.axis.reversed { [end, start] } else { [start, end] };
    }

    pub fn span(&self) -> f64 {
        self.ends[1] - self.ends[0]
    }

    pub fn widen_to(&mut self, span: f64) {
        let margin = (span - self.span()).max(0.0) / 2.0;
        self.ends = [self.ends[0] - margin, self.ends[1] + margin];
    }

    fn is_log(&self) -> bool {
        self.axis.log && self.names.is_empty()
    }

    fn transform(&self, value: f64) -> f64 {
        if self.is_log() { value.log10() } else { value }
    }

    /// NaN for a value that has no place.
    pub fn pixel(&self, value: f64) -> f64 {
        if self.is_log() && value <= 0.0 { f64::NAN } else { self.edge(value) }
    }

    /// As `pixel`, but zero lies far down a logarithmic axis, so that bars can stand on it.
    pub fn edge(&self, value: f64) -> f64 {
        if !is_drawable(value) {
            return f64::NAN;
        }
        let value = if self.is_log() { value.max(0.0).log10() } else { value };
        let pixel = self.pixels[0]
            + (value - self.ends[0]) / self.span() * (self.pixels[1] - self.pixels[0]);
        pixel.clamp(-FARTHEST_PIXEL, FARTHEST_PIXEL)
    }

    pub fn value(&self, pixel: f64) -> f64 {
        let value = self.ends[0]
            + (pixel - self.pixels[0]) / (self.pixels[1] - self.pixels[0]) * self.span();
        if self.is_log() { 10_f64.powf(value) } else { value }
    }

    /// Ticks whose labels are stacked one above another, or turned upright.
    pub fn stacked_ticks(&self) -> Vec<Tick> {
        self.ticks(36.0, |_| LINE - 2.0)
    }

    /// Ticks whose labels stand side by side.
    pub fn level_ticks(&self) -> Vec<Tick> {
        self.ticks(48.0, |label| text_width(label) + 10.0)
    }

    /// The closest round ticks that leave each label its `room`.
    fn ticks(&self, spacing: f64, room: impl Fn(&str) -> f64) -> Vec<Tick> {
        if self.axis.hidden {
            return Vec::new();
        }
        let length = (self.pixels[1] - self.pixels[0]).abs();
        let most = if self.names.is_empty() {
            (length / spacing).max(3.0) as usize
        } else {
            self.names.len()
        };
        let attempt = |count: usize| {
            let tick = |(value, label)| Tick { pixel: self.pixel(value), label };
            let ticks = self.candidates(count).into_iter().map(tick);
            ticks.filter(|tick| !tick.pixel.is_nan()).collect::<Vec<_>>()
        };
        let fit = |ticks: &Vec<Tick>| {
            ticks.windows(2).all(|pair| {
                2.0 * (pair[1].pixel - pair[0].pixel).abs()
                    >= room(&pair[0].label) + room(&pair[1].label)
            })
        };
        let ticks = (1..=most.min(200)).rev().map(attempt).find(fit).unwrap_or_default();
        // One tick gives no sense of scale, so closer ones are better if they fit.
        let more = if ticks.len() < 2 && self.names.is_empty() { 4 } else { 0 };
        let mut closer = (most + 1..=most + more).map(attempt);
        closer.find(|closer| closer.len() >= 2 && fit(closer)).unwrap_or(ticks)
    }

    /// Round values with their labels, at most about `count` steps apart from end to end.
    fn candidates(&self, count: usize) -> Vec<(f64, String)> {
        if !self.names.is_empty() {
            let names = self.names.iter().enumerate().step_by(self.names.len().div_ceil(count));
            return names.map(|(place, name)| (place as f64, name.clone())).collect();
        }
        let multiples = |[low, high]: [f64; 2], step: f64| {
            let (first, last) = ((low / step - 1e-9).ceil(), (high / step + 1e-9).floor());
            (0..(last - first + 1.0).min(400.0) as u32).map(move |n| (first + f64::from(n)) * step)
        };
        if self.is_log() && self.span() >= 1.0 {
            let per_decade = count as f64 / self.span();
            let leads: &[f64] = if per_decade >= 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let decades =
                multiples([self.ends[0].floor(), self.ends[1]], (1.0 / per_decade).ceil());
            let values =
                decades.flat_map(|decade| leads.iter().map(move |lead| lead * 10_f64.powf(decade)));
            let shown = values.filter(|value| {
                (self.ends[0] - 1e-9..self.ends[1] + 1e-9).contains(&value.log10())
            });
            return shown.map(|value| (value, format_number(value))).collect();
        }
        let [low, high] =
            if self.is_log() { self.ends.map(|end| 10_f64.powf(end)) } else { self.ends };
        let step = round_step((high - low) / count as f64).max(if self.whole { 1.0 } else { 0.0 });
        let decimals = decimals_for(step * 1.01, 1);
        multiples([low, high], step).map(|value| (value, fixed(value, decimals))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64], length: f64) -> String {
        let mut scale = Scale::fit(&axis, [(values, false)].into_iter());
        scale.place([0.0, length]);
        scale.level_ticks().iter().map(|tick| tick.label.as_str()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_leave_room_for_their_labels() {
        let linear = Axis::default;
        assert_eq!(labels(linear(), &[-0.21, 0.6], 300.0), "−0.2 0.0 0.2 0.4 0.6");
        assert_eq!(labels(linear(), &[0.02, 0.81], 130.0), "0.2 0.4 0.6 0.8");
        assert_eq!(labels(linear(), &[2.0, 5.0], 400.0), "2 3 4 5");
        assert_eq!(labels(linear(), &[7_000_010.0, 7_000_520.5], 250.0), "7,000,200 7,000,400");
        assert_eq!(labels(linear(), &[0.0, 4e-9], 200.0), "0 1e−9 2e−9 3e−9 4e−9");
        assert_eq!(labels(linear().log(), &[0.0, 0.01, 150.0], 300.0), "0.01 0.1 1 10 100");
        assert_eq!(labels(linear().log(), &[1.0, 20.0], 300.0), "1 2 5 10 20");
    }
}
