//! State diagrams that other tools keep.
//!
//! | part | job |
//! |---|---|
//! | `mermaid`, `plantuml`, `scxml`, `graphwalker` | read a format into a `Diagram` |
//! | `statements`, `notation` | the lines that Mermaid and PlantUML share |
//! | `conventions` | what a drawn diagram leaves unsaid: starts, ends, choices |
//! | `diagram` | states and arrows, with guards and actions still as text |
//! | `script` | reads those guards and actions |
//! | `data` | tells the variables from what the outside sets |

mod conventions;
mod data;
mod diagram;
mod graphwalker;
mod mermaid;
mod notation;
mod plantuml;
mod script;
mod scxml;
mod statements;

pub use graphwalker::GraphWalker;
pub use mermaid::Mermaid;
pub use plantuml::PlantUml;
pub use scxml::Scxml;

use crate::model::Span;

/// States within states, beyond which a diagram is refused.
const MAX_DEPTH: usize = 64;

/// Where a part of a text lies in it.
fn span_in(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    Span::new(start, start + part.len())
}

/// Those that are not blank, trimmed.
fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(['\n', '\r'])
        .map(|it| it.trim_start_matches('\u{feff}').trim())
        .filter(|it| !it.is_empty())
}
