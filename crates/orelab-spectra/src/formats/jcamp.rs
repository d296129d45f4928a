//! JCAMP-DX (McDonald and Wilks 1988): labelled records, in one block or several.

use super::labels::{self, ValueLabel};
use super::text::{Line, Text, number};
use super::{in_order, name_of, require_present, single};
use crate::spectra::folded;
use crate::{Error, Quantity, Result, Spectra};

/// The most points in one file. A few bytes of compressed data can claim any number.
const MAX_POINTS: usize = 20_000_000;

/// Labels that describe the layout of the numbers, and are not kept as metadata.
const LAYOUT: &str = "title jcampdx xydata xypoints xunits xfactor yfactor firstx lastx firsty \
    deltax minx maxx miny maxy npoints";

/// `##LABEL= value`, and the lines up to the next label.
struct Record<'a> {
    line: usize,
    label: &'a str,
    /// The label without case, spaces or punctuation, which the standard ignores.
    key: String,
    value: &'a str,
    body: Vec<Line<'a>>,
}

pub fn read(text: &Text) -> Result<Vec<Spectra>> {
    let (mut sets, mut block) = (Vec::new(), Vec::<Record>::new());
    let (mut open_blocks, mut room) = (0_usize, MAX_POINTS);
    for (line, content) in text.lines() {
        let comment = content.as_bytes().array_windows().position(|pair| pair == b"$$");
        let content = content[..comment.unwrap_or(content.len())].trim_ascii_end();
        let Some((label, value)) = content.strip_prefix("##").and_then(|rest| rest.split_once('='))
        else {
            if let Some(record) = block.last_mut().filter(|_| !content.is_empty()) {
                record.body.push((line, content));
            }
            continue;
        };
        let key = if label.starts_with('$') { label.to_owned() } else { folded(label) };
        if key == "title" || key == "end" {
            open_blocks =
                if key == "end" { open_blocks.saturating_sub(1) } else { open_blocks + 1 };
            if let Some(set) = (Block { text, records: std::mem::take(&mut block) }).read(room)? {
                room = room.saturating_sub(set.wavelengths.len());
                sets.push(set);
            }
        }
        block.push(Record {
            line,
            label: label.trim(),
            key,
            value: value.trim(),
            body: Vec::new(),
        });
    }
    if open_blocks > 0 {
        return Err(text.error(None, "a block has no ##END=: is the file cut short?"));
    }
    if sets.is_empty() {
        return Err(text.error(None, "there is no ##XYDATA= or ##XYPOINTS= to read"));
    }
    Ok(sets)
}

struct Block<'a> {
    text: &'a Text<'a>,
    records: Vec<Record<'a>>,
}

impl Block<'_> {
    fn get(&self, key: &str) -> Option<&Record<'_>> {
        self.records.iter().find(|record| record.key == key)
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        let parse = |record: &Record| {
            let fault = || format!("##{}= holds {:?}, not a number", record.label, record.value);
            let value = number(record.value).filter(|value| value.is_finite());
            value.ok_or_else(|| self.text.error(record.line, fault()))
        };
        self.get(key).map(parse).transpose()
    }

    fn required(&self, key: &str) -> Result<f64> {
        let missing = || self.text.error(None, format!("##{}= is missing", key.to_uppercase()));
        self.number(key)?.ok_or_else(missing)
    }

    fn read(&self, room: usize) -> Result<Option<Spectra>> {
        let Some(data) = self.get("xydata").or(self.get("xypoints")) else { return Ok(None) };
        let (positions, mut values) = if data.value.contains("++") {
            self.even_points(data, room)?
        } else {
            self.pairs(data)?
        };
        let claimed = self.number("npoints")?.unwrap_or(0.0) as u64;
        require_present(self.text.path, "points", claimed, values.len() as u64)?;
        let factor = self.number("yfactor")?.unwrap_or(1.0);
        values.iter_mut().for_each(|value| *value *= factor);

        let value_of = |key| self.get(key).map_or("", |record| record.value);
        let unit = labels::axis_unit(value_of("xunits")).ok_or_else(|| {
            let found = value_of("xunits");
            self.text
                .error(None, format!("##XUNITS= is {found:?}, not nanometers, micrometers or 1/cm"))
        })?;
        // An FTIR axis may start at 0 per centimetre, which has no wavelength.
        let (wavelengths, values) = (positions.into_iter().zip(values))
            .filter(|&(position, _)| position != 0.0)
            .map(|(position, value)| (unit.to_nanometres(position), value))
            .unzip();
        let mut label = ValueLabel::parse(value_of("yunits"));
        let plain_reflectance = ["", "reflectance"].contains(&folded(value_of("yunits")).as_str());
        if label.quantity == Quantity::Unstated && !plain_reflectance {
            label.quantity = Quantity::Other;
        }
        let name = match value_of("title") {
            "" => name_of(self.text.path),
            title => title.to_owned(),
        };
        let fields = (self.records.iter())
            .filter(|record| !LAYOUT.split(' ').any(|key| key == record.key))
            .map(|record| (record.label, record.value));
        Ok(Some(in_order(label.apply(single(self.text.path, name, wavelengths, values, fields)?))))
    }

    /// `(XY..XY)`
    fn pairs(&self, data: &Record) -> Result<(Vec<f64>, Vec<f64>)> {
        let factor = self.number("xfactor")?.unwrap_or(1.0);
        let claimed = self.number("npoints")?.unwrap_or(f64::INFINITY);
        let (mut positions, mut values) = (Vec::new(), Vec::new());
        for &(line, content) in &data.body {
            let cells = content.split([',', ';', ' ', '\t']).filter(|cell| !cell.is_empty());
            let mut cells =
                cells.map(|cell| if cell == "?" { Some(f64::NAN) } else { number(cell) });
            while let Some(position) = cells.next() {
                let (position, value) = (position.zip(cells.next().flatten()))
                    .ok_or_else(|| self.text.error(line, "expected pairs of numbers"))?;
                positions.push(position * factor);
                values.push(value);
            }
            if values.len() as f64 > claimed {
                return Err(self.text.error(line, TOO_MANY));
            }
        }
        Ok((positions, values))
    }

    /// `(X++(Y..Y))`: each line is a position, then values at even steps from it.
    fn even_points(&self, data: &Record, room: usize) -> Result<(Vec<f64>, Vec<f64>)> {
        let (first, last) = (self.required("firstx")?, self.required("lastx")?);
        let count = self.required("npoints")? as usize;
        if count > room {
            let what = format!("the count of points in {}", self.text.path.display());
            let (size, limit) =
                ((count as u64).saturating_add((MAX_POINTS - room) as u64), MAX_POINTS as u64);
            return Err(Error::TooLarge { what, size, limit, advice: "check ##NPOINTS=" });
        }
        let mut ordinates = Ordinates { values: Vec::new(), difference: None, most: count };
        for &(line, content) in &data.body {
            ordinates.read_line(content).map_err(|reason| self.text.error(line, reason))?;
        }
        let step = (last - first) / (count.max(2) - 1) as f64;
        let positions = (0..ordinates.values.len()).map(|index| first + step * index as f64);
        Ok((positions.collect(), ordinates.values))
    }
}

const TOO_MANY: &str = "there are more points than ##NPOINTS= states (are commas decimal marks?)";

/// Decodes plain and compressed values (the standard's AFFN, PAC, SQZ, DIF and DUP forms).
struct Ordinates {
    values: Vec<f64>,
    /// The last step, while the values are given as differences.
    difference: Option<f64>,
    most: usize,
}

#[derive(Clone, Copy)]
enum Token {
    Value(f64),
    Difference(f64),
    Repeat(usize),
}

impl Ordinates {
    fn read_line(&mut self, line: &str) -> Result<(), &'static str> {
        // With blanks between the numbers, a comma inside one can only be its decimal mark.
        let has_decimal_commas =
            line.contains([' ', '\t']) && !line.contains('.') && !line.contains(", ");
        let line = if has_decimal_commas { &line.replace(',', ".") } else { line };
        let mut tokens = tokens(line)?.into_iter().skip(1);
        // After a line that ends in a difference, the next repeats the last value as a check.
        if self.difference.take().is_some() {
            match (tokens.next(), self.values.last()) {
                (Some(Token::Value(check)), Some(last)) if (check - last).abs() < 0.5 => {}
                _ if self.values.len() == self.most => return Ok(()),
                _ => {
                    return Err(
                        "its first value is not the last of the line before: data are lost",
                    );
                }
            }
        }
        for token in tokens {
            let count = match token {
                Token::Repeat(count) => count - 1,
                Token::Value(_) | Token::Difference(_) => 1,
            };
            if count > self.most - self.values.len() {
                return Err(TOO_MANY);
            }
            match token {
                Token::Value(value) => {
                    self.difference = None;
                    self.values.push(value);
                    continue;
                }
                Token::Difference(step) => self.difference = Some(step),
                Token::Repeat(_) => {}
            }
            let last = *self.values.last().ok_or("a difference comes before any value")?;
            let step = self.difference.unwrap_or(0.0);
            self.values.extend((1..=count).map(|times| last + step * times as f64));
        }
        Ok(())
    }
}

fn tokens(mut line: &str) -> Result<Vec<Token>, &'static str> {
    const FAULT: &str = "expected numbers, plain or compressed";
    let digits = |text: &str| text.bytes().take_while(|b| b.is_ascii_digit() || *b == b'.').count();
    let mut tokens = Vec::new();
    loop {
        line = line.trim_start_matches([' ', '\t', ',', ';']);
        let Some(lead) = line.bytes().next() else { return Ok(tokens) };
        let mut length = 1 + digits(line.get(1..).ok_or(FAULT)?);
        // A letter stands for the sign and first digit of a value, a difference or a count.
        let spelled = |sign: f64, digit: u8| {
            number(&format!("{digit}{}", &line[1..length])).map(|size| sign * size).ok_or(FAULT)
        };
        tokens.push(match lead {
            b'?' => Token::Value(f64::NAN),
            b'@'..=b'I' => Token::Value(spelled(1.0, lead - b'@')?),
            b'a'..=b'i' => Token::Value(spelled(-1.0, lead - b'a' + 1)?),
            b'%' => Token::Difference(0.0),
            b'J'..=b'R' => Token::Difference(spelled(1.0, lead - b'J' + 1)?),
            b'j'..=b'r' => Token::Difference(spelled(-1.0, lead - b'j' + 1)?),
            b'S'..=b'Z' => Token::Repeat((spelled(1.0, lead - b'S' + 1)? as usize).max(1)),
            b's' => Token::Repeat((spelled(1.0, 9)? as usize).max(1)),
            _ => {
                // An exponent has a sign; a bare `E` is the squeezed digit 5.
                if let [b'E' | b'e', b'+' | b'-', ..] = line.as_bytes()[length..] {
                    length += 2 + digits(&line[length + 2..]);
                }
                Token::Value(number(&line[..length]).ok_or(FAULT)?)
            }
        });
        line = &line[length..];
    }
}
