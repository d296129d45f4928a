use ndarray::{ArrayRef2, s};

/// Bits per column in the grid that the curve runs through.
const BITS: u32 = 10;
const CELLS: usize = 1 << BITS;

/// The rows of `points` in an order that keeps near ones together: a Morton curve through the
/// first three columns. Rows that are not finite are placed somewhere too.
///
/// ```
/// let points = ndarray::array![[0.0], [9.0], [1.0], [8.0]];
/// assert_eq!(orelab_numeric::neighbours::spatial_order(&points), [0, 2, 3, 1]);
/// ```
pub fn spatial_order(points: &ArrayRef2<f64>) -> Vec<usize> {
    let points = points.slice(s![.., ..points.ncols().min(3)]);
    let limits = |column: ndarray::ArrayView1<'_, f64>| {
        column.fold((f64::MAX, f64::MIN), |(low, high), &value| {
            (if value < low { value } else { low }, if value > high { value } else { high })
        })
    };
    let limits: Vec<(f64, f64)> = points.columns().into_iter().map(limits).collect();
    let scale =
        CELLS as f64 / limits.iter().fold(0.0, |widest, (low, high)| (high - low).max(widest));

    let mut codes = vec![0; points.nrows()];
    for (column, (low, _)) in points.columns().into_iter().zip(limits) {
        for (code, value) in codes.iter_mut().zip(column) {
            *code = *code << 1 | spread((((value - low) * scale) as u32).min(CELLS as u32 - 1));
        }
    }
    let mut order: Vec<usize> = (0..codes.len()).collect();
    if order.len() < CELLS / 4 {
        order.sort_by_key(|&row| codes[row]);
        return order;
    }
    let mut sorted = order.clone();
    for shift in [0, BITS, 2 * BITS] {
        let digit = |code: u32| (code >> shift) as usize % CELLS;
        let mut starts = [0; CELLS];
        codes.iter().for_each(|&code| starts[digit(code)] += 1);
        starts.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
        for &row in &order {
            let start = &mut starts[digit(codes[row])];
            sorted[*start] = row;
            *start += 1;
        }
        std::mem::swap(&mut order, &mut sorted);
    }
    order
}

/// Puts two zeros before each of ten bits.
fn spread(bits: u32) -> u32 {
    [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)]
        .into_iter()
        .fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}
