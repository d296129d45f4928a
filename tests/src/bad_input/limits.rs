//! The limits of docs/limits.md. Each is refused in less memory than the job would take.

use std::fs::File;

use orelab::ndarray::{Array1, Array2};
use orelab::table::{Cells, write_table};

use super::{KRIGE, with_samples, with_spectra};
use crate::support::{Scratch, in_shell};

/// 768 MiB of address space, of which each thread's allocator would reserve a share.
const CAP: &str = "ulimit -v 786432; export MALLOC_ARENA_MAX=1 RAYON_NUM_THREADS=2";

#[track_caller]
fn refuses(scratch: &Scratch, line: &str, limit: &str) {
    let output = if line.contains(" -o ") { "" } else { "-o out.csv" };
    let (status, message) = scratch.after(CAP, &format!("{line} {output}"));
    assert!(matches!(status, Some(1 | 2)) && message.contains(limit), "{line}\n{message}");
}

/// A file that starts with `start`, and takes no room on the disk for the rest.
fn sparse(scratch: &Scratch, name: &str, start: &str, bytes: u64) {
    scratch.write(name, start);
    File::options().write(true).open(scratch.path(name)).unwrap().set_len(bytes).unwrap();
}

/// A table of `x`, `y`, `z` and further columns `v0`, `v1` and so on, of different numbers.
fn numbers(scratch: &Scratch, name: &str, rows: usize, further: usize) {
    let names = ["x", "y", "z"].map(String::from).into_iter();
    let value =
        |(row, column): (usize, usize)| ((row + 1) * (2 * column + 7919) % 1_000_003) as f64;
    let values = Array2::from_shape_fn((rows, further + 3), value);
    let names = names.chain((0..further).map(|column| format!("v{column}")));
    write_table(scratch.path(name), names, &[Cells::matrix(&values)]).unwrap();
}

fn variables(count: usize) -> String {
    Vec::from_iter((0..count).map(|column| format!("v{column}"))).join(",")
}

/// A deflated TIFF of bytes, whose one strip is empty.
fn tiff(side: u32) -> Vec<u8> {
    let mut bytes = b"II*\0\x08\0\0\0\x08\0".to_vec();
    let tags = [256, 257, 258, 259, 262, 273, 278, 279];
    for (tag, value) in tags.into_iter().zip([side, side, 8, 8, 1, 0, side, 0]) {
        bytes.extend([4 << 16 | tag, 1, value].map(u32::to_le_bytes).concat());
    }
    [bytes, vec![0; 4]].concat()
}

#[test]
fn tables_and_models_past_their_limits() {
    let scratch = with_samples();
    let variogram = |name| format!("variogram {name} --value Cu");
    sparse(&scratch, "huge.csv", "x,y,Cu\n", (16 << 30) + 1);
    refuses(&scratch, &variogram("huge.csv"), "16384 MiB");
    write_table(scratch.path("part.gz"), ["a".repeat(8 << 20)], &[Cells::text(&["a"])]).unwrap();
    scratch.write("packed.gz", std::fs::read(scratch.path("part.gz")).unwrap().repeat(100));
    refuses(&scratch, &variogram("packed.gz"), "256 MiB");
    scratch.write("wide.csv", "1,".repeat(1 << 22) + "1\n");
    refuses(&scratch, &variogram("wide.csv"), "4194304 columns");
    scratch.write("ragged.csv", "a,".repeat(9999) + "a\n" + &"1,2,3\n".repeat(100_000));
    refuses(&scratch, &variogram("ragged.csv"), "far under 10000 cells");

    sparse(&scratch, "model", "ORELAB\r\n", (8 << 30) + 1);
    refuses(&scratch, "predict model samples.csv", "8589934592");
    sparse(&scratch, "model.txt", "nugget(1)", 1 << 30);
    refuses(
        &scratch,
        "krige samples.csv --value Zinc --variogram model.txt --blocks 9,9,9",
        "1 MiB",
    );
}

#[test]
fn spectra_past_their_limits() {
    let scratch = with_spectra();
    sparse(&scratch, "a.sed", "Data:\n", (1 << 30) + 1);
    refuses(&scratch, "convert a.sed", "1024 MiB");
    let points = "##TITLE=a\n##XUNITS=nm\n##FIRSTX=1\n##LASTX=2\n##NPOINTS=9e9\n\
        ##XYDATA=(X++(Y..Y))\n1 1s000000000\n##END=\n";
    scratch.write("a.jdx", points);
    refuses(&scratch, "convert a.jdx", "20000000");
    refuses(&scratch, "convert core.csv --grid 400:2500:1e-9", "1000000");
    for (name, first) in [("a.csv", 400.0), ("b.csv", 400.005)] {
        let row = |band| format!("{},0.5\n", first + f64::from(band) / 100.0);
        scratch.write(name, format!("nm,a\n{}", (0..60_000).map(row).collect::<String>()));
    }
    refuses(&scratch, "convert a.csv b.csv", "100000");
    refuses(&scratch, "features core.csv --fit polynomial:13", "12");
    refuses(&scratch, "fit core.csv --target depth --model pls --prepare smooth:1003", "1001");

    let wavelengths = Vec::from_iter((0..200_000).map(|band| (400 + band).to_string())).join(",");
    let header = "ENVI\nfile type = ENVI Spectral Library\nsamples = 200000\nlines = 3000\n\
        bands = 1\ndata type = 1\nwavelength units = nm\n";
    scratch.write("library.hdr", format!("{header}wavelength = {{{wavelengths}}}\n"));
    sparse(&scratch, "library.sli", "", 600_000_000);
    refuses(&scratch, "convert library.sli", "500000000");
}

#[test]
fn images_past_their_limits() {
    let scratch = Scratch::new();
    sparse(&scratch, "a.img", "", 1 << 40);
    for (samples, bands) in [(10_000_001, 1), (1, 10_001)] {
        let size = format!("samples = {samples}\nlines = 9\nbands = {bands}");
        scratch.write("a.hdr", format!("ENVI\n{size}\ndata type = 1\ninterleave = bsq\n"));
        refuses(&scratch, "features a.hdr -o out.tif", "10000000 a side and 10000 bands");
    }
    sparse(&scratch, "a.hdr", "ENVI\n", 1 << 30);
    refuses(&scratch, "convert a.hdr", "67108864");
    scratch.write("b.tif", tiff(40_000));
    refuses(&scratch, "features b.tif -o out.tif", "1073741824");
    scratch.write("b.tif", tiff(4));
    for name in ["b.tfw", "b.tif.aux.xml"] {
        sparse(&scratch, name, "", 1 << 30);
        refuses(
            &scratch,
            "features b.tif -o out.tif",
            &format!("{name}: it is over the limit of 64"),
        );
    }
    sparse(&scratch, "c_MTL.txt", "GROUP = A\n", 1 << 30);
    refuses(&scratch, "features c_MTL.txt -o out.tif", "64 MiB");
}

#[test]
fn drillholes_past_their_limits() {
    let scratch = Scratch::new();
    let composite = |rows: String, limit| {
        scratch.write("a.csv", format!("hole,from,to,x,y,z,Cu\n{rows}"));
        refuses(&scratch, "composite --assay a.csv --length 1", limit);
    };
    composite("A,0,3000000,0,0,0,1\n".into(), "2000000");
    composite((0..99).map(|hole| format!("H{hole},0,1e6,{hole},0,0,1\n")).collect(), "all holes");
    let nested = |row| format!("A,{row},{},0,0,0,1\n", 20_000 - row);
    composite((0..9000).map(nested).collect(), "1000 intervals");
}

#[test]
fn geostatistics_past_their_limits() {
    let scratch = with_samples();
    let variogram = "variogram samples.csv --value Zinc";
    refuses(&scratch, &format!("{variogram} --lags 9000000000"), "10000");
    refuses(&scratch, &format!("{variogram} --lags 9000 --map plan"), "100");
    refuses(&scratch, &format!("{variogram} --fit {}", ["gaussian"; 5].join(",")), "1 to 4");
    let blocks = format!("{KRIGE} --blocks 9,9,9");
    let nested = blocks.replace("spherical(1,90)", &["spherical(1,90)"; 33].join("+"));
    refuses(&scratch, &nested, "at most 32");
    refuses(&scratch, &format!("{blocks} --neighbours 900000"), "10000");
    refuses(&scratch, &format!("{blocks} --radius {}", ["9"; 17].join(",")), "16");
    refuses(&scratch, &format!("{blocks} --discretisation 999,999,999"), "4096");
    refuses(&scratch, &format!("{KRIGE} --blocks 0.01,0.01,0.01"), "2000000000");
    refuses(&scratch, &format!("{KRIGE} --blocks 0.002,0.002,999"), "100000000");
    refuses(&scratch, &format!("{KRIGE} --blocks 999,999,0.00001"), "1000000");
    numbers(&scratch, "long.csv", 20_000, 1);
    let global = "krige long.csv --value v0 --variogram spherical(1,90) --neighbours all";
    refuses(&scratch, &format!("{global} --at samples.csv"), "10000");

    numbers(&scratch, "wide.csv", 300, 1001);
    let domain = |rest: &str, limit| refuses(&scratch, &format!("domain wide.csv {rest}"), limit);
    domain("--values v0 --domains 65", "64");
    domain("--values v0 --categories v1", "200");
    domain(&format!("--values {}", variables(1001)), "1000");
    domain(&format!("--values {} --method paper", variables(65)), "64");
    let fit = "fit wide.csv --model kriging --set variogram=spherical(1,90)";
    refuses(&scratch, &format!("{fit} --target {}", variables(257)), "256");
    refuses(&scratch, &format!("{fit} --target v0 --set external_drift=17"), "at most 16");
}

#[test]
fn spectral_clustering_of_sixty_thousand_samples_fits_under_the_cap() {
    let scratch = Scratch::new();
    numbers(&scratch, "long.csv", 60_000, 2);
    let line =
        "domain long.csv --values v0,v1 --method spectral --domains 2 --max-domains 2 -o out";
    let (status, message) = scratch.after(CAP, line);
    assert_eq!(status, Some(0), "{message}");
}

#[test]
fn estimators_past_their_limits() {
    let scratch = with_samples();
    for (model, limit) in [
        ("forest --set trees=9000000000", "1000000"),
        ("boosting --set max_depth=33", "32"),
        ("boosting --set max_bins=257", "256"),
        ("linear --set bags=9000000000", "100000"),
        ("elm --set hidden=9000000", "8192"),
        ("network --set layers=9000000", "32"),
        ("pls --set components=9000000", "1000"),
        ("svr --set degree=33", "32"),
    ] {
        refuses(&scratch, &format!("fit samples.csv --target Zinc --model {model}"), limit);
    }
    numbers(&scratch, "long.csv", 70_000, 1);
    let fit = |rest: &str, limit| refuses(&scratch, &format!("fit {rest} --target v0"), limit);
    fit("long.csv --model kernel-ridge", "10000");
    fit("long.csv --model elm --set hidden=8192", "268435456");
    fit("long.csv --model knn --classify", "4096");
    numbers(&scratch, "classes.csv", 300, 1);
    fit("classes.csv --model svm --classify", "256");
    numbers(&scratch, "wide.csv", 2, 50_001);
    fit("wide.csv --model boosting", "50000");
}

/// No command reaches these, so the test runs itself again under the cap.
#[test]
fn library_calls_past_their_limits() {
    use orelab::geostat::domaining::KernelVariograms;
    use orelab::learn::{Pls, RandomForest, RandomForestClassifier};
    use orelab::numeric::neighbours::{Metric, NeighbourIndex, Search};
    use orelab::prelude::*;
    use orelab::validation::{Grid, Splitter, metrics::silhouette};
    use orelab::workflows::{iron::Mineral, simulate::IronOre};

    const INSIDE: &str = "ORELAB_TEST_IS_CAPPED";
    if std::env::var_os(INSIDE).is_none() {
        let mut again = in_shell(CAP, std::env::current_exe().unwrap());
        let output = again.arg("library_calls_past_their_limits").env(INSIDE, "").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("ok. 1 passed"), "{report}{}", output.status);
    }
    #[track_caller]
    fn names<T>(outcome: Result<T, impl ToString>, limit: &str) {
        let message = outcome.err().expect("a refusal").to_string();
        assert!(message.contains(limit), "{message}");
    }
    let column = |rows| Array2::from_shape_fn((rows, 1), |(row, _)| row as f64);
    let long = column(1_000_001);
    let classes = Vec::from_iter((0..long.nrows()).map(|row| row % 4000));
    names(RandomForestClassifier::new().fit(&long, &classes), "268435456");
    names(silhouette(&long, &classes), "1000000");
    let (targets, index) =
        (Array1::zeros(long.nrows()), NeighbourIndex::new(&long, Metric::Euclidean));
    let training = orelab::Training::new(&long, &targets).unwrap();
    names(Splitter::kennard_stone(0.2).split(&training), "100000");
    names(Splitter::k_fold(2000).split(&training), "1073741824");
    names(index.unwrap().table(&long, Search::nearest(3000)), "2147483648");
    names(Pls::new().max_components(1001).fit(&long, &targets), "1000");
    names(Pls::new().max_components(1000).fit(&long, &targets), "268435456");
    names(KernelVariograms::new(&long, &long, 1.0), "20000");
    let nested = [vec![0x91; 1 << 20], vec![0]].concat();
    names(orelab::encoding::from_bytes::<serde::de::IgnoredAny>(&nested), "depth limit");
    let grid = Grid::new(RandomForest::new()).vary(0..1001, RandomForest::trees);
    names(grid.vary(0..1000, RandomForest::max_depth).all(), "1000000");
    names(orelab::mixing::simplex_grid(9, 999), "268435456");
    names(IronOre::new().members(1001).specimens(Mineral::Hematite), "1000");
    names(IronOre::new().mixtures(1 << 28), "at most");

    let scratch = Scratch::new();
    sparse(&scratch, "a.img", "", 1 << 31);
    scratch.write("a.hdr", "ENVI\nsamples = 40000\nlines = 40000\nbands = 1\ndata type = 1\n");
    let image = orelab::raster::open(scratch.path("a.hdr")).unwrap();
    names(image.read(image.window()), "1073741824");
}
