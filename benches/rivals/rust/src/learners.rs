//! smartcore, which runs on one thread.

use anyhow::Result;
use ndarray::{Ix1, Ix2};
use smartcore::ensemble::random_forest_regressor::{
    RandomForestRegressor, RandomForestRegressorParameters,
};
use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::metrics::mean_squared_error;
use smartcore::neighbors::knn_regressor::{KNNRegressor, KNNRegressorParameters};
use smartcore::svm::Kernels;
use smartcore::svm::svr::{SVR, SVRParameters};
use smartcore::xgboost::{XGRegressor, XGRegressorParameters};

use crate::{load, time};

type Matrix = DenseMatrix<f64>;

fn matrix(name: &str) -> Result<Matrix> {
    let values = load::<Ix2>(name)?;
    Ok(Matrix::new(values.nrows(), values.ncols(), values.into_iter().collect(), false)?)
}

fn vector(name: &str) -> Result<Vec<f64>> {
    Ok(load::<Ix1>(name)?.to_vec())
}

fn fit_and_score(predict: impl Fn(&Matrix, &Vec<f64>, &Matrix) -> Result<Vec<f64>>) -> Result<()> {
    let (x, y, x_test, y_test) = (matrix("x")?, vector("y")?, matrix("x_test")?, vector("y_test")?);
    time(|| Ok(mean_squared_error(&y_test, &predict(&x, &y, &x_test)?).sqrt()))
}

pub fn forest(trees: usize, depth: u16) -> Result<()> {
    fit_and_score(|x, y, x_test| {
        let parameters = RandomForestRegressorParameters::default();
        let parameters = parameters.with_n_trees(trees).with_max_depth(depth).with_m(x.shape().1);
        Ok(RandomForestRegressor::fit(x, y, parameters)?.predict(x_test)?)
    })
}

pub fn boosting(trees: usize, depth: u16, rate: f64) -> Result<()> {
    fit_and_score(|x, y, x_test| {
        let parameters = XGRegressorParameters::default().with_n_estimators(trees);
        let parameters = parameters.with_max_depth(depth).with_learning_rate(rate);
        Ok(XGRegressor::fit(x, y, parameters)?.predict(x_test)?)
    })
}

pub fn svr(c: f64, epsilon: f64) -> Result<()> {
    fit_and_score(|x, y, x_test| {
        let kernel = Kernels::rbf().with_gamma(1.0 / x.shape().1 as f64);
        let parameters = SVRParameters::default().with_c(c).with_eps(epsilon).with_kernel(kernel);
        Ok(SVR::fit(x, y, &parameters)?.predict(x_test)?)
    })
}

pub fn knn(neighbours: usize) -> Result<()> {
    let (xyz, grade, nodes) = (matrix("xyz")?, vector("grade")?, matrix("nodes")?);
    time(|| {
        let parameters = KNNRegressorParameters::default().with_k(neighbours);
        let estimates = KNNRegressor::fit(&xyz, &grade, parameters)?.predict(&nodes)?;
        Ok(estimates.iter().sum::<f64>() / estimates.len() as f64)
    })
}
