//! Go has no constant tables, so a variable counts as one if its package only ever reads it.

use super::names::Names;
use super::outline::Outline;
use crate::languages::Syntax;
use crate::model::Span;

/// Functions that are given a whole table, and neither change it nor keep it.
const READERS: [&str; 7] = [
    "len",
    "slices.Contains",
    "slices.ContainsFunc",
    "slices.Index",
    "slices.IndexFunc",
    "sort.SearchInts",
    "strings.Join",
];

pub fn is_only_read(names: &Names, name: &str) -> bool {
    names.package().all(|outline| mentions(&outline, name).all(only_reads))
}

/// For a number, which the package's tests may set too.
pub fn is_never_assigned(names: &Names, name: &str) -> bool {
    let changes = |mention: Syntax| {
        mention.parent().is_some_and(|user| match user.kind() {
            "inc_statement"
            | "dec_statement"
            | "parenthesized_expression"
            | "selector_expression" => true,
            "unary_expression" => user.text().starts_with('&'),
            "expression_list" => is_assigned(user),
            _ => false,
        })
    };
    let tests = super::names::files(names.sources, names.folder(), true);
    names
        .package()
        .chain(tests.iter().cloned())
        .all(|outline| !mentions(&outline, name).any(changes))
}

fn mentions<'a>(outline: &'a Outline, name: &'a str) -> impl Iterator<Item = Syntax<'a>> {
    let places = outline.file.text.match_indices(name);
    let nodes = places.map(|(at, _)| outline.node(Span::new(at, at + name.len())));
    nodes.filter(move |it| it.kind() == "identifier" && it.text() == name)
}

fn only_reads(mention: Syntax) -> bool {
    let mut part = mention;
    while let Some(user) = part.parent() {
        let is = |field| user.field(field).is_some_and(|it| it.span() == part.span());
        let is_whole = part.span() == mention.span();
        match user.kind() {
            "parenthesized_expression" => {}
            "index_expression" | "selector_expression" if is("operand") => {}
            "var_spec" | "range_clause" => return true,
            "inc_statement" | "dec_statement" => return false,
            "slice_expression" => return !is("operand"),
            "unary_expression" => return !user.text().starts_with('&'),
            "call_expression" => return part.text().ends_with(".MatchString"),
            "expression_list" => return !is_whole && !is_assigned(user),
            "argument_list" => {
                let callee = user.parent().and_then(|call| call.field("function"));
                return !is_whole || callee.is_some_and(|it| READERS.contains(&it.text()));
            }
            _ => return !is_whole,
        }
        part = user;
    }
    true
}

fn is_assigned(list: Syntax) -> bool {
    list.parent().and_then(|it| it.field("left")).is_some_and(|it| it.span() == list.span())
}
