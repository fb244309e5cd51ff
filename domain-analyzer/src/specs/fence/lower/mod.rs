//! A syntax tree to a subject: names are resolved and types are checked on the way.
//!
//! A function that gives `None` has reported why, or rests on something that has.

mod acceptance;
mod arithmetic;
mod cause_effect;
mod combine;
mod definitions;
mod functions;
mod inputs;
mod machine;
mod names;
mod tables;
mod unary_tests;
mod values;

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

pub use self::acceptance::RESULT;
use self::definitions::Definition;
pub use self::functions::FUNCTIONS;
use super::ast::{self, Node, Word};
use super::index::Index;
use super::problems::{Problems, excerpt};
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::directive::named_by;
use crate::specs::term::Term;

pub fn subject(
    path: &FilePath,
    text: &str,
    spec: &ast::Spec,
    earlier: &[Subject],
    problems: &mut Problems,
    index: &mut Index,
) -> Subject {
    let name = &spec.name;
    index.declare(name, TokenKind::Spec, None);
    let mut lowering = Lowering {
        text,
        spec,
        problems,
        index,
        subject: Subject::new(name.name.to_string(), path.clone(), spec.span, name.span),
        variables: HashMap::default(),
        classes: HashMap::default(),
        enums: Vec::new(),
        parts: HashMap::default(),
        lowered: HashMap::default(),
        pending: Vec::new(),
        scope: Scope::default(),
    };
    lowering.statements();
    spec.machine.iter().for_each(|machine| lowering.machine(machine, earlier));
    lowering.subject
}

struct Lowering<'a> {
    text: &'a str,
    spec: &'a ast::Spec,
    problems: &'a mut Problems,
    index: &'a mut Index,
    subject: Subject,
    /// Inputs, `let`s and named partitions, with the span of the name.
    variables: HashMap<Name, (Definition, Span)>,
    /// The partition and the position in it of each class of a name.
    classes: HashMap<Name, Vec<(usize, usize)>>,
    enums: Vec<Arc<EnumType>>,
    /// Where each member and field is declared, by the address of its type and its position.
    parts: HashMap<(*const (), usize), Span>,
    lowered: HashMap<Definition, Option<Term>>,
    /// The definitions that are being lowered, each for the one before it.
    pending: Vec<Definition>,
    scope: Scope,
}

#[derive(Default)]
struct Scope {
    /// The partition whose class is being defined.
    partition: Option<usize>,
    /// What a unary test is about.
    tested: Option<Term>,
    /// The items of the enclosing `all` and `any`.
    items: Vec<(Word, Term)>,
}

impl<'a> Lowering<'a> {
    fn statements(&mut self) {
        let spec = self.spec;
        self.subject.incomplete = spec.incomplete;
        self.subject.lacks_constraint = spec.lacks_constraint;
        self.subject.binding = spec.binding.as_ref().map(|binding| {
            let path = named_by(&self.subject.path, &binding.file);
            Binding { path, function: binding.function.clone(), span: binding.span }
        });
        self.declare();
        self.domains();
        for (at, definition) in spec.lets.iter().enumerate() {
            let is_value = definition.kind != ast::LetKind::Value
                || !definition.value.as_ref().is_some_and(Node::is_unary_test);
            let term = is_value.then(|| self.lower(Definition::Let(at), definition.name.span));
            self.index.declare(
                &definition.name,
                TokenKind::Variable,
                term.flatten().map(|it| it.ty),
            );
        }
        for node in &spec.requires {
            match self.condition(node) {
                Some(test) => self.subject.constraints.push(Constraint { test, span: node.span }),
                None => self.subject.lacks_constraint = true,
            }
        }
        self.subject.partitions =
            (0..spec.partitions.len()).filter_map(|at| self.partition(at)).collect();
        self.subject.tables = spec.tables.iter().filter_map(|table| self.table(table)).collect();
        self.cause_effect();
        self.subject.plan = self.plan();
        self.subject.acceptance =
            spec.ensures.iter().filter_map(|it| self.acceptance(it)).collect();
    }

    /// Makes every name known before any is used, so that the order of statements is free.
    fn declare(&mut self) {
        let spec = self.spec;
        self.declare_inputs();
        for (at, definition) in spec.lets.iter().enumerate() {
            self.define(&definition.name, Definition::Let(at));
        }
        for (at, partition) in spec.partitions.iter().enumerate() {
            match self.variables.get(&partition.name.name) {
                Some((Definition::Input(_) | Definition::Let(_), _)) => {}
                Some(_) if partition.of.is_some() => {
                    self.index.declare(&partition.name, TokenKind::Partition, None)
                }
                _ => {
                    self.define(&partition.name, Definition::ClassName(at));
                    self.index.declare(&partition.name, TokenKind::Partition, None);
                }
            }
            self.problems.refuse_repeats(partition.classes.iter().map(|it| &it.name), "class");
            for (position, class) in partition.classes.iter().enumerate() {
                self.index.declare(&class.name, TokenKind::Class, None);
                let namesakes = self.classes.entry(class.name.name.clone()).or_default();
                if namesakes.last().is_none_or(|(partition, _)| *partition != at) {
                    namesakes.push((at, position));
                }
            }
        }
    }

    fn define(&mut self, word: &Word, definition: Definition) -> Option<()> {
        if self.variables.contains_key(&word.name) {
            let message = format!("{} is defined twice", excerpt(&word.name));
            return self.problems.report(word.span, message);
        }
        self.variables.insert(word.name.clone(), (definition, word.span));
        Some(())
    }

    fn partition(&mut self, at: usize) -> Option<Partition> {
        let written = &self.spec.partitions[at];
        let tested = self.lower(Definition::Tested(at), written.name.span);
        let classes: Vec<Class> =
            (0..written.classes.len()).filter_map(|it| self.class(at, it)).collect();
        self.index.tested.extend(tested.clone().map(|term| (written.name.span, term)));
        let read = match &tested {
            Some(term) => term.expr.inputs(),
            None => classes.iter().flat_map(|class| class.test.inputs()).unique().collect(),
        };
        let mut partition = Partition {
            name: written.name.name.to_string(),
            span: written.name.span,
            input: read.into_iter().exactly_one().ok(),
            incomplete: written.incomplete || classes.len() < written.classes.len(),
            classes,
        };
        let input = partition.input.filter(|_| !partition.classes.is_empty());
        partition.classes.extend(input.and_then(|it| self.absent_class(it, &partition.classes)));
        (!partition.classes.is_empty()).then_some(partition)
    }

    fn class(&mut self, partition: usize, at: usize) -> Option<Class> {
        let class = &self.spec.partitions[partition].classes[at];
        let test = self.lower(Definition::Class(partition, at), class.name.span);
        let outcome = class.outcome.as_ref().and_then(|output| self.outcome([Some(output)]));
        let node = class.test.as_ref()?;
        Some(Class {
            name: class.name.name.to_string(),
            span: class.span,
            test_span: node.span,
            text: self.one_line(node.span),
            test: test?.expr,
            role: class.role,
            otherwise: node.is_otherwise(),
            outcome,
        })
    }

    fn one_line(&self, span: Span) -> String {
        span.of(self.text).split(['\r', '\n']).map(str::trim).filter(|it| !it.is_empty()).join(" ")
    }

    fn quote(&self, node: &Node) -> String {
        excerpt(node.span.of(self.text))
    }

    /// Lowers every node, so that one fault does not hide the next.
    fn each<'n, T>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n Node>,
        mut lower: impl FnMut(&mut Self, &'n Node) -> Option<T>,
    ) -> Option<Vec<T>> {
        let lowered: Vec<Option<T>> = nodes.into_iter().map(|node| lower(self, node)).collect();
        lowered.into_iter().collect()
    }
}

/// A type in a tester's words.
fn describe(ty: &Type) -> String {
    let words = match ty.present() {
        Type::Bool => "true or false",
        Type::Text => "a string",
        Type::Time(TimeKind::Date) => "a date",
        Type::Time(TimeKind::TimeOfDay) => "a time of day",
        Type::Time(TimeKind::Duration) => "a duration",
        Type::Time(TimeKind::DateTime) => "a date and time",
        Type::Time(TimeKind::Months) => "a duration in months",
        Type::Enum(of) => return format!("one of {}", listed(of.members.iter().map(|it| &*it.0))),
        Type::List(..) => "a list",
        Type::Record(_) => "a record",
        ty if ty.is_numeric() => "a number",
        _ => "null",
    };
    words.to_owned()
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let shown = names.take(SHOWN + 1).enumerate();
    shown.map(|(at, name)| if at == SHOWN { "…".to_owned() } else { excerpt(name) }).join(", ")
}

fn is_number(ty: &Type) -> bool {
    ty.present().is_numeric() && !matches!(ty.present(), Type::Time(_))
}
