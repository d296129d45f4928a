use ndarray::array;
use orelab_table::Table;

use super::*;

fn read(reader: SampleReader, text: &str, names: &[&str]) -> Result<Samples, String> {
    let table = Table::from_bytes("a.csv", text).unwrap();
    reader.read(&table, names).map_err(|error| error.to_string())
}

const MIXED: &str = "hole,x,y,z,Cu,Ni,rock
b,0,0,9,1,2,HF
B,0,0,8,<0.2,,hf
A,5,5,9,-99,-,
A,5,,8,3,4,CM
A,5,5,7,5,6,
";

#[test]
fn rows_are_kept_apart_and_counted() {
    let samples = read(SampleReader::new(), MIXED, &["cu", "ni"]).unwrap();
    assert_eq!(samples.values, array![[1.0, 2.0], [5.0, 6.0]]);
    assert_eq!(samples.unvalued_points, array![[0.0, 0.0, 8.0], [5.0, 5.0, 9.0]]);
    assert_eq!(samples.training().unwrap().groups(), Some(&[1, 0][..]));
    assert_eq!(
        samples.notes(),
        [
            "samples: 2 in 3-D, holes: 2",
            "rows left out for lack of a value: 2",
            "rows left out for lack of a coordinate: 1",
            "Cu: 1 coded as missing, 1 below detection",
        ]
    );
}

#[test]
fn partial_rows_and_categories_are_read_on_request() {
    let reader = SampleReader::new().keep_partial_rows().allow_categories([]);
    let samples = read(reader, MIXED, &["ni", "rock"]).unwrap();
    assert_eq!((&samples.rows[..], samples.hole_numbers()), (&[0, 1, 4][..], Some(&[1, 1, 0][..])));
    assert_eq!(samples.variables[1].levels.as_deref().unwrap(), ["CM", "HF"]);
    assert_eq!(
        format!("{:?}", samples.values.flatten().to_vec()),
        "[2.0, 1.0, NaN, 1.0, 6.0, NaN]"
    );
}

#[test]
fn empty_z_and_hole_columns_count_as_absent() {
    let samples = read(SampleReader::new(), "hole,x,y,z,v\n,1,2,,3\n,4,5,,6\n", &["v"]).unwrap();
    assert_eq!((samples.points, samples.holes), (array![[1.0, 2.0], [4.0, 5.0]], None));
}

#[test]
fn tables_that_would_mislead_are_refused() {
    for (text, reason) in [
        ("hole,x,y,z,from,v\nA,1,2,3,0,1\nA,1,2,3,5,2\nB,2,2,3,0,1\n", "orelab composite"),
        ("hole,x,y,v\nA,1,2,3\n,4,5,6\n", "line 3, column hole: the hole has no name"),
        ("x,y,v\n1,2,-99\n", "no row has its coordinates and a value of v"),
        ("x,y,v\n1,2,3\n1,3,high\n", "line 3, column v"),
        ("a,y,v\n1,2,3\n", "--columns x=NAME"),
    ] {
        let message = read(SampleReader::new(), text, &["v"]).unwrap_err();
        assert!(message.contains(reason), "{message}");
    }
}
