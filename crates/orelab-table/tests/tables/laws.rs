use ndarray::Array2;
use orelab_table::{
    AssayRules, Cells, Decimal, Reader, Separator, Table, TableWriter, parse_number, write_table,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::table;

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    })]

    #[test]
    fn what_is_written_reads_back(
        rows in prop::collection::vec(("[-a1=+@'\",;|é]([-a1 =\",;\t\n]{0,4}[a1\"])?", any::<f64>()), 1..8),
    ) {
        let (texts, values): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.csv");
        write_table(&path, ["name", "value"], &[Cells::text(&texts), Cells::numbers(&values)]).unwrap();
        let table = Table::read(&path).unwrap();
        prop_assert_eq!(table.column("name").unwrap().labels().unwrap(), texts);
        prop_assert_eq!(table.column("value").unwrap().numbers().unwrap(), values);
    }

    #[test]
    fn numbers_are_rounded_as_the_standard_library_does(text in "-?[0-9]{0,10}\\.?[0-9]{0,10}") {
        let expected = text.parse().ok().map(f64::to_bits);
        prop_assert_eq!(parse_number(&text, Decimal::Point).map(f64::to_bits), expected);
        prop_assert_eq!(parse_number(&text.replace('.', ","), Decimal::Comma).map(f64::to_bits), expected);
    }

    #[test]
    fn cells_are_parsed_as_single_numbers_are(cell in "-?[0-9]{0,10}[-.,/:eé]?[0-9]{0,10}\\.?") {
        for decimal in [Decimal::Point, Decimal::Comma] {
            let content = format!("name;value\n12345.678901;{cell}\n");
            let reader = Reader::new().separator(Separator::Semicolon).decimal(decimal);
            let table = reader.read_bytes("t.csv", content).unwrap();
            let values = table.column_at(1).unwrap().numbers().ok();
            let expected = parse_number(&cell, decimal).map(f64::to_bits);
            prop_assert_eq!(values.map(|values| values[0].to_bits()), expected);
        }
    }

    #[test]
    fn any_text_is_a_table_of_even_columns_or_an_error(text in "[-x1.,;\t \"#é\r\n\n]{0,40}") {
        if let Ok(table) = Table::from_bytes("t.csv", text) {
            for column in table.columns() {
                prop_assert_eq!(column.texts().count(), table.row_count());
                if let Ok(assays) = column.assays(&AssayRules::default()) {
                    prop_assert_eq!(assays.values.len(), table.row_count());
                }
            }
        }
    }
}

#[test]
fn a_large_table_survives_chunks_threads_and_gzip() {
    let values =
        Array2::from_shape_fn((90_000, 3), |(row, column)| (row as f64).sqrt() - column as f64);
    let folder = tempfile::tempdir().unwrap();
    for (name, threads) in [("a.csv", 1), ("b.tsv.gz", 3)] {
        let path = folder.path().join(name);
        let table =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let mut writer = TableWriter::create(&path, ["a", "b", "c"]).unwrap();
                for chunk in values.axis_chunks_iter(ndarray::Axis(0), 25_000) {
                    writer.write(&[Cells::matrix(chunk)]).unwrap();
                }
                assert!(!path.exists());
                writer.finish().unwrap();
                Table::read(&path).unwrap()
            });
        let columns: Vec<_> = table.columns().collect();
        assert_eq!(table.matrix(&columns).unwrap(), values);
        assert_eq!(table.matrix_transposed(&columns).unwrap(), values.t());
        assert_eq!(table.line(89_999), 90_001);
    }
}

#[test]
fn copied_columns_keep_their_text_but_lose_decimal_commas() {
    let source = table("hole;cu\n007;<0,5\n@B;-1,25\n");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    write_table(&path, source.names(), &source.columns().map(Cells::copy).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "hole,cu\n007,<0.5\n'@B,-1.25\n");
    assert!(
        write_table(&path, ["a", "b"], &[Cells::numbers(&[1.0]), Cells::numbers(&[1.0, 2.0])])
            .is_err()
    );
    assert_eq!(
        Table::read(&path).unwrap().names(),
        source.names(),
        "a failure leaves the old file"
    );
}
