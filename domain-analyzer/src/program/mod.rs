//! What can be learnt from a program, in any language: its decisions, and what it does for an input.

mod arguments;
mod def_use;
mod execute;
mod flow;
mod infer;
mod interpret;
mod mutants;
mod objects;
mod paths;
mod routes;
mod scout;
mod skim;
pub mod structure;
mod trace;
mod walk;

pub use arguments::{completed, sample};
pub use def_use::{Pair, pairs};
pub use execute::is_reading;
pub use flow::*;
pub use interpret::{Ending, Observation, Watch, interpret, is_sure_to_be_built, observe, trace};
pub use interpret::{
    Hitch, Looked, Missing, Want, built, observe_closely, observe_within, readings, unshared,
};
pub use mutants::{Mutant, mutants};
pub use objects::{construct, constructed};
pub use paths::{Path, paths};
pub use routes::{Conflict, Route, Routes};
pub use scout::{Sighting, TestCode};
pub use skim::Skim;
pub use trace::{Callees, Event, Trace};
pub use walk::{Changes, Part, change_nodes, walk, walk_node};
