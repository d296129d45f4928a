//! Kriging against gstat 2.1-0, and the `krige` command.

mod command;
mod reference;
