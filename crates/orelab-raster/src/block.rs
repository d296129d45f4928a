//! The stored bytes of one window, and their decoding into tiles.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use ndarray::Array2;
use orelab_envi::ByteOrder;

use crate::chunks::Expander;
use crate::image::Channel;
use crate::{Image, Quality, Result, Tile, Window};

/// Pixels turned from bands into spectra at a time, so that eight bands stay in the first cache.
const RUN: usize = 256;

/// One thread's loaded window.
#[derive(Default)]
pub struct Block {
    window: Window,
    planes: Vec<Vec<u8>>,
    quality: Vec<u8>,
    mask: Vec<u8>,
}

impl Block {
    pub fn load(&mut self, image: &Image, window: Window, expander: &mut Expander) -> Result<()> {
        self.window = window;
        self.planes.resize_with(image.planes.len(), Vec::new);
        let planes = image.planes.iter().zip(&mut self.planes);
        let planes = planes.chain(image.quality.iter().zip([&mut self.quality]));
        for (plane, bytes) in planes.chain(image.mask.iter().zip([&mut self.mask])) {
            plane.load(window, bytes, expander)?;
        }
        Ok(())
    }

    /// Decodes a part of the loaded window, reusing the tile's memory.
    pub fn decode(&self, image: &Image, window: Window, tile: &mut Tile) {
        let (pixels, bands) = (window.pixel_count(), image.channels.len());
        let (mut values, _) = std::mem::take(&mut tile.values).into_raw_vec_and_offset();
        values.resize(pixels * bands, 0.0);
        let left = window.column - self.window.column;
        let rows = window.row - self.window.row..;

        let (mut runs, level) = (Runs([[0.0; RUN]; 8]), Level::new());
        for (row, values) in rows.clone().zip(values.chunks_mut(window.width * bands)) {
            if image.planes[0].is_interleaved() {
                self.decode_spectra(image, row * self.window.width + left, values);
                continue;
            }
            for (column, values) in (left..).step_by(RUN).zip(values.chunks_mut(RUN * bands)) {
                // Last first, so that what a short group spoils is written afterwards.
                for (group, channels) in image.channels.chunks(8).enumerate().rev() {
                    for (channel, run) in channels.iter().zip(&mut runs.0) {
                        self.decode_run(
                            image,
                            channel,
                            row,
                            column,
                            &mut run[..values.len() / bands],
                        );
                    }
                    let values = &mut values[group * 8..];
                    dispatch!(level, simd => transpose(simd, &runs, channels.len(), values, bands));
                }
            }
        }

        if let Some(plane) = &image.mask {
            let (pixel, size) = (plane.pixel_bytes(), plane.data_type.size());
            for (row, values) in rows.clone().zip(values.chunks_mut(window.width * bands)) {
                let flags = self.mask[(row * self.window.width + left) * pixel..].chunks(pixel);
                for (spectrum, flag) in values.chunks_mut(bands).zip(flags) {
                    if flag[pixel - size..].iter().all(|&byte| byte == 0) {
                        spectrum.fill(f64::NAN);
                    }
                }
            }
        }
        tile.quality = image.quality.as_ref().map(|plane| {
            let low = usize::from(plane.byte_order == ByteOrder::Big);
            let mut classes = Vec::with_capacity(pixels);
            for row in rows.take(window.height) {
                let stored = &self.quality.as_chunks::<2>().0[row * self.window.width + left..];
                let class = |bits: &[u8; 2]| Quality::OF_LOW_BYTE[usize::from(bits[low])];
                classes.extend(stored[..window.width].iter().map(class));
            }
            let mut done = 0;
            for same in classes.chunk_by(|&a, &b| (a == Quality::Fill) == (b == Quality::Fill)) {
                if same[0] == Quality::Fill {
                    values[done * bands..][..same.len() * bands].fill(f64::NAN);
                }
                done += same.len();
            }
            classes
        });
        tile.window = window;
        tile.values = Array2::from_shape_vec((pixels, bands), values).expect("sized above");
    }

    /// Consecutive pixels of the one interleaved plane.
    fn decode_spectra(&self, image: &Image, first: usize, values: &mut [f64]) {
        let (plane, channels) = (&image.planes[0], &image.channels);
        let (decoder, stored) = (plane.decoder(), &self.planes[0][first * plane.pixel_bytes()..]);
        if channels.iter().map(|channel| channel.index).eq(0..plane.bands) {
            decoder.decode(stored, values);
        } else {
            let mut all = vec![0.0; plane.bands];
            let spectra = values.chunks_mut(channels.len());
            for (spectrum, stored) in spectra.zip(stored.chunks(plane.pixel_bytes())) {
                decoder.decode(stored, &mut all);
                for (value, channel) in spectrum.iter_mut().zip(channels) {
                    *value = all[channel.index];
                }
            }
        }
        if channels.iter().any(Channel::rescales) {
            let (gains, offsets): (Vec<_>, Vec<_>) =
                channels.iter().map(|c| (c.gain, c.offset)).unzip();
            for spectrum in values.chunks_mut(channels.len()) {
                for ((value, gain), offset) in spectrum.iter_mut().zip(&gains).zip(&offsets) {
                    *value = *value * gain + offset;
                }
            }
        }
    }

    /// Consecutive pixels of one band.
    fn decode_run(
        &self,
        image: &Image,
        channel: &Channel,
        row: usize,
        column: usize,
        run: &mut [f64],
    ) {
        let plane = &image.planes[channel.plane];
        let first = (row * plane.bands + channel.index) * self.window.width + column;
        plane.decoder().decode(&self.planes[channel.plane][first * plane.data_type.size()..], run);
        if channel.rescales() {
            let Channel { gain, offset, .. } = *channel;
            run.iter_mut().for_each(|value| *value = *value * gain + offset);
        }
    }
}

/// Eight bands of consecutive pixels.
#[repr(align(64))]
struct Runs([[f64; RUN]; 8]);

/// Writes the first `count` runs side by side at the start of each `stride` of `values`.
///
/// With fewer than eight, the values that follow each pixel's are spoilt.
#[simd]
fn transpose<S: Simd>(simd: S, runs: &Runs, count: usize, values: &mut [f64], stride: usize) {
    let mut first = 0;
    while first < RUN && (first + 7) * stride + 8 <= values.len() {
        let mut rows = [f64x8::splat(simd, 0.0); 8];
        for (row, run) in rows.iter_mut().zip(&runs.0) {
            *row = f64x8::from_slice(simd, &run[first..first + 8]);
        }
        // Three perfect shuffles turn eight rows into eight columns.
        for _ in 0..3 {
            let before = rows;
            for pair in 0..4 {
                (rows[2 * pair], rows[2 * pair + 1]) = before[pair].interleave(before[pair + 4]);
            }
        }
        for (pixel, row) in (first..).zip(rows) {
            row.store_slice(&mut values[pixel * stride..][..8]);
        }
        first += 8;
    }
    for (pixel, spectrum) in values.chunks_mut(stride).enumerate().skip(first) {
        spectrum.iter_mut().zip(&runs.0[..count]).for_each(|(value, run)| *value = run[pixel]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_transposed_at_every_level() {
        let runs = Runs(std::array::from_fn(|band| {
            std::array::from_fn(|pixel| (pixel * 8 + band) as f64)
        }));
        for level in [Level::new(), Level::baseline()] {
            for (bands, pixels) in [(1, 30), (7, RUN), (8, 19), (8, RUN)] {
                let mut values = vec![0.0; bands * pixels];
                dispatch!(level, simd => transpose(simd, &runs, bands, &mut values, bands));
                let expected = (0..values.len()).map(|index| runs.0[index % bands][index / bands]);
                assert!(values.iter().copied().eq(expected));
            }
        }
    }
}
