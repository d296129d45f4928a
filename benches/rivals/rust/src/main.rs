//! `rust-rivals JOB [SETTING...]`, in a job's folder, runs the job once and prints its seconds and
//! its quality. Putting the input into the crate's own types is not timed.

mod geostat;
mod learners;

use std::time::Instant;

use anyhow::{Context, Result, bail};
use hyperspec::{SpectralCube, continuum_removal};
use ndarray::{Array, Dimension, Ix2};

fn load<D: Dimension>(name: &str) -> Result<Array<f64, D>> {
    ndarray_npy::read_npy(format!("{name}.npy")).context(name.to_owned())
}

fn time(job: impl FnOnce() -> Result<f64>) -> Result<()> {
    let start = Instant::now();
    let quality = job()?;
    println!("{} {quality}", start.elapsed().as_secs_f64());
    Ok(())
}

/// hyperspec takes bands first, and shares the lines of an image between threads.
fn hull(sampled_rows: usize, longest_line: usize) -> Result<()> {
    let spectra = load::<Ix2>("spectra")?;
    let (count, bands) = spectra.dim();
    let width = (1..=longest_line).rfind(|width| count % width == 0).context("an empty line")?;
    let image = spectra.t().to_shape((bands, count / width, width))?.into_owned();
    let cube = SpectralCube::new(image, load("nm")?, None, None)?;
    time(|| {
        let removed = continuum_removal(&cube)?;
        let by_band = removed.data().to_shape((bands, count))?;
        by_band.slice(ndarray::s![.., ..;sampled_rows]).mean().context("no spectra")
    })
}

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let job = args.next().context("name a job")?;
    let settings = args.map(|arg| arg.parse()).collect::<Result<Vec<f64>, _>>()?;
    match (job.as_str(), &settings[..]) {
        ("hull", &[sampled_rows, line]) => hull(sampled_rows as usize, line as usize),
        ("variogram", &[width, lags]) => geostat::variogram(width, lags as u32),
        ("krige", &[nugget, sill, range, neighbours]) => {
            geostat::krige(nugget, sill, range, neighbours as usize)
        }
        ("forest", &[trees, depth]) => learners::forest(trees as usize, depth as u16),
        ("boosting", &[trees, depth, rate]) => {
            learners::boosting(trees as usize, depth as u16, rate)
        }
        ("svr", &[c, epsilon]) => learners::svr(c, epsilon),
        ("knn", &[neighbours]) => learners::knn(neighbours as usize),
        _ => bail!("no job is named {job} and takes {} settings", settings.len()),
    }
}
