//! Data sets of The Spectral Geologist, as HyLogger core scanners write them.
//!
//! The `.tsg` file is text in `[sections]`. The `.bip` file is two planes of `samples` by `bands`
//! floats: reflectance, then each sample's scalars in the slots that `[band headers]` names.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use orelab_envi::{ByteOrder, DataType, Decoder};
use rayon::prelude::*;

use super::stored::{Matrix, Part, Stored};
use super::text::{Text, number};
use super::{Opened, in_order, io_error, labels, malformed, require_present, sibling};
use crate::{AxisUnit, Column, Quantity, Reader, Result, Spectra};

/// The scalar that is 1 on rock and 0 elsewhere.
const MASK: &str = "Final Mask";
/// Scalars whose slots hold bit patterns and not numbers.
const OPAQUE: [&str; 2] = ["Flags", "Date"];

/// Scalars are gathered from this many samples at a time.
const SCALAR_ROWS: usize = 64;

struct Dataset {
    reflectance: Matrix,
    slots: Matrix,
    wavelengths: Vec<f64>,
    scalars: Vec<Scalar>,
    keeps_scalars: bool,
    /// The `.tsg` text, and where each sample's line is in it.
    header: String,
    samples: Vec<Range<usize>>,
}

struct Scalar {
    name: String,
    slot: usize,
    /// For a class scalar, the name of each index.
    classes: Option<HashMap<u32, String>>,
}

/// The lines of each section.
struct Sections<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Sections<'a> {
    fn new(text: &'a Text) -> Self {
        let mut sections = HashMap::<_, Vec<_>>::new();
        let mut current = sections.entry("").or_default();
        for (_, line) in text.lines() {
            match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(name) => current = sections.entry(name).or_default(),
                None => current.push(line),
            }
        }
        Self(sections)
    }

    fn lines(&self, section: &str) -> &[&'a str] {
        self.0.get(section).map_or(&[], Vec::as_slice)
    }

    fn value(&self, section: &str, key: &str) -> Option<&'a str> {
        let mut pairs = self.lines(section).iter().filter_map(|line| line.split_once('='));
        pairs.find(|pair| pair.0.trim() == key).map(|pair| pair.1.trim())
    }

    /// The `index:text` lines of a section.
    fn numbered(&self, section: &str) -> impl Iterator<Item = (u32, &'a str)> + use<'a, '_> {
        let pairs = self.lines(section).iter().filter_map(|line| line.split_once(':'));
        pairs.filter_map(|(index, rest)| Some((index.parse().ok()?, rest)))
    }

    fn wavelengths(&self, bands: usize) -> Option<Vec<f64>> {
        let mut words = self.lines("wavelength specs").first()?.split_whitespace();
        let (first, last) = (number(words.next()?)?, number(words.next()?)?);
        let unit = words.next().map_or(Some(AxisUnit::Nanometres), labels::axis_unit)?;
        let step = (last - first) / (bands.max(2) - 1) as f64;
        Some((0..bands).map(|band| unit.to_nanometres(first + step * band as f64)).collect())
    }

    /// Each `slot:name;min;max;kind;class;...`, where kind 2 may name a `[class n]` table.
    fn scalars(&self, bands: usize) -> Vec<Scalar> {
        let scalars = self.numbered("band headers").map(|(slot, description)| {
            let fields: Vec<&str> = description.split(';').collect();
            let classes = match fields[..] {
                [_, _, _, "2", class, ..] if class != "-1" => {
                    let names = self.numbered(&format!("class {class}"));
                    Some(names.map(|(index, name)| (index, name.to_owned())).collect())
                }
                _ => None,
            };
            Scalar { name: fields[0].trim().to_owned(), slot: slot as usize, classes }
        });
        scalars.filter(|scalar| scalar.slot < bands && !OPAQUE.contains(&&*scalar.name)).collect()
    }
}

pub fn open(path: &Path, reader: &Reader) -> Result<Opened> {
    let text = Text::read(path)?;
    let sections = Sections::new(&text);
    let lacks = |what: &str| malformed(path, format!("it has no valid {what}: is it cut short?"));
    let extent = |key| {
        let count = sections.value("dimensions", key).and_then(|count| count.parse::<u32>().ok());
        count.filter(|&count| count > 0).ok_or_else(|| lacks(&format!("`{key}` in [dimensions]")))
    };
    let (rows, bands) = (extent("samples")? as usize, extent("bands")? as usize);
    if let Some(other) = sections.value("structure", "datatype").filter(|&kind| kind != "float") {
        return Err(malformed(path, format!("its datatype is {other}, and only float is read")));
    }
    let offset = sections.value("structure", "dataheader").and_then(number).unwrap_or(0.0) as u64;

    let bip = sibling(path, "bip").ok_or_else(|| {
        malformed(path, "its spectra are in a .bip file of the same name: put that beside it")
    })?;
    let plane = (rows as u64 * bands as u64).saturating_mul(4);
    let (size, needed) = (
        bip.metadata().map_err(io_error(&bip))?.len(),
        plane.saturating_mul(2).saturating_add(offset),
    );
    require_present(&bip, "bytes", needed, size)?;

    let start = |line| text.offset_of(line);
    let samples =
        sections.numbered("sample headers").map(|(_, line)| start(line)..start(line) + line.len());
    let samples: Vec<_> = samples.collect();
    require_present(path, "sample headers", rows as u64, samples.len() as u64)?;
    if samples.len() > rows {
        return Err(malformed(
            path,
            format!("it has {} sample headers for {rows} samples", samples.len()),
        ));
    }
    let wavelengths = sections.wavelengths(bands).ok_or_else(|| lacks("[wavelength specs]"))?;
    let mut scalars = sections.scalars(bands);
    scalars.retain(|scalar| !reader.skip_scalars || scalar.name == MASK);

    let decoder = Decoder::new(DataType::F32, ByteOrder::Little);
    let matrix = |offset| Matrix { path: bip.clone(), offset, width: bands, decoder };
    let dataset = Dataset {
        reflectance: matrix(offset),
        slots: matrix(offset + plane),
        wavelengths,
        scalars,
        keeps_scalars: !reader.skip_scalars,
        header: text.content,
        samples,
    };
    let parts = vec![Part::Stored(Box::new(dataset), 0..rows)];
    Ok(Opened { parts, companions: vec![path.to_owned(), bip], repairs: Vec::new() })
}

impl Stored for Dataset {
    fn read(&self, rows: Range<usize>) -> Result<Spectra> {
        let values = self.reflectance.read(rows.clone())?;
        let samples =
            self.samples[rows.clone()].par_iter().map(|line| sample(&self.header[line.clone()]));
        let (names, (depths, holes)): (Vec<_>, (Vec<_>, Vec<_>)) = samples.unzip();
        let spectra = Spectra::named(self.wavelengths.clone(), values, names)
            .map_err(|error| malformed(&self.reflectance.path, error))?;

        let scalars = self.read_scalars(rows)?;
        let mask = self.scalars.iter().position(|scalar| scalar.name == MASK);
        let usable = mask.map(|mask| scalars[mask].iter().map(|&flag| flag != 0.0).collect());
        let mut columns = Vec::new();
        if holes.iter().any(|hole| !hole.is_empty()) {
            columns.push(Column::of_text("hole", holes));
        }
        if self.keeps_scalars {
            columns.par_extend(
                self.scalars.par_iter().zip(scalars).map(|(scalar, cells)| scalar.column(cells)),
            );
        }
        let depths = Some(depths).filter(|depths| depths.iter().any(|depth| !depth.is_nan()));
        Ok(in_order(Spectra {
            quantity: Quantity::Reflectance,
            depths,
            usable,
            columns,
            ..spectra
        }))
    }
}

impl Dataset {
    /// The cells of each scalar.
    fn read_scalars(&self, rows: Range<usize>) -> Result<Vec<Vec<f64>>> {
        let width = self.slots.width;
        let mut columns: Vec<_> = self.scalars.iter().map(|_| vec![0.0; rows.len()]).collect();
        let mut blocks: Vec<Vec<&mut [f64]>> = Vec::new();
        for column in &mut columns {
            blocks.resize_with(rows.len().div_ceil(SCALAR_ROWS), Vec::new);
            blocks
                .iter_mut()
                .zip(column.chunks_mut(SCALAR_ROWS))
                .for_each(|(block, cells)| block.push(cells));
        }
        blocks.into_par_iter().enumerate().try_for_each_init(
            || (self.slots.cursor(), Vec::new()),
            |(cursor, slots), (index, block)| {
                slots.resize(block[0].len() * width, 0.0);
                cursor.read((rows.start + index * SCALAR_ROWS) as u64 * width as u64, slots)?;
                for (cells, scalar) in block.into_iter().zip(&self.scalars) {
                    for (cell, sample) in cells.iter_mut().zip(slots.chunks_exact(width)) {
                        *cell = sample[scalar.slot];
                    }
                }
                Ok::<_, crate::Error>(())
            },
        )?;
        Ok(columns)
    }
}

impl Scalar {
    fn column(&self, cells: Vec<f64>) -> Column {
        let Some(classes) = &self.classes else { return Column::of_numbers(&self.name, cells) };
        let class = |index: f64| classes.get(&(index as u32)).filter(|_| index >= 0.0).cloned();
        Column::of_text(
            &self.name,
            cells.into_iter().map(|index| class(index).unwrap_or_default()).collect(),
        )
    }
}

/// The name, depth and hole in `name  T=0001 L=1 P=1 D=0.5 H=hole`.
fn sample(line: &str) -> (String, (f64, String)) {
    let (mut name, mut depth, mut hole) = (line, f64::NAN, "");
    // From the right, since names and holes may hold blanks.
    while let Some((before, value)) = name.rsplit_once('=')
        && let Some((before, key)) = before.rsplit_once(' ')
    {
        match key {
            "D" => depth = number(value.trim()).unwrap_or(f64::NAN),
            "H" => hole = value.trim(),
            _ => {}
        }
        name = before;
    }
    (name.trim().to_owned(), (depth, hole.to_owned()))
}
