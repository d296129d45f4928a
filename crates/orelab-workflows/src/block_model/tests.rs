use orelab_core::Regressor;
use orelab_geostat::blocks::{BlockGrid, BlockModel, Density, LengthUnit, Reach};
use orelab_geostat::kriging::Kriging;
use orelab_table::Table;

use super::*;
use crate::samples::SampleReader;

/// Four blocks along the grid's x axis, of which the third is out of reach.
fn written(name: &str, rotation: f64) -> Vec<u8> {
    let table = Table::from_bytes("a.csv", "x,y,z,v\n5,1,1,10\n15,1,1,20\n35,1,1,40\n").unwrap();
    let samples = SampleReader::new().read(&table, &["v"]).unwrap();
    let samples = samples.training().unwrap();
    let grid = BlockGrid::new(&[0.0; 3], [10.0, 2.0, 2.0], [4, 1, 1], rotation).unwrap();
    let density = Density::constant(2.5).unwrap();
    let blocks =
        BlockModel::new(grid).reach(Reach::Within(8.0)).density(density, LengthUnit::Metres);
    let kriging = Kriging::new().variogram("nugget(1)".parse().unwrap()).neighbours(1);
    let model = WithDiagnostics(kriging).train(&samples).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let estimator = NamedModel::new(&model).further_columns(&WithDiagnostics::COLUMNS);
    write_blocks(&path, &blocks, &samples, estimator).unwrap();
    std::fs::read(path).unwrap()
}

fn doubles_after(bytes: &[u8], heading: &str, count: usize) -> Vec<f64> {
    let at = bytes.windows(heading.len()).position(|it| it == heading.as_bytes()).unwrap();
    let doubles = bytes[at + heading.len()..].as_chunks().0;
    doubles[..count].iter().map(|&double| f64::from_be_bytes(double)).collect()
}

#[test]
fn a_table_leaves_clipped_blocks_out() {
    let expected = "x,y,z,estimate,variance,status,slope,efficiency,samples,pass,density\n\
                    5,1,1,10,0,ok,1,1,1,1,2.5\n15,1,1,20,0,ok,1,1,1,1,2.5\n35,1,1,40,0,ok,1,1,1,1,2.5\n";
    assert_eq!(String::from_utf8(written("a.csv", 0.0)).unwrap(), expected);
}

#[test]
fn gslib_holds_the_whole_grid_and_reads_back() {
    let table = Table::from_bytes("a.gslib", written("a.gslib", 0.0)).unwrap();
    let column = |name| table.column(name).unwrap().numbers().unwrap();
    assert_eq!(column("x"), [5.0, 15.0, 25.0, 35.0]);
    assert_eq!(column("estimate"), [10.0, 20.0, -999.0, 40.0]);
    assert_eq!(column("status"), [0.0, 0.0, 9.0, 0.0]);
    assert_eq!(column("density"), [2.5, 2.5, -999.0, 2.5]);
}

#[test]
fn vtk_lists_corners_only_when_the_grid_is_turned() {
    let straight = written("a.vtk", 0.0);
    assert!(
        String::from_utf8_lossy(&straight)
            .contains("DIMENSIONS 5 2 2\nORIGIN 0 0 0\nSPACING 10 2 2\n")
    );
    assert_eq!(doubles_after(&straight, "estimate 1 4 double\n", 2), [10.0, 20.0]);
    assert_eq!(doubles_after(&straight, "status 1 4 double\n", 4), [0.0, 0.0, 9.0, 0.0]);
    let corners = doubles_after(&written("a.vtk", 90.0), "POINTS 20 double\n", 6);
    assert_eq!(corners, [0.0, 0.0, 0.0, 0.0, -10.0, 0.0]);
}

#[test]
fn diagnostics_conform() {
    let kriging = Kriging::new().variogram("nugget(0.01) + spherical(1, 2)".parse().unwrap());
    orelab_core::conformance::check_regressor(&WithDiagnostics(kriging)).unwrap();
}
