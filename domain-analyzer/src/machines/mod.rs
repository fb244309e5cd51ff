//! What is asked of a state machine. Its behaviour is explored once, into a [`Graph`], and the
//! checks, the techniques and recorded runs all work on that.
//!
//! | part | job |
//! |---|---|
//! | `stepper` | takes one event |
//! | `arguments` | chooses the values to try for an event's arguments |
//! | `graph` | explores the situations that the machine can get into |
//! | `checks` | findings, each with the shortest sequence that shows it |
//! | `techniques` | sequences to test |
//! | `replay` | follows recorded runs |
//! | `draft` | makes a machine from recorded runs |

mod arguments;
mod checks;
mod draft;
mod graph;
mod replay;
mod stepper;
mod techniques;

pub use checks::findings;
pub use draft::draft;
pub use graph::Graph;
pub use replay::{Coverage, Followed};
pub use techniques::{Request, SEQUENCE_TECHNIQUES, sequences};
