//! Finds fields and methods, and reads their signatures.

use std::sync::Arc;

use super::{Class, Found, Method, Names, Variable};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::languages::java::outline::{ClassKind, last_name};
use crate::languages::java::types::Ty;

pub struct Signature {
    /// A variable number of arguments is an array here.
    pub params: Vec<Ty>,
    pub is_variadic: bool,
    pub result: Ty,
}

impl Class {
    pub fn field(&self, sources: &Sources, name: &str) -> Option<Variable> {
        let own = |class: &Self| {
            Some(Variable { class: class.clone(), at: *class.field_positions.get(name)? })
        };
        own(self).or_else(|| self.ancestry(sources).iter().find_map(own))
    }

    /// The overloads of a name, without those that are overridden.
    pub fn methods_named(&self, sources: &Sources, name: &str) -> Vec<Method> {
        let mut methods: Vec<Method> = Vec::new();
        for class in self.ancestry(sources).iter() {
            let nearer = methods.len();
            for (at, method) in class.methods.iter().enumerate() {
                let is_inherited = class == self || !method.modifiers.is_private;
                if *method.name != *name || method.is_constructor || !is_inherited {
                    continue;
                }
                let method = Method { class: class.clone(), at };
                if !methods[..nearer].iter().any(|it| it.takes_the_same(sources, &method)) {
                    methods.push(method);
                }
            }
        }
        methods
    }

    pub fn constructors(&self) -> Vec<Method> {
        self.own_methods().filter(|method| method.is_constructor).collect()
    }

    pub fn has_constant(&self, name: &str) -> bool {
        self.constants.iter().any(|(constant, _)| **constant == *name)
    }

    /// Whether a constant of this enum has its own version of a method.
    pub fn constant_overrides(&self, name: &str) -> bool {
        let overrides = |body: Self| body.methods.iter().any(|method| *method.name == *name);
        self.kind == ClassKind::Enum
            && self.inner().filter(|it| it.kind == ClassKind::Anonymous).any(overrides)
    }
}

impl Method {
    /// Their declarations. A compact constructor has those of its record.
    pub fn parameters(&self) -> Vec<Syntax<'_>> {
        let list =
            self.syntax().field("parameters").or_else(|| self.class.syntax().field("parameters"));
        let mut parameters = list.map_or(Vec::new(), Syntax::children);
        parameters.retain(|it| matches!(it.kind(), "formal_parameter" | "spread_parameter"));
        parameters
    }

    fn takes_the_same(&self, sources: &Sources, other: &Self) -> bool {
        self.signature(sources).params == other.signature(sources).params
            && self.unresolved_types(sources) == other.unresolved_types(sources)
    }

    /// The names of the parameters' classes that lead nowhere, which nothing else tells apart.
    fn unresolved_types(&self, sources: &Sources) -> Vec<&str> {
        let signature = self.signature(sources);
        std::iter::zip(self.parameters(), &signature.params)
            .filter(|(_, ty)| **ty == Ty::Unresolved)
            .filter_map(|(it, _)| it.field("type")?.text().split('<').next()?.rsplit('.').next())
            .collect()
    }

    pub fn signature(&self, sources: &Sources) -> Arc<Signature> {
        let read = || {
            let (names, parameters) = (self.names(sources), self.parameters());
            Signature {
                params: parameters.iter().map(|it| names.declared_type(*it, *it)).collect(),
                is_variadic: parameters.last().is_some_and(|it| it.kind() == "spread_parameter"),
                result: match self.is_constructor {
                    true => Ty::Void,
                    false => names.declared_type(self.syntax(), self.syntax()),
                },
            }
        };
        let kept = sources.derived(self.class.path(), &self.reference().name, read);
        kept.unwrap_or_else(|| Arc::new(read()))
    }

    /// The type of an argument, among which the receiver is the first, or else of what a call gives.
    pub fn seen_type(&self, sources: &Sources, argument: Option<usize>) -> Option<Ty> {
        let (own, signature) = (Ty::Class(self.class.clone()), self.signature(sources));
        let Some(at) = argument else {
            return Some(if self.is_constructor { own } else { signature.result.clone() });
        };
        let receiver = (!self.is_constructor && !self.modifiers.is_static).then_some(own);
        receiver.into_iter().chain(signature.params.iter().cloned()).nth(at)
    }

    pub fn is_overridable(&self) -> bool {
        let modifiers = self.modifiers;
        let is_sealed = modifiers.is_static || modifiers.is_private || modifiers.is_final;
        let is_open = matches!(self.class.kind, ClassKind::Class | ClassKind::Interface);
        !is_sealed && !self.is_constructor && is_open && !self.class.modifiers.is_final
    }

    /// The field, for a method that does nothing but return one.
    pub fn gotten_field(&self, sources: &Sources) -> Option<Variable> {
        let [statement] = self.syntax().field("body")?.children()[..] else { return None };
        let value =
            *statement.children().first().filter(|_| statement.kind() == "return_statement")?;
        let field = self.class.field(sources, value.text().trim_start_matches("this."))?;
        let signature = self.signature(sources);
        let is_plain = signature.params.is_empty() && signature.result == field.ty(sources);
        (is_plain && !field.modifiers.is_static).then_some(field)
    }
}

impl Variable {
    /// Its name in the model of an object, where those that it hides keep theirs.
    pub fn slot(&self, sources: &Sources) -> crate::model::Name {
        let has_it = |it: &&Class| it.field_positions.contains_key(&self.name);
        let inherits = !self.class.supertypes.is_empty();
        match inherits.then(|| self.class.ancestry(sources)[1..].iter().filter(has_it).count()) {
            None | Some(0) => self.name.clone(),
            Some(hidden) => format!("{}${hidden}", self.name).into(),
        }
    }

    pub fn ty(&self, sources: &Sources) -> Ty {
        let declarator = self.class.unit.syntax(self.declarator);
        self.class.names(sources).declared_type(self.declaration(), declarator)
    }
}

impl Names<'_> {
    /// The classes that a static import may bring a member of this name from.
    pub fn static_owners(&self, member: &str) -> Vec<Found> {
        let unit = &self.class.unit;
        let imports = || unit.outline.imports.iter().filter(|it| it.is_static);
        let single = imports().filter(|it| !it.is_wildcard && last_name(&it.path) == member);
        let mut owners: Vec<&str> =
            single.filter_map(|it| Some(it.path.rsplit_once('.')?.0)).collect();
        if owners.is_empty() {
            owners.extend(imports().filter(|it| it.is_wildcard).map(|it| it.path.as_str()));
        }
        owners.into_iter().filter_map(|it| unit.qualified_class(self.sources, it)).collect()
    }
}
