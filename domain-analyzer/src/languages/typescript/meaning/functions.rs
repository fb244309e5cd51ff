//! Calls of functions that are values: closures, stubs, and those of `library.js`.

use std::path::Path;
use std::sync::Arc;

use super::{globals, objects};
use crate::files::Sources;
use crate::languages::typescript::lower;
use crate::languages::typescript::names::{Definition, Names};
use crate::model::*;

const BOUND: &str = "bound function";

pub fn library_path() -> FilePath {
    Path::new(BUNDLED).join("library.js").into()
}

pub fn bundled(path: &Path) -> Option<&'static str> {
    (*path == *library_path()).then_some(include_str!("library.js"))
}

/// A function that sees no variables but those of its module.
pub fn defined(function: &Definition) -> Value {
    Value::closure(&function.module.file.path, function.syntax().span(), Value::Null)
}

pub fn is_function(value: &Value) -> bool {
    value.stubbed().is_some() || matches!(objects::kind(value), Some(objects::FUNCTION | BOUND))
}

/// Runs a function of `library.js`, if it has one of this name.
pub fn of_library(sources: &Sources, name: &str, args: &[Value]) -> Option<Meaning> {
    let names = Names::of(sources, &library_path())?;
    let function = defined(&names.top_level(name)?);
    call(sources, &function, &Value::Undefined, args, false)
}

/// An `async` function is followed only where it is awaited at once, so that nothing else is pending.
pub fn call(
    sources: &Sources,
    function: &Value,
    this: &Value,
    args: &[Value],
    is_awaited: bool,
) -> Option<Meaning> {
    if let Some(result) = function.stubbed() {
        return Some(Meaning::Gives(result.clone()));
    }
    if let Some(Value::List(_, bound)) = function.field("(bound)") {
        return call(sources, &bound[0], &bound[1], &[&bound[2..], args].concat(), is_awaited);
    }
    if let Some(name) = globals::name(function) {
        return globals::call(sources, name, this, args);
    }
    let (path, span) = function.code()?;
    let lower = || lower::closure(&Names::of(sources, path)?, span).map(Arc::new);
    let program = Option::clone(&*sources.derived(
        path,
        &format!("closure {} {}", span.start, span.end),
        lower,
    )?)?;
    let operands = program
        .has_receiver()
        .then(|| this.clone())
        .into_iter()
        .chain(args.iter().cloned())
        .collect();
    let scope = function.field(Value::OUTER).filter(|it| !it.is_absent()).cloned();
    entered(program, operands, scope, is_awaited)
}

pub fn entered(
    program: Arc<Program>,
    operands: Vec<Value>,
    scope: Option<Value>,
    is_awaited: bool,
) -> Option<Meaning> {
    let is_followed =
        (!program.wrapped || program.is_generator) && (!program.is_async || is_awaited);
    is_followed.then(|| Meaning::Enters(Entry { program, operands, names: Vec::new(), scope }))
}

pub fn is_awaited(caller: &Program, call: &Call) -> bool {
    let start = call.receiver.as_ref().or(call.callee.as_ref()).map(|it| it.span.start);
    let before = start.and_then(|it| caller.text.get(..it)).unwrap_or_default();
    before.ends_with(' ')
        && before.trim_end().rsplit(|it: char| !it.is_alphanumeric()).next() == Some("await")
}

/// `call`, `apply` and `bind`
pub fn method(sources: &Sources, name: &str, operands: &[Value]) -> Option<Meaning> {
    match (name, operands) {
        ("call", [function, this, args @ ..]) => call(sources, function, this, args, false),
        ("apply", [function, this, Value::List(Shape::List, args)]) => {
            call(sources, function, this, args, false)
        }
        ("bind", [_, _, ..]) => Some(Meaning::Gives(Value::internal(
            BOUND,
            [("(bound)", Value::list(operands.to_vec()))],
        ))),
        _ => None,
    }
}

/// `new` with a class that is a value.
pub fn construct(names: &Names, class: &Value, args: &[Value]) -> Option<Meaning> {
    let Value::Named(named) = class else { return None };
    let Some(home) = &named.home else { return globals::construct(&named.name, args) };
    let class = Names::of(names.sources, home)?.class_named(&named.name)?;
    let call = Call { reference: Some(names.constructor(&class)), ..Call::to("") };
    let object = names.named_class(&class).blank();
    entered(names.sources.function(&call)?, [&[object], args].concat(), None, false)
}
