//! Delimited text, gzip, GSLIB and ENVI plots, with their numbers and assay codes.
#![no_main]

use orelab_fuzz::{Folder, Outcome, texts, use_table};
use orelab_table::{Cells, Table, write_table};

orelab_fuzz::target!(seeds, |input| Ok(
    Table::from_bytes("a.csv", input).map(|table| use_table(&table))?
));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let mut seeds = texts(&[
        "Batch 1\n\nHole;From;To;Cu\n;m;m;%\nA;0;1,5;<0,01\nA;1,5;1.002,5;BDL\nB;0;2;-99\nTotal;;;3\n",
        "Sample,Au,Fe\nMETHOD,FA50,XRF\nUNITS,ppm,%\nLOD,0.01,0.1\nS1,ND,10%\nS2,-5555,>70\n",
        "Samples\n3\nx\ny\nAu ppm\n1 2 -0.01\n3 4 1e21\n5 6 1.5D+01\n",
        "ENVI ASCII Plot File\nColumn 1: Wavelength\nColumn 2: a~~1\n400 0.5\n410 0.6\n",
        "# x y z\r\n1 2 \"3\"\r\n# remark\r\n4 5 −6\r\n",
    ])?;
    let folder = Folder::empty();
    for name in ["a.csv", "a.tsv", "a.csv.gz"] {
        let holes = ["=1+1", "a \"b\",\nc", "é"];
        let columns = [Cells::text(&holes), Cells::numbers(&[0.1, f64::NAN, -1e30])];
        write_table(folder.path(name), ["hole", "Cu"], &columns)?;
        seeds.push(folder.gather(&[name])?);
    }
    Ok(seeds)
}
