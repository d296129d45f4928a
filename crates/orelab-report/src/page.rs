use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Error, Figure, Result, Table};

/// Has the browser itself refuse scripts and requests.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// An HTML page that needs no other file. Its parts appear in the order that they are added.
///
/// Figures are drawn as they are added, so the page does not keep their data.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    sections: Vec<String>,
    body: String,
    fault: Option<Error>,
}

impl Page {
    /// A page with only its title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), sections: Vec::new(), body: String::new(), fault: None }
    }

    /// Starts a section. A page of four or more lists them at its top.
    pub fn section(&mut self, heading: impl AsRef<str>) -> &mut Self {
        self.sections.push(heading.as_ref().into());
        self.push(Ok(html! { h2 id={ "section-" (self.sections.len()) } { (heading.as_ref()) } }))
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.push(Ok(html! { p { (text.as_ref()) } }))
    }

    /// Adds a paragraph that must not be missed, such as a warning.
    pub fn notice(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.push(Ok(html! { p.notice { (text.as_ref()) } }))
    }

    /// Adds a bulleted list.
    pub fn list(&mut self, items: impl IntoIterator<Item: ToString>) -> &mut Self {
        self.push(Ok(html! { ul { @for item in items { li { (item.to_string()) } } } }))
    }

    /// Adds names with their values, such as a run's inputs and settings.
    pub fn facts(
        &mut self,
        facts: impl IntoIterator<Item = (impl ToString, impl ToString)>,
    ) -> &mut Self {
        self.push(Ok(html! {
            dl { @for (name, value) in facts { dt { (name.to_string()) } dd { (value.to_string()) } } }
        }))
    }

    /// Adds a link to a file, with a description after it. `path` is relative to the page and uses
    /// `/`; it is never taken as a web address.
    pub fn link(&mut self, text: &str, path: &str, description: &str) -> &mut Self {
        let target =
            utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_PATHS).to_string();
        self.push(Ok(html! { p { a href=(target) { (text) } @if !description.is_empty() { ": " (description) } } }))
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.push(table.to_markup())
    }

    /// Adds one figure.
    pub fn figure(&mut self, figure: impl Into<Figure>) -> &mut Self {
        self.figures([figure])
    }

    /// Adds figures, as many to a row as fit: two, at their default width.
    pub fn figures(&mut self, figures: impl IntoIterator<Item: Into<Figure>>) -> &mut Self {
        let drawn: Result<Vec<_>> =
            figures.into_iter().map(|figure| figure.into().to_svg()).collect();
        self.push(drawn.map(
            |drawn| html! { div.figures { @for svg in drawn { figure { (PreEscaped(svg)) } } } },
        ))
    }

    /// The text of the HTML file.
    ///
    /// # Errors
    /// That of the first figure or table that could not be drawn.
    pub fn to_html(&self) -> Result<String> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (self.title) }
                    @if self.sections.len() >= 4 {
                        nav { @for (number, heading) in (1..).zip(&self.sections) {
                            a href={ "#section-" (number) } { (heading) }
                        } }
                    }
                    (PreEscaped(&self.body))
                }
            }
        };
        Ok(page.into_string())
    }

    fn push(&mut self, part: Result<Markup>) -> &mut Self {
        match part {
            Ok(markup) => self.body.extend([&markup.into_string(), "\n"]),
            Err(fault) => _ = self.fault.get_or_insert(fault),
        }
        self
    }
}
