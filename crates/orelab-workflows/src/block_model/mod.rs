//! block_model
