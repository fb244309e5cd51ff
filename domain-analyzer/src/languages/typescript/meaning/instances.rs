//! Instances of the project's classes: their methods and accessors.

use std::sync::Arc;

use foldhash::HashSet;

use super::objects;
use crate::languages::SourceFile;
use crate::languages::typescript::lower;
use crate::languages::typescript::names::{Definition, Names, Symbol, members_named};
use crate::languages::typescript::outline::{is_class, is_function};
use crate::languages::typescript::types::base;
use crate::model::*;

pub struct Instance<'a> {
    names: &'a Names<'a>,
    value: &'a Value,
    /// Its class first.
    ancestry: Vec<Definition>,
}

impl<'a> Instance<'a> {
    pub fn of(names: &'a Names<'a>, value: &'a Value) -> Option<Self> {
        let ancestry = names.ancestry(&names.class_of(value.class()?)?);
        Some(Self { names, value, ancestry })
    }

    /// Whether it extends nothing from outside the project.
    pub fn is_all_known(&self) -> bool {
        self.ancestry.last().is_some_and(|it| base(it.syntax()).is_none())
    }

    fn code(&self, reference: Reference) -> Option<Arc<Program>> {
        self.names.sources.function(&Call { reference: Some(reference), ..Call::to("") })
    }

    pub fn method(&self, name: &str) -> Option<Arc<Program>> {
        let method = self.names.method(self.ancestry.first()?, name)?;
        self.code(method.reference())
            .filter(|it| it.kind == FunctionKind::Method && self.value.field(name).is_none())
    }

    pub fn call(&self, caller: &Program, call: &Call) -> Option<Meaning> {
        let is_inherited = call.receiver.as_ref()?.span.of(&caller.text) == "super"
            || &*call.name == "constructor";
        let is_callers =
            |it: &Definition| it.module.file.path == caller.path && it.span.contains(caller.span);
        let from = if is_inherited { self.ancestry.iter().position(is_callers)? + 1 } else { 0 };
        let class = self.ancestry.get(from)?;
        if [Call::NEW_ALIKE, "constructor"].contains(&&*call.name) {
            return self.code(self.names.constructor(class)).map(Meaning::runs);
        }
        let is_hidden = !is_inherited && self.value.field(&call.name).is_some();
        let method =
            self.code(self.names.method(class, &call.name).filter(|_| !is_hidden)?.reference())?;
        // A getter is read by a call that refers to one. Any other calls what it gives.
        let reads =
            self.names.sources.function(call).is_some_and(|it| it.kind == FunctionKind::Property);
        (reads == (method.kind == FunctionKind::Property)).then(|| Meaning::runs(method))
    }

    pub fn get(&self, name: &str) -> Option<Meaning> {
        if let Some(value) = self.value.field(name) {
            return Some(Meaning::Gives(value.clone()));
        }
        if name == "constructor" {
            let of = self.value.class()?;
            return Some(Meaning::Gives(Value::named(of.home.as_ref(), of.name.clone())));
        }
        if name.starts_with(objects::SYMBOL)
            && self.ancestry.iter().any(|it| may_have_symbol(it, name))
        {
            return None;
        }
        match self.names.method(self.ancestry.first()?, name) {
            Some(it) if it.syntax().child("get").is_some() => {
                self.code(it.reference()).map(Meaning::runs)
            }
            Some(_) => Some(Meaning::Constant(Value::opaque(objects::FUNCTION))),
            None => self.on_prototype(name).map(Meaning::Constant),
        }
    }

    /// What `Class.prototype.name = ...` has set, or else undefined.
    fn on_prototype(&self, name: &str) -> Option<Value> {
        for class in &self.ancestry {
            let (file, class_name) = (&class.module.file, class.syntax().field("name")?.text());
            let prototype = format!("{class_name}.prototype");
            for (at, _) in file.text.match_indices(&prototype) {
                let member = file.root().covering(Span::new(at, at + prototype.len())).parent()?;
                if member.field("property")?.text() == name {
                    let value = lower::constant(
                        &self.names.around(class),
                        member.parent()?.field("right")?,
                    );
                    return Some(value).filter(|it| it.is_known() && !it.is_compound());
                }
            }
        }
        (self.is_all_known() && !is_inherited(name)).then_some(Value::Undefined)
    }

    pub fn has(&self, name: &str) -> Option<bool> {
        // A declared field without a value is there or not, as the compiler is set.
        let is_declared = |class: &Definition| !members_named(class.syntax(), name).is_empty();
        match self.get(name)? {
            Meaning::Constant(Value::Undefined) => {
                (!self.ancestry.iter().any(is_declared)).then_some(false)
            }
            _ => Some(true),
        }
    }

    fn accessor(&self, name: &str, keyword: &str) -> Option<Reference> {
        let may_have = |class: &&Definition| {
            let file = &class.module.file;
            let all = self.names.sources.derived(&file.path, "accessors", || accessor_names(file));
            all.is_none_or(|it| it.contains(name))
        };
        self.ancestry.iter().filter(may_have).find_map(|class| {
            let members = members_named(class.syntax(), name);
            let accessor = members.iter().find(|it| {
                !it.is_static && is_function(it.whole) && it.whole.child(keyword).is_some()
            })?;
            Some(self.names.around(class).define(accessor.whole).reference())
        })
    }

    pub fn has_accessor(&self, name: &str) -> Option<bool> {
        self.is_all_known()
            .then(|| ["get", "set"].iter().any(|it| self.accessor(name, it).is_some()))
    }

    pub fn setter(&self, name: &str) -> Option<Arc<Program>> {
        self.code(self.accessor(name, "set")?)
    }
}

/// Whether a member with a computed name may be this one.
fn may_have_symbol(class: &Definition, name: &str) -> bool {
    let members = class.syntax().field("body").map(|it| it.children()).unwrap_or_default();
    let computed = members.into_iter().filter_map(|it| it.child("computed_property_name"));
    let is_assigned = class.module.file.text.contains(".prototype[");
    is_assigned
        || computed
            .map(|it| it.text().trim_matches(['[', ']']))
            .any(|it| !it.starts_with("Symbol.") || name.ends_with(it))
}

/// The names of all getters and setters in a file. A run asks for them at every assignment.
fn accessor_names(file: &SourceFile) -> HashSet<String> {
    let mut names = HashSet::default();
    file.root().walk(|node| {
        let is_accessor = node.kind() == "method_definition"
            && node.child("get").or_else(|| node.child("set")).is_some();
        let name = is_accessor.then(|| node.field("name")).flatten();
        names.extend(name.map(|it| it.text().to_owned()));
        true
    });
    names
}

pub fn is_instance(
    names: &Names,
    object: &Value,
    instance: Option<Instance>,
    class: Symbol,
) -> Option<bool> {
    match (class, instance) {
        (Symbol::Global(name), Some(instance)) => {
            instance.is_all_known().then_some(name == "Object")
        }
        (Symbol::Global(name), None) => {
            let kind = if super::functions::is_function(object) {
                "Function"
            } else {
                objects::kind(object)?
            };
            let is_plain =
                ["Function", "Map", "Date", "RegExp"].contains(&kind) && name != "WeakMap";
            (is_plain || kind == "error" && name == "Error")
                .then(|| name == "Object" || name.eq_ignore_ascii_case(kind))
        }
        (class, instance) => {
            let class = class.definition(names).filter(|it| is_class(it.syntax()))?;
            instance.map_or(objects::kind(object).map(|_| false), |it| {
                Some(it.ancestry.iter().any(|it| it.is(&class)))
            })
        }
    }
}
