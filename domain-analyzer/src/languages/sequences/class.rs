//! The class that a machine is bound to: a method for each event, and a way to see its state.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::state_names;
use crate::files::Sources;
use crate::languages::{SourceFile, Syntax, has_word};
use crate::logic::plain_value;
use crate::model::machine::{Event, EventSource};
use crate::model::*;

/// What a state is called, the likeliest first. A getter may have `get` before it.
const STATE_NAMES: &[&str] =
    &["state", "currentstate", "status", "currentstatus", "phase", "mode", "current"];
/// What may come before the name of an event in that of its method.
const PREFIXES: &[&str] = &["", "on", "handle", "do"];

pub struct Class {
    pub file: Arc<SourceFile>,
    pub name: String,
    /// By the number of its event.
    pub methods: HashMap<usize, Method>,
    /// The function without parameters that makes one, if any is written.
    pub maker: Option<Method>,
    pub observer: Option<Observer>,
    /// By the name of a state, its title where the class goes by that.
    pub titles: HashMap<Name, Name>,
    /// The states, where the class has numbers for them.
    pub numbers: Vec<(i64, Name)>,
}

pub struct Method {
    pub name: String,
    /// Without the receiver.
    pub params: Vec<Param>,
    /// Its type as the source spells it, if it does.
    pub result: String,
    pub gives_value: bool,
    program: Arc<Program>,
}

/// The method or field that holds the state.
pub struct Observer {
    /// `state` or `getState()`
    pub access: String,
    /// Its type as the source spells it, if it does.
    pub ty: String,
}

impl Class {
    /// The outer error is a fault of the binding. The inner one says why it takes an adapter.
    pub fn bound(
        sources: &Sources,
        subject: &Subject,
        binding: &Binding,
    ) -> Result<Result<Self, String>, String> {
        let shown = binding.path.file_name().unwrap_or_default().display();
        let file = SourceFile::open(sources, &binding.path)
            .ok_or_else(|| format!("{shown} cannot be read as source code"))?;
        let mut found = None;
        file.root().walk(|node| {
            let is_type = ["class", "struct", "type_spec", "enum"]
                .iter()
                .any(|it| node.kind().starts_with(it));
            let name = node
                .field("name")
                .filter(|it| is_type && bare_name(it.text()) == bare_name(&binding.function));
            found = found.or(name.map(|it| (it.text(), node)));
            found.is_none()
        });
        let (name, node) =
            found.ok_or_else(|| format!("{shown} has no class `{}`", binding.function))?;
        let members = Members { sources, file: &file, class: name };
        let observer = members.observer().or_else(|| field(node));
        Ok(members.class(subject, observer))
    }

    /// Each node of a kind in the class's file, such as an enum, with the names of its members.
    pub fn listed(&self, list: &str, member: &[&str]) -> Vec<(Syntax<'_>, Vec<&str>)> {
        listed(&self.file, list, member)
    }
}

fn listed<'a>(
    file: &'a SourceFile,
    list: &str,
    member: &[&str],
) -> Vec<(Syntax<'a>, Vec<&'a str>)> {
    let mut lists = Vec::new();
    file.root().walk(|node| {
        if node.kind() == list {
            let mut names = Vec::new();
            node.walk(|it| {
                let is_member = member.contains(&it.kind());
                names.extend(is_member.then(|| it.field("name").unwrap_or(it).text()));
                !is_member
            });
            lists.push((node, names));
        }
        node.kind() != list && node.kind() != "block"
    });
    lists
}

/// The shortest name that is the wanted one, perhaps after a prefix as in `StateIdle`.
pub fn namesake<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = bare_name(wanted);
    names.into_iter().filter(|it| bare_name(it).ends_with(&wanted)).min_by_key(|it| it.len())
}

struct Members<'a> {
    sources: &'a Sources<'a>,
    file: &'a Arc<SourceFile>,
    class: &'a str,
}

impl Members<'_> {
    fn class(&self, subject: &Subject, observer: Option<Observer>) -> Result<Class, String> {
        let (class, machine) = (self.class, subject.as_machine());
        let events =
            machine.events.iter().enumerate().filter(|(_, it)| it.source != EventSource::Inside);
        let methods = events.map(|(at, event)| Ok((at, self.taker(subject, event)?)));
        let methods: HashMap<usize, Method> = methods.collect::<Result<_, String>>()?;
        let has_outputs = machine.actions().any(|it| matches!(it, machine::Action::Output(_)));
        if observer.is_none() && !(has_outputs && methods.values().any(|it| it.gives_value)) {
            return Err(format!("`{class}` shows no `state`"));
        }
        let own = ["init", "constructor", "new", class]
            .into_iter()
            .flat_map(|it| self.named(&format!("{class}.{it}")));
        let free =
            [format!("new {class}"), "new".into()].into_iter().flat_map(|it| self.named(&it));
        let makers = own
            .chain(free.filter(|it| it.result.contains(class) && !it.program.name.contains('.')))
            .collect_vec();
        let is_written = !makers.is_empty();
        let maker = makers.into_iter().find(|it| it.takes(0));
        if is_written && maker.is_none() {
            return Err(format!("a `{class}` cannot be made without arguments"));
        }
        let titles = state_names::titles(self.file, machine);
        let numbers = state_names::numbers(self.file, machine, &titles);
        let (file, name) = (self.file.clone(), class.into());
        Ok(Class { file, name, methods, maker, observer, titles, numbers })
    }

    fn taker(&self, subject: &Subject, event: &Event) -> Result<Method, String> {
        let fits = |method: &Method| {
            let mut pairs = std::iter::zip(&event.args, &method.params);
            method.takes(event.args.len())
                && method.is_plain()
                && pairs.all(|((_, input), param)| {
                    can_take(param, &subject.inputs[*input].ty, &method.program)
                })
        };
        let named = PREFIXES
            .iter()
            .flat_map(|it| self.named(&format!("{}.{it}{}", self.class, event.name)));
        let taker = named.map(|it| self.with_constants(it, subject, event)).find(fits);
        taker.ok_or_else(|| format!("`{}` has no method that takes `{}`", self.class, event.name))
    }

    /// Where the model has an enum, the constants of a parameter's type serve as its members.
    fn with_constants(&self, mut method: Method, subject: &Subject, event: &Event) -> Method {
        let lists = listed(self.file, "const_declaration", &["const_spec"]);
        for ((_, input), param) in std::iter::zip(&event.args, &mut method.params) {
            let name = param.spelled.clone().unwrap_or_default();
            let is_of_it = |spec: &Syntax| spec.field("type").is_some_and(|it| *it.text() == *name);
            let list = lists.iter().find(|(list, _)| list.children().iter().any(is_of_it));
            if let (Type::Enum(_), Some((_, names))) = (&subject.inputs[*input].ty, list) {
                let members = names.iter().map(|it| (Name::from(*it), Value::Unknown)).collect();
                let home = Some(self.file.path.clone());
                param.ty =
                    Type::Enum(Arc::new(EnumType { name, home, members, transparent: false }));
            }
        }
        method
    }

    fn observer(&self) -> Option<Observer> {
        let names = STATE_NAMES.iter().cartesian_product(["", "get"]);
        let mut named =
            names.flat_map(|(name, get)| self.named(&format!("{}.{get}{name}", self.class)));
        let method = named.find(|it| {
            it.takes(0)
                && it.gives_value
                && (it.is_plain() || it.program.kind == FunctionKind::Property)
        })?;
        let call = if method.program.kind == FunctionKind::Property { "" } else { "()" };
        Some(Observer { access: method.name + call, ty: method.result })
    }

    fn named(&self, name: &str) -> Vec<Method> {
        let wanted = bare_name(name);
        let sites = self.file.functions().iter().filter(|it| bare_name(&it.name) == wanted);
        sites.filter_map(|site| Some(Method::of(self.file.lower(self.sources, site)?))).collect()
    }
}

impl Method {
    fn of(program: Arc<Program>) -> Self {
        let has_receiver = matches!(program.kind, FunctionKind::Method | FunctionKind::Property);
        let result = program
            .result_spelled
            .as_deref()
            .unwrap_or_default()
            .trim_start_matches([':', ' '])
            .to_owned();
        let returns = |line: &str| {
            line.split_once("return ")
                .is_some_and(|(_, it)| !it.starts_with([';', '}']) && it != "None")
        };
        let gives_value = match result.replace(' ', "").as_str() {
            "" => {
                !program.dialect.enforces_types
                    && program.span.of(&program.text).lines().any(returns)
            }
            "void" | "None" | "()" | "error" | "Promise<void>" => false,
            spelled => !spelled.contains("Result<()"),
        };
        let params = program.params.iter().skip(usize::from(has_receiver)).cloned().collect();
        Self { name: program.short_name().to_owned(), params, result, gives_value, program }
    }

    fn takes(&self, count: usize) -> bool {
        let is_optional = |it: &Param| it.default.is_some() || it.passing == Passing::Rest;
        self.params.get(count..).is_some_and(|rest| rest.iter().all(is_optional))
    }

    /// A test can call it again and again on one object.
    fn is_plain(&self) -> bool {
        let Program { text, span, name_span, kind, is_async, .. } = &*self.program;
        let before = Span::new(span.start, name_span.start).of(text);
        let after = Span::new(name_span.end, span.end).of(text);
        let moves = ["(self", "(mut self"].iter().any(|it| after.starts_with(it));
        let is_hidden = has_word(before, "private") || self.name.starts_with('#');
        *kind == FunctionKind::Method
            && !is_hidden
            && !(has_word(before, "fn") && (moves || *is_async))
    }
}

/// `self.state`, `this.state`, or a declared field.
fn field(class: Syntax) -> Option<Observer> {
    let mut fields = Vec::new();
    class.walk(|node| {
        let name = match node.kind() {
            "attribute" | "member_expression" => {
                node.text().strip_prefix("self.").or(node.text().strip_prefix("this."))
            }
            "field_declaration" if !node.text().contains("private ") => {
                node.field("declarator").unwrap_or(node).field("name").map(Syntax::text)
            }
            _ => None,
        };
        let ty = node.field("type").map_or("", Syntax::text);
        fields.extend(
            name.filter(|it| !it.starts_with('#'))
                .map(|name| Observer { access: name.into(), ty: ty.into() }),
        );
        true
    });
    let rank = |it: &Observer| STATE_NAMES.iter().position(|name| *name == bare_name(&it.access));
    fields.into_iter().filter(|it| rank(it).is_some()).min_by_key(rank)
}

fn can_take(param: &Param, ty: &Type, program: &Program) -> bool {
    let values = match ty.present() {
        Type::Enum(of) => of.values().collect(),
        ty => vec![plain_value(ty)],
    };
    let is_same_kind = ty.present() == ty || param.ty.present() != &param.ty;
    let is_loose = !program.dialect.enforces_types && !matches!(param.ty.present(), Type::Enum(_));
    is_loose || (is_same_kind && values.iter().all(|it| fitted(it, &param.ty).is_some()))
}

/// A value of the model as one of a parameter's type.
pub fn fitted(value: &Value, ty: &Type) -> Option<Value> {
    match (value, ty.present()) {
        (Value::Null, _) | (Value::Bool(_), Type::Bool) | (Value::Text(_), Type::Text) => {
            Some(value.clone())
        }
        (Value::Int(_), Type::Int(_) | Type::Number | Type::Decimal(_))
        | (Value::Decimal(..), Type::Decimal(_)) => Some(value.clone()),
        (Value::Int(_) | Value::Decimal(..) | Value::Float(_), Type::Float | Type::Number) => {
            value.as_f64().map(Value::Float)
        }
        (Value::Member(..), Type::Text) => Some(Value::text(value.unquoted())),
        (Value::Member(..), Type::Enum(of)) => {
            of.member(namesake(&value.unquoted(), of.members.iter().map(|it| &*it.0))?)
        }
        _ => None,
    }
}
