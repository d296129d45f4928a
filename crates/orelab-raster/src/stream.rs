//! Passing a whole image through a closure.

use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::ArrayViewMut2;
use orelab_core::Monitor;
use rayon::prelude::*;

use crate::block::Block;
use crate::chunks::Expander;
use crate::plane::Plane;
use crate::{Error, Image, Output, Result, StagedImage, Tile, Window};

/// Values in a tile: few enough to stay in a core's own cache.
const TILE_VALUES: usize = 1 << 16;
/// Stored bytes that a block aims for, and that each of its planes should reach to repay a read.
const BLOCK_BYTES: usize = 1 << 20;
const PLANE_BYTES: usize = 1 << 14;
/// Stored bytes past which a block grows no further.
const WIDEST_BLOCK_BYTES: usize = 16 << 20;
/// Stored bytes held by all threads together, unless one block is more.
const BUDGET_BYTES: usize = 192 << 20;

impl Image {
    /// Passes every tile to `work`, on the threads of the current pool, and returns what it gave.
    ///
    /// Tiles cover each pixel once. They, and the order of the results, depend on the file alone,
    /// so a sum over the results is the same on any number of threads.
    ///
    /// # Errors
    /// An error of `work`; or if the file is damaged, or the monitor cancels.
    pub fn scan_tiles<T: Send, E: From<Error> + Send>(
        &self,
        monitor: Monitor<'_>,
        work: impl Fn(&Tile) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        self.stream(monitor, self.bands.len(), |tile, (): &mut ()| work(tile))
    }

    /// As [`scan_tiles`](Self::scan_tiles), writing a new image with this one's georeferencing.
    ///
    /// `work` fills an array with a row per pixel and a column per output band, which starts as
    /// NaN, the output's no-data. The file appears whole or not at all.
    ///
    /// # Errors
    /// Those of [`scan_tiles`](Self::scan_tiles) and [`Output::write`]; or if the output would
    /// replace one of this image's files.
    pub fn map_tiles<T: Send, E: From<Error> + Send>(
        &self,
        output: &Output,
        monitor: Monitor<'_>,
        work: impl Fn(&Tile, ArrayViewMut2<'_, f64>) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let (results, staged) = self.stage_tiles(output, monitor, work)?;
        staged.commit()?;
        Ok(results)
    }

    /// As [`map_tiles`](Self::map_tiles), but the file appears only when it is committed, so the
    /// results can still reject it.
    ///
    /// # Errors
    /// As [`map_tiles`](Self::map_tiles).
    pub fn stage_tiles<T: Send, E: From<Error> + Send>(
        &self,
        output: &Output,
        monitor: Monitor<'_>,
        work: impl Fn(&Tile, ArrayViewMut2<'_, f64>) -> Result<T, E> + Sync,
    ) -> Result<(Vec<T>, StagedImage), E> {
        let writer = output.start(self.window(), self.georeference(), &self.files)?;
        let bands = output.bands().len();
        let widest = bands.max(self.bands.len());
        let results = self.stream(monitor, widest, |tile, buffers: &mut (Vec<f64>, Vec<u8>)| {
            let (mapped, bytes) = buffers;
            let pixels = tile.window.pixel_count();
            mapped.clear();
            mapped.resize(pixels * bands, f64::NAN);
            let view = ArrayViewMut2::from_shape((pixels, bands), mapped).expect("sized above");
            let result = work(tile, view)?;
            writer.write(tile.window, mapped, bytes)?;
            Ok::<T, E>(result)
        })?;
        Ok((results, writer))
    }

    /// The windows that are loaded at once, which follow the file's strips or tiles.
    pub(crate) fn blocks(&self, window: Window) -> impl Iterator<Item = Window> {
        window.cells(self.block_shape()).map(move |cell| cell.within(window))
    }

    fn block_shape(&self) -> [usize; 2] {
        let [height, width] = self.planes[0].grain();
        let grain_bytes = height * width * self.pixel_bytes();
        let across = (WIDEST_BLOCK_BYTES / grain_bytes).clamp(1, self.width.div_ceil(width));
        let wanted = (PLANE_BYTES * self.planes.len()).clamp(BLOCK_BYTES, WIDEST_BLOCK_BYTES);
        [height * (wanted / (across * grain_bytes)).max(1), width * across]
    }

    fn pixel_bytes(&self) -> usize {
        self.planes.iter().chain(&self.quality).chain(&self.mask).map(Plane::pixel_bytes).sum()
    }

    fn stream<S: Default, T: Send, E: From<Error> + Send>(
        &self,
        monitor: Monitor<'_>,
        bands: usize,
        work: impl Fn(&Tile, &mut S) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let task = monitor.task("pixels", self.window().pixel_count());
        let tile_pixels = (TILE_VALUES / bands).clamp(256, 8192);
        let blocks: Vec<_> = self.blocks(self.window()).collect();
        let block_bytes = blocks[0].pixel_count() * self.pixel_bytes();
        let loaders = (BUDGET_BYTES / block_bytes).clamp(1, rayon::current_num_threads());

        let process =
            |(block, expander): &mut (Block, Expander), window: Window| -> Result<Vec<T>, E> {
                block.load(self, window, expander)?;
                // A thread with no block of its own helps with another's tiles.
                let tiles = window.split(tile_pixels).collect::<Vec<_>>().into_par_iter();
                let process_tile = |(tile, state): &mut (Tile, S), window| {
                    block.decode(self, window, tile);
                    let result = work(tile, state)?;
                    task.advance(window.pixel_count()).map_err(Error::from)?;
                    Ok(result)
                };
                tiles.map_init(Default::default, process_tile).collect()
            };
        let next = AtomicUsize::new(0);
        let load_until_done = |_| {
            let (mut buffers, mut done) = (Default::default(), Vec::new());
            while let Some(&window) = blocks.get(next.fetch_add(1, Ordering::Relaxed)) {
                let stop_the_others = |_: &E| next.store(blocks.len(), Ordering::Relaxed);
                done.push((window, process(&mut buffers, window).inspect_err(stop_the_others)?));
            }
            Ok(done)
        };
        let done: Vec<_> =
            (0..loaders).into_par_iter().map(load_until_done).collect::<Result<_, E>>()?;
        let mut done: Vec<_> = done.into_iter().flatten().collect();
        done.sort_unstable_by_key(|(window, _)| (window.row, window.column));
        Ok(done.into_iter().flat_map(|(_, results)| results).collect())
    }
}
