use std::path::PathBuf;

use orelab::geostat::domaining::{Domaining, Method};
use orelab::workflows::domaining::{Findings, Study};

use crate::context::{BadUsage, Context, protect_inputs};
use crate::samples_input::SamplesInput;

/// Group samples into domains that are alike in their values and together in space
///
/// Writes domains.csv (the input rows and a `domain` column), report.html, and domains.orelab,
/// with which `orelab predict` assigns new samples and blocks. Domains count from 1, in ascending
/// order of their mean of the first variable.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab domain composites.csv --values Fe,SiO2,Lito -o domains
  orelab krige domains/domains.csv --value FE --domain-column domain --blocks 25,25,10 -o fe.csv")]
pub struct Args {
    /// The variables. A column of text holds categories
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', required = true)]
    values: Vec<String>,
    /// Further variables whose numbers are codes of categories
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    categories: Vec<String>,
    /// The number of domains [default: chosen from the samples]
    #[arg(long, value_name = "K")]
    domains: Option<usize>,
    /// The greatest number of domains to compare
    #[arg(long, value_name = "K", default_value_t = 8)]
    max_domains: usize,
    /// The share of a sample's neighbours wanted in its own domain: more gives tidier domains, and
    /// less more homogeneous ones [default: noise removed, then towards 0.88]
    #[arg(long, value_name = "0..1")]
    contiguity: Option<f64>,
    /// How the domains are found
    #[arg(long, value_enum, default_value_t = MethodName::Contiguous)]
    method: MethodName,
    /// The folder to write
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    input: SamplesInput,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// Local means, refined by each sample's values and neighbours
    Contiguous,
    /// Geostatistical spectral clustering, as published
    Paper,
    /// The same with local bandwidths, in linear time
    Spectral,
    /// The values alone
    Kmeans,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        for name in Findings::FILES {
            protect_inputs(&self.output.join(name), [self.input.file()])?;
        }
        let method = match self.method {
            MethodName::Contiguous => Method::Contiguous,
            MethodName::Paper => Method::Paper,
            MethodName::Spectral => Method::Spectral,
            MethodName::Kmeans => Method::KMeans,
        };
        if self.contiguity.is_some() && method != Method::Contiguous {
            return Err(BadUsage("--contiguity applies only to the default method".into()).into());
        }
        let is_code =
            |name: &String| self.categories.iter().any(|code| code.eq_ignore_ascii_case(name));
        let mut names = self.values;
        names.retain(|name| !is_code(name));
        let codes = names.len()..names.len() + self.categories.len();
        names.extend(self.categories);
        let mut settings =
            Domaining::new().method(method).candidates(self.max_domains).categorical(codes);
        (settings.domains, settings.contiguity, settings.seed) =
            (self.domains, self.contiguity, context.seed);

        let (table, reader) = (self.input.table(context)?, self.input.reader());
        let study = context.with_progress(|monitor| {
            Study::new(settings).reader(reader).run(&table, &names, monitor)
        })?;
        study.notes().iter().for_each(|note| context.note(note));
        let file = self.input.file().file_name().unwrap_or_default();
        Ok(study.write(&table, &format!("Domains of {}", file.display()), &self.output)?)
    }
}
