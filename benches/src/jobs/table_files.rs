use anyhow::Result;
use orelab::table::{Cells, Table, write_table};

use super::{Job, Run};
use crate::inputs::Inputs;
use crate::referee::aside;

pub const JOBS: &[Job] = &[
    Job { name: "table_read", prepare: read },
    Job { name: "table_read_commas", prepare: read },
    Job { name: "table_read_wide", prepare: read },
    Job { name: "table_write", prepare: write },
];

fn read(inputs: &Inputs) -> Result<Run> {
    let path = inputs.path("input.csv");
    Ok(Box::new(move || {
        let table = Table::read(&path)?;
        std::hint::black_box(table.column("name")?.labels()?);
        let columns: Vec<_> = table.columns().skip(1).collect();
        Ok(table.matrix(&columns)?.mean().unwrap_or(f64::NAN))
    }))
}

fn write(inputs: &Inputs) -> Result<Run> {
    let (values, path) = (inputs.matrix("values")?, inputs.path("orelab.csv"));
    let statuses = vec!["ok"; values.nrows()];
    Ok(Box::new(move || {
        let names = ["x", "y", "z", "estimate", "variance", "status"];
        write_table(&path, names, &[Cells::matrix(&values), Cells::text(&statuses)])?;
        aside(|| Ok(Table::read(&path)?.column("estimate")?.numbers()?.iter().sum()))
    }))
}
