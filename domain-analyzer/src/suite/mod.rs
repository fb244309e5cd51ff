//! From obligations to cases: match them with the user's tests, solve and select the rest, and
//! give each case its expected outcome.

mod close_run;
mod completing;
pub mod contest;
pub mod covering;
mod existing;
mod expect;
mod explore;
pub mod footsteps;
mod matching;
mod outcomes;
mod readings;
pub mod reduce;
mod sampling;
mod select;
mod typed_search;
mod varying;

pub use completing::complete;
pub use existing::{cases_if_all, existing_cases, is_mentioned};
pub use expect::{Oracle, stated};
pub use explore::explore;
pub use matching::{Status, has_given, holds_pair, is_met, is_present, status, status_by};
pub use outcomes::blank_doubtful_objects;
pub use sampling::Sampler;
pub use select::{Pick, select, typical};
