//! A worksheet and its shared strings, zipped afresh so that the checksums hold.
#![no_main]

use std::io::{Cursor, Write};

use orelab_fuzz::{Outcome, joined, parts, use_table};
use orelab_table::Table;
use zip::write::SimpleFileOptions;

orelab_fuzz::target!(seeds, attempt);

const FIXED: [(&str, &str); 4] = [
    (
        "_rels/.rels",
        r#"<Relationships><Relationship Id="w" Target="xl/workbook.xml"
        Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>
        </Relationships>"#,
    ),
    (
        "xl/workbook.xml",
        r#"<workbook><sheets><sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>"#,
    ),
    (
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships><Relationship Id="a" Target="worksheets/sheet1.xml"
        Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/>
        </Relationships>"#,
    ),
    (
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
    ),
];

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let sheet = br#"<worksheet><dimension ref="A1:C3"/><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c>
<c r="C1" t="inlineStr"><is><t>day</t></is></c></row>
<row r="2"><c r="A2" t="b"><v>1</v></c><c r="B2"><v>1.234</v></c><c r="C2" s="1"><v>45000</v></c></row>
<row><c t="e"><v>#N/A</v></c><c><v>2</v></c></row></sheetData></worksheet>"#;
    let strings = br#"<sst uniqueCount="2"><si><t>hole</t></si><si><t>Cu</t></si></sst>"#;
    Ok(vec![joined(&[sheet, strings])])
}

fn attempt(input: &[u8]) -> Outcome {
    let fuzzed = ["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"].into_iter().zip(parts(input));
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in fuzzed.chain(FIXED.map(|(name, text)| (name, text.as_bytes()))) {
        let stored =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored)?;
        archive.write_all(content)?;
    }
    use_table(&Table::from_bytes("a.xlsx", archive.finish()?.into_inner())?);
    Ok(())
}
