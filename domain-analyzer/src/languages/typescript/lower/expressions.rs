//! Literals, variables and their parts.

use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::languages::typescript::literals;
use crate::languages::typescript::names::Symbol;
use crate::languages::typescript::outline::*;

impl Lowering<'_> {
    pub(super) fn expression(&mut self, written: Syntax) -> Node {
        let node = unwrapped(written);
        let span = node.span();
        let literal = |value: Option<Value>, ty| match value {
            Some(value) => Node::constant(span, value),
            None => harmless(span, ty, Vec::new()),
        };
        match node.kind() {
            "number" => literal(literals::number(node.text()), Type::Opaque),
            "string" => literal(literals::text(node).map(Value::text), Type::Text),
            "true" | "false" => Node::constant(span, Value::Bool(node.kind() == "true")),
            "null" => Node::constant(span, Value::Null),
            "undefined" => undefined(span),
            "regex" => {
                let part =
                    |it| Node::constant(span, Value::text(node.field(it).map_or("", Syntax::text)));
                built_in(
                    span,
                    "regex",
                    Type::Opaque,
                    ["pattern", "flags"].map(part).into(),
                    Effect::None,
                )
            }
            "template_string" => self.template(node),
            "array" => self.array(node),
            "object" => self.object(node),
            "identifier" | "shorthand_property_identifier" | "this" => match self.local(node) {
                Some(local) => Node::local(span, local),
                None if self.is_captured(node) => self.variable(node),
                None => self.outside(node).unwrap_or_else(|| self.variable(node)),
            },
            "member_expression" | "subscript_expression" | "call_expression" => self.chain(node),
            "new_expression" => self.construction(node),
            "unary_expression" => self.unary(node),
            "binary_expression" => self.binary(node),
            "ternary_expression" => {
                let test = self.condition_of(node);
                let results = ["consequence", "alternative"].map(|it| self.operand(node, it));
                apply(span, Op::If, [test].into_iter().chain(results).collect())
            }
            "assignment_expression" | "augmented_assignment_expression" | "update_expression" => {
                let mut statements = Vec::new();
                let value = self.assignment(node, true, &mut statements);
                Node::block(span, statements, value)
            }
            "sequence_expression" => {
                let mut parts = self.expressions(&node.children());
                let last = parts.pop().unwrap_or(undefined(span));
                Node::block(span, parts.into_iter().map(Stmt::eval).collect(), last)
            }
            "yield_expression" if first_child(node).is_some() => {
                let mut items = self.expressions(&node.children());
                if node.child("*").is_none() {
                    items = vec![apply(span, Op::MakeList(Shape::List), items)];
                }
                built_in(span, Call::YIELD, Type::Any, items, Effect::Any)
            }
            "await_expression" if !self.is_test => {
                built_in(span, "await", Type::Any, self.expressions(&node.children()), Effect::Any)
            }
            "await_expression" | "yield_expression" => {
                effect(span, self.expressions(&node.children()))
            }
            "spread_element" => unknown(span, Type::Any, self.expressions(&node.children())),
            "jsx_element" | "jsx_self_closing_element" => self.markup(node),
            _ if is_function(node) && self.is_test => self.test_callback(node, Vec::new()),
            _ if is_function(node) => self.function_value(node),
            _ if is_class(node) => literal(None, Type::Opaque),
            _ => effect(span, Vec::new()),
        }
    }

    /// A name from outside the function, with members after it, if it is known what that is.
    fn outside(&mut self, name: Syntax) -> Option<Node> {
        let value = match self.names.symbol(name) {
            Symbol::Global(global) => builtins::constant(&global),
            Symbol::Defined(definition) => self.names.constant(&definition),
            Symbol::Unknown => {
                let owner = self.names.symbol(name.field("object")?).definition(self.names)?;
                self.names.enumeration(&owner)?.member(name.field("property")?.text())
            }
            _ => None,
        };
        value.map(|it| self.scopes.seal(Node::constant(name.span(), it)))
    }

    fn chain(&mut self, node: Syntax) -> Node {
        let outer = std::mem::take(&mut self.guards);
        let value = self.link(node);
        let guards = std::mem::replace(&mut self.guards, outer);
        let cut_short =
            |rest, guard| implicit_choice(node.span(), guard, undefined(node.span()), rest);
        guards.into_iter().rev().fold(value, cut_short)
    }

    fn link(&mut self, node: Syntax) -> Node {
        let span = node.span();
        match (node.kind(), node.field("property")) {
            ("call_expression", _) => self.call(node),
            ("subscript_expression", _) => {
                let (container, key) = (self.receiver(node), self.operand(node, "index"));
                self.index(span, container, key)
            }
            ("member_expression", Some(name)) => {
                let start = root(node);
                if start.kind() == "identifier"
                    && self.local(start).is_none()
                    && !self.is_captured(start)
                {
                    if let Some(constant) = self.outside(node) {
                        return constant;
                    } else if dotted(node).is_some()
                        && self.outside(start).is_none()
                        && name.text() != "length"
                    {
                        return self.variable(node);
                    }
                }
                let owner = self.receiver(node);
                self.field(span, owner, name.text())
            }
            _ => self.expression(node),
        }
    }

    /// What stands before a dot or a bracket. After a `?.` it is known to be there.
    pub(super) fn receiver(&mut self, member: Syntax) -> Node {
        let Some(object) = member.field("object") else { return effect(member.span(), Vec::new()) };
        let object = self.link(object);
        if member.field("optional_chain").is_none() {
            return object;
        }
        let (first, again) = self.scopes.reuse(object);
        self.guards.push(operators::is_absent(first, again.clone()));
        again
    }

    pub(super) fn field(&mut self, span: Span, owner: Node, name: &str) -> Node {
        match (self.ty(&owner), name) {
            (Type::Record(_), _) => self.property(span, owner, name),
            (Type::Map(..), _) => apply(
                span,
                Op::Index(Lookup::Lenient),
                vec![owner, Node::constant(span, Value::text(name))],
            ),
            (Type::List(Shape::Set, _), "size") | (_, "length") => {
                apply(span, Op::Len(Unit::Utf16), vec![owner])
            }
            (Type::Enum(_), _) => unknown(span, Type::Any, vec![owner]),
            _ => apply(span, Op::Field(name.into()), vec![owner]),
        }
    }

    pub(super) fn index(&mut self, span: Span, container: Node, key: Node) -> Node {
        if let Some(name) = key.value().and_then(Value::as_text) {
            return self.field(span, container, name);
        }
        match self.table(container, &key) {
            // A field that is assigned by its name would seem unchanged.
            table if matches!(self.ty(&table), Type::Record(_)) => {
                built_in(span, "[]", Type::Any, vec![table, key], Effect::MayFail)
            }
            table => apply(span, Op::Index(Lookup::Lenient), vec![table, key]),
        }
    }

    /// A constant object as a map, for looking up this key.
    pub(super) fn table(&self, object: Node, key: &Node) -> Node {
        let Some(Value::Record(of, values)) = object.value() else { return object };
        let names = || of.fields.iter().map(|it| &it.name);
        let number = |name: &Name| name.parse::<i64>().ok().filter(|it| it.to_string() == **name);
        let numbers: Option<Vec<_>> = names().map(|it| number(it).map(Value::int)).collect();
        let keys = match numbers.filter(|_| self.ty(key) != Type::Text) {
            Some(numbers) => numbers,
            None if self.ty(key) != Type::Text && names().any(|it| number(it).is_some()) => {
                return object;
            }
            None if self.ty(key) == Type::Bool => return object,
            None => names().cloned().map(Value::Text).collect(),
        };
        let entries = std::iter::zip(keys, values.iter().cloned()).collect();
        Node::constant(object.span, Value::Map(Arc::new(entries)))
    }

    fn template(&mut self, template: Syntax) -> Node {
        let (span, text) = (template.span(), self.names.file().text.clone());
        let plain =
            |from: usize, to: usize| match literals::unescaped(Span::new(from, to).of(&text)) {
                Some(text) => Node::constant(span, Value::text(text)),
                None => harmless(span, Type::Text, Vec::new()),
            };
        let (mut parts, mut from) = (Vec::new(), span.start + 1);
        for hole in
            template.children().into_iter().filter(|it| it.kind() == "template_substitution")
        {
            parts.push(plain(from, hole.span().start));
            parts.extend(self.expressions(&hole.children()));
            from = hole.span().end;
        }
        parts.push(plain(from, span.end - 1));
        let join = |left, right| self.arithmetic(span, "+", left, right);
        parts.into_iter().reduce(join).unwrap_or(undefined(span))
    }

    fn array(&mut self, array: Syntax) -> Node {
        let (span, written) = (array.span(), array.children());
        let (mut items, mut is_known) = (Vec::new(), true);
        let mut parts = Vec::new();
        if elements(array).len() != written.len() {
            return unknown(span, Type::list(Type::Any), self.expressions(&written));
        }
        for (at, &item) in written.iter().enumerate() {
            let spread = first_child(item).filter(|_| item.kind() == "spread_element");
            let value = self.expression(spread.unwrap_or(item));
            parts.push(if spread.is_some() {
                spread_before(&written[at + 1..], "joined array", value.clone())
            } else {
                apply(value.span, Op::MakeList(Shape::List), vec![value.clone()])
            });
            match (spread, value.value()) {
                (Some(_), Some(Value::List(Shape::List, inner))) => {
                    items.extend(inner.iter().map(|it| Node::constant(value.span, it.clone())));
                }
                _ => {
                    is_known &= spread.is_none();
                    items.push(value);
                }
            }
        }
        match is_known {
            true => {
                let mut rows = with_the_same_fields(items.clone());
                // A row that was written elsewhere has been copied.
                for (row, item) in std::iter::zip(&mut rows, items) {
                    if item.value().is_some_and(Value::is_compound)
                        && !item.span.of(&self.names.file().text).starts_with(['{', '['])
                    {
                        *row = self.scopes.seal(row.clone());
                    }
                }
                apply(span, Op::MakeList(Shape::List), rows)
            }
            false => built_in(span, "joined array", Type::list(Type::Any), parts, Effect::MayFail),
        }
    }

    fn object(&mut self, object: Syntax) -> Node {
        // Each has a key, but for what is spread.
        let mut entries: Vec<(Option<Node>, Node)> = Vec::new();
        let members = object.children();
        for (at, &member) in members.iter().enumerate() {
            let (span, written) =
                (member.span(), member.field("key").or(member.field("name")).unwrap_or(member));
            let is_accessor = member.child("get").or(member.child("set")).is_some();
            entries.push(match (first_child(written), key(written)) {
                (Some(whole), _) if member.kind() == "spread_element" => (
                    None,
                    spread_before(&members[at + 1..], "joined object", self.expression(whole)),
                ),
                _ if is_accessor => (None, harmless(span, Type::Any, Vec::new())),
                (computed, name) => {
                    let name = match (name, computed) {
                        (None, Some(it)) if written.kind() == "computed_property_name" => {
                            let key = self.expression(it);
                            if key.value().is_some() {
                                apply(it.span(), Op::ToText, vec![key])
                            } else {
                                key
                            }
                        }
                        (name, _) => Node::constant(span, name.map_or(Value::Unknown, Value::Text)),
                    };
                    (Some(name), self.expression(member.field("value").unwrap_or(member)))
                }
            });
        }
        let name = |(key, _): &(Option<Node>, Node)| {
            key.as_ref()?.value()?.as_text().filter(|it| *it != "__proto__").map(Name::from)
        };
        let has_methods = object.child("method_definition").is_some();
        let names = entries
            .iter()
            .map(name)
            .collect::<Option<Vec<_>>>()
            .filter(|it| it.iter().all_unique() && !has_methods);
        if let Some(names) = names {
            let fields = names.into_iter().map(|it| Field::new(it, Type::Any)).collect();
            return record(object.span(), fields, entries.into_iter().map(|it| it.1).collect());
        }
        let part = |(key, value): (Option<Node>, Node)| match key {
            Some(key) => {
                built_in(value.span, "one field", Type::Any, vec![key, value], Effect::MayFail)
            }
            None => value,
        };
        built_in(
            object.span(),
            "joined object",
            Type::Any,
            entries.into_iter().map(part).collect(),
            Effect::MayFail,
        )
    }

    /// An element is not modelled, but the conditions in its braces are.
    fn markup(&mut self, element: Syntax) -> Node {
        let mut holes = Vec::new();
        element.walk(|part| {
            let is_hole = part.kind() == "jsx_expression";
            holes.extend(if is_hole { part.children() } else { Vec::new() });
            !is_hole
        });
        harmless(element.span(), Type::Opaque, self.expressions(&holes))
    }
}

/// What is spread is copied at once, if the code after it may change it.
fn spread_before(later: &[Syntax], joining: &str, whole: Node) -> Node {
    let may_change = later.iter().any(|it| {
        let code = it.text();
        code.contains(['(', '=', '`']) || ["++", "--", "delete"].iter().any(|it| code.contains(it))
    });
    match may_change && whole.value().is_none() {
        true => built_in(whole.span, joining, Type::Any, vec![whole], Effect::MayFail),
        false => whole,
    }
}

pub fn record(span: Span, fields: Vec<Field>, values: Vec<Node>) -> Node {
    apply(span, Op::MakeRecord(Arc::new(RecordType::anonymous(fields, Build::Literal))), values)
}

/// Gives the constant rows of a table the fields that only other rows have, as undefined.
fn with_the_same_fields(rows: Vec<Node>) -> Vec<Node> {
    let record_of = |row: &Node| match row.value() {
        Some(Value::Record(of, values)) if of.home.is_none() => Some((of.clone(), values.clone())),
        _ => None,
    };
    let Some(records) = rows.iter().map(record_of).collect::<Option<Vec<_>>>() else { return rows };
    let names =
        records.iter().flat_map(|(of, _)| &of.fields).map(|it| &it.name).unique().collect_vec();
    let filled = std::iter::zip(&rows, &records).map(|(row, (of, values))| {
        let (fields, values) = names
            .iter()
            .map(|name| match of.field(name) {
                Some((at, field)) => (field.clone(), Node::constant(row.span, values[at].clone())),
                None => {
                    (functions::optional_field(Name::clone(name), Type::Any), undefined(row.span))
                }
            })
            .unzip();
        record(row.span, fields, values)
    });
    filled.collect()
}
