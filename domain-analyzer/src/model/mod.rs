//! The vocabulary that every other part shares. Nothing here reasons, parses or prints test code.

mod callables;
mod case;
pub mod cause_effect;
mod cell;
pub mod choices;
mod composition;
mod expr;
mod failure;
mod finding;
pub mod machine;
mod notation;
mod num;
mod objects;
mod ops;
mod pattern;
pub mod predicate;
mod program;
mod sequence;
mod span;
mod subject;
mod table;
mod types;
mod value;

pub use callables::*;
pub use case::*;
pub use cell::*;
pub use expr::*;
pub use failure::*;
pub use finding::*;
pub use notation::counted;
pub use num::*;
pub use objects::*;
pub use ops::*;
pub use pattern::*;
pub use program::*;
pub use sequence::*;
pub use span::*;
pub use subject::*;
pub use table::*;
pub use types::*;
pub use value::*;

/// An identifier, cheap to copy around.
pub type Name = std::sync::Arc<str>;
