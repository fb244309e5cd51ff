//! A call of a known function: its types are inferred, and what it borrows is written back.

use super::super::super::FOR_RUNS;
use super::super::super::instances::Inference;
use super::super::super::names::Item;
use super::super::super::outline::Kind;
use super::super::super::types::Ty;
use super::super::functions::{has_modifier, is_plain};
use super::super::{Lowering, Typed, int, nodes, parameter_types, typed};
use super::Argument;
use crate::languages::has_word;
use crate::languages::nodes::built_in;
use crate::model::*;

impl Lowering<'_> {
    /// Calls the one among some namesakes that takes these arguments. `named` are those of a turbofish.
    pub(super) fn invoke(
        &mut self,
        span: Span,
        namesakes: Vec<Item>,
        args: &[Argument],
        named: &[Ty],
        hint: &Ty,
    ) -> Option<Typed> {
        let function = self.overload(namesakes, args)?;
        (is_plain(&function) && !has_modifier(&function, "async")).then_some(())?;
        let mut inference = Inference::for_call(&function, named);
        let open = function.bound(inference.variables());
        let declared = parameter_types(self.sources, &open);
        (declared.len() == args.len()).then_some(())?;
        let sources = self.sources;
        let returned = |it: &Item| Ty::of(sources, it, "return_type").unwrap_or(Ty::UNIT);
        let (result, mut setup, mut values) = (returned(&open), Vec::new(), Vec::new());
        // What is asked for settles only what the arguments leave open.
        let settled = |inference: &Inference| {
            let mut inference = inference.clone();
            inference.unify(&result, hint);
            function.bound(inference.found()).with_own_type(sources)
        };
        for (at, argument) in args.iter().enumerate() {
            let wanted = parameter_types(self.sources, &settled(&inference)).swap_remove(at);
            let value = self.argument(argument, &wanted);
            let value = self.converted(value, &function, at);
            let value = match &declared[at] {
                Ty::Variable(name) if &**name != "Self" => value,
                Ty::RefMut(_) if at == 0 => value.borrowed(),
                _ => self.coerced(value, &wanted),
            };
            inference.unify(&declared[at], &value.ty);
            values.push(self.keep(value, &mut setup));
        }
        let function = settled(&inference);
        self.settle_receiver(&function, values.first());
        let result = Ty::of(self.sources, &function, "return_type").unwrap_or(Ty::UNIT);
        let value = match is_lowered_in_place(&function, &result) {
            true => self.inline_function(span, &function, values, result)?,
            false => self.call_apart(span, &function, values, result, &mut setup),
        };
        Some(value.after(setup))
    }

    pub(super) fn argument(&mut self, argument: &Argument, hint: &Ty) -> Typed {
        match argument {
            Argument::Written(syntax) => self.expression(*syntax, hint),
            Argument::Ready(value) => value.clone(),
        }
    }

    /// As `From<A>` and `From<B>` are told apart.
    fn overload(&mut self, mut namesakes: Vec<Item>, args: &[Argument]) -> Option<Item> {
        namesakes.retain(|it| it.kind == Kind::Function);
        if namesakes.len() > 1 {
            let types: Vec<Ty> = args.iter().map(|it| self.argument(it, &Ty::Unknown).ty).collect();
            let agrees = |function: &Item, is_strict: bool| {
                let declared = parameter_types(self.sources, function);
                let mut pairs =
                    std::iter::zip(&declared, &types).skip(usize::from(has_receiver(function)));
                declared.len() == types.len()
                    && pairs.all(|(a, b)| {
                        if is_strict { a == b } else { Inference::of(Vec::new()).unify(a, b) }
                    })
            };
            namesakes.retain(|it| agrees(it, false));
            if namesakes.len() > 1 {
                namesakes.retain(|it| agrees(it, true));
            }
        }
        namesakes.pop().filter(|_| namesakes.is_empty())
    }

    /// `v.push(1u8)` tells what `Vec::new()` made.
    fn settle_receiver(&mut self, function: &Item, receiver: Option<&Typed>) {
        let home = receiver.and_then(|it| it.home.as_ref()).filter(|it| it.keys.is_empty());
        if let Some((home, block)) = home.zip(function.owner()).filter(|_| has_receiver(function)) {
            self.settle(home.local, &Ty::of(self.sources, &block, "type").unwrap_or(Ty::Unknown));
        }
    }

    /// A value for a place of this type, which may be what it dereferences to.
    pub(in super::super) fn coerced(&mut self, value: Typed, wanted: &Ty) -> Typed {
        match wanted {
            Ty::Unknown => return value,
            // It is used up, or its items are lent.
            Ty::List(..) if value.ty.is_loan() => return self.released(value),
            _ => {}
        }
        let value = if wanted.is_loan() { value } else { value.copied() };
        match (value.ty.bare(), wanted.bare()) {
            (Ty::Named(item), Ty::Named(other)) if item.is(other) => value,
            (Ty::Named(_), other)
                if *other != Ty::Unknown && matches!(wanted, Ty::Ref(_) | Ty::RefMut(_)) =>
            {
                let span = value.node.span;
                let inner = self.dereferenced(value, wanted.is_loan());
                inner.unwrap_or_else(|| self.stuck(span, wanted.clone()))
            }
            _ => value,
        }
    }

    /// A callee can only convert an `impl Into<T>` or an `impl AsRef<[u8]>`, so that is done for it.
    fn converted(&mut self, value: Typed, function: &Item, at: usize) -> Typed {
        let Some(target) = function.conversion(self.sources, at) else { return value };
        let span = value.node.span;
        let name = if matches!(target, Ty::Ref(_)) { "as_ref" } else { "into" };
        self.method_call(span, value, name, &[], &target)
            .unwrap_or_else(|| self.stuck(span, target))
    }

    fn call_apart(
        &mut self,
        span: Span,
        function: &Item,
        values: Vec<Typed>,
        ty: Ty,
        setup: &mut Vec<Stmt>,
    ) -> Typed {
        let mut finally = Vec::new();
        for (at, value) in values.iter().enumerate() {
            match (&value.home, &value.ty) {
                (Some(home), Ty::RefMut(_)) => {
                    let left = built_in(
                        span,
                        Call::LEFT,
                        Type::Any,
                        vec![int(span, at as i64)],
                        Effect::None,
                    );
                    finally.push(home.write(span, left));
                }
                (Some(home), other) if other.is_loan() || *other == Ty::Unknown => {
                    setup.push(home.forget(span))
                }
                _ => {}
            }
        }
        let mut call = Call { args: nodes(values), ..Call::to(function.name.clone()) };
        call.receiver = has_receiver(function).then(|| call.args.remove(0));
        let (file, name) =
            (function.unit.file.path.clone(), format!("{}{FOR_RUNS}", function.at).into());
        call.reference = Some(Reference { file, name });
        let mut node = Node::call(span, call);
        if !finally.is_empty() {
            let local = self.temporary(Ty::Unknown);
            let body = vec![Stmt::assign(span, local, node)];
            let attempt =
                StmtKind::Try { body, handlers: Vec::new(), otherwise: Vec::new(), finally };
            node = Node::block(span, vec![Stmt::new(span, attempt)], Node::local(span, local));
        }
        Typed { raises: matches!(ty, Ty::Result(..)), ..typed(node, ty) }
    }
}

pub fn has_receiver(function: &Item) -> bool {
    let first = function.syntax().field("parameters").and_then(|it| it.children().first().copied());
    first.is_some_and(|it| it.child("self").is_some())
}

fn is_lowered_in_place(function: &Item, result: &Ty) -> bool {
    let signature = ["parameters", "return_type"]
        .map(|it| function.syntax().field(it).map_or("", |it| it.text()));
    function.unit.is_prelude()
        || function.is_expanded()
        || function.is_generic()
        || function.owner().is_some_and(|it| it.is_generic() || it.kind == Kind::Trait)
        || result.is_loan()
// Only its body tells what it gives.
|| *result.payload().unwrap_or(result).bare() == Ty::Unknown && is_short(function.span)
        || signature.iter().any(|text| ["impl", "dyn", "fn"].iter().any(|it| has_word(text, it)))
}
