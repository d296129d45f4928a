use ndarray::{Array2, Axis};

use super::row_major;
use crate::column::pick;
use crate::{Column, Error, OverlapMerge, Result, Spectra};

/// Picking and joining spectra and bands.
impl Spectra {
    /// The spectra for whose row `keep` is true, in order.
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        self.select(&(0..self.len()).filter(|&row| keep(row)).collect::<Vec<_>>())
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let select = |array: &Array2<f64>| row_major(array.select(Axis(0), rows));
        Self {
            wavelengths: self.wavelengths.clone(),
            values: select(&self.values),
            quantity: self.quantity,
            names: pick(&self.names, rows),
            depths: self.depths.as_ref().map(|depths| pick(depths, rows)),
            usable: self.usable.as_ref().map(|usable| pick(usable, rows)),
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            fwhm: self.fwhm.clone(),
            splices: self.splices.clone(),
            raw_target: self.raw_target.as_ref().map(select),
            white_reference: self.white_reference.as_ref().map(select),
        }
    }

    /// Makes the axis ascend by the rule of [`OverlapMerge`], whose cuts become splices.
    ///
    /// Returns what was done, or `None` if the axis ascended already.
    pub fn merge_overlaps(&mut self) -> Option<OverlapMerge> {
        if self.wavelengths.is_sorted_by(|a, b| a < b) {
            return None;
        }
        let merge = OverlapMerge::of(&self.wavelengths);
        self.keep_bands(&merge.bands);
        self.splices.extend(&merge.cuts);
        self.splices.sort_by(f64::total_cmp);
        self.splices.dedup();
        Some(merge)
    }

    pub(crate) fn keep_bands(&mut self, bands: &[usize]) {
        if bands.iter().copied().eq(0..self.wavelengths.len()) {
            return;
        }
        self.wavelengths = pick(&self.wavelengths, bands);
        self.fwhm = self.fwhm.as_ref().map(|fwhm| pick(fwhm, bands));
        let signals = self.raw_target.iter_mut().chain(&mut self.white_reference);
        for array in signals.chain([&mut self.values]) {
            let shape = (array.nrows(), bands.len());
            *array = Array2::from_shape_fn(shape, |(row, band)| array[[row, bands[band]]]);
        }
    }

    /// Whether `other` has the same wavelengths and quantity.
    pub fn matches(&self, other: &Self) -> bool {
        self.wavelengths == other.wavelengths && self.quantity == other.quantity
    }

    pub(crate) fn require_match(&self, other: &Self) -> Result<()> {
        let mixed = || Error::Mixed { first: self.to_string(), second: other.to_string() };
        if self.matches(other) { Ok(()) } else { Err(mixed()) }
    }

    /// Adds the spectra of `other` after these.
    ///
    /// Metadata that only one side has are missing on the other. Band widths and splices that
    /// differ are dropped.
    ///
    /// # Errors
    /// [`Error::Mixed`] unless the two [match](Self::matches).
    pub fn append(&mut self, other: Self) -> Result<()> {
        self.require_match(&other)?;
        let (rows, more) = (self.len(), other.len());
        let missing = |rows| Array2::from_elem((rows, self.wavelengths.len()), f64::NAN);
        let stack = |top: &mut Array2<f64>, bottom: Array2<f64>| {
            top.append(Axis(0), bottom.view()).expect("both have a column per wavelength");
        };
        let signals = [&mut self.raw_target, &mut self.white_reference];
        for (ours, theirs) in signals.into_iter().zip([other.raw_target, other.white_reference]) {
            if ours.is_some() || theirs.is_some() {
                let theirs = theirs.unwrap_or_else(|| missing(more));
                stack(ours.get_or_insert_with(|| missing(rows)), theirs);
            }
        }
        stack(&mut self.values, other.values);
        self.names.extend(other.names);
        append_optional(&mut self.depths, rows, other.depths, more, f64::NAN);
        append_optional(&mut self.usable, rows, other.usable, more, true);
        for column in other.columns {
            let open = |ours: &Column| ours.name == column.name && ours.len() == rows;
            let index = self.columns.iter().position(open).unwrap_or_else(|| {
                self.columns.push(column.select(&[]));
                self.columns.len() - 1
            });
            self.columns[index].pad(rows);
            self.columns[index].append(column);
        }
        self.columns.iter_mut().for_each(|column| column.pad(rows + more));
        self.fwhm.take_if(|fwhm| Some(&*fwhm) != other.fwhm.as_ref());
        if self.splices != other.splices {
            self.splices.clear();
        }
        Ok(())
    }

    /// Makes room for up to `rows` more spectra, in memory that is quick to fill.
    #[cfg(feature = "files")]
    pub(crate) fn reserve(&mut self, rows: usize) {
        const MOST_VALUES: usize = 1 << 22;
        let signals = self.raw_target.iter_mut().chain(&mut self.white_reference);
        for array in signals.chain([&mut self.values]) {
            let more = rows.saturating_mul(array.ncols()).min(MOST_VALUES);
            let mut roomy = Vec::with_capacity(array.len() + more);
            orelab_memory::prefer_huge_pages(roomy.spare_capacity_mut());
            roomy.extend(array.iter());
            *array = Array2::from_shape_vec(array.dim(), roomy).expect("the same values");
        }
    }
}

fn append_optional<T: Copy>(
    ours: &mut Option<Vec<T>>,
    rows: usize,
    theirs: Option<Vec<T>>,
    more: usize,
    missing: T,
) {
    if ours.is_some() || theirs.is_some() {
        let theirs = theirs.unwrap_or_else(|| vec![missing; more]);
        ours.get_or_insert_with(|| vec![missing; rows]).extend(theirs);
    }
}
