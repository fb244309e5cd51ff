//! Finds the overlaps, gaps and untested edges in specs and source code, and writes the tests.
//!
//! A front end keeps one [`Analyzer`], and opens a [`Document`] for each request. All places are
//! byte offsets. Recursion follows the nesting of the input, so give the calling thread
//! [`STACK_SIZE`] bytes of stack.

mod api;
mod checks;
mod criteria;
pub mod files;
#[cfg(test)]
mod fixture;
pub mod languages;
pub mod logic;
mod machines;
pub mod model;
mod pictures;
pub mod program;
mod search;
pub mod settings;
pub mod specs;
mod study;
mod suite;
mod techniques;

pub use api::*;
pub use pictures::{PICTURE_STYLE, Pictures, escaped_html};

pub const STACK_SIZE: usize = 256 << 20;
