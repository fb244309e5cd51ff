//! The functions of a file, and the shapes of syntax that several parts look at.

use std::path::Path;

use crate::languages::{Site, SourceFile, Syntax};
use crate::model::Span;

/// The kinds of node that can hold a definition.
const HOLDERS: &[&str] = &[
    "module",
    "block",
    "decorated_definition",
    "if_statement",
    "elif_clause",
    "else_clause",
    "for_statement",
    "while_statement",
    "try_statement",
    "except_clause",
    "finally_clause",
    "with_statement",
    "match_statement",
    "case_clause",
];

/// Whether a test runner would look into a file of this name.
pub fn has_test_name(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".py"));
    name.is_some_and(|it| it.starts_with("test") || it.ends_with("_test") || it.ends_with("_tests"))
}

pub fn is_test_code(file: &SourceFile) -> bool {
    file.path.ends_with("conftest.py")
        || has_test_name(&file.path) && file.text.contains("def test")
}

pub fn sites(file: &SourceFile) -> Vec<Site> {
    let mut sites = Vec::new();
    let mut open: Vec<Site> = Vec::new();
    file.root().walk(|node| {
        let is_function = node.kind() == "function_definition";
        if !is_function && node.kind() != "class_definition" {
            return HOLDERS.contains(&node.kind());
        }
        let Some(name) = node.field("name") else { return false };
        while open.pop_if(|outer| !outer.span.contains(node.span())).is_some() {}
        let qualified = match open.last() {
            Some(outer) => format!("{}.{}", outer.name, name.text()),
            None => name.text().to_owned(),
        };
        let site = Site { name: qualified, span: node.span(), name_span: name.span() };
        if is_function && !is_only_a_signature(node) {
            sites.push(site.clone());
        }
        open.push(site);
        true
    });
    sites
}

/// The lambdas that order values twice or more, as a ladder or a range guard does.
pub fn lambda_sites(file: &SourceFile) -> Vec<Site> {
    const KEYWORD: &str = "lambda";
    let found = file.text.match_indices(KEYWORD).filter_map(|(at, _)| {
        let keyword = Span::new(at, at + KEYWORD.len());
        let lambda = Some(file.root().covering(keyword))
            .filter(|it| it.kind() == KEYWORD && it.span().start == at)?;
        let mut orderings = 0;
        lambda.walk(|node| {
            if node.kind() == "comparison_operator" {
                let tokens = node.tokens().into_iter();
                orderings +=
                    tokens.filter(|it| ["<", "<=", ">", ">="].contains(&it.kind())).count();
            }
            orderings < 2
        });
        (orderings >= 2).then_some((lambda.span(), keyword))
    });
    let site =
        |(number, (span, name_span))| Site { name: format!("lambda{number}"), span, name_span };
    (1_usize..).zip(found).map(site).collect()
}

/// An overload, or a member of a protocol.
fn is_only_a_signature(function: Syntax) -> bool {
    function.field("body").is_none_or(|body| body.text() == "...")
}

/// The expressions after each `@` of a function or class, outermost first.
pub fn decorators(definition: Syntax) -> Vec<Syntax> {
    let decorated = definition.parent().filter(|it| it.kind() == "decorated_definition");
    let lines = decorated.into_iter().flat_map(Syntax::children);
    lines.filter(|it| it.kind() == "decorator").filter_map(first_child).collect()
}

pub fn first_child(node: Syntax) -> Option<Syntax> {
    node.children().first().copied()
}

/// The expression inside any parentheses, and inside the node that marks an annotation.
pub fn bare(mut node: Syntax) -> Syntax {
    while matches!(node.kind(), "parenthesized_expression" | "type")
        && let Some(inner) = first_child(node)
    {
        node = inner;
    }
    node
}

/// `f` of `f(x)`, and anything else as it is.
pub fn callee(node: Syntax) -> Syntax {
    node.field("function").unwrap_or(node)
}

pub fn is_splat(node: Syntax) -> bool {
    node.text().starts_with('*')
}

/// The arguments of a call, or the bases of a class.
#[derive(Default)]
pub struct Arguments<'a> {
    pub positional: Vec<Syntax<'a>>,
    pub named: Vec<(&'a str, Syntax<'a>)>,
}

impl<'a> Arguments<'a> {
    pub fn of(node: Syntax<'a>) -> Self {
        let mut arguments = Self::default();
        let list = node.field("arguments").or_else(|| node.field("superclasses"));
        let items = match list {
            Some(list) if list.kind() == "argument_list" => list.children(),
            generator => generator.into_iter().collect(),
        };
        for item in items {
            match (item.kind(), item.field("name"), item.field("value")) {
                ("keyword_argument", Some(name), Some(value)) => {
                    arguments.named.push((name.text(), value));
                }
                _ => arguments.positional.push(item),
            }
        }
        arguments
    }

    pub fn named(&self, name: &str) -> Option<Syntax<'a>> {
        self.named.iter().find(|(given, _)| *given == name).map(|(_, value)| *value)
    }

    /// The argument for a parameter that can be passed either way.
    pub fn get(&self, position: usize, name: &str) -> Option<Syntax<'a>> {
        self.positional.get(position).copied().or_else(|| self.named(name))
    }

    pub fn has_splat(&self) -> bool {
        self.positional.iter().any(|it| is_splat(*it))
    }
}
