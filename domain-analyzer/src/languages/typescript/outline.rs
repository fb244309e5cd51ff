//! The functions of a file, and the shapes of syntax that the other parts look for.

use std::path::Path;

use super::literals;
use crate::languages::{Site, SourceFile, Syntax};
use crate::model::{Name, Span};

/// The name of a function that has none.
pub const ANONYMOUS: &str = "(anonymous)";
pub const TEST_FOLDERS: [&str; 4] = ["__tests__", "test", "tests", "spec"];

pub fn has_test_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_marked = |mark: &&str| stem.ends_with(mark);
    stem == "test"
        || [".test", ".spec", "_test", "-test", "_spec", "-spec"].iter().any(is_marked)
        || path.iter().any(|folder| folder == "__tests__")
}

pub fn is_in_test_folder(path: &Path) -> bool {
    path.iter().rev().skip(1).take(3).any(|folder| TEST_FOLDERS.iter().any(|it| folder == *it))
}

/// In the order of their starts. A callback counts only if it has branches or a range.
pub fn sites(file: &SourceFile) -> Vec<Site> {
    let mut sites = Vec::new();
    file.root().walk(|node| {
        if is_function(node) {
            let site = site(node);
            let has_branches = |body: Syntax| match unwrapped(body).kind() {
                "statement_block" => {
                    ["if", "switch", "?"].iter().any(|it| body.text().contains(it))
                }
                "binary_expression" => !node.with_bounds(node.kind()).is_empty(),
                kind => kind == "ternary_expression",
            };
            if site.name != ANONYMOUS || node.field("body").is_some_and(has_branches) {
                sites.push(site);
            }
        }
        true
    });
    sites
}

pub fn site_at(file: &SourceFile, start: usize) -> Option<&Site> {
    file.functions().get(file.function_at(start)?)
}

pub fn implicit_constructor(class: Syntax) -> Site {
    let name = class.field("name").or_else(|| given_name(class.parent()?));
    let name_span = name.map_or(class.span(), Syntax::span);
    Site {
        name: format!("{}.constructor", name.map_or("default", Syntax::text)),
        span: class.span(),
        name_span,
    }
}

fn site(function: Syntax) -> Site {
    let mut outward = function.outward().skip(1).filter(|it| !is_wrapper(*it));
    let holder =
        if function.kind() == "method_definition" { Some(function) } else { outward.next() };
    let given = holder.and_then(given_name).filter(|it| !it.span().contains(function.span()));
    let is_export = |it: &Syntax| it.text() == "module.exports";
    let own = function.field("name");
    let Some(name) = given.filter(|it| !is_export(it)).or(own).or(given) else {
        let is_default = holder.is_some_and(|it| it.kind() == "export_statement");
        let name_span = function.tokens().first().map_or(function.span(), |it| it.span());
        let name = if is_default { "default" } else { ANONYMOUS }.into();
        return Site { name, span: function.span(), name_span };
    };
    let owner = match (name.field("object"), outward.next()) {
        (Some(object), _) => dotted(object).map(|it| it.replace(".prototype", "")),
        (_, Some(body)) if body.kind() == "class_body" => outward.next().map(|class| {
            let name = class.field("name").or_else(|| given_name(outward.next()?));
            name.map_or("default", Syntax::text).to_owned()
        }),
        (_, Some(body)) if body.kind() == "object" => {
            outward.next().and_then(given_name).and_then(dotted)
        }
        _ => None,
    };
    let owner =
        owner.filter(|it| !["module", "exports", "module.exports", "this"].contains(&&**it));
    let last = name.field("property").unwrap_or(name);
    let short = key(last).unwrap_or(last.text().into());
    let name = owner.map_or(short.to_string(), |owner| format!("{owner}.{short}"));
    Site { name, span: function.span(), name_span: last.span() }
}

/// The name under which a declaration, a member or an assignment keeps its value.
pub fn given_name(holder: Syntax) -> Option<Syntax> {
    match holder.kind() {
        "variable_declarator" | "method_definition" | "public_field_definition" => {
            holder.field("name")
        }
        "field_definition" => holder.field("property"),
        "pair" => holder.field("key"),
        "assignment_expression" => holder.field("left"),
        _ => None,
    }
}

pub fn is_function(node: Syntax) -> bool {
    matches!(
        node.kind(),
        "function_declaration"
            | "function_expression"
            | "arrow_function"
            | "method_definition"
            | "generator_function"
            | "generator_function_declaration"
    )
}

/// Whether its name stands for the function itself, which that of an accessor does not.
pub fn is_callable(node: Syntax) -> bool {
    is_function(node) && node.child("get").or(node.child("set")).is_none()
}

pub fn is_class(node: Syntax) -> bool {
    matches!(node.kind(), "class" | "class_declaration" | "abstract_class_declaration")
}

/// Syntax that leaves the value inside it as it is.
fn is_wrapper(node: Syntax) -> bool {
    matches!(
        node.kind(),
        "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "type_assertion"
    )
}

pub fn unwrapped(mut node: Syntax) -> Syntax {
    while is_wrapper(node)
        && let Some(inner) = node.children().into_iter().find(|it| it.kind() != "type_arguments")
    {
        node = inner;
    }
    node
}

/// Also sees through `Object.freeze`.
pub fn unfrozen(node: Syntax) -> Syntax {
    let node = unwrapped(node);
    match (node.field("function").map(Syntax::text), &arguments(node)[..]) {
        (Some("Object.freeze"), [frozen]) => unwrapped(*frozen),
        _ => node,
    }
}

pub fn first_child(node: Syntax) -> Option<Syntax> {
    node.children().first().copied()
}

pub fn ancestors(node: Syntax) -> impl Iterator<Item = Syntax> {
    node.outward().skip(1)
}

pub fn arguments(call: Syntax) -> Vec<Syntax> {
    let list = call.field("arguments").filter(|it| it.kind() == "arguments");
    list.map(Syntax::children).unwrap_or_default()
}

pub fn operator(node: Syntax<'_>) -> &str {
    node.field("operator").map_or("", Syntax::text)
}

/// `a.b.c`, for an expression that is no more than that.
pub fn dotted(node: Syntax) -> Option<String> {
    let is_name = |it: char| it.is_alphanumeric() || "_$.".contains(it);
    node.text().chars().all(is_name).then(|| node.text().to_owned())
}

/// The variable that `a.b[c].d` starts from, or else the expression that it starts from.
pub fn root(node: Syntax) -> Syntax {
    let mut node = unwrapped(node);
    while let Some(object) = node.field("object") {
        node = unwrapped(object);
    }
    node
}

/// The name of a property, unless it is computed.
pub fn key(name: Syntax) -> Option<Name> {
    match name.kind() {
        "computed_property_name" => None,
        "string" => literals::text(name).map(Into::into),
        "number" => Some(literals::number(name.text())?.as_i64()?.to_string().into()),
        _ => Some(name.text().into()),
    }
}

/// A parameter, in the one shape for both grammars.
#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub whole: Syntax<'a>,
    pub pattern: Syntax<'a>,
    pub annotation: Option<Syntax<'a>>,
    pub default: Option<Syntax<'a>>,
}

pub fn parameters<'a>(function: Syntax<'a>) -> Vec<Parameter<'a>> {
    let listed = function.field("parameters").map(Syntax::children).unwrap_or_default();
    let read = |whole: Syntax<'a>| Parameter {
        whole,
        pattern: whole.field("pattern").or(whole.field("left")).unwrap_or(whole),
        annotation: whole.field("type"),
        default: whole.field("value").or(whole.field("right")),
    };
    let all = listed.into_iter().chain(function.field("parameter")).map(read);
    all.filter(|it| it.pattern.kind() != "this").collect()
}

/// The variables and fields that a pattern assigns.
pub fn targets(pattern: Syntax) -> Vec<Syntax> {
    let (mut targets, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(part) = pending.pop().map(unwrapped) {
        match part.kind() {
            "object_pattern" | "array_pattern" | "rest_pattern" => pending.extend(part.children()),
            "pair_pattern" => pending.extend(part.field("value")),
            "assignment_pattern" | "object_assignment_pattern" => {
                pending.extend(part.field("left"))
            }
            _ => targets.push(part),
        }
    }
    targets
}

/// The parts between the commas of an array or its pattern, where a hole is `None`.
pub fn elements(array: Syntax) -> Vec<Option<Syntax>> {
    let tokens = array.tokens();
    let inner = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
    let parts = inner.split_inclusive(|it| it.kind() == ",");
    parts.map(|part| part.first().copied().filter(|it| it.kind() != ",")).collect()
}

/// The `/** ... */` that ends on the line before a span, or on the same line.
pub fn documentation(text: &str, span: Span) -> &str {
    let line_start = text[..span.start].rfind('\n').unwrap_or(0);
    let before = [span.start, line_start].map(|end| text[..end].trim_end());
    let comment = before.into_iter().find(|it| it.ends_with("*/"));
    comment.and_then(|it| Some(&it[it.rfind("/*")?..])).unwrap_or_default()
}

/// Whether a decorator stands before a class or a member.
pub fn is_decorated(node: Syntax) -> bool {
    let siblings = node.parent().map(Syntax::children).unwrap_or_default();
    let before = siblings.iter().rfind(|it| it.span().end <= node.span().start);
    node.child("decorator").is_some() || before.is_some_and(|it| it.kind() == "decorator")
}
