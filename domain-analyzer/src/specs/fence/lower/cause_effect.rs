//! Causes, effects and their constraints. A `let` that is a condition is an intermediate node.

use itertools::Itertools;

use super::{Definition, Lowering};
use crate::model::cause_effect::{Tie, TieKind, Vertex};
use crate::model::predicate::{Circuit, Gate};
use crate::model::*;
use crate::specs::fence::ast::{LetKind, Node, NodeKind, Word};
use crate::specs::fence::problems::excerpt;
use crate::specs::term::Term;

impl Lowering<'_> {
    /// A cause or an effect. An effect holds only while nothing that masks it does.
    pub(super) fn masked(&mut self, at: usize, node: &Node) -> Option<Term> {
        let own = self.condition(node);
        let masks = self.masks_of(at);
        let unmasked = self.each(&masks, Self::condition)?.into_iter().map(|it| it.not());
        self.within_limits(Term::test(own?.and(&Expr::all(unmasked))), node.span)
    }

    fn masks_of(&self, at: usize) -> Vec<Node> {
        let effect = Some(&self.spec.lets[at]).filter(|it| it.kind == LetKind::Effect);
        let masks = self.spec.masks.iter();
        let masks =
            masks.filter(|it| effect.is_some_and(|effect| effect.name.name == it.effect.name));
        masks.map(|it| Node::name(it.by.clone())).collect()
    }

    pub(super) fn cause_effect(&mut self) {
        let spec = self.spec;
        for mask in &spec.masks {
            self.subject.incomplete |= self.effect(&mask.effect).is_none();
        }
        for tie in &spec.ties {
            match self.each(&tie.members, Self::condition) {
                Some(members) => {
                    let test = tie.kind.test(&members);
                    self.subject.constraints.push(Constraint { test, span: tie.span });
                }
                None => self.subject.lacks_constraint = true,
            }
        }
        // All that follows has been lowered once, and its names are in the index.
        let (uses, marks) = (self.index.uses.len(), self.index.marks.len());
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (at, written) in spec.lets.iter().enumerate() {
            let vertex = self.vertex(at);
            self.subject.incomplete |= vertex.is_none() && written.kind != LetKind::Value;
            if let Some(vertex) = vertex.filter(|_| written.kind == LetKind::Effect) {
                names.push(written.name.name.clone());
                values.push(self.subject.graph.vertices[vertex].test.clone());
            }
        }
        for tie in &spec.ties {
            self.tie(tie.kind, tie.members.iter(), tie.span);
        }
        for node in spec.requires.iter().filter(|_| !names.is_empty()) {
            if let NodeKind::Implies(first, second) = &node.kind
                && first.as_word().and(second.as_word()).is_some()
            {
                self.tie(TieKind::Requires, [&**first, second].into_iter(), node.span);
            }
        }
        self.subject.graph.outcome =
            (!names.is_empty()).then_some((names, Outcome::Returns(values)));
        self.index.uses.truncate(uses);
        self.index.marks.truncate(marks);
    }

    fn effect(&mut self, word: &Word) -> Option<()> {
        let effects = self.spec.lets.iter().filter(|it| it.kind == LetKind::Effect);
        if let Some(effect) = effects.clone().find(|it| it.name.name == word.name) {
            self.index.refer(word.span, effect.name.span);
            return Some(());
        }
        let message = format!("{} is no effect", excerpt(&word.name));
        let known = effects.map(|it| &*it.name.name);
        self.problems.unknown(
            (&word.name, word.span),
            &message,
            known,
            "Only an effect can be masked",
        )
    }

    fn tie<'n>(&mut self, kind: TieKind, members: impl Iterator<Item = &'n Node>, span: Span) {
        let members = self.each(members, Self::operand);
        self.subject.graph.ties.extend(members.map(|members| Tie { kind, members, span }));
    }

    /// `None` for a `let` that is no condition, or could not be read.
    fn vertex(&mut self, at: usize) -> Option<usize> {
        let written = &self.spec.lets[at];
        let (name, span) = (written.name.name.clone(), written.name.span);
        if let Some(known) = self.subject.graph.vertices.iter().position(|it| it.span == span) {
            return Some(known);
        }
        let term = self.lowered.get(&Definition::Let(at))?.clone()?;
        let test = (*term.ty.present() == Type::Bool).then(|| term.is(true))?;
        let (node, is_effect) = (written.value.as_ref()?, written.kind == LetKind::Effect);
        let is_cause = !is_effect && !is_logic(node) && self.named_let(node).is_none();
        let circuit = if is_cause { None } else { Some(self.circuit(node)?) };
        let masked_by = self.each(&self.masks_of(at), Self::operand)?;
        Some(self.add(Vertex { name, span, is_effect, test, circuit, masked_by }))
    }

    fn circuit(&mut self, node: &Node) -> Option<Circuit> {
        Some(match &node.kind {
            NodeKind::Group(only) if only.len() == 1 => self.circuit(&only[0])?,
            NodeKind::Not(inner) => self.circuit(inner)?.negated(),
            NodeKind::And(parts) => Circuit::join(Gate::And, self.each(parts, Self::circuit)?),
            NodeKind::Or(parts) => Circuit::join(Gate::Or, self.each(parts, Self::circuit)?),
            NodeKind::Implies(premise, conclusion) => Circuit::join(
                Gate::Or,
                [self.circuit(premise)?.negated(), self.circuit(conclusion)?],
            ),
            _ => Circuit::Condition(self.operand(node)?),
        })
    }

    /// A condition without a name is the cause that tests the same, or else a cause of its own.
    fn operand(&mut self, node: &Node) -> Option<usize> {
        if let Some(at) = self.named_let(node) {
            return self.vertex(at);
        }
        let test = self.condition(node)?;
        let mut vertices = self.subject.graph.vertices.iter();
        if let Some(known) = vertices.position(|it| it.circuit.is_none() && it.test == test) {
            return Some(known);
        }
        let input = test.as_input().map(|at| &self.subject.inputs[at]);
        let (name, span) = input.map_or_else(
            || (self.one_line(node.span).into(), node.span),
            |it| (it.name.clone(), it.span),
        );
        let (circuit, masked_by) = Default::default();
        Some(self.add(Vertex { name, span, is_effect: false, test, circuit, masked_by }))
    }

    fn named_let(&self, node: &Node) -> Option<usize> {
        let (Definition::Let(at), _) = self.variables.get(&node.as_word()?.name)? else {
            return None;
        };
        Some(*at)
    }

    fn add(&mut self, vertex: Vertex) -> usize {
        self.subject.graph.vertices.push(vertex);
        self.subject.graph.vertices.len() - 1
    }
}

fn is_logic(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Group(parts) => parts.iter().exactly_one().is_ok_and(is_logic),
        kind => matches!(
            kind,
            NodeKind::Not(_) | NodeKind::And(_) | NodeKind::Or(_) | NodeKind::Implies(..)
        ),
    }
}
