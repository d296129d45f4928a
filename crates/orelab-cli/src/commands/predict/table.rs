//! A model of named columns or wavelengths.

use std::path::Path;

use orelab::spectra::{self, Spectra};
use orelab::table::{Cells, Reader, Table, TableWriter};
use orelab::workflows::tabular::{Answers, TableModel, identifying_columns};
use orelab::workflows::tally::Tally;

use super::Args;
use crate::context::{Context, protect_inputs};

pub fn predict(model: &TableModel, args: &Args, context: &Context) -> anyhow::Result<()> {
    let mut output = Output { model, path: &args.output, writer: None, tally: Tally::default() };
    if model.wavelengths().is_none() || args.inputs.iter().all(spectra::is_table) {
        protect_inputs(&args.output, args.inputs.iter().map(|i| Reader::file_of(i.as_ref())))?;
        let tables = args
            .inputs
            .iter()
            .map(|input| args.layout.reader().read(input))
            .collect::<Result<Vec<_>, _>>()?;
        let has_columns = |table: &Table| model.features().iter().all(|f| table.find(f).is_some());
        if model.wavelengths().is_none() || tables.iter().all(has_columns) {
            from_tables(&tables, &mut output, args, context)?;
        } else {
            // Spectra may be on other bands than the model's, or run down columns.
            for table in tables {
                let read = args.spectra.reader().read_table(&table)?;
                read.notes.iter().for_each(|note| context.note(note));
                read.sets.into_iter().try_for_each(|set| output.add_spectra(set))?;
            }
        }
    } else {
        let files =
            args.spectra.for_each_chunk(&args.inputs, context, |set| output.add_spectra(set))?;
        protect_inputs(&args.output, files)?;
    }
    context.note(format_args!("{}: {}", args.output.display(), output.tally));
    Ok(output.writer.ok_or_else(|| anyhow::anyhow!("there is nothing to predict"))?.finish()?)
}

fn from_tables(
    tables: &[Table],
    output: &mut Output<'_>,
    args: &Args,
    context: &Context,
) -> anyhow::Result<()> {
    let model = output.model;
    let is_target = |name: &str| model.targets().iter().any(|t| t.eq_ignore_ascii_case(name));
    let in_all = |name: &str| tables.iter().all(|table| table.find(name).is_some());
    let names = tables.iter().take(1).flat_map(identifying_columns).map(|column| column.name());
    let names: Vec<&str> = names.filter(|name| !is_target(name) && in_all(name)).collect();
    for table in tables {
        table.notes().iter().for_each(|note| context.note(note));
        let answers = model.predict_table(table, args.spectra.unit)?;
        answers
            .repairs
            .iter()
            .for_each(|(name, repairs)| context.note(format!("{name}: {repairs}")));
        let identifiers = names.iter().filter_map(|name| table.find(name)).map(Cells::copy);
        output.write(&names, identifiers.collect(), &answers)?;
    }
    Ok(())
}

/// Opened on the first answers, since only they show whether the model gives variances.
struct Output<'a> {
    model: &'a TableModel,
    path: &'a Path,
    writer: Option<TableWriter>,
    tally: Tally,
}

impl Output<'_> {
    fn add_spectra(&mut self, spectra: Spectra) -> anyhow::Result<()> {
        let names = spectra.names().to_vec();
        self.write(&["name"], vec![Cells::text(&names)], &self.model.predict_spectra(spectra)?)
    }

    fn write<'c>(
        &mut self,
        names: &[&str],
        mut cells: Vec<Cells<'c>>,
        answers: &'c Answers,
    ) -> anyhow::Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            unopened => {
                let own = self.model.column_names(answers);
                let header = names.iter().copied().chain(own.iter().map(String::as_str));
                unopened.insert(TableWriter::create(self.path, header)?)
            }
        };
        self.tally.extend(answers.prediction.statuses.iter().map(|status| status.as_str()));
        cells.extend(answers.cells());
        Ok(writer.write(&cells)?)
    }
}
