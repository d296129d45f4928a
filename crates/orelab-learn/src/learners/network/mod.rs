//! Neural networks: trained by back-propagation, or with a fixed hidden layer and a solved output.

mod back_propagation;
mod elm;
mod layers;
mod perceptron;
mod radial;

pub use elm::{Elm, ElmModel};
pub use layers::Activation;
pub use perceptron::{
    NeuralNetwork, NeuralNetworkClassifier, NeuralNetworkClassifierModel, NeuralNetworkModel,
};
pub use radial::{RbfNetwork, RbfNetworkModel};

use super::parameters::require_up_to;

const MAX_HIDDEN: usize = 8192;
/// The most numbers in one matrix of weights or of hidden outputs: 2 GiB.
const MAX_VALUES: usize = 1 << 28;

/// Checks the width of a hidden layer that is multiplied out against `others` rows or columns.
fn require_hidden(hidden: usize, others: usize) -> orelab_core::Result<()> {
    require_up_to("hidden", hidden, MAX_HIDDEN)?;
    let size = hidden.saturating_mul(others);
    orelab_core::Error::require_within(
        "the size of the hidden layer's matrix",
        size,
        MAX_VALUES,
        "use fewer units",
    )
}
