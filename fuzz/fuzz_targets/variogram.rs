//! A variogram's text, in a file.
#![no_main]

use orelab_fuzz::{Folder, Outcome, texts};
use orelab_geostat::variography::Variogram;

orelab_fuzz::target!(seeds, attempt);

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let typed = [
        "nugget(1) + spherical(9, 300)",
        "# copper\nexponential(0.7, scale=450)\n+ gaussian(1, 90/30, azimuth=10)",
        "spherical(9, 300/150/30, azimuth=57, dip=20, roll=5) + matern(1, scale=9, smoothness=2.5)",
    ];
    let mut seeds = texts(&typed)?;
    for text in typed {
        seeds.push(text.parse::<Variogram>()?.to_string().into());
    }
    Ok(seeds)
}

fn attempt(input: &[u8]) -> Outcome {
    let model = orelab_workflows::variography::load(Folder::with(&["a.txt"], input).path("a.txt"))?;
    _ = (model.gamma([1.0, 20.0, 300.0]), model.covariance([0.0; 3]), model.ellipsoid());
    let saved = model.to_string();
    saved.parse::<Variogram>().unwrap_or_else(|error| panic!("{saved} is not read back: {error}"));
    Ok(())
}
