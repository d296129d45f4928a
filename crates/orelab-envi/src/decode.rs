use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

/// The type of a stored value. The discriminant is ENVI's `data type` code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named after Rust's types")]
pub enum DataType {
    U8 = 1,
    I16 = 2,
    I32 = 3,
    F32 = 4,
    F64 = 5,
    U16 = 12,
    U32 = 13,
    I64 = 14,
    U64 = 15,
}

impl DataType {
    /// Every real type.
    pub const ALL: [Self; 9] = {
        use DataType::*;
        [U8, I16, I32, F32, F64, U16, U32, I64, U64]
    };

    /// Bytes in one value.
    pub fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// The order of a value's bytes. The discriminant is ENVI's `byte order` code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// Least significant first.
    Little = 0,
    /// Most significant first.
    Big = 1,
}

/// Turns stored bytes into values.
///
/// ```
/// use orelab_envi::{ByteOrder, DataType, Decoder};
///
/// let decoder = Decoder::new(DataType::I16, ByteOrder::Big).no_data(Some(-1.0)).divide_by(1e3);
/// let mut values = [0.0; 2];
/// decoder.decode(&[1, 0, 255, 255], &mut values);
/// assert!(values[0] == 0.256 && values[1].is_nan());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Decoder {
    data_type: DataType,
    byte_order: ByteOrder,
    no_data: f64,
    divisor: f64,
}

impl Decoder {
    /// Gives values as they are stored. Integers beyond 2⁵³ are rounded.
    pub fn new(data_type: DataType, byte_order: ByteOrder) -> Self {
        Self { data_type, byte_order, no_data: f64::NAN, divisor: 1.0 }
    }

    /// Gives NaN for this stored value, which is first rounded to the stored precision.
    pub fn no_data(mut self, value: Option<f64>) -> Self {
        let value = value.unwrap_or(f64::NAN);
        // The extreme `f32`, a common marker, is often printed with only six digits.
        let extreme = (value.abs() / f64::from(f32::MAX) - 1.0).abs() < 1e-5;
        self.no_data = match self.data_type {
            DataType::F32 if extreme => f64::from(f32::MAX).copysign(value),
            DataType::F32 => f64::from(value as f32),
            _ => value,
        };
        self
    }

    /// Divides every value by `divisor`.
    pub fn divide_by(mut self, divisor: f64) -> Self {
        self.divisor = divisor;
        self
    }

    /// Bytes in one stored value.
    pub fn size(&self) -> usize {
        self.data_type.size()
    }

    /// Decodes `bytes`, at any alignment, into `values`, until either runs out.
    pub fn decode(&self, bytes: &[u8], values: &mut [f64]) {
        dispatch!(Level::new(), simd => decode(simd, self, bytes, values));
    }

    #[inline(always)]
    fn convert<const N: usize>(
        &self,
        bytes: &[u8],
        values: &mut [f64],
        read: impl Fn([u8; N]) -> f64,
    ) {
        let pairs = values.iter_mut().zip(bytes.as_chunks::<N>().0);
        let Self { no_data, divisor, .. } = *self;
        let masked = |stored: f64| if stored == no_data { f64::NAN } else { stored };
        if divisor == 1.0 {
            for (value, &stored) in pairs {
                *value = masked(read(stored));
            }
        } else {
            for (value, &stored) in pairs {
                *value = masked(read(stored)) / divisor;
            }
        }
    }
}

#[simd]
fn decode<S: Simd>(_: S, decoder: &Decoder, bytes: &[u8], values: &mut [f64]) {
    macro_rules! convert {
        ($stored:ty) => {
            match decoder.byte_order {
                ByteOrder::Little => {
                    decoder.convert(bytes, values, |b| <$stored>::from_le_bytes(b) as f64)
                }
                ByteOrder::Big => {
                    decoder.convert(bytes, values, |b| <$stored>::from_be_bytes(b) as f64)
                }
            }
        };
    }
    match decoder.data_type {
        DataType::U8 => convert!(u8),
        DataType::I16 => convert!(i16),
        DataType::I32 => convert!(i32),
        DataType::F32 => convert!(f32),
        DataType::F64 => convert!(f64),
        DataType::U16 => convert!(u16),
        DataType::U32 => convert!(u32),
        DataType::I64 => convert!(i64),
        DataType::U64 => convert!(u64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_decodes_in_both_byte_orders_at_every_level() {
        macro_rules! case {
            ($data_type:ident, $value:expr) => {
                (DataType::$data_type, $value.to_le_bytes().to_vec(), $value as f64)
            };
        }
        let cases = [
            case!(U8, 200_u8),
            case!(I16, -300_i16),
            case!(I32, -70_000_i32),
            case!(F32, 0.1_f32),
            case!(F64, -0.1_f64),
            case!(U16, 60_000_u16),
            case!(U32, 4_000_000_000_u32),
            case!(I64, -5_000_000_000_i64),
            case!(U64, u64::MAX - 4096),
        ];
        for (data_type, mut stored, expected) in cases {
            for order in [ByteOrder::Little, ByteOrder::Big] {
                let decoder = Decoder::new(data_type, order).divide_by(10.0);
                let unaligned = [vec![0], stored.repeat(67)].concat();
                for level in [Level::new(), Level::baseline()] {
                    let mut values = [0.0; 67];
                    dispatch!(level, simd => decode(simd, &decoder, &unaligned[1..], &mut values));
                    assert_eq!(values, [expected / 10.0; 67], "{data_type:?} {order:?}");
                }
                stored.reverse();
            }
        }
    }

    #[test]
    fn a_no_data_value_matches_at_the_stored_precision() {
        for (stored, written) in [(-1.23e34_f32, -1.23e34), (f32::MIN, -3.40282e38)] {
            let mut value = [0.0];
            let decoder = Decoder::new(DataType::F32, ByteOrder::Little).no_data(Some(written));
            decoder.decode(&stored.to_le_bytes(), &mut value);
            assert!(value[0].is_nan());
        }
    }
}
