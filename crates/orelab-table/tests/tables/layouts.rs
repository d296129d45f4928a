use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use orelab_table::{Note, Table};

use crate::{numbers, refusal, table};

const CLEAN: &str = "hole,x,cu\n007,1200.5,0.25\nB2,-3,1.5\nB3,4,2\n";

#[track_caller]
fn assert_clean(content: impl Into<Vec<u8>>) -> Table {
    let table = table(content);
    assert_eq!(table.names(), ["hole", "x", "cu"]);
    let columns: Vec<_> = table.columns().collect();
    assert_eq!(columns[0].labels().unwrap(), ["007", "B2", "B3"]);
    let expected = ndarray::array![[1200.5, 0.25], [-3.0, 1.5], [4.0, 2.0]];
    assert_eq!(table.complete_matrix(&columns[1..]).unwrap(), expected);
    table
}

#[test]
fn any_separator_line_end_and_title_give_the_same_table() {
    for separator in [",", ", ", ";", "\t", "|", "   "] {
        for mark in [".", ","].into_iter().filter(|mark| !separator.contains(mark)) {
            let saved = CLEAN.replace(',', separator).replace('.', mark);
            for title in ["", "Assays of 2024\n\n", "# a, b, c\n", "Checked by A, B, and C\n"] {
                for line_end in ["\n", "\r\n", "\r", "\n\n"] {
                    let content = format!("{title}{saved}").replace('\n', line_end);
                    println!("{content:?}");
                    assert_clean(content.trim_end());
                    assert_clean(content);
                }
            }
        }
    }
}

#[test]
fn spreadsheet_habits_give_the_same_table() {
    assert_clean(format!("Project,Hill 7,\n,,\n{CLEAN},,\n"));
    assert_clean(format!("sep=,\n{CLEAN}"));
    assert_clean(CLEAN.replace('\n', ",,\n"));
    assert_clean(CLEAN.replace("1200.5", "\"1,200.5\"").replace("-3", "−3"));
    assert_clean("hole,x,cu\n\"007\",\"1.200,5\",\"0,25\"\nB2,-3,\"1,5\"\nB3,4,2");
    assert_clean("# hole x cu\n007 1200.5 0.25\nB2 -3 1.5\nB3 4 2\n");
}

#[test]
fn lines_that_are_not_data_are_left_out_and_counted() {
    let cases = [
        (CLEAN.replacen('\n', "\n,m,%\n", 1), 2),
        (CLEAN.replacen('\n', "\n,-,-\n", 1), 2),
        (CLEAN.replace("B2", "hole,x,cu\nB2"), 3),
        (CLEAN.replace("B2", "# checked\nB2"), 3),
        (format!("{CLEAN}Total,1201.5,3.75\n"), 5),
        (format!("{CLEAN}\nExported on 3 May"), 6),
    ];
    for (content, line) in cases {
        assert_eq!(assert_clean(content).notes(), [Note::SkippedLines { count: 1, line }]);
    }
    assert_eq!(table("hole,x,cu\n#1,1,2\n#2,1,2\n").row_count(), 2);
    assert_eq!(table("hole,x,cu\nA,-,-\nB,1,2\nC,1,2\n").row_count(), 3);
}

#[test]
fn marks_utf16_gzip_and_gslib_are_read() {
    assert_clean(format!("\u{feff}{CLEAN}"));
    let marked = format!("\u{feff}{CLEAN}");
    assert_clean(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_clean(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(CLEAN.as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    assert!(refusal(&packed[..packed.len() - 9], "x").starts_with("cannot read t.csv"));
    assert_clean(packed);
    let gslib = assert_clean("Three samples\n3\nhole\nx\ncu\n007 1200.5 .25\nB2 -3 1.5\nB3 4 2\n");
    assert_eq!((gslib.titles(), gslib.line(0)), (&["Three samples".to_owned()][..], 6));
}

#[cfg(feature = "xlsx")]
#[test]
fn a_workbook_is_read_past_its_cover_sheet() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tables/assays.xlsx");
    let first = assert_clean(std::fs::read(path).unwrap());
    assert_eq!((first.line(0), first.notes()), (5, &[Note::Sheet { name: "Assays".into() }][..]));
    let other = Table::read(format!("{path}#mixed")).unwrap();
    assert_eq!(other.column("cu").unwrap().numbers().unwrap(), [1.234, 0.5]);
    assert!(Table::read(format!("{path}#none")).unwrap_err().to_string().contains("\"Assays\""));
}

#[test]
fn a_row_of_numbers_is_a_header_only_if_it_runs_like_wavelengths() {
    let bare = table("350,0\t45,2\n351,0\t45,3\n");
    assert!(!bare.has_header());
    assert_eq!(bare.column_at(1).unwrap().numbers().unwrap(), [45.2, 45.3]);
    assert!(table("400,410,420,430,440\n.1,.2,.1,.2,.3\n").has_header());
    assert!(!table("400,.1,.2,.1,.2\n410,.1,.2,.1,.2\n").has_header());
    assert_eq!(table(",400,410\nA,.1,.2\n").names(), ["column 1", "400", "410"]);
    assert_eq!(numbers("x\n1,5\n2,5\n", "x"), [1.5, 2.5]);
}

#[test]
fn rows_that_do_not_fit_are_named() {
    assert!(refusal(format!("{CLEAN}B4,5,1,5\n"), "x").contains("line 5: 4 cells under 3"));
    assert!(refusal("x,y,cu\n1,5,2,5,3,5\n2,5,2,5,3,5\n", "x").contains("line 2: 6 cells"));
    assert!(refusal("x y z\n1 2 3\n1 3\n1 2 3\n", "x").contains("line 3: 2 cells under 3"));
    assert!(refusal(format!("{CLEAN}B4,5"), "x").contains("cut short"));
    assert_eq!(table(format!("{CLEAN}B4,5\n")).notes(), [Note::ShortRows { count: 1, line: 5 }]);
    assert!(refusal("\n\n", "x").contains("empty"));
    assert!(refusal([0, 1, 2, 3], "x").contains("not a text table"));
}

#[test]
fn a_header_may_be_longer_than_every_row() {
    let short = table("name,a,b,note\nA,1,2\nB,3,4\n");
    assert_eq!(short.column("note").unwrap().labels().unwrap(), ["", ""]);
}

#[test]
fn quotes_keep_lines_and_cells_apart_across_segments() {
    let rows = (0..40_000).map(|row| format!("\"a\n\"\"b\"\",\n\",5\" core,{row}\n"));
    let table = table(format!("note,size,n\n{}", rows.collect::<String>()));
    assert!(table.lines().eq((0..40_000).map(|row| 2 + 3 * row)));
    assert!(table.column("note").unwrap().texts().all(|text| text == "a\n\"b\","));
    assert!(table.column("size").unwrap().texts().all(|text| text == "5\" core"));
    assert!(
        table.column("n").unwrap().numbers().unwrap().into_iter().eq((0..40_000).map(f64::from))
    );
}

#[test]
fn a_legacy_encoding_spoils_only_the_labels_that_it_touches() {
    let table = table(b"rock,x\nGn\xe9iss,1\n");
    assert_eq!(table.column("x").unwrap().numbers().unwrap(), [1.0]);
    assert!(table.column("rock").unwrap().labels().unwrap_err().to_string().contains("UTF-8"));
}

#[test]
fn numbers_inside_remarks_do_not_make_spaces_the_separator() {
    let remarks = "hole,line,detail\nA,4,\"on line 2, 0.00 away\"\nB,5,\"on line 3, 1.25 away\"\n";
    assert_eq!(numbers(remarks, "line"), [4.0, 5.0]);
    assert_eq!(numbers("Survey,May,north\n1,5 2,5\n3,5 4,5\n", "column 2"), [2.5, 4.5]);
}
