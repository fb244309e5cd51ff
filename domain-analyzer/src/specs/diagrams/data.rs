//! The names in a diagram's guards. One is a variable if the diagram gives it a first value and
//! every change to it is understood. The others are set from outside, so they go with the event.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::diagram::{Arrow, Deed, Hook};
use super::script::{self, PROBE};
use crate::model::machine::{Action, Guard, Machine};
use crate::model::*;

pub struct Data {
    inputs: Vec<Input>,
    numbers: HashMap<Name, usize>,
    variables: HashSet<usize>,
    probes: Vec<(usize, usize)>,
    states: HashMap<Name, usize>,
    /// Its statements only keep its own books, and are no outputs.
    is_closed: bool,
    findings: Vec<Finding>,
}

impl Data {
    pub fn of(
        arrows: &[Arrow],
        hooks: &[Hook],
        is_closed: bool,
        states: &HashMap<Name, usize>,
    ) -> Self {
        let (inputs, numbers, variables, probes, findings) = Default::default();
        let mut data = Self {
            inputs,
            numbers,
            variables,
            probes,
            states: states.clone(),
            is_closed,
            findings,
        };
        let (mut assignments, mut unread) = (Vec::new(), Vec::new());
        for deed in hooks.iter().map(|it| &it.deed).chain(arrows.iter().flat_map(|it| &it.deeds)) {
            let (Deed::Statement(text, span) | Deed::Declaration(text, span)) = deed else {
                continue;
            };
            let Some((variable, value)) = data.assignment(text) else {
                unread.push((text, *span));
                continue;
            };
            if matches!(deed, Deed::Declaration(..)) && !value.inputs().contains(&variable) {
                data.variables.insert(variable);
            }
            assignments.push((variable, value));
        }
        for (text, span) in unread {
            let words = text.split(|it: char| !it.is_alphanumeric() && !"_.$".contains(it));
            words
                .filter_map(|it| data.numbers.get(it))
                .for_each(|it| _ = data.variables.remove(it));
            let message = "This action is not understood, so the names in it may have any value";
            data.findings.extend(is_closed.then(|| Finding::new(Code::Unsupported, span, message)));
        }
        while let Some((variable, _)) = assignments
            .iter()
            .find(|(it, value)| data.variables.contains(it) && !data.given(value).is_empty())
        {
            data.variables.remove(variable);
        }
        // A counter that no guard looks at would only multiply the situations.
        let guards = arrows.iter().flat_map(|it| &it.guards);
        let mut read: HashSet<usize> = guards.flat_map(|it| data.condition(it).inputs()).collect();
        let sources = |read: &HashSet<usize>| {
            assignments
                .iter()
                .filter(|it| read.contains(&it.0))
                .flat_map(|it| it.1.inputs())
                .find(|it| !read.contains(it))
        };
        while let Some(source) = sources(&read) {
            read.insert(source);
        }
        data.variables.retain(|it| read.contains(it));
        data
    }

    /// The inputs of an expression that the outside sets.
    pub fn given(&self, expr: &Expr) -> Vec<(Name, usize)> {
        let is_given = |it: &usize| {
            !self.variables.contains(it) && self.probes.iter().all(|probe| probe.0 != *it)
        };
        expr.inputs()
            .into_iter()
            .filter(is_given)
            .map(|it| (self.inputs[it].name.clone(), it))
            .collect()
    }

    fn input(&mut self, name: &str) -> Expr {
        let at = *self.numbers.entry(name.into()).or_insert_with(|| {
            let state = name.strip_prefix(PROBE).and_then(|it| self.states.get(it));
            self.probes.extend(state.map(|state| (self.inputs.len(), *state)));
            self.inputs.push(Input::new(name, Type::Any, Span::default()));
            self.inputs.len() - 1
        });
        Expr::input(at, name)
    }

    fn assignment(&mut self, text: &str) -> Option<(usize, Expr)> {
        let (name, value) = script::assignment(text, &mut |it| self.input(it))?;
        let (target, ty) = (self.input(&name), self.type_of(&value));
        (self.expect(&target, &ty) && self.expect(&value, &ty))
            .then_some((target.as_input()?, value))
    }

    /// Words that are no expression are a condition of their own.
    fn condition(&mut self, text: &str) -> Expr {
        let test = script::expression(text, &mut |it| self.input(it));
        test.filter(|it| self.expect(it, &Type::Bool)).unwrap_or_else(|| {
            let own =
                self.input(&if script::is_name(text) { format!("[{text}]") } else { text.into() });
            self.expect(&own, &Type::Bool);
            own
        })
    }

    fn type_of(&self, expr: &Expr) -> Type {
        let mut known =
            expr.parts().filter(|it| it.operation().is_none()).map(|it| it.ty(&self.inputs));
        if expr.is_test() {
            Type::Bool
        } else {
            known.find(|it| *it != Type::Any).unwrap_or(Type::INT)
        }
    }

    /// Gives the names in an expression their types, unless one has another already.
    fn expect(&mut self, expr: &Expr, ty: &Type) -> bool {
        let fits = |own: &Type| own == ty || (own.is_numeric() && ty.is_numeric());
        match expr.kind() {
            ExprKind::Input(at, _) => {
                let own = &mut self.inputs[*at].ty;
                if *own == Type::Any || (fits(own) && *ty == Type::Float) {
                    *own = ty.clone();
                }
                fits(own)
            }
            ExprKind::Apply(Op::Compare(_), sides) => {
                let both = self.type_of(&Expr::apply(Op::MakeList(Shape::List), sides.clone()));
                let is_fractional =
                    expr.parts().any(|it| matches!(it.value(), Some(Value::Float(_))));
                let both = if is_fractional { Type::Float } else { both };
                fits(&Type::Bool) && sides.iter().all(|it| self.expect(it, &both))
            }
            ExprKind::Apply(op, args) => {
                (if op.is_test() { fits(&Type::Bool) } else { ty.is_numeric() })
                    && args.iter().all(|it| self.expect(it, ty))
            }
            _ => fits(&expr.ty(&[])),
        }
    }

    pub fn guard(&mut self, arrow: &Arrow) -> Guard {
        if arrow.is_bare() {
            return if arrow.is_otherwise { Guard::Otherwise } else { Guard::Always };
        }
        let mut all = |texts: &[String]| Expr::all(texts.iter().map(|it| self.condition(it)));
        let test = all(&arrow.guards).and(&Expr::any(arrow.unless.iter().map(|it| all(it))).not());
        let others = arrow.unless.iter().map(|it| format!("not ({})", it.join(" and ")));
        Guard::If(test, arrow.guards.iter().cloned().chain(others).join(" and "))
    }

    pub fn action(&mut self, deed: &Deed, event: &mut dyn FnMut(&Name) -> usize) -> Option<Action> {
        let output = |text: &str| Action::Output(Expr::constant(Value::text(text)));
        match deed {
            Deed::Output(text) => Some(output(text)),
            Deed::Raise(name) => Some(Action::Raise(event(name), Vec::new())),
            Deed::Statement(text, _) | Deed::Declaration(text, _) => match self.assignment(text) {
                Some((variable, value)) if self.variables.contains(&variable) => {
                    Some(Action::Assign(variable, value))
                }
                _ => (!self.is_closed).then(|| output(text)),
            },
        }
    }

    /// Gives what is not supported.
    pub fn finish(mut self, subject: &mut Subject, machine: &mut Machine) -> Vec<Finding> {
        self.inputs.iter_mut().filter(|it| it.ty == Type::Any).for_each(|it| it.ty = Type::Bool);
        subject.inputs = self.inputs;
        machine.variables =
            self.variables.into_iter().sorted().map(|it| (it, Value::Unknown)).collect();
        machine.probes = self.probes;
        self.findings
    }
}
