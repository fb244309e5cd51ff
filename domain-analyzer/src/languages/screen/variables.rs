//! Where the values in a function come from, going by names alone.

use itertools::Itertools;

use super::flow::is_closure;
use crate::languages::Syntax;

/// How many definitions are followed, one behind the other.
const MAX_STEPS: usize = 3;
/// How many of the values behind a test are searched for a table.
const MAX_VALUES: usize = 12;
const RECEIVERS: &[&str] = &["self", "this", "cls"];
const PATHS: &[&str] = &[
    "attribute",
    "field_access",
    "field_expression",
    "identifier",
    "member_expression",
    "scoped_identifier",
    "selector_expression",
];
const LOOKUPS: &[&str] = &["array_access", "index_expression", "subscript", "subscript_expression"];
const LISTS: &[&str] = &[
    "array",
    "array_expression",
    "array_initializer",
    "composite_literal",
    "dictionary",
    "list",
    "tuple",
];

pub struct Variables<'a>(Vec<Definition<'a>>);

struct Definition<'a> {
    name: &'a str,
    /// With the type, if one is written.
    whole: Syntax<'a>,
    value: Option<Syntax<'a>>,
    /// It takes each item of the value in turn.
    is_item: bool,
}

impl<'a> Variables<'a> {
    pub fn of(function: Syntax<'a>) -> Self {
        let mut found = Self(Vec::new());
        function.walk(|node| {
            found.visit(node, node.at != function.at);
            true
        });
        found
    }

    fn visit(&mut self, node: Syntax<'a>, is_inner: bool) {
        let (target, value, is_item) = match node.kind() {
            "assignment" | "assignment_expression" | "assignment_statement" => {
                ("left", "right", false)
            }
            "augmented_assignment" | "augmented_assignment_expression" => ("left", "right", false),
            "compound_assignment_expr" | "short_var_declaration" => ("left", "right", false),
            "variable_declarator" | "named_expression" => ("name", "value", false),
            "var_spec" | "const_spec" => ("name", "value", false),
            "let_declaration" | "let_condition" => ("pattern", "value", false),
            "for_statement" | "for_in_statement" => ("left", "right", true),
            "for_in_clause" | "range_clause" => ("left", "right", true),
            "enhanced_for_statement" => ("name", "value", true),
            "for_expression" => ("pattern", "value", true),
            "update_expression" | "inc_statement" | "dec_statement" => {
                return self.define(node, node, None, false);
            }
            _ if matches!(node.role(), "parameters" | "parameter" | "receiver") => {
                let closure = node.parent().filter(|it| is_inner && is_closure(*it));
                let list = closure.and_then(Syntax::parent).filter(|it| it.role() == "arguments");
                let call = list.and_then(Syntax::parent);
                let each = if node.is_leaf() { vec![node] } else { node.children() };
                return each.into_iter().for_each(|it| self.define(it, it, call, true));
            }
            _ => return,
        };
        let is_typed_outside = node.kind() == "variable_declarator";
        let whole = node.parent().filter(|_| is_typed_outside).unwrap_or(node);
        for target in node.all_tokens().filter(|it| it.role() == target) {
            self.define(target, whole, node.field(value), is_item);
        }
    }

    fn define(
        &mut self,
        target: Syntax<'a>,
        whole: Syntax<'a>,
        value: Option<Syntax<'a>>,
        is_item: bool,
    ) {
        target.walk(|node| {
            let is_name = is_path(node) || node.kind() == "shorthand_property_identifier_pattern";
            let is_part = node.at == target.at || !matches!(node.role(), "type" | "value");
            if is_name && is_part {
                self.0.push(Definition { name: node.text(), whole, value, is_item });
            }
            is_part && !is_name
        });
    }

    fn definitions(&self, name: &str) -> impl Iterator<Item = &Definition<'a>> {
        self.0.iter().filter(move |it| it.name == name)
    }

    /// Whether an expression may be a constant.
    pub fn is_fixed(&self, expression: Syntax<'a>) -> bool {
        self.is_fixed_within(expression, MAX_STEPS)
    }

    /// The same, for one that is compared twice. A part of the receiver may be a constant too, as
    /// may a constant's getter, and a local that is given `Decimal("5")` once.
    pub fn is_stable(&self, expression: Syntax<'a>) -> bool {
        let only = self.definitions(expression.text()).exactly_one().ok();
        let value = only.filter(|it| !it.is_item).and_then(|it| it.value);
        std::iter::once(expression).chain(value).any(|it| {
            self.is_fixed(it)
                || (is_path(it) || is_getter(it)) && RECEIVERS.contains(&root(it))
                || is_getter(it) && it.leaves().any(is_shouted)
        })
    }

    fn is_fixed_within(&self, expression: Syntax<'a>, steps: usize) -> bool {
        let is_constant = |path: Syntax<'a>| match RECEIVERS.contains(&root(path)) {
            true => is_shouted(path),
            false => {
                let is_declared_only = |it: &&Definition| {
                    it.value.is_none() && it.whole.field("type").is_some() && !it.is_item
                };
                let mut all = self.definitions(root(path)).filter(|it| !is_declared_only(it));
                let (Some(first), rest) = (all.next(), all.next()) else { return true };
                let value = first.value.filter(|_| rest.is_none() && !first.is_item && steps > 0);
                value.is_some_and(|it| {
                    it.field("arguments").is_none() && self.is_fixed_within(it, steps - 1)
                })
            }
        };
        let is_a_method =
            expression.field("arguments").is_some() && !self.may_be_a_helper(expression);
        !is_a_method
            && operands(expression)
                .into_iter()
                .all(|it| !self.has_a_variable_key(it) && is_constant(it))
    }

    /// One that is never assigned.
    pub fn is_a_plain_parameter(&self, term: Syntax<'a>) -> bool {
        self.definitions(term.text()).exactly_one().is_ok_and(|it| it.is_item && it.value.is_none())
    }

    /// Whether a value is what a helper gave, which may have clamped it.
    pub fn is_from_a_helper(&self, term: Syntax<'a>) -> bool {
        let is_a_call = |it: &Syntax<'a>| {
            it.field("arguments").is_some()
                && !is_getter(*it)
                && root(*it) != "len"
                && self.may_be_a_helper(*it)
        };
        self.origins(term, |_| true).iter().any(is_a_call)
    }

    fn has_a_variable_key(&self, path: Syntax<'a>) -> bool {
        let mut keys = path.leaves().skip_while(|it| it.kind() != "[");
        keys.any(|it| self.definitions(it.text()).next().is_some())
    }

    /// What an expression is computed from, also by way of locals, and without constants.
    pub fn paths(&self, expression: Syntax<'a>) -> Vec<&'a str> {
        let origins = self.origins(expression, |value| {
            value.field("arguments").is_none() || self.may_be_a_helper(value)
        });
        let all = origins.into_iter().flat_map(operands).filter(|it| !is_shouted(*it));
        let mut paths: Vec<_> =
            all.map(Syntax::text).filter(|it| !RECEIVERS.contains(it)).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// Whether a call is of a function, or of the receiver's own method.
    pub fn may_be_a_helper(&self, call: Syntax<'a>) -> bool {
        let callee = call.leaves().take_while(|it| it.kind() != "(");
        callee.count() <= 3 && self.definitions(root(call)).next().is_none()
            || RECEIVERS.contains(&root(call))
    }

    /// The operators, functions and types that have made a value.
    pub fn marks(&self, expression: Syntax<'a>) -> Vec<&'a str> {
        let mut marks = Vec::new();
        let last_word = |it: Syntax<'a>| it.leaves().next_back().map(Syntax::text);
        for origin in self.origins(expression, |_| true) {
            origin.walk(|node| {
                let name = node.field("function").or(node.field("name"));
                let path = Some(node).filter(|it| PATHS.contains(&it.kind()) && !it.is_leaf());
                let sign = node.field("operator").or(node.field("type"));
                marks.extend(name.or(path).or(sign).and_then(last_word));
                let types = self.definitions(node.text()).filter_map(|it| it.whole.field("type"));
                marks.extend(types.flat_map(Syntax::leaves).map(Syntax::text));
                !is_path(node) && node.field("arguments").is_none()
            });
        }
        marks
    }

    /// An expression, and the values that its variables were last given.
    fn origins(
        &self,
        expression: Syntax<'a>,
        follows: impl Fn(Syntax<'a>) -> bool,
    ) -> Vec<Syntax<'a>> {
        let last_value = |name: Syntax<'a>| {
            let earlier = self.definitions(name.text()).filter(|it| it.whole.at < name.at);
            let last = earlier.filter(|it| !it.value.is_some_and(|it| it.holds(name))).last()?;
            let is_unpacked = self.0.iter().filter(|it| it.whole.at == last.whole.at).count() > 1;
            let is_a_part =
                |value: &Syntax| is_unpacked && is_path(*value) && !LOOKUPS.contains(&value.kind());
            last.value.filter(|it| !last.is_item && !is_a_part(it) && follows(*it))
        };
        let (mut origins, mut from) = (vec![expression], 0);
        for _ in 0..MAX_STEPS {
            let names = origins[from..].iter().flat_map(|it| operands(*it));
            let values = names.filter_map(last_value).unique_by(|it| it.at).collect_vec();
            from = origins.len();
            origins.extend(values);
        }
        origins
    }

    /// Whether a term surely gets a value that has nothing to do with its old one, before a place.
    pub fn is_replaced(&self, term: Syntax<'a>, before: Syntax<'a>) -> bool {
        self.changes(term, before).any(|it| {
            it.whole.field("operator").is_none_or(|it| it.text() == "=")
                && it.value.is_some_and(|value| !self.paths(value).contains(&it.name))
        })
    }

    pub fn is_changed(&self, term: Syntax<'a>, before: Syntax<'a>) -> bool {
        self.changes(term, before).next().is_some()
    }

    /// The assignments to a term that lie on every way from it to a place.
    fn changes(
        &self,
        term: Syntax<'a>,
        before: Syntax<'a>,
    ) -> impl Iterator<Item = &Definition<'a>> {
        let is_scope = |it: &Syntax| {
            it.kind().contains("block")
                || matches!(it.role(), "body" | "consequence" | "alternative")
                || it.kind().ends_with("_case")
        };
        self.0.iter().filter(move |it| {
            (term.at..before.at).contains(&it.whole.at)
                && (it.name == term.text() || it.name == root(term))
                && it.whole.outward().find(is_scope).is_some_and(|it| it.holds(before))
        })
    }

    /// Whether a test may read a row of a constant table. Only with `is_lenient` does a table
    /// count whose name is not in capitals.
    pub fn reads_a_table(&self, test: Syntax<'a>, is_lenient: bool) -> bool {
        let is_table = |list: Syntax<'a>| {
            // In `rows.iter()` and `rows.find(...)`, the local that it starts with.
            let start = list.leaves().take(1);
            let held = start.flat_map(|it| self.origins(it, |_| true).into_iter().skip(1));
            let mut all = self.origins(list, |_| true).into_iter().chain(held);
            all.any(|it| self.names_a_table(it, is_lenient))
        };
        let (mut seen, mut next, mut found) = (vec![test], 0, false);
        while let Some(expression) = seen.get(next).copied().filter(|_| !found && next < MAX_VALUES)
        {
            expression.walk(|node| {
                let is_lookup = LOOKUPS.contains(&node.kind())
                    || node.field("name").is_some_and(|it| it.text() == "get");
                found |= node.all_tokens().next().filter(|_| is_lookup).is_some_and(is_table);
                for definition in self.definitions(node.text()) {
                    let value =
                        definition.value.filter(|it| seen.iter().all(|seen| seen.at != it.at));
                    found |= definition.is_item && value.is_some_and(is_table);
                    seen.extend(value);
                }
                !found
            });
            next += 1;
        }
        found
    }

    fn names_a_table(&self, expression: Syntax<'a>, is_lenient: bool) -> bool {
        let mut found = false;
        expression.walk(|node| {
            let is_name = PATHS.contains(&node.kind()) && !node.text().contains('(');
            let is_outside =
                || RECEIVERS.contains(&root(node)) || self.definitions(root(node)).next().is_none();
            // `bands.items()` and `bands.find(...)` go through a table, and `os.listdir(path)` does not.
            let is_a_service = || {
                let call = node.parent().filter(|_| matches!(node.role(), "function" | "name"));
                call.and_then(|it| it.field("arguments")).is_some_and(|it| {
                    it.children().first().is_some_and(|it| node.is_leaf() || !is_closure(*it))
                })
            };
            found |= LISTS.contains(&node.kind()) && node.children().len() > 1
                || is_name
                    && (is_lenient || node.leaves().any(is_shouted))
                    && is_outside()
                    && !is_a_service();
            !is_closure(node) && !is_name
        });
        found
    }
}

/// The names, fields, items and getters in an expression, and the arguments of its other calls.
fn operands(expression: Syntax) -> Vec<Syntax> {
    let mut found = Vec::new();
    expression.walk(|node| {
        let is_callee =
            node.at != expression.at && matches!(node.role(), "function" | "name" | "object");
        let is_operand = is_path(node) || is_getter(node);
        found.extend((is_operand && !is_callee).then_some(node));
        !is_operand
    });
    found
}

pub fn is_getter(node: Syntax) -> bool {
    node.field("arguments").is_some_and(|it| it.text() == "()")
}

fn is_path(node: Syntax) -> bool {
    PATHS.contains(&node.kind()) || LOOKUPS.contains(&node.kind())
}

pub fn root(path: Syntax<'_>) -> &str {
    path.leaves().next().map_or("", Syntax::text)
}

/// Whether a path ends in a name in capitals.
pub fn is_shouted(path: Syntax) -> bool {
    let name = path.leaves().next_back().map_or("", Syntax::text);
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}
