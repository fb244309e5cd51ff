//! Evaluates nodes to expressions, and notes the conditions among them.

use super::state::{State, is_immutable};
use super::{Executor, is_too_large};
use crate::model::*;
use crate::program::{Condition, Source};

impl Executor<'_> {
    /// `None` if the evaluation never completes.
    pub(super) fn value(&mut self, node: &Node, state: &mut State) -> Option<Expr> {
        let span = node.span;
        let value = match &node.kind {
            NodeKind::Const(Value::Unknown) => self.opaque(span, Type::Any, None, state),
            NodeKind::Const(value) => Expr::constant(value.clone()),
            NodeKind::Local(local) => match &state.locals[*local] {
                unset if unset.value() == Some(&Value::Unknown) => {
                    self.unknown_local(*local, None, state)
                }
                value => value.clone(),
            },
            NodeKind::Outside(name, ty) => self.outside(name, ty, state),
            NodeKind::Apply(op @ (Op::And | Op::Or), parts) => {
                self.junction(span, op, parts, state)?
            }
            NodeKind::Apply(Op::If, parts) => self.conditional(parts, state)?,
            NodeKind::Apply(op, parts) => {
                let args = self.operands(op, parts, state)?;
                let value = self.operate(span, op, args, state);
                self.note_conditions(node, &value, state);
                value
            }
            NodeKind::Call(call) => self.call(span, call, true, state)?,
            NodeKind::Unknown { ty, parts, .. } => {
                self.discard(node, state)?;
                let (at, value) =
                    (self.flow.inputs.len(), self.opaque(span, ty.clone(), None, state));
                self.flow.inputs[at].may_be_whole = *ty == Type::Float && parts.len() == 1;
                value
            }
            NodeKind::Block(statements, value) => {
                *state = self.block(statements, state.clone())?;
                self.value(value, state)?
            }
        };
        Some(if is_too_large(&value) { self.opaque(span, Type::Any, None, state) } else { value })
    }

    pub(super) fn values<'n>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n Node>,
        state: &mut State,
    ) -> Option<Vec<Expr>> {
        nodes.into_iter().map(|node| self.value(node, state)).collect()
    }

    /// Evaluates a node for its effects alone.
    pub(super) fn discard(&mut self, node: &Node, state: &mut State) -> Option<()> {
        match &node.kind {
            NodeKind::Call(call) => _ = self.call(node.span, call, false, state)?,
            NodeKind::Unknown { parts, effect, .. } => {
                let parts = self.values(parts, state)?;
                if *effect != Effect::None {
                    self.note_escape(node.span, &parts);
                }
                if *effect == Effect::Any {
                    self.forget_memory(state);
                }
            }
            _ => _ = self.value(node, state)?,
        }
        Some(())
    }

    pub(super) fn note_escape(&mut self, span: Span, values: &[Expr]) {
        let first_opaque = self.flow.program.params.len()
            + usize::from(self.flow.program.kind == FunctionKind::Constructor);
        if values
            .iter()
            .flat_map(Expr::parts)
            .filter_map(Expr::as_input)
            .any(|it| it < first_opaque)
        {
            self.flow.escape.get_or_insert(self.frame.call_site.unwrap_or(span));
        }
    }

    /// After unknown code it most likely still has the value that it had before.
    fn outside(&mut self, name: &Name, ty: &Type, state: &State) -> Expr {
        // The same name in a helper's file may be another variable.
        let file = Expr::constant(Value::text(self.frame.program.path.to_string_lossy()));
        let key = (name.clone(), vec![file]);
        let Some(first) = self.first_results.get(&key).cloned() else {
            let first = self.opaque_named(name.clone(), ty.clone(), None, state);
            self.first_results.insert(key, first.clone());
            return first;
        };
        if self.born.get(&first) == Some(&state.epoch) {
            return first;
        }
        self.stand_in(&first, ty.clone(), Some(first.clone()), state)
    }

    /// Each part is reached only if those before it left the answer open.
    fn junction(&mut self, span: Span, op: &Op, parts: &[Node], state: &mut State) -> Option<Expr> {
        let (reach, mut tests, mut settled) = (state.reach(), Vec::new(), Vec::new());
        let mut open = Some(state.clone());
        for part in parts {
            let Some(mut here) = open.take() else { break };
            let Some(test) = self.test(part, &mut here) else { break };
            let goes_on = if *op == Op::And { test.clone() } else { test.not() };
            settled.extend(here.clone().given(&goes_on.not()));
            open = here.given(&goes_on);
            tests.push(test);
        }
        *state = self.merge(settled.into_iter().chain(open).collect())?;
        let test = Expr::apply(op.clone(), tests);
        if test.value().is_none() {
            let condition = self.condition(span, test.clone(), reach);
            self.flow.junctions.push(condition);
        }
        Some(test)
    }

    /// Evaluates a node that is known to be a Boolean.
    pub(super) fn test(&mut self, node: &Node, state: &mut State) -> Option<Expr> {
        let open = self.open_ladder.take();
        let test = self.value(node, state);
        self.open_ladder = open;
        let test = test?;
        if let Some(input) = test.as_input().map(|at| &mut self.flow.inputs[at])
            && matches!(input.ty, Type::Any | Type::Opaque)
        {
            input.ty = Type::Bool;
        }
        Some(test)
    }

    pub(super) fn operate(
        &mut self,
        span: Span,
        op: &Op,
        mut args: Vec<Expr>,
        state: &State,
    ) -> Expr {
        if let (Op::Field(name), [owner]) = (op, args.as_slice()) {
            let field = self.read_field(owner, name, state);
            self.flow.uses.push(field.clone());
            return field;
        }
        if self.reads_parts(op, &args) {
            args = args.iter().map(|arg| self.current(arg, state)).collect();
        }
        let is_beyond_reach =
            !op.is_constructor() && args.iter().any(|arg| is_unbuildable(self.ty(arg).present()));
        let is_null_check = self.is_null_check(op, &args);
        let value = self.apply(span, op, args, state);
        if is_null_check {
            return self.on_unbuildable(&value, state);
        }
        if is_beyond_reach {
            self.note_escape(span, std::slice::from_ref(&value));
            return self.on_unbuildable(&value, state);
        }
        if value.input_mask() != 0 {
            self.flow.uses.push(value.clone());
        }
        value
    }

    /// Tests build an object for a parameter that is not optional, but a caller may pass null.
    fn is_null_check(&self, op: &Op, args: &[Expr]) -> bool {
        let (Op::Compare(_), [object, null]) = (op, args) else { return false };
        self.frame.program.dialect.has_null
            && null.value() == Some(&Value::Null)
            && object.operation().is_none_or(|(op, _)| !op.is_constructor())
            && object.value().is_none()
            && matches!(self.ty(object), Type::Record(_))
    }

    /// Whether the result depends on something that can be changed in place.
    fn reads_parts(&self, op: &Op, args: &[Expr]) -> bool {
        match op {
            Op::Compare(cmp) if cmp.is_ordering() => false,
            Op::Compare(_) => {
                let is_simple = |arg: &Expr| {
                    arg.value().is_some_and(Value::is_absent)
                        || is_immutable(self.ty(arg).present())
                };
                !args.iter().any(is_simple)
            }
            Op::Min | Op::Max => args.len() == 1,
            Op::Add => args.iter().any(|arg| matches!(self.ty(arg), Type::List(..))),
            Op::Truthy(_) | Op::Len(_) | Op::Contains | Op::Index(_) | Op::Slice(_) => true,
            Op::Entries | Op::Sum | Op::Chain(_) | Op::Distinct | Op::Native(_) => true,
            _ => false,
        }
    }

    /// An operation on a value that no test can build is an opaque input as a whole.
    fn on_unbuildable(&mut self, value: &Expr, state: &State) -> Expr {
        let guess = match (value.as_comparison(), value.operation()) {
            (Some((left, Cmp::Ne, right)), _) => {
                return self.on_unbuildable(&left.compare(Cmp::Eq, right), state).not();
            }
            (Some((left, _, right)), _) if right.value().is_some_and(Value::is_absent) => {
                Some(if let Type::Optional(..) = self.ty(left) {
                    value.clone()
                } else {
                    Expr::truth(false)
                })
            }
            (_, None) => return value.clone(),
            _ => None,
        };
        self.stand_in(value, self.ty(value), guess, state)
    }

    fn note_conditions(&mut self, node: &Node, value: &Expr, state: &State) {
        let NodeKind::Apply(op, parts) = &node.kind else { return };
        let test = match (op, value.operation()) {
            (Op::Min | Op::Max, Some((Op::Min | Op::Max, [a, b]))) => a.compare(Cmp::Eq, b),
            (Op::Not, _) => return,
            (Op::Truthy(_), Some((Op::Truthy(_), _))) => value.clone(),
            (Op::Truthy(_), _) => return,
            _ if op.is_test() && value.value().is_none() => value.clone(),
            _ => return,
        };
        let mut condition = self.condition(node.span, test, state.reach());
        match (op, parts.as_slice()) {
            (Op::Compare(cmp), [left, right]) if condition.origin == Source::Own => {
                let between = Span::new(left.span.end, right.span.start);
                let text = between.of(&self.frame.program.text);
                let is_plain = text
                    .trim_matches(|it: char| it.is_whitespace() || "()".contains(it))
                    == cmp.symbol();
                let start =
                    text.find(cmp.symbol()).filter(|_| is_plain).map(|at| between.start + at);
                condition.operator =
                    start.map(|start| Span::new(start, start + cmp.symbol().len()));
            }
            (Op::Min | Op::Max, _) => condition.origin = Source::Implicit,
            _ => {}
        }
        self.flow.conditions.push(condition);
    }

    fn condition(&self, span: Span, test: Expr, reach: Expr) -> Condition {
        let (span, origin) = self.frame.locate(span);
        Condition { span, reach, test, origin, repeats: self.frame.in_loop, operator: None }
    }
}

fn is_unbuildable(ty: &Type) -> bool {
    matches!(ty, Type::Opaque)
        || matches!(ty, Type::Record(record) if record.build == Build::Impossible)
}
