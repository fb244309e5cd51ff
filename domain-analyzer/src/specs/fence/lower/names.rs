//! What a name means: an item, a member, a variable, a field or a class, in that order.

use std::sync::Arc;

use itertools::Itertools;

use super::{Definition, Lowering, describe, listed};
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::fence::ast::{Node, NodeKind, Word};
use crate::specs::fence::problems::{closest, excerpt};
use crate::specs::fence::{lexer, literals};
use crate::specs::term::Term;

impl Lowering<'_> {
    /// The name that a node spells, if it is taken as a label: `adult`, `"too low"`, `2xl`, `a-b`.
    pub(super) fn label(&self, node: &Node) -> Option<Name> {
        match &node.kind {
            NodeKind::Name(word) => Some(word.name.clone()),
            NodeKind::Text(text) => Some(text.as_str().into()),
            NodeKind::Literal | NodeKind::Arithmetic(..) => Some(node.span.of(self.text).into()),
            _ => None,
        }
    }

    pub(super) fn member(&mut self, of: &Arc<EnumType>, name: &str, used: Span) -> Option<Term> {
        let member @ Value::Member(_, at) = of.member(name)? else { return None };
        self.refer_to_part(Arc::as_ptr(of).cast(), at, used);
        Some(Term::constant(member))
    }

    fn refer_to_part(&mut self, ty: *const (), at: usize, used: Span) {
        if let Some(declared) = self.parts.get(&(ty, at)) {
            self.index.refer(used, *declared);
        }
    }

    /// Whether the word has a meaning wherever it stands.
    pub(super) fn is_variable(&self, word: &Word) -> bool {
        self.variables.contains_key(&word.name)
            || self.scope.items.iter().any(|(item, _)| item.name == word.name)
    }

    pub(super) fn name(&mut self, word: &Word, like: Option<&Type>) -> Option<Term> {
        let like = like.map(Type::present);
        if let Some(value) = keyword(word) {
            self.index.marks.push((word.span, TokenKind::Keyword));
            return Some(Term::constant(value));
        }
        if let Some((item, term)) =
            self.scope.items.iter().rfind(|(item, _)| item.name == word.name)
        {
            self.index.refer(word.span, item.span);
            return Some(term.clone());
        }
        if let Some((definition, declared)) = self.variables.get(&word.name).cloned() {
            self.index.refer(word.span, declared);
            return self.lower(definition, word.span);
        }
        if let Some(tested) = self.scope.tested.clone() {
            if matches!(tested.ty.present(), Type::Record(of) if of.field(&word.name).is_some()) {
                return self.field(&tested, word);
            } else if self.is_property(word, &tested) && !self.is_other_class(word) {
                return self.call(word, &[], word.span);
            }
        }
        if let Some(namesakes) = self.classes.get(&word.name).cloned() {
            return self.class_among(&namesakes, word.span).map(Term::test);
        }
        let in_enum = self.enums.iter().find(|of| of.member(&word.name).is_some()).cloned();
        match (in_enum, like.and_then(|like| informal(word, like))) {
            (_, Some(value)) => Some(Term::constant(value)),
            (Some(of), _) if like.is_none() => self.member(&of, &word.name, word.span),
            _ => self.unknown_name(word, like),
        }
    }

    /// Whether the word names a class, and not the one being defined as in `empty: empty`.
    fn is_other_class(&self, word: &Word) -> bool {
        let is_current =
            |&(of, at): &(usize, usize)| self.pending.last() == Some(&Definition::Class(of, at));
        self.classes.get(&word.name).is_some_and(|namesakes| !namesakes.iter().any(is_current))
    }

    fn unknown_name<T>(&mut self, word: &Word, like: Option<&Type>) -> Option<T> {
        let mut known: Vec<Name> =
            self.variables.keys().chain(self.classes.keys()).cloned().collect();
        known.extend(self.scope.items.iter().map(|(item, _)| item.name.clone()));
        known.extend(["true", "false", "null", "otherwise"].map(Name::from));
        let enums =
            if let Some(Type::Enum(of)) = like { std::slice::from_ref(of) } else { &self.enums };
        known.extend(enums.iter().flat_map(|of| &of.members).map(|(name, _)| name.clone()));
        let known = || known.iter().map(|name| &**name).filter(|name| **name != *word.name);

        let message = format!("{} is not defined", excerpt(&word.name));
        let advice = match like {
            _ if matches!(&*word.name, "None" | "none" | "nil" | "NULL") => {
                return self.problems.replace(
                    word.span,
                    format!("{message}. Did you mean `null`?"),
                    "null",
                );
            }
            _ if word.is("otherwise") => {
                let message =
                    "`otherwise` stands alone, as the test of a class or in a `first` table";
                return self.problems.report(word.span, message);
            }
            Some(Type::Text) if closest(&word.name, known()).is_none() => {
                let message = format!("{message}. A string needs quotes");
                return self.problems.replace(
                    word.span,
                    message,
                    &literals::write_text(&word.name),
                );
            }
            Some(ty @ Type::Enum(_)) => format!("Expected {}", describe(ty)),
            _ => String::new(),
        };
        self.problems.unknown((&word.name, word.span), &message, known(), &advice)
    }

    /// The class of this name, of the partition being defined if that has one.
    pub(super) fn class_among(&mut self, namesakes: &[(usize, usize)], used: Span) -> Option<Expr> {
        let beside =
            namesakes.iter().find(|(partition, _)| Some(*partition) == self.scope.partition);
        let Some(&(partition, at)) = beside.or(namesakes.iter().exactly_one().ok()) else {
            let name = used.of(self.text);
            let partitions = namesakes.iter().map(|(at, _)| &self.spec.partitions[*at].name.name);
            let choices = partitions.map(|partition| format!("{partition}.{name}")).collect_vec();
            let choices = listed(choices.iter().map(String::as_str));
            let message = format!("Several classes are called `{name}`. Say which: {choices}");
            return self.problems.report(used, message);
        };
        self.index.refer(used, self.spec.partitions[partition].classes[at].name.span);
        Some(self.lower(Definition::Class(partition, at), used)?.expr)
    }

    /// The classes of a name in the partitions of a term, or in the partition that it is.
    pub(super) fn classes_of(&mut self, term: &Term, name: &str) -> Vec<(usize, usize)> {
        let mut namesakes = self.classes.get(name).cloned().unwrap_or_default();
        namesakes.retain(|&(partition, _)| {
            let is_term = |it: &Term| it.expr == term.expr;
            let as_value = self.lowered.get(&Definition::ClassName(partition));
            as_value.and_then(Option::as_ref).is_some_and(is_term)
                || (Some(partition) != self.scope.partition
                    && !self.pending.contains(&Definition::Tested(partition))
                    && self
                        .lower(Definition::Tested(partition), Span::default())
                        .as_ref()
                        .is_some_and(is_term))
        });
        namesakes
    }

    /// `order.total`, `age.adult`, `shape.scalene`, `zone.home`, `items.length`
    pub(super) fn dotted(&mut self, base: &Node, word: &Word) -> Option<Term> {
        if let Some(prefix) = base.as_word()
            && let Some(&(Definition::ClassName(at), declared)) = self.variables.get(&prefix.name)
        {
            self.index.refer(base.span, declared);
            let classes = &self.spec.partitions[at].classes;
            let Some(position) = classes.iter().position(|class| class.name.name == word.name)
            else {
                let message = format!("{} has no class {}", self.quote(base), excerpt(&word.name));
                let known = classes.iter().map(|class| &*class.name.name);
                return self.problems.unknown((&word.name, word.span), &message, known, "");
            };
            return self.class_among(&[(at, position)], word.span).map(Term::test);
        }
        let term = self.value(base, None)?;
        let mut parts = Vec::new();
        match term.ty.present() {
            Type::Record(of) if of.field(&word.name).is_some() => return self.field(&term, word),
            Type::Record(of) => parts.extend(of.fields.iter().map(|field| &*field.name)),
            Type::Enum(of) if of.member(&word.name).is_some() => {
                return self.member(of, &word.name, word.span);
            }
            Type::Enum(of) => parts.extend(of.members.iter().map(|(name, _)| &**name)),
            _ => {}
        }
        let classes = self.classes_of(&term, &word.name);
        if !classes.is_empty() {
            return self.class_among(&classes, word.span).map(Term::test);
        } else if self.is_property(word, &term) {
            return self.call(word, std::slice::from_ref(base), base.span.to(word.span));
        }
        let message = format!("{} has no field or class {}", self.quote(base), excerpt(&word.name));
        let advice = match parts.is_empty() {
            true => format!("It is {}", describe(&term.ty)),
            false => format!("It has {}", listed(parts.iter().copied())),
        };
        parts.retain(|name| lexer::is_word(name));
        self.problems.unknown((&word.name, word.span), &message, parts, &advice)
    }

    fn field(&mut self, record: &Term, word: &Word) -> Option<Term> {
        let Type::Record(of) = record.ty.present() else { return None };
        let (at, field) = of.field(&word.name)?;
        self.refer_to_part(Arc::as_ptr(of).cast(), at, word.span);
        Some(Term::apply(Op::Field(field.name.clone()), &[record], field.ty.clone()))
    }
}

pub fn keyword(word: &Word) -> Option<Value> {
    match &*word.name {
        _ if word.quoted => None,
        "true" | "True" => Some(Value::Bool(true)),
        "false" | "False" => Some(Value::Bool(false)),
        "null" => Some(Value::Null),
        _ => None,
    }
}

/// Words that have one obvious meaning for a type: `yes`, `P1D`.
fn informal(word: &Word, like: &Type) -> Option<Value> {
    match (like, word.name.to_lowercase().as_str()) {
        (Type::Bool, "yes" | "y" | "t" | "true") => Some(Value::Bool(true)),
        (Type::Bool, "no" | "n" | "f" | "false") => Some(Value::Bool(false)),
        (Type::Time(kind), _) => literals::time(*kind, &word.name),
        _ => None,
    }
}
