use orelab_drillhole::{Dips, Error, Fault, Import, Imported};
use orelab_table::Table;

fn table(content: &str) -> Table {
    Table::from_bytes("t.csv", content).unwrap()
}

fn faults(imported: &Imported) -> Vec<(Fault, &str, usize)> {
    imported.findings.iter().map(|found| (found.fault, found.hole.as_str(), found.line)).collect()
}

#[test]
fn every_layout_gives_the_same_path() {
    let (collars, assays) =
        (table("hole,x,y,z\nA,10,20,30\n"), table("hole,from,to,cu\nA,0,2,1\nA,2,6,2\n"));
    let surveys = table("hole,depth,azimuth,dip\nA,0,90,-30\n");
    let directed = table("hole,x,y,z,az,dip\nA,10,20,30,90,30\n");
    let carrying =
        table("hole,x,y,z,az,dip,from,to,cu\nA,10,20,30,90,30,0,2,1\nA,10,20,30,90,30,2,6,2\n");
    let desurveyed =
        table("hole,from,to,x,y,z,cu\nA,0,2,10.8660254,20,29.5,1\nA,2,6,13.4641016,20,28,2\n");
    for import in [
        Import::new().collars(&collars).surveys(&surveys).intervals(&assays),
        Import::new().collars(&directed).intervals(&assays),
        Import::new().intervals(&carrying),
        Import::new().intervals(&desurveyed),
    ] {
        let imported = import.read().unwrap();
        let place = imported.drillholes.holes()[0].trajectory.position(10.0);
        approx::assert_abs_diff_eq!(place[..], [18.660254, 20.0, 25.0], epsilon = 1e-6);
        assert_eq!((faults(&imported), imported.drillholes.tables()[0].assays.len()), (vec![], 1));
    }
    assert!(Import::new().intervals(&assays).read().unwrap_err().to_string().contains("--collar"));
}

#[test]
fn mixed_dips_need_a_convention() {
    let both = table("hole,x,y,z,az,dip,from,to,cu\nA,0,0,0,0,90,0,2,1\nB,0,0,0,,-90,0,2,1\n");
    let import = Import::new().intervals(&both);
    assert!(matches!(
        import.read(),
        Err(Error::MixedDips { positive_line: 2, negative_line: 3, .. })
    ));
    for (dips, expected) in [
        (Dips::Down, [-1.0, -1.0]),
        (Dips::PositiveDown, [-1.0, 1.0]),
        (Dips::NegativeDown, [1.0, -1.0]),
    ] {
        let holes = import.clone().dips(dips).read().unwrap().drillholes;
        assert_eq!([0, 1].map(|hole| holes.holes()[hole].trajectory.position(1.0)[2]), expected);
    }
}

#[test]
fn each_fault_is_found_with_its_hole_and_line() {
    let collars = table(
        "hole,x,y,z,depth\nA,500000,7000000,9,30\nB,500050,7000000,9,\nC,7000000,500100,9,\nA,500000,7000000,9,30\n",
    );
    let surveys = table(
        "hole,at,az,dip\nA,0,0,60\nA,20,180,60\nA,10,0,60\nA,10,0,61\nA,25,0,-99\nB,5,0,60\n",
    );
    let assays = table(
        "hole,from,to,cu\nA,0,1,1\nA,0,1,2\nA,0.5,2,3\nA,3,4,1.25\nA,4,5,1.25\nA,5,6,1.25\nA,6,40,1\nA,9,8,1\nb,0,1,1\nD,0,1,1\n",
    );
    let imported =
        Import::new().collars(&collars).surveys(&surveys).intervals(&assays).read().unwrap();
    let expected = [
        (Fault::NoCollar, "D", 11),
        (Fault::ReversedInterval, "A", 9),
        (Fault::ImpossibleSurvey, "A", 6),
        (Fault::FarCollar, "C", 4),
        (Fault::DuplicateCollar, "A", 5),
        (Fault::CopiedGrades, "A", 6),
        (Fault::WildSurvey, "A", 3),
        (Fault::NoSurvey, "C", 4),
        (Fault::DuplicateInterval, "A", 3),
        (Fault::Overlap, "A", 4),
        (Fault::OverlongInterval, "A", 8),
        (Fault::BeyondHole, "A", 8),
        (Fault::DuplicateStation, "A", 5),
        (Fault::UnsortedSurvey, "A", 4),
        (Fault::SurveyBelowCollar, "B", 7),
        (Fault::LetterCase, "B", 10),
        (Fault::NoIntervals, "C", 4),
        (Fault::Gap, "A", 5),
    ];
    assert_eq!(faults(&imported), expected);
}

#[test]
fn columns_are_sorted_into_assays_classes_and_the_rest() {
    let collars = table("hole,x,y,z\n007,0,0,0\n7,5,0,0\n");
    let assays = table(
        "hole,from,to,SampleID,Y,LOI,Rock,Code,Alt,Sample_Au\n007,0,1,11,-2,-2,10,1,si,1\n7,0,1,12,3,1,20,2,cl,2\n",
    );
    let imported =
        Import::new().collars(&collars).intervals(&assays).category("code").read().unwrap();
    let table = &imported.drillholes.tables()[0];
    let firsts: Vec<_> = table.assays.iter().map(|assay| (&*assay.name, assay.values[0])).collect();
    assert_eq!(firsts, [("Y", 1.0), ("LOI", -2.0), ("Sample_Au", 1.0)]);
    assert!(table.categories.iter().map(|class| &class.name).eq(["Rock", "Code", "Alt"]));
    assert_eq!((table.rows[1].hole, imported.ignored), (1, vec!["SampleID".to_owned()]));
}

#[test]
fn excluded_rows_are_unsampled() {
    let collars = table("hole,x,y,z\nA,0,0,0\n");
    let assays = table("hole,from,to,sample,cu\nA,0,1,1,5\nA,1,9,2-ns,5\n,,,STD-NS,7\n");
    let excluding = |rule: &str| {
        Import::new().collars(&collars).intervals(&assays).exclude(rule.parse().unwrap()).read()
    };
    let imported = excluding("SAMPLE=*-NS").unwrap();
    let values = &imported.drillholes.tables()[0].assays[0].values;
    assert!(imported.excluded == 2 && values[0] == 5.0 && values[1].is_nan());
    assert!(excluding("sample=-NS").unwrap_err().to_string().contains("*-NS*"));
    assert!(excluding("sampel=*").unwrap_err().to_string().contains("did you mean"));
}
