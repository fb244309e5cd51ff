//! What a function is seen to do outside its process, itself or through those that it calls.

use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;

use crate::files::Sources;
use crate::languages::{Site, SourceFile};
use crate::model::{Library, Node, NodeKind, Place, Span};
use crate::program::{Part, walk};

/// How many of the functions that it calls are looked into.
const MAX_CALLEES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Files,
    Processes,
    Network,
    Chance,
    Clock,
}

pub enum Use {
    /// The full name of something outside the project, with a `(` after it.
    Outside(String),
    Function(Place),
    /// A method of this name, of a class that is not known.
    Method(String),
}

impl Effect {
    pub fn is_harmful(self) -> bool {
        matches!(self, Self::Files | Self::Processes | Self::Network)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Files => "changes files",
            Self::Processes => "starts processes",
            Self::Network => "uses the network",
            Self::Chance => "draws random numbers",
            Self::Clock => "reads the clock",
        })
    }
}

impl Use {
    pub fn outside(name: impl fmt::Display) -> Self {
        Self::Outside(format!("{name}("))
    }

    pub fn function(file: &SourceFile, span: Span) -> Self {
        Self::Function(Place { path: file.path.clone(), span })
    }
}

/// Each effect once, with a name that has it.
pub fn of(sources: &Sources, file: &Arc<SourceFile>, function: Span) -> Vec<(Effect, String)> {
    let table = file.language.toolchain().effects();
    let mut open = vec![Place { path: file.path.clone(), span: function }];
    let (mut seen, mut effects) = (HashSet::from_iter(open.clone()), Vec::new());
    while let Some(place) = open.pop() {
        let Some(file) = SourceFile::open(sources, &place.path) else { continue };
        let mut callees = resolved_callees(sources, &file, place.span);
        file.root().covering(place.span).walk(|node| {
            for used in file.language.toolchain().uses(sources, &file, node) {
                match used {
                    Use::Outside(name) => {
                        let has_it =
                            |starts: &str| starts.split(' ').any(|it| name.starts_with(it));
                        let effect = table.iter().find(|(_, starts)| has_it(starts));
                        effects
                            .extend(effect.map(|it| (it.0, name.trim_matches(['.', '(']).into())));
                    }
                    Use::Function(callee) => callees.push(callee),
                    Use::Method(name) => {
                        let is_it =
                            |it: &&Site| it.name.rsplit_once('.').is_some_and(|it| it.1 == name);
                        let methods = file.functions().iter().filter(is_it);
                        callees.extend(methods.map(|it| Place { span: it.span, ..place.clone() }));
                    }
                }
            }
            true
        });
        open.extend(
            callees.into_iter().filter(|it| seen.len() < MAX_CALLEES && seen.insert(it.clone())),
        );
    }
    effects.into_iter().unique_by(|it| it.0).collect()
}

/// Those that the lowering finds, which knows the types of receivers.
fn resolved_callees(sources: &Sources, file: &Arc<SourceFile>, function: Span) -> Vec<Place> {
    let site = file.functions().iter().find(|it| it.span == function);
    let Some(program) = site.and_then(|it| file.lower(sources, it)) else { return Vec::new() };
    let callee = |part| match part {
        Part::Node(Node { kind: NodeKind::Call(call), .. }) => sources.function(call),
        _ => None,
    };
    let callees = walk(&program.body).filter_map(callee);
    callees.map(|it| Place { path: it.path.clone(), span: it.span }).collect()
}
