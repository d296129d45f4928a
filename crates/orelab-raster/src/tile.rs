use std::ops::Range;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// A rectangle of pixels. Rows count down from the top and columns from the left, both from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    /// The first row.
    pub row: usize,
    /// The first column.
    pub column: usize,
    /// Rows.
    pub height: usize,
    /// Columns.
    pub width: usize,
}

impl Window {
    /// How many pixels it holds.
    pub fn pixel_count(&self) -> usize {
        self.height * self.width
    }

    /// The image row and column of each pixel, in the order of a tile's rows.
    pub fn pixels(self) -> impl Iterator<Item = (usize, usize)> {
        self.rows().flat_map(move |row| self.columns().map(move |column| (row, column)))
    }

    /// Its pixels among every `step`-th of every `step`-th row of the image: the `[row, column]` of
    /// each in the image so thinned, and its row in a tile of this window.
    pub fn thinned(self, step: usize) -> impl Iterator<Item = ([usize; 2], usize)> {
        let step = step.max(1);
        let multiples = move |all: Range<usize>| all.start.div_ceil(step)..all.end.div_ceil(step);
        multiples(self.rows()).flat_map(move |down| {
            let start = (down * step - self.row) * self.width;
            let pixel = move |across| ([down, across], start + across * step - self.column);
            multiples(self.columns()).map(pixel)
        })
    }

    pub(crate) fn rows(self) -> Range<usize> {
        self.row..self.row + self.height
    }

    pub(crate) fn columns(self) -> Range<usize> {
        self.column..self.column + self.width
    }

    /// The part that lies in `other` too.
    pub(crate) fn within(self, other: Self) -> Self {
        let (row, column) = (self.row.max(other.row), self.column.max(other.column));
        let height = self.rows().end.min(other.rows().end).saturating_sub(row);
        let width = self.columns().end.min(other.columns().end).saturating_sub(column);
        Self { row, column, height, width }
    }

    /// The cells that it touches of a grid laid from the image's corner, in reading order.
    pub(crate) fn cells(self, [height, width]: [usize; 2]) -> impl Iterator<Item = Self> {
        let across = self.column / width..self.columns().end.div_ceil(width);
        (self.row / height..self.rows().end.div_ceil(height)).flat_map(move |down| {
            let cell =
                move |across| Self { row: down * height, column: across * width, height, width };
            across.clone().map(cell)
        })
    }

    /// Runs of about `pixels` pixels: whole rows, or equal parts of one row.
    pub(crate) fn split(self, pixels: usize) -> impl Iterator<Item = Self> {
        let parts = (self.width / pixels).max(1);
        let shape = [(pixels / self.width).max(1), self.width.div_ceil(parts)];
        Self { row: 0, column: 0, ..self }.cells(shape).map(move |cell| {
            Self { row: self.row + cell.row, column: self.column + cell.column, ..cell }
                .within(self)
        })
    }
}

/// The pixels of one window.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// Where they lie in the image.
    pub window: Window,
    /// A row per pixel, in reading order, and a column per band, in standard layout.
    /// No-data and bad bands are NaN.
    pub values: Array2<f64>,
    /// The class of each pixel, for a Landsat scene. Only fill is already NaN in `values`.
    pub quality: Option<Vec<Quality>>,
}

/// What a Landsat scene's `QA_PIXEL` band says of a pixel. Where several apply, the first holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Quality {
    /// Outside the scene.
    Fill,
    /// Cloud, or the margin around it.
    Cloud,
    /// Thin high cloud.
    Cirrus,
    /// In a cloud's shadow.
    Shadow,
    /// Snow or ice.
    Snow,
    /// Open water.
    Water,
    /// Land in clear view.
    Clear,
}

impl Quality {
    /// The class for each value of the low byte of a Collection 2 `QA_PIXEL` value.
    pub(crate) const OF_LOW_BYTE: [Self; 256] = {
        let mut classes = [Self::Clear; 256];
        let mut bits = 0;
        while bits < 256 {
            classes[bits] = match bits {
                _ if bits & 0b0000_0001 != 0 => Self::Fill,
                _ if bits & 0b0000_1010 != 0 => Self::Cloud,
                _ if bits & 0b0000_0100 != 0 => Self::Cirrus,
                _ if bits & 0b0001_0000 != 0 => Self::Shadow,
                _ if bits & 0b0010_0000 != 0 => Self::Snow,
                _ if bits & 0b1000_0000 != 0 => Self::Water,
                _ => Self::Clear,
            };
            bits += 1;
        }
        classes
    };
}
