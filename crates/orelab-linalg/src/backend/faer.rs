use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor as householder;
use faer::linalg::{evd, svd as singular};
use faer::{Conj, Mat, MatRef, Par, diag::Diag};
use ndarray::{Array1, Array2, ArrayRef2, s};

use crate::views::{with_mut, with_ref};
use crate::{Error, Qr, Svd};

fn to_array(matrix: MatRef<'_, f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |index| matrix[index])
}

fn to_vector(diagonal: &Diag<f64>) -> Array1<f64> {
    diagonal.column_vector().iter().copied().collect()
}

pub(crate) fn cholesky(mut matrix: Array2<f64>) -> Result<Array2<f64>, Error> {
    let order = matrix.nrows();
    let mut memory =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(order, Par::Seq, Default::default()));
    let stack = MemStack::new(&mut memory);
    with_mut(&mut matrix, |a| {
        cholesky_in_place(a, Default::default(), Par::Seq, stack, Default::default())
    })
    .map_err(|_| Error::NotPositiveDefinite)?;
    (1..order).for_each(|column| matrix.slice_mut(s![..column, column]).fill(0.0));
    Ok(matrix)
}

pub(crate) fn qr(matrix: &ArrayRef2<f64>) -> Result<Qr, Error> {
    let (rows, columns) = matrix.dim();
    let block = householder::recommended_block_size::<f64>(rows, columns);
    let mut memory = MemBuffer::new(
        householder::qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, Default::default())
            .or(reflect_scratch::<f64>(rows, block, columns)),
    );
    let stack = MemStack::new(&mut memory);
    let mut packed = with_ref(matrix.view(), |a| a.to_owned());
    let (mut factors, mut q) = (Mat::zeros(block, columns), Mat::identity(rows, columns));
    householder::qr_in_place(
        packed.as_mut(),
        factors.as_mut(),
        Par::Seq,
        stack,
        Default::default(),
    );
    reflect(packed.as_ref(), factors.as_ref(), Conj::No, q.as_mut(), Par::Seq, stack);
    let upper = |(i, j)| if i <= j { packed[(i, j)] } else { 0.0 };
    Ok(Qr { q: to_array(q.as_ref()), r: Array2::from_shape_fn((columns, columns), upper) })
}

pub(crate) fn svd(matrix: &ArrayRef2<f64>) -> Result<Svd, Error> {
    let (rows, columns) = matrix.dim();
    let (rank, thin) = (rows.min(columns), singular::ComputeSvdVectors::Thin);
    let (mut u, mut s, mut v) =
        (Mat::zeros(rows, rank), Diag::zeros(rank), Mat::zeros(columns, rank));
    let needs =
        singular::svd_scratch::<f64>(rows, columns, thin, thin, Par::Seq, Default::default());
    let mut memory = MemBuffer::new(needs);
    let stack = MemStack::new(&mut memory);
    with_ref(matrix.view(), |a| {
        let (u, v) = (Some(u.as_mut()), Some(v.as_mut()));
        singular::svd(a, s.as_mut(), u, v, Par::Seq, stack, Default::default())
    })
    .map_err(|_| Error::NoConvergence)?;
    Ok(Svd { u: to_array(u.as_ref()), singular_values: to_vector(&s), v: to_array(v.as_ref()) })
}

pub(crate) fn ascending_eigen(
    matrix: &ArrayRef2<f64>,
) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let (order, with_vectors) = (matrix.nrows(), evd::ComputeEigenvectors::Yes);
    let (mut values, mut vectors) = (Diag::zeros(order), Mat::zeros(order, order));
    let needs =
        evd::self_adjoint_evd_scratch::<f64>(order, with_vectors, Par::Seq, Default::default());
    let mut memory = MemBuffer::new(needs);
    let stack = MemStack::new(&mut memory);
    with_ref(matrix.view(), |a| {
        let vectors = Some(vectors.as_mut());
        evd::self_adjoint_evd(a, values.as_mut(), vectors, Par::Seq, stack, Default::default())
    })
    .map_err(|_| Error::NoConvergence)?;
    Ok((to_vector(&values), to_array(vectors.as_ref())))
}
