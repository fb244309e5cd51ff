//! Pure expressions over a subject's inputs: the predicates that everything reasons about.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::quality::FixedState;
use itertools::Itertools;

use super::{Cmp, Input, Name, Op, Type, Value, all_of, any_of};

/// Shared and immutable. The constructors fold constants, so equal things tend to look equal.
#[derive(Clone)]
pub struct Expr(Arc<Shared>);

struct Shared {
    kind: ExprKind,
    hash: u64,
    size: u32,
    inputs: u64,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Const(Value),
    /// The index of one of the subject's inputs, and its name.
    Input(usize, Name),
    /// The item of an enclosing `Op::Every`, or the value that an `allowed` test is about.
    Item(u8),
    Apply(Op, Vec<Expr>),
}

impl Expr {
    fn new(kind: ExprKind) -> Self {
        let (size, inputs) = match &kind {
            ExprKind::Const(_) | ExprKind::Item(_) => (1, 0),
            ExprKind::Input(index, _) => (1, 1 << (index % 64)),
            ExprKind::Apply(_, args) => args.iter().fold((1u32, 0), |(size, inputs), arg| {
                (size.saturating_add(arg.0.size), inputs | arg.0.inputs)
            }),
        };
        let hash = FixedState::default().hash_one(&kind);
        Self(Arc::new(Shared { kind, hash, size, inputs }))
    }

    pub fn constant(value: Value) -> Self {
        Self::new(ExprKind::Const(value))
    }

    pub fn truth(truth: bool) -> Self {
        thread_local!(static TRUTHS: [Expr; 2] = [false, true].map(|it| Expr::constant(Value::Bool(it))));
        TRUTHS.with(|both| both[usize::from(truth)].clone())
    }

    pub fn int(whole: i64) -> Self {
        Self::constant(Value::int(whole))
    }

    pub fn input(index: usize, name: impl Into<Name>) -> Self {
        Self::new(ExprKind::Input(index, name.into()))
    }

    pub fn item(level: u8) -> Self {
        Self::new(ExprKind::Item(level))
    }

    pub fn apply(op: Op, args: Vec<Self>) -> Self {
        if let Some(simpler) = Self::simplify(&op, &args) {
            return simpler;
        }
        let is_constant = args.iter().all(|arg| arg.value().is_some());
        match is_constant
            .then(|| op.apply(&args.iter().filter_map(Self::value).cloned().collect_vec()))
        {
            Some(Ok(value)) if value != Value::Unknown => Self::constant(value),
            _ => Self::new(ExprKind::Apply(op, args)),
        }
    }

    fn simplify(op: &Op, args: &[Self]) -> Option<Self> {
        Some(match (op, args) {
            (Op::And, _) => Self::all(args.iter().cloned()),
            (Op::Or, _) => Self::any(args.iter().cloned()),
            (Op::Not, [operand]) => operand.operands_of(&Op::Not)?[0].clone(),
            (Op::Truthy(_), [operand]) if operand.is_test() => operand.clone(),
            (Op::Truthy(_), [operand]) => {
                let [test, then, otherwise] = operand.operands_of(&Op::If)? else { return None };
                let truthy = |branch: &Self| Self::apply(op.clone(), vec![branch.clone()]);
                Self::choose(test.clone(), truthy(then), truthy(otherwise))
            }
            (Op::If, [test, then, otherwise]) => match (then.as_bool(), otherwise.as_bool()) {
                _ if test.as_bool() == Some(true) || then == otherwise => then.clone(),
                _ if test.as_bool() == Some(false) => otherwise.clone(),
                _ if !then.is_test() || !otherwise.is_test() => return None,
                (yes, _) if yes == Some(true) || then.is_part_of(test) => test.or(otherwise),
                (_, no) if no == Some(false) || otherwise == test => test.and(then),
                (Some(false), _) => test.not().and(otherwise),
                (_, Some(true)) => test.not().or(then),
                _ => return None,
            },
            (Op::Field(_), [choice]) if choice.is_choice_of(&Self::is_unnamed_record) => {
                choice.map_choice(&|record| Self::apply(op.clone(), vec![record.clone()]))
            }
            (Op::Compare(Cmp::Eq | Cmp::Ne), [choice, null])
                if null.value() == Some(&Value::Null)
                    && choice.is_choice_of(&|it| it.value().is_some()) =>
            {
                choice.map_choice(&|it| Self::apply(op.clone(), vec![it.clone(), null.clone()]))
            }
            (Op::Field(name), [record]) => {
                let (Op::MakeRecord(of), fields) = record.operation()? else { return None };
                fields.get(of.field(name)?.0)?.clone()
            }
            (Op::Index(_), [list, index]) => {
                let (Op::MakeList(_), items) = list.operation()? else { return None };
                items.get(usize::try_from(index.value()?.as_i64()?).ok()?)?.clone()
            }
            _ => return None,
        })
    }

    /// Whether it is a conditional, all of whose outcomes are of one kind.
    fn is_choice_of(&self, is_outcome: &impl Fn(&Self) -> bool) -> bool {
        let Some([_, outcomes @ ..]) = self.operands_of(&Op::If) else { return false };
        outcomes.iter().all(|it| is_outcome(it) || it.is_choice_of(is_outcome))
    }

    fn map_choice(&self, change: &impl Fn(&Self) -> Self) -> Self {
        let Some([test, then, otherwise]) = self.operands_of(&Op::If) else { return change(self) };
        Self::choose(test.clone(), then.map_choice(change), otherwise.map_choice(change))
    }

    /// Such as the several results of a call.
    fn is_unnamed_record(&self) -> bool {
        matches!(self.value(), Some(Value::Record(of, _)) if of.name.is_empty())
            || matches!(self.operation(), Some((Op::MakeRecord(of), _)) if of.name.is_empty())
    }

    pub fn all(tests: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(Op::And, tests)
    }

    pub fn any(tests: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(Op::Or, tests)
    }

    fn junction(op: Op, tests: impl IntoIterator<Item = Self>) -> Self {
        let neutral = op == Op::And;
        let mut parts = Vec::new();
        for test in tests {
            match (test.as_bool(), test.operands_of(&op)) {
                (Some(truth), _) if truth == neutral => {}
                (Some(_), _) => return test,
                (_, Some(nested)) => parts.extend_from_slice(nested),
                _ => parts.push(test),
            }
        }
        parts.dedup();
        match parts.len() {
            0 => Self::truth(neutral),
            1 => parts.remove(0),
            _ => Self::new(ExprKind::Apply(op, parts)),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::all([self.clone(), other.clone()])
    }

    pub fn or(&self, other: &Self) -> Self {
        Self::any([self.clone(), other.clone()])
    }

    pub fn not(&self) -> Self {
        Self::apply(Op::Not, vec![self.clone()])
    }

    /// That exactly one of two tests holds.
    pub fn xor(&self, other: &Self) -> Self {
        self.and(&other.not()).or(&other.and(&self.not()))
    }

    /// That a test comes out as `truth`.
    pub fn to_be(&self, truth: bool) -> Self {
        if truth { self.clone() } else { self.not() }
    }

    /// As `!=`, in a form that the solver can take apart if both are tests.
    pub fn differs_from(&self, other: &Self) -> Self {
        if self.is_test() && other.is_test() {
            self.xor(other)
        } else {
            self.compare(Cmp::Ne, other)
        }
    }

    pub fn choose(test: Self, then: Self, otherwise: Self) -> Self {
        Self::apply(Op::If, vec![test, then, otherwise])
    }

    pub fn compare(&self, cmp: Cmp, other: &Self) -> Self {
        Self::apply(Op::Compare(cmp), vec![self.clone(), other.clone()])
    }

    pub fn compare_to(&self, cmp: Cmp, value: Value) -> Self {
        self.compare(cmp, &Self::constant(value))
    }

    pub fn field(&self, name: &Name) -> Self {
        Self::apply(Op::Field(name.clone()), vec![self.clone()])
    }

    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    pub fn value(&self) -> Option<&Value> {
        if let ExprKind::Const(value) = self.kind() { Some(value) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.value()?.as_bool()
    }

    pub fn as_input(&self) -> Option<usize> {
        if let ExprKind::Input(index, _) = self.kind() { Some(*index) } else { None }
    }

    pub fn operation(&self) -> Option<(&Op, &[Self])> {
        if let ExprKind::Apply(op, args) = self.kind() { Some((op, args)) } else { None }
    }

    /// The operands, if this applies `op`.
    pub fn operands_of(&self, op: &Op) -> Option<&[Self]> {
        self.operation().filter(|(applied, _)| *applied == op).map(|(_, args)| args)
    }

    pub fn as_comparison(&self) -> Option<(&Self, Cmp, &Self)> {
        match self.operation()? {
            (Op::Compare(cmp), [left, right]) => Some((left, *cmp, right)),
            _ => None,
        }
    }

    /// The parts that must all hold.
    pub fn conjuncts(&self) -> &[Self] {
        self.operands_of(&Op::And).unwrap_or(std::slice::from_ref(self))
    }

    /// Whether it is a Boolean by its form alone.
    pub fn is_test(&self) -> bool {
        self.as_bool().is_some() || self.operation().is_some_and(|(op, _)| op.is_test())
    }

    /// The truth of a value, by the rule that its own parts are tested with.
    pub fn as_tested(&self) -> Self {
        let mut operations = self.parts().filter_map(Self::operation).map(|it| it.0);
        let truthy = operations.find(|op| matches!(op, Op::Truthy(_)));
        truthy.map_or(self.clone(), |op| Self::apply(op.clone(), vec![self.clone()]))
    }

    /// Whether it is an `a and b` or an `a or b` that gives one of its operands, as in Python.
    pub fn gives_operand(&self) -> bool {
        let Some([test, operands @ ..]) = self.operands_of(&Op::If) else { return false };
        let is_tested = |it: &Self| {
            let mut tested = test.conjuncts().iter().map(Self::as_written);
            tested.contains(it) || it.as_tested().is_part_of(test)
        };
        operands.iter().any(is_tested)
    }

    /// Whether it asks for nothing that a test does not ask for too.
    fn is_part_of(&self, test: &Self) -> bool {
        self.conjuncts().iter().all(|it| test.conjuncts().contains(it))
    }

    /// The number of nodes, counting a shared one each time: the cost of evaluating it.
    pub fn size(&self) -> usize {
        self.0.size as usize
    }

    /// A bit for each input that it reads. Inputs 64 apart share a bit.
    pub fn input_mask(&self) -> u64 {
        self.0.inputs
    }

    /// The inputs that it reads, in order of appearance.
    pub fn inputs(&self) -> Vec<usize> {
        let mut seen = foldhash::HashSet::default();
        self.parts().filter_map(Self::as_input).filter(|it| seen.insert(*it)).collect()
    }

    /// Itself and everything inside it, outermost first.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.operation().into_iter().flat_map(|(_, args)| args).rev());
            Some(next)
        })
    }

    /// Replaces the outermost parts for which `replacement` gives something.
    pub fn rewrite(&self, replacement: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        self.rewritten(&|_| true, replacement).unwrap_or_else(|| self.clone())
    }

    /// `None` if nothing changes. It looks only into the parts that `may_change`.
    fn rewritten(
        &self,
        may_change: &impl Fn(&Self) -> bool,
        replacement: &mut impl FnMut(&Self) -> Option<Self>,
    ) -> Option<Self> {
        may_change(self).then_some(())?;
        if let Some(replaced) = replacement(self) {
            return (replaced != *self).then_some(replaced);
        }
        let (op, args) = self.operation()?;
        let mut changed: Option<Vec<Self>> = None;
        for (at, arg) in args.iter().enumerate() {
            if let Some(new) = arg.rewritten(may_change, replacement) {
                changed.get_or_insert_with(|| args.to_vec())[at] = new;
            }
        }
        Some(Self::apply(op.clone(), changed?))
    }

    pub fn substitute(&self, old: &Self, new: &Self) -> Self {
        let may_hold_it =
            |it: &Self| it.size() >= old.size() && old.input_mask() & !it.input_mask() == 0;
        let replaced = self.rewritten(&may_hold_it, &mut |part| (part == old).then(|| new.clone()));
        replaced.unwrap_or_else(|| self.clone())
    }

    /// With each opaque input that has a guess replaced by it.
    pub fn with_guesses(&self, inputs: &[Input]) -> Self {
        if inputs.iter().all(|it| it.guess.is_none()) {
            return self.clone();
        }
        self.rewrite(&mut |part| inputs.get(part.as_input()?)?.guess.clone())
    }

    pub fn ty(&self, inputs: &[Input]) -> Type {
        match self.kind() {
            ExprKind::Const(value) => value.ty(),
            ExprKind::Input(index, _) => inputs[*index].ty.clone(),
            ExprKind::Item(_) => Type::Any,
            ExprKind::Apply(op, _) if op.is_test() => Type::Bool,
            // These need no look at their operands, which may be large.
            ExprKind::Apply(op @ (Op::Wrap(_) | Op::Fit(_) | Op::Len(_)), _) => op.result_type(&[]),
            ExprKind::Apply(op, args) => match &args[..] {
                [only] => op.result_type(&[only.ty(inputs)]),
                [left, right] => {
                    let types = [left.ty(inputs), right.ty(inputs)];
                    match (op, right.value().and_then(Value::as_text), types[0].present()) {
                        (Op::Index(_), Some(key), Type::Record(_)) => {
                            Op::Field(key.into()).result_type(&types)
                        }
                        _ => op.result_type(&types),
                    }
                }
                _ => op.result_type(&args.iter().map(|arg| arg.ty(inputs)).collect_vec()),
            },
        }
    }

    /// `Unknown` where it rests on an unknown input, or faults.
    pub fn eval(&self, inputs: &[Value]) -> Value {
        let (op, args) = match self.kind() {
            ExprKind::Const(value) => return value.clone(),
            ExprKind::Input(index, _) => {
                return inputs.get(*index).cloned().unwrap_or(Value::Unknown);
            }
            ExprKind::Item(_) => return Value::Unknown,
            ExprKind::Apply(op, args) => (op, args.as_slice()),
        };
        let computed = match (op, args) {
            (Op::And, _) => Ok(all_of(args.iter().map(|arg| arg.holds(inputs))).into()),
            (Op::Or, _) => Ok(any_of(args.iter().map(|arg| arg.holds(inputs))).into()),
            (Op::If, [test, then, otherwise]) => Ok(match test.holds(inputs) {
                Some(truth) => if truth { then } else { otherwise }.eval(inputs),
                None => Value::Unknown,
            }),
            (Op::Every(level), [list, test]) => {
                let Value::List(_, items) = list.eval(inputs) else { return Value::Unknown };
                let on =
                    |it: &Value| test.substitute(&Self::item(*level), &Self::constant(it.clone()));
                Ok(all_of(items.iter().map(|item| on(item).holds(inputs))).into())
            }
            (_, [only]) => op.apply(&[only.eval(inputs)]),
            (_, [left, right]) => op.apply(&[left.eval(inputs), right.eval(inputs)]),
            _ => op.apply(&args.iter().map(|arg| arg.eval(inputs)).collect_vec()),
        };
        computed.unwrap_or(Value::Unknown)
    }

    pub fn holds(&self, inputs: &[Value]) -> Option<bool> {
        self.eval(inputs).as_bool()
    }

    /// Whether a test of `Expr::item(0)` is sure to hold of a value.
    pub fn allows(&self, item: &Value) -> bool {
        self.substitute(&Self::item(0), &Self::constant(item.clone())).holds(&[]) == Some(true)
    }

    /// Without the conversions that a reader of the source never sees.
    pub fn as_written(&self) -> &Self {
        match self.operation() {
            Some((Op::Wrap(_) | Op::Fit(_) | Op::ToFloat | Op::Truthy(_), [inner])) => {
                inner.as_written()
            }
            Some((Op::If, [test, parsed, _]))
                if matches!(
                    (test.operation(), parsed.operation()),
                    (Some((Op::Parses(_), _)), Some((Op::Parse(_), _)))
                ) =>
            {
                parsed
            }
            _ => self,
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.hash == other.0.hash && self.0.kind == other.0.kind)
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}
