//! SVG text, and how much room words take.

use std::fmt::{self, Write};

use base64::Engine;

use crate::Colour;

pub const FONT: f64 = 12.0;
pub const TITLE_FONT: f64 = 14.0;
pub const LINE: f64 = 16.0;

/// A rectangle in pixels, which count from the top left.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn between([x0, x1]: [f64; 2], [y0, y1]: [f64; 2]) -> Self {
        Self { left: x0.min(x1), top: y0.min(y1), width: (x1 - x0).abs(), height: (y1 - y0).abs() }
    }

    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub fn centre(self) -> [f64; 2] {
        [self.left + self.width / 2.0, self.top + self.height / 2.0]
    }

    pub fn holds(self, [x, y]: [f64; 2]) -> bool {
        (self.left..=self.right()).contains(&x) && (self.top..=self.bottom()).contains(&y)
    }

    pub fn meets(self, other: Self) -> bool {
        self.left < other.right()
            && other.left < self.right()
            && self.top < other.bottom()
            && other.top < self.bottom()
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, width, height] = [self.left, self.top, self.width, self.height].map(Px);
        write!(f, r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }
}

/// A length to a tenth of a pixel.
#[derive(Clone, Copy)]
pub struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", (self.0 * 10.0).round() / 10.0 + 0.0)
    }
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// The elements of a figure so far.
#[derive(Default)]
pub struct Svg(String);

impl Svg {
    /// Lets `write!` add markup. Writing to a string cannot fail.
    pub fn write_fmt(&mut self, markup: fmt::Arguments<'_>) {
        _ = self.0.write_fmt(markup);
    }

    /// A line of text, centred in height on `y`.
    pub fn text(&mut self, [x, y]: [f64; 2], anchor: Anchor, style: &str, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        let (x, y) = (Px(x), Px(y + 0.35 * FONT));
        write!(self, r#"<text x="{x}" y="{y}"{anchor}{style}>{}</text>"#, escape(text));
    }

    /// A line of text that reads upward.
    pub fn upright_text(&mut self, at: [f64; 2], anchor: Anchor, text: &str) {
        self.text(
            at,
            anchor,
            &format!(r#" transform="rotate(-90 {} {})""#, Px(at[0]), Px(at[1])),
            text,
        );
    }

    pub fn rule(&mut self, [x0, y0]: [f64; 2], [x1, y1]: [f64; 2], colour: Colour) {
        let [x0, y0, x1, y1] = [x0, y0, x1, y1].map(Px);
        write!(self, r#"<path d="M{x0} {y0}L{x1} {y1}" stroke="{colour}"/>"#);
    }

    pub fn fill(&mut self, rect: Rect, colour: Colour, style: &str) {
        write!(self, r#"<rect {rect} fill="{colour}"{style}/>"#);
    }

    /// Stretches rows of `columns` pixels over `rect`.
    pub fn image(&mut self, rect: Rect, columns: usize, pixels: &[Option<Colour>]) {
        let Some(png) =
            crate::picture::encode(pixels.len() / columns, columns, pixels.iter().copied())
        else {
            return;
        };
        let data = base64::prelude::BASE64_STANDARD.encode(png);
        let style = r#"preserveAspectRatio="none" style="image-rendering:pixelated""#;
        write!(self, r#"<image {rect} {style} href="data:image/png;base64,{data}"/>"#);
    }

    /// Shows only what `draw` puts inside `rect`. This needs no id that figures could clash over.
    pub fn clipped(&mut self, rect: Rect, draw: impl FnOnce(&mut Self)) {
        let [x, y, width, height] = [rect.left, rect.top, rect.width, rect.height].map(Px);
        write!(self, r#"<svg {rect} viewBox="{x} {y} {width} {height}">"#);
        draw(self);
        write!(self, "</svg>");
    }

    pub fn finish(self, title: &str, width: f64, height: f64) -> String {
        let (width, height, title, ink) =
            (width.ceil(), height.ceil(), escape(title), Colour::BLACK);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{title}" font-family="Helvetica, Arial, sans-serif" font-size="{FONT}" fill="{ink}"><rect width="100%" height="100%" fill="#fff"/>{}</svg>"##,
            self.0
        )
    }
}

fn escape(text: &str) -> String {
    let forbidden_in_xml = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    maud::html! { (text.replace(forbidden_in_xml, " ")) }.into_string()
}

/// A little more than the width of `text` in Helvetica, since the reader's font is not known.
pub fn text_width(text: &str) -> f64 {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | ' ' => 0.3,
        'f' | 't' | 'r' | '(' | ')' | '-' | '/' => 0.38,
        'm' | 'w' | 'M' | 'W' | '%' => 0.95,
        'A'..='Z' | '&' => 0.78,
        '@' | '…' | '—' => 1.05,
        '\0'..='\u{24f}' | '−' | '–' => 0.6,
        _ => 1.05,
    };
    FONT * text.chars().map(ems).sum::<f64>()
}

/// `text`, cut short with an ellipsis if it is wider than `room`.
pub fn shorten(text: &str, room: f64) -> String {
    if text_width(text) <= room {
        return text.into();
    }
    let mut used = text_width("…");
    let fits = |c: &char| {
        used += text_width(c.encode_utf8(&mut [0; 4]));
        used <= room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// `text` broken at spaces into at most `most` lines no wider than `room`.
pub fn wrap(text: &str, room: f64, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let is_last = lines.len() == most;
        match lines.last_mut() {
            Some(line)
                if is_last || text_width(line) + text_width(" ") + text_width(word) <= room =>
            {
                line.extend([" ", word]);
            }
            _ => lines.push(word.into()),
        }
    }
    lines.iter().map(|line| shorten(line, room)).collect()
}
