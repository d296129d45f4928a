//! The page that a geologist judges domains by.

mod maps;
mod variables;

use orelab_geostat::domaining::{Domains, Method};
use orelab_report::{Colour, Mark, Page, Plot, Table};

use super::{Findings, Indices};
use crate::Error;

impl Findings {
    /// The report: scores, maps beside k-means, validity indices, and each domain's statistics,
    /// histograms and variograms.
    ///
    /// # Errors
    /// If the values are too large in magnitude for variograms.
    pub fn report(&self, title: &str) -> Result<Page, Error> {
        let mut page = Page::new(title);
        self.summary(&mut page);
        maps::add(self, &mut page);
        self.choice(&mut page);
        variables::add(self, &mut page)?;
        Ok(page)
    }

    fn summary(&self, page: &mut Page) {
        let both = [&self.domains, &self.baseline];
        page.section("Summary").list(self.notes()).table(
            Table::new()
                .text("Method", both.map(method_name))
                .counts("Domains", both.map(|domains| domains.model.domain_count()))
                .fixed("Contiguity", both.map(|domains| domains.contiguity), 3)
                .fixed("Variance explained", both.map(|domains| domains.explained), 3)
                .highlight(0),
        );
        page.text(
            "Contiguity is the share of a sample's ten nearest neighbours that lie in its own domain. \
             Variance explained is the share of the normal scores' variance that lies between the \
             domains. k-means ignores position, so it explains the most and is the least contiguous.",
        );
    }

    fn choice(&self, page: &mut Page) {
        let parameters = self.domains.model.parameters();
        if self.indices.len() < 2 {
            return;
        }
        let is_contiguous = parameters.method == Method::Contiguous;
        page.section("Number of domains").text(match (parameters.domains, is_contiguous) {
            (Some(_), _) => "The number was given. The indices show how others compare.",
            (None, false) => "The number with the highest Caliński-Harabasz index was chosen.",
            (None, true) => {
                "The gain ratio is what the last domain adds to the fit, over the most that any \
                 further one would. The fewest domains with nearly the highest ratio were chosen. \
                 Below about 3 no number stands out, and the choice is yours. The usual indices \
                 lean towards few domains."
            }
        });
        let counts: Vec<f64> = self.indices.iter().map(|indices| indices.domains as f64).collect();
        let plot = |title: &str, label: &str, scores: Vec<f64>| {
            Plot::new(title)
                .x("Number of domains")
                .y(label)
                .height(160)
                .with(Mark::vertical(self.domains.model.domain_count() as f64).colour(Colour::GREY))
                .with(Mark::line(&counts, &scores).colour(Colour::BLACK))
                .with(Mark::points(&counts, &scores).colour(Colour::BLACK))
        };
        let each = |index: fn(&Indices) -> f64| self.indices.iter().map(index).collect();
        let gains = self.domains.candidates.iter().map(|candidate| candidate.score).collect();
        let gains = is_contiguous.then(|| plot("Gain ratio", "Higher is better", gains));
        page.figures(gains.into_iter().chain([
            plot("Caliński-Harabasz index", "Higher is better", each(|i| i.calinski_harabasz)),
            plot("Silhouette", "Higher is better", each(|i| i.silhouette)),
            plot("Davies-Bouldin index", "Lower is better", each(|i| i.davies_bouldin)),
        ]));
    }
}

fn method_name(domains: &Domains) -> &'static str {
    match domains.model.parameters().method {
        Method::Paper => "Geostatistical spectral clustering",
        Method::Spectral => "Local spectral clustering",
        Method::KMeans => "k-means",
        _ => "Contiguous domains",
    }
}

fn domain_name(domain: usize) -> String {
    format!("Domain {}", domain + 1)
}
