//! What can be learnt from a program, in any language: its decisions, and what it does for an input.

mod execute;
mod flow;
mod infer;
mod interpret;
mod objects;
mod paths;
mod scout;
mod walk;

pub use execute::is_reading;
pub use flow::*;
pub use interpret::{Ending, Observation, interpret, observe};
pub use objects::{construct, constructed};
pub use paths::{Path, paths};
pub use scout::{Sighting, TestCode};
pub use walk::{Part, walk};
