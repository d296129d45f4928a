//! Tables in the ways that people save them, and the laws of reading and writing.

mod certificates;
mod laws;
mod layouts;
mod outputs;
mod values;

use orelab_table::Table;

fn table(content: impl Into<Vec<u8>>) -> Table {
    Table::from_bytes("t.csv", content).unwrap()
}

fn numbers(content: &str, column: &str) -> Vec<f64> {
    table(content).column(column).unwrap().numbers().unwrap()
}

/// The message with which reading a column's numbers fails.
fn refusal(content: impl Into<Vec<u8>>, column: &str) -> String {
    let read =
        Table::from_bytes("t.csv", content).and_then(|table| table.column(column)?.numbers());
    read.unwrap_err().to_string()
}
