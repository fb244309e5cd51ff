//! Things that have a name are lowered when they are first needed, and once.

use super::{Lowering, Scope};
use crate::model::{Expr, Span, Type, Value};
use crate::specs::TokenKind;
use crate::specs::fence::ast::{LetKind, Node};
use crate::specs::fence::problems::excerpt;
use crate::specs::term::Term;

/// How many definitions may wait for one another.
const MAX_PENDING: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Definition {
    Input(usize),
    Let(usize),
    /// A `let` that names a unary test, applied to something.
    Applied(usize, Expr, Type),
    /// What the classes of a partition test, if they are about one thing.
    Tested(usize),
    /// A partition as a value: the name of the first class that holds.
    ClassName(usize),
    Class(usize, usize),
}

impl Lowering<'_> {
    /// `used` is where the definition is asked for.
    pub(super) fn lower(&mut self, definition: Definition, used: Span) -> Option<Term> {
        if let Some(lowered) = self.lowered.get(&definition) {
            return lowered.clone();
        }
        let name = excerpt(used.of(self.text));
        if self.pending.contains(&definition) {
            return self.problems.report(used, format!("{name} is defined in terms of itself"));
        }
        if self.pending.len() >= MAX_PENDING {
            let message = format!(
                "{name} ends a chain of {MAX_PENDING} names that are defined later. Define them first"
            );
            return self.problems.report(used, message);
        }
        self.pending.push(definition.clone());
        let outer = std::mem::take(&mut self.scope);
        let term = self.definition(&definition, used);
        self.scope = outer;
        self.pending.pop();
        self.lowered.insert(definition, term.clone());
        term
    }

    fn definition(&mut self, definition: &Definition, used: Span) -> Option<Term> {
        let spec = self.spec;
        match *definition {
            Definition::Input(_) => None,
            Definition::Let(at) => match spec.lets[at].value.as_ref()? {
                node if spec.lets[at].kind != LetKind::Value => self.masked(at, node),
                node if node.is_unary_test() => {
                    let name = &spec.lets[at].name.name;
                    self.problems
                        .report(used, format!("Say what `{name}` tests, as in `x in {name}`"))
                }
                node => self.value(node, None),
            },
            Definition::Applied(at, ref expr, ref ty) => {
                let term = Term::new(expr.clone(), ty.clone());
                self.test(spec.lets[at].value.as_ref()?, &term).map(Term::test)
            }
            Definition::Tested(at) => {
                let name = &spec.partitions[at].name;
                if let Some((Definition::Input(_) | Definition::Let(_), span)) =
                    self.variables.get(&name.name)
                {
                    self.index.refer(name.span, *span);
                }
                let node = self.tested_node(at)?;
                self.value(&node, None)
            }
            Definition::ClassName(at) if spec.partitions[at].incomplete => None,
            Definition::ClassName(at) => {
                let mut name = Expr::constant(Value::text(""));
                for (position, class) in spec.partitions[at].classes.iter().enumerate().rev() {
                    let test = self.lower(Definition::Class(at, position), used)?;
                    name = Expr::choose(
                        test.expr,
                        Expr::constant(Value::text(class.name.name.clone())),
                        name,
                    );
                }
                let term = self.within_limits(Term::new(name, Type::Text), used)?;
                self.index.tested.push((spec.partitions[at].span, term.clone()));
                Some(term)
            }
            Definition::Class(partition, at) => self.class_test(partition, at).map(Term::test),
        }
    }

    fn tested_node(&self, partition: usize) -> Option<Node> {
        let partition = &self.spec.partitions[partition];
        partition.of.clone().or_else(|| match self.variables.get(&partition.name.name)? {
            (Definition::Input(_) | Definition::Let(_), _) => {
                Some(Node::name(partition.name.clone()))
            }
            _ => None,
        })
    }

    fn class_test(&mut self, partition: usize, at: usize) -> Option<Expr> {
        let written = &self.spec.partitions[partition];
        let node = written.classes[at].test.as_ref()?;
        if node.is_otherwise() {
            return self.otherwise(partition, at, node);
        }
        self.scope = Scope { partition: Some(partition), ..Scope::default() };
        if self.tested_node(partition).is_none() {
            return self.condition(node);
        }
        let term = self.lower(Definition::Tested(partition), written.name.span)?;
        self.test(node, &term)
    }

    /// It is only as whole as the classes beside it.
    fn otherwise(&mut self, partition: usize, at: usize, node: &Node) -> Option<Expr> {
        let written = &self.spec.partitions[partition];
        self.index.marks.push((node.span, TokenKind::Keyword));
        let mut others = Vec::new();
        for (position, class) in written.classes.iter().enumerate() {
            if !class.test.as_ref().is_some_and(Node::is_otherwise) {
                others.push(self.lower(Definition::Class(partition, position), class.name.span));
            } else if position < at {
                let message = format!("{} already takes what is left", excerpt(&class.name.name));
                return self.problems.report(node.span, message);
            }
        }
        let others: Vec<Term> = others.into_iter().collect::<Option<_>>()?;
        (!written.incomplete).then(|| Expr::any(others.into_iter().map(|it| it.expr)).not())
    }
}
