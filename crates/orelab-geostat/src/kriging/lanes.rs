//! Small systems, solved side by side: each vector lane works on a target of its own.
//!
//! C is stored in panels of four rows, with Bᵀ as further panels beneath it. Factorising C = L Lᵀ
//! panel by panel turns those into (L⁻¹ B)ᵀ on the way. A lane with fewer samples than its fellows
//! is padded with rows of the identity, which add exact zeros, so no answer depends on its company.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::drift::MIN_PIVOT;
use super::moving::Target;
use super::sites::Sites;
use super::system::{Finisher, Moments, System};

/// Past this order the panels leave the cache, and one system at a time is quicker.
pub(super) const MAX_ORDER: usize = 160;
const ROWS: usize = 4;

/// One column of a panel.
type Column<S> = [<S as Simd>::f64s; ROWS];
/// Four columns of a panel.
type Tile<S> = [Column<S>; ROWS];

/// Where a panel of the lower triangle starts.
fn panel_start(panel: usize) -> usize {
    ROWS * panel * (panel + 1) / 2
}

struct Workspace<S: Simd> {
    simd: S,
    /// The order of the systems in hand, a multiple of four.
    order: usize,
    /// Samples and target, from the nearest sample.
    points: Vec<[S::f64s; 3]>,
    target: [S::f64s; 3],
    /// The points, on the axes of one structure.
    scaled: Vec<[S::f64s; 3]>,
    /// 1 for a sample, 0 for padding.
    present: Vec<S::f64s>,
    diagonal: Vec<S::f64s>,
    to_target: Vec<S::f64s>,
    /// C, then L with the reciprocals of its diagonal.
    triangle: Vec<Column<S>>,
    border: Vec<Column<S>>,
}

/// Fills the system's columns of each target's row in `moments`, unless it is ill-conditioned.
#[simd]
pub(super) fn solve<S: Simd>(
    simd: S,
    system: &System,
    sites: &Sites,
    targets: &[Target<'_>],
    moments: &mut [Moments],
) {
    let largest = targets.iter().map(|target| target.sites.len()).max().unwrap_or(0);
    let panels = system.border().div_ceil(ROWS);
    let mut work = Workspace::new(simd, largest.next_multiple_of(ROWS), panels);
    let mut gram = vec![[[work.splat(0.0); ROWS]; ROWS]; panels * panels];
    let mut finisher = Finisher::new(system);
    for group in targets.chunks(S::f64s::LEN) {
        work.gather(system, sites, group);
        work.fill_covariances(system);
        let is_sound = work.factorise(panels).to_bitmask();
        let panel = |at: usize| &work.border[at * work.order..][..work.order];
        for i in 0..panels {
            // The products of one value with another are never read.
            for j in 0..=i.min(system.drift.terms / ROWS) {
                let zeros = [[work.splat(0.0); ROWS]; ROWS];
                gram[i * panels + j] = less_products::<S>(zeros, panel(i), panel(j));
            }
        }
        for (lane, target) in group.iter().enumerate() {
            let entry =
                |i: usize, j: usize| -gram[i / ROWS * panels + j / ROWS][j % ROWS][i % ROWS][lane];
            if is_sound >> lane & 1 == 1 && finisher.constraints.factorise(entry) {
                let row = &mut moments[target.row * sites.output_count..];
                finisher.finish(entry, &target.place, &sites.place(target.sites[0] as usize), row);
            }
        }
    }
}

impl<S: Simd> Workspace<S> {
    #[inline(always)]
    fn new(simd: S, order: usize, border_panels: usize) -> Self {
        let zero = S::f64s::splat(simd, 0.0);
        Self {
            simd,
            order,
            points: vec![[zero; 3]; order],
            target: [zero; 3],
            scaled: vec![[zero; 3]; order],
            present: vec![zero; order],
            diagonal: vec![zero; order],
            to_target: vec![zero; order],
            triangle: vec![[zero; ROWS]; panel_start(order / ROWS)],
            border: vec![[zero; ROWS]; border_panels * order],
        }
    }

    #[inline(always)]
    fn splat(&self, value: f64) -> S::f64s {
        S::f64s::splat(self.simd, value)
    }

    /// Copies in everything but the covariances.
    #[inline(always)]
    fn gather(&mut self, system: &System, sites: &Sites, group: &[Target<'_>]) {
        let largest = group.iter().map(|target| target.sites.len()).max().unwrap_or(0);
        let order = largest.next_multiple_of(ROWS);
        let (zero, sill) = (self.splat(0.0), self.splat(system.variogram.total_sill()));
        self.order = order;
        self.points.fill([zero; 3]);
        self.border.fill([zero; ROWS]);
        self.diagonal.fill(sill);
        let mut counts = zero;
        for (lane, target) in group.iter().enumerate() {
            let origin = sites.place(target.sites[0] as usize);
            counts[lane] = target.sites.len() as f64;
            set_lane::<S>(&mut self.target, lane, target.place.lag_from(&origin));
            for (at, (&site, point)) in target.sites.iter().zip(&mut self.points).enumerate() {
                let place = sites.place(site as usize);
                set_lane::<S>(point, lane, place.lag_from(&origin));
                if system.measurement_error > 0.0 {
                    self.diagonal[at][lane] += system.error_at(sites, site as usize);
                }
                let mut row = 0;
                system.drift.each_term(&place, &origin, |term| {
                    self.border[row / ROWS * order + at][row % ROWS][lane] = term;
                    row += 1;
                });
                for &value in &sites.values(site as usize)[system.columns.clone()] {
                    row += 1;
                    self.border[row / ROWS * order + at][row % ROWS][lane] = value;
                }
            }
        }
        for at in 0..order {
            self.present[at] = counts.simd_gt(at as f64).select(self.splat(1.0), zero);
        }
    }

    /// Sums C and c a structure at a time. No two sites coincide, so C has no nugget off its diagonal.
    #[inline(always)]
    fn fill_covariances(&mut self, system: &System) {
        let (order, zero, nugget) = (self.order, self.splat(0.0), self.splat(system.target_nugget));
        for (sum, point) in self.to_target.iter_mut().zip(&self.points[..order]) {
            *sum = squared_distance::<S>(point, &self.target).simd_eq(0.0).select(nugget, zero);
        }
        self.triangle[..panel_start(order / ROWS)].fill([zero; ROWS]);
        for structure in system.variogram.structures() {
            let (shape, sill, scale) =
                (structure.shape(), structure.partial_sill(), structure.scale());
            let matrix = scale.matrix();
            for (scaled, point) in self.scaled.iter_mut().zip(&self.points[..order]) {
                *scaled = transform::<S>(&matrix, point);
            }
            let scaled = &self.scaled[..order];
            let rows = scaled.as_chunks::<ROWS>().0.iter().zip(self.present.as_chunks::<ROWS>().0);
            for (panel, (rows, present)) in rows.enumerate() {
                let sills =
                    [present[0] * sill, present[1] * sill, present[2] * sill, present[3] * sill];
                let columns = &mut self.triangle[panel_start(panel)..panel_start(panel + 1)];
                for (column, other) in columns.iter_mut().zip(scaled) {
                    for row in 0..ROWS {
                        let correlation =
                            shape.correlation_lanes(squared_distance::<S>(&rows[row], other));
                        column[row] = correlation.mul_add(sills[row], column[row]);
                    }
                }
            }
            let [x, y, z] = transform::<S>(&matrix, &self.target);
            let share = sill / system.offsets.len() as f64;
            for &offset in &system.offsets {
                let [dx, dy, dz] = scale.transform(offset);
                let node = [x + dx, y + dy, z + dz];
                for (sum, point) in self.to_target.iter_mut().zip(scaled) {
                    *sum = shape
                        .correlation_lanes(squared_distance::<S>(point, &node))
                        .mul_add(share, *sum);
                }
            }
        }
        let c = system.drift.terms;
        for at in 0..order {
            self.triangle[panel_start(at / ROWS) + at][at % ROWS] = self.diagonal[at];
            self.border[c / ROWS * order + at][c % ROWS] = self.to_target[at] * self.present[at];
        }
    }

    /// Returns the lanes whose pivots are all safely positive.
    #[inline(always)]
    fn factorise(&mut self, border_panels: usize) -> <S::f64s as SimdBase<S>>::Mask {
        let one = self.splat(1.0);
        let mut is_sound = one.simd_eq(one);
        for panel in 0..self.order / ROWS {
            let (done, rest) = self.triangle.split_at_mut(panel_start(panel));
            let (left, corner) = rest[..ROWS * (panel + 1)].split_at_mut(ROWS * panel);
            substitute::<S>(done, left);
            let mut tile =
                less_products::<S>([corner[0], corner[1], corner[2], corner[3]], left, left);
            for j in 0..ROWS {
                is_sound &= tile[j][j].simd_gt(self.diagonal[ROWS * panel + j] * MIN_PIVOT);
                tile[j][j] = one / tile[j][j].sqrt();
                let reciprocal = tile[j][j];
                for entry in &mut tile[j][j + 1..] {
                    *entry *= reciprocal;
                }
                for later in j + 1..ROWS {
                    for i in later..ROWS {
                        tile[later][i] = (-tile[j][i]).mul_add(tile[j][later], tile[later][i]);
                    }
                }
            }
            corner.copy_from_slice(&tile);
        }
        for panel in self.border.chunks_exact_mut(self.order).take(border_panels) {
            substitute::<S>(&self.triangle, panel);
        }
        is_sound
    }
}

/// Replaces each row r of `panel` by L⁻¹ r.
#[inline(always)]
fn substitute<S: Simd>(triangle: &[Column<S>], panel: &mut [Column<S>]) {
    for block in 0..panel.len() / ROWS {
        let (solved, next) = panel.split_at_mut(ROWS * block);
        let (factors, corner) = triangle[panel_start(block)..].split_at(ROWS * block);
        let (next, corner) = (&mut next[..ROWS], &corner[..ROWS]);
        let mut tile = less_products::<S>([next[0], next[1], next[2], next[3]], solved, factors);
        for j in 0..ROWS {
            for k in 0..j {
                let earlier = tile[k];
                for (entry, earlier) in tile[j].iter_mut().zip(earlier) {
                    *entry = (-earlier).mul_add(corner[k][j], *entry);
                }
            }
            for entry in &mut tile[j] {
                *entry *= corner[j][j];
            }
        }
        next.copy_from_slice(&tile);
    }
}

/// `tile` less the dot product of each row of `left` with each row of `right`.
#[inline(always)]
fn less_products<S: Simd>(mut tile: Tile<S>, left: &[Column<S>], right: &[Column<S>]) -> Tile<S> {
    for (left, right) in left.iter().zip(right) {
        for j in 0..ROWS {
            for i in 0..ROWS {
                tile[j][i] = (-left[i]).mul_add(right[j], tile[j][i]);
            }
        }
    }
    tile
}

#[inline(always)]
fn set_lane<S: Simd>(points: &mut [S::f64s; 3], lane: usize, point: [f64; 3]) {
    (points[0][lane], points[1][lane], points[2][lane]) = point.into();
}

#[inline(always)]
fn transform<S: Simd>(matrix: &[[f64; 3]; 3], &[x, y, z]: &[S::f64s; 3]) -> [S::f64s; 3] {
    let mut scaled = [x; 3];
    for (scaled, axis) in scaled.iter_mut().zip(matrix) {
        *scaled = z.mul_add(axis[2], y.mul_add(axis[1], x * axis[0]));
    }
    scaled
}

#[inline(always)]
fn squared_distance<S: Simd>(a: &[S::f64s; 3], b: &[S::f64s; 3]) -> S::f64s {
    let (x, y, z) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    z.mul_add(z, y.mul_add(y, x * x))
}
