//! What is lowered only for runs. No proof reads such a program, so it may go to any length.
//!
//! | part | job |
//! |---|---|
//! | `homes` | follows a `&mut` to the variable that it borrows from |
//! | `invoke`, `inline` | call a function, or lower it or a closure in place |
//! | `dispatch`, `paths` | find the function that a method or a path means |
//! | `parts`, `defaults` | index a list or a text, and make the default of a type |
//! | `operators` | the operators of the user's types |
//! | `formats` | `format!` and its like |

mod defaults;
mod dispatch;

mod formats;
mod homes;
mod inline;
mod invoke;
mod operators;
mod parts;
mod paths;

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
pub use homes::{Home, Key, on_slots};
pub use inline::{Closure, Exit};
pub use invoke::has_receiver;

use super::super::features;
use super::super::names::{Item, Place};
use super::super::outline::gates;
use super::super::types::Ty;
use super::macros::Reparsed;
use super::{Lowering, Typed};
use crate::languages::Syntax;
use crate::model::*;

/// What differs between the pieces of code that make up one program.
#[derive(Clone, Default)]
pub struct Context {
    /// What generic parameters stand for. `None` if the program is not for runs.
    pub bindings: Option<Arc<[(Name, Ty)]>>,
    /// Code that is in no file, and the place from which its names are read.
    pub fragment: Option<(Arc<Reparsed>, Span)>,
    /// Where a `return` leads, as a place in `Lowering::exits`.
    pub exit: Option<usize>,
    /// Tells the variables of one copy of some code from those of another.
    pub salt: usize,
    /// The functions that are being lowered in place, outermost first.
    pub inlined: Vec<Item>,
    pub depth: usize,
}

/// An argument, which is lowered once the type of its parameter is known.
#[derive(Clone)]
pub enum Argument<'a> {
    Written(Syntax<'a>),
    Ready(Typed),
}

impl Lowering<'_> {
    pub(super) fn is_for_runs(&self) -> bool {
        self.context.bindings.is_some()
    }

    pub(super) fn place(&self, span: Span) -> Place {
        self.unit.place_at(self.context.fragment.as_ref().map_or(span, |(_, site)| *site))
    }

    /// The span under which a variable's type is inferred.
    pub(super) fn salted(&self, span: Span) -> Span {
        Span::new(span.start + self.context.salt, span.end + self.context.salt)
    }

    fn salt_for(&self, span: Span) -> usize {
        FixedState::default().hash_one((self.context.salt, span.start, span.end)) as usize / 4
    }

    /// From here on, names are read as they are at a span.
    pub(super) fn enter_fragment(&mut self, code: &Arc<Reparsed>, span: Span) {
        let site = self.context.fragment.as_ref().map_or(span, |(_, site)| *site);
        (self.context.salt, self.context.fragment) =
            (self.salt_for(span), Some((code.clone(), site)));
    }

    /// A run stops here.
    pub(super) fn stuck(&self, span: Span, ty: Ty) -> Typed {
        self.unknown(span, ty, Vec::new(), Effect::Any)
    }

    /// Whether the `#[cfg]`s in front of a statement hold.
    pub(super) fn is_built(&self, part: Syntax) -> Option<bool> {
        all_of(gates(part).into_iter().map(|it| self.holds(it)))
    }

    pub(super) fn holds(&self, condition: &str) -> Option<bool> {
        self.is_for_runs()
            .then(|| features::holds(self.sources, &self.unit.file.path, condition))?
    }
}
