//! What sets the domains apart: importance, correlations, statistics, histograms and variograms.

use ndarray::{Array1, Array2, Axis};
use orelab_core::Result;
use orelab_core::random::stream;
use orelab_geostat::variography::{Direction, Lags, Tolerance};
use orelab_report::{Colour, Mark, Page, Palette, Plot, Table, central_range};
use orelab_validation::statistics::{Summary, spearman};
use rayon::prelude::*;

use super::{Findings, domain_name};
use crate::block_model::figures::DISTANCE;

/// Histograms and variograms are drawn for this many variables, the most important first.
const FEATURED: usize = 6;
/// Correlations, and each domain's variograms, use a random tenth of the samples, within these bounds.
const DRAWN: [usize; 2] = [3000, 10_000];
const HISTOGRAM_BINS: usize = 30;
const LAGS: usize = 12;
const MIN_PAIRS: u64 = 30;

pub fn add(findings: &Findings, page: &mut Page) -> Result<()> {
    let (samples, importance) = (&findings.samples, &findings.domains.importance);
    let name = |j: &usize| samples.variables[*j].name.as_str();
    let mut ranked: Vec<usize> =
        (0..importance.len()).filter(|&j| !importance[j].is_nan()).collect();
    ranked.sort_by(|&a, &b| importance[b].total_cmp(&importance[a]));
    let numeric: Vec<usize> =
        ranked.iter().copied().filter(|&j| samples.variables[j].levels.is_none()).collect();
    let mut members = vec![Vec::new(); findings.domains.model.domain_count()];
    for (row, label) in findings.domains.labels.iter().enumerate() {
        label.iter().for_each(|&domain| members[domain].push(row));
    }
    let domains = ByDomain { findings, members };

    if !ranked.is_empty() {
        let bars = Mark::bars(ranked.iter().map(name), ranked.iter().map(|&j| importance[j]));
        let mut plots =
            vec![Plot::new("Importance").x("Variance between domains over that within").with(bars)];
        if numeric.len() > 1 {
            let values = samples
                .values
                .select(Axis(0), &some(0..samples.row_count()))
                .select(Axis(1), &numeric);
            let matrix =
                Mark::matrix(numeric.iter().map(name), numeric.iter().map(name), spearman(&values));
            let scale = orelab_report::Axis::new("Correlation").range([-1.0, 1.0]);
            plots.push(
                Plot::new("Spearman correlation")
                    .palette(Palette::Diverging)
                    .colour_bar(scale)
                    .with(matrix),
            );
        }
        page.section("Variables").figures(plots);
    }
    let categorical =
        ranked.iter().filter_map(|&j| Some((j, samples.variables[j].levels.as_ref()?)));
    let shares: Vec<_> = categorical.map(|(j, levels)| domains.shares(j, levels)).collect();
    if !shares.is_empty() {
        page.section("Categories by domain").figures(shares);
    }
    if numeric.is_empty() {
        return Ok(());
    }
    page.section("Statistics by domain").table(domains.statistics(&numeric));
    let featured = &numeric[..numeric.len().min(FEATURED)];
    page.section("Histograms by domain").figures(featured.iter().map(|&j| domains.histograms(j)));
    let directions = directions(findings);
    let pairs = featured.par_iter().flat_map(|&j| directions.par_iter().map(move |it| (j, it)));
    let plots =
        pairs.filter_map(|(j, (title, lags))| domains.variograms(j, title, lags).transpose());
    let plots = plots.collect::<Result<Vec<_>>>()?;
    if !plots.is_empty() {
        page.section("Variograms by domain").figures(plots);
    }
    Ok(())
}

fn some(rows: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let rows: Vec<usize> = rows.into_iter().collect();
    let count = (rows.len() / 10).clamp(DRAWN[0], DRAWN[1]).min(rows.len());
    let picks = rand::seq::index::sample(&mut stream(0, 0), rows.len(), count);
    picks.into_iter().map(|pick| rows[pick]).collect()
}

/// Horizontal lags, and vertical ones in 3-D, each reaching a third of the way across.
fn directions(findings: &Findings) -> Vec<(&'static str, Lags)> {
    let extent = |axis: usize| {
        let [low, high] = central_range(findings.samples.points.column(axis));
        high - low
    };
    let lags = |extent: f64| Lags::new(extent / 3.0 / LAGS as f64, LAGS);
    let mut each = vec![("horizontal", lags(extent(0).hypot(extent(1))))];
    if findings.samples.points.ncols() == 3 && extent(2) > 0.0 {
        let vertical =
            lags(extent(2)).direction(Direction::new(0.0, 90.0).tolerance(Tolerance::Cone(35.0)));
        let level = Direction::new(0.0, 0.0)
            .tolerance(Tolerance::Wedge { horizontal: 90.0, vertical: 10.0 });
        each[0].1.direction = Some(level.vertical_bandwidth(vertical.width));
        each.push(("vertical", vertical));
    }
    each.retain(|(_, lags)| lags.width > 0.0);
    each
}

struct ByDomain<'a> {
    findings: &'a Findings,
    /// The samples of each domain.
    members: Vec<Vec<usize>>,
}

impl ByDomain<'_> {
    fn name(&self, variable: usize) -> &str {
        &self.findings.samples.variables[variable].name
    }

    fn values(&self, variable: usize, rows: &[usize]) -> Array1<f64> {
        rows.iter().map(|&row| self.findings.samples.values[[row, variable]]).collect()
    }

    fn statistics(&self, variables: &[usize]) -> Table {
        let cells: Vec<(usize, usize)> =
            variables.iter().flat_map(|&j| (0..self.members.len()).map(move |k| (j, k))).collect();
        let summaries: Vec<Summary> = cells
            .par_iter()
            .map(|&(j, k)| Summary::of(&self.values(j, &self.members[k])))
            .collect();
        let column = |number: fn(&Summary) -> f64| summaries.iter().map(number);
        Table::new()
            .text("Variable", cells.iter().map(|&(j, k)| if k == 0 { self.name(j) } else { "" }))
            .counts("Domain", cells.iter().map(|&(_, k)| k + 1))
            .counts("Samples", summaries.iter().map(|summary| summary.count))
            .numbers("Mean", column(|s| s.mean))
            .numbers("Standard deviation", column(|s| s.standard_deviation))
            .fixed("CV", column(Summary::coefficient_of_variation), 2)
            .numbers("Minimum", column(|s| s.minimum))
            .numbers("Median", column(|s| s.median))
            .numbers("Maximum", column(|s| s.maximum))
    }

    /// The share of each domain's samples in each level.
    fn shares(&self, variable: usize, levels: &[String]) -> Plot {
        let mut counts = Array2::<f64>::zeros((levels.len(), self.members.len()));
        for (rows, mut counts) in self.members.iter().zip(counts.columns_mut()) {
            let values = self.values(variable, rows);
            values
                .iter()
                .filter(|it| it.is_finite())
                .for_each(|&level| counts[level as usize] += 1.0);
        }
        let shares = (100.0 * &counts / counts.sum_axis(Axis(0))).round();
        Plot::new(self.name(variable))
            .x("Domain")
            .palette(Palette::Blues)
            .colour_bar(orelab_report::Axis::new("Share of the domain (%)").range([0.0, 100.0]))
            .with(Mark::matrix(levels, 1..=self.members.len(), shares))
    }

    fn histograms(&self, variable: usize) -> Plot {
        let [low, high] = central_range(self.findings.samples.values.column(variable));
        let edges = Array1::linspace(
            low,
            if high > low { high } else { low + low.abs() + 1.0 },
            HISTOGRAM_BINS + 1,
        );
        let mark = |(k, rows): (usize, &Vec<usize>)| {
            let mark = Mark::histogram_between(self.values(variable, rows), &edges).outline();
            mark.name(domain_name(k)).colour(Colour::category(k))
        };
        Plot::new(self.name(variable))
            .x(self.name(variable))
            .y("Samples")
            .height(180)
            .with_all(self.members.iter().enumerate().map(mark))
            .note("The lowest and highest 2% of values are not shown.")
    }

    /// `None` if no bin has enough pairs.
    fn variograms(&self, variable: usize, direction: &str, lags: &Lags) -> Result<Option<Plot>> {
        let samples = &self.findings.samples;
        let mut marks = Vec::new();
        for (k, rows) in self.members.iter().enumerate() {
            let rows = some(
                rows.iter().copied().filter(|&row| samples.values[[row, variable]].is_finite()),
            );
            if rows.is_empty() {
                continue;
            }
            let variogram = lags
                .variogram(&samples.points.select(Axis(0), &rows), &self.values(variable, &rows))?;
            let firm = variogram.bins.iter().filter(|bin| bin.pairs >= MIN_PAIRS);
            let (distances, gammas): (Vec<f64>, Vec<f64>) =
                firm.map(|bin| (bin.distance, bin.gamma)).unzip();
            if !gammas.is_empty() {
                let pair = [Mark::line(&distances, &gammas), Mark::points(&distances, &gammas)];
                marks
                    .extend(pair.map(|mark| mark.name(domain_name(k)).colour(Colour::category(k))));
            }
        }
        let from_zero = |label| orelab_report::Axis::new(label).range([0.0, f64::NAN]);
        let plot = Plot::new(format!("{}, {direction}", self.name(variable))).height(180);
        Ok((!marks.is_empty())
            .then(|| plot.x(from_zero(DISTANCE)).y(from_zero("Semivariance")).with_all(marks)))
    }
}
