//! Real tables.

use orelab::table::Table;

use crate::support::data;

#[test]
#[ignore = "needs the real data"]
fn real_tables_open_with_their_known_shapes() {
    for (file, shape) in [
        ("classic/gslib_cluster.dat", (140, 5)),
        ("classic/gslib_true.dat", (2500, 2)),
        ("classic/meuse.csv", (155, 14)),
        ("calibration/soil_nsw_geeves_391_reflectance.csv.gz", (391, 2156)),
        ("endmembers/minerals_350-2500nm_1nm.csv", (2151, 40)),
        ("drillholes/forrestania/assay.csv", (4074, 53)),
    ] {
        let table = Table::read(data(file)).unwrap();
        assert_eq!((table.row_count(), table.column_count()), shape, "{file}");
        let numeric: Vec<_> = table.columns().filter(|column| column.is_numeric()).collect();
        assert!(table.matrix(&numeric).unwrap().ncols() + 1 >= shape.1, "{file}");
        assert_eq!(table.notes(), [], "{file}");
    }
}
