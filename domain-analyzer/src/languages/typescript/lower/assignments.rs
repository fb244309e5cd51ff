//! Declarations, assignments and the patterns that take values apart.

use super::*;
use crate::languages::typescript::outline::*;

impl Lowering<'_> {
    pub(super) fn declaration(&mut self, declaration: Syntax, out: &mut Vec<Stmt>) {
        for declarator in declaration.children() {
            let (Some(name), span) = (declarator.field("name"), declarator.span()) else {
                continue;
            };
            let is_import = |it: &Syntax| {
                self.names.binding(*it).is_some_and(|it| matches!(it.kind, Bound::Import(_)))
            };
            let value = declarator.field("value");
            // In tests, a function with a name is read where it is called.
            if targets(name).iter().all(is_import) || self.is_test && value.is_some_and(is_function)
            {
                continue;
            }
            let declared = declarator.field("type").map(|it| self.names.annotation(it).ty);
            self.typed_local(name, declared.unwrap_or(Type::Any));
            if declaration.kind() == "variable_declaration" {
                self.hoist(name);
            }
            match value {
                Some(value) => {
                    let value = self.expression(value);
                    self.bind(span, name, value, out);
                }
                None if declaration.kind() == "variable_declaration" => {}
                None => self.bind(span, name, undefined(span), out),
            }
        }
    }

    /// A `var` is undefined from the start of its function, unless it is also a parameter.
    pub(super) fn hoist(&mut self, pattern: Syntax) {
        for name in targets(pattern) {
            if self.names.binding(name).is_some_and(|it| it.name_span == name.span())
                && let Some(local) = self.local(name)
            {
                self.hoisted.push(Stmt::assign(name.span(), local, undefined(name.span())));
            }
        }
    }

    /// Gives the value of the whole expression, if that `is_used`.
    pub(super) fn assignment(&mut self, node: Syntax, is_used: bool, out: &mut Vec<Stmt>) -> Node {
        let (span, symbol) = (node.span(), operator(node));
        let Some(left) = node.field("left").or(node.field("argument")).map(unwrapped) else {
            return effect(span, Vec::new());
        };
        // A method that is bound to its object does what it did.
        if !is_used
            && self.is_own_method(Some(left))
            && node.field("right").is_some_and(|it| {
                it.text().replace(' ', "") == format!("{}.bind(this)", left.text())
            })
        {
            return undefined(span);
        }
        let target = self.target(left, out);
        let mut result = None;
        let mut value = if symbol.is_empty() {
            self.operand(node, "right")
        } else {
            let mut old = match &target {
                Some(target) => self.read(left.span(), target),
                None => self.expression(left),
            };
            if node.kind() == "update_expression" {
                // `++` makes a number of a text, which `+` would join. A run stops at one.
                let is_counter = node.parent().is_some_and(|it| it.kind() == "for_statement");
                if !is_counter && !self.ty(&old).is_numeric() && target.is_some() {
                    out.push(Stmt::eval(apply(span, Op::Neg, vec![old.clone()])));
                }
                if is_used && !node.text().starts_with(symbol) {
                    old = self.scopes.keep(old, out);
                    result = Some(old.clone());
                }
                // `++` does not join texts, as `+` would.
                let is_numeric = self.ty(&old) != Type::Text;
                let (symbol, by) = if is_numeric {
                    (&symbol[..1], 1)
                } else {
                    ("-", if symbol == "++" { -1 } else { 1 })
                };
                self.arithmetic(span, symbol, old, int(span, by))
            } else {
                let right = self.operand(node, "right");
                self.arithmetic(span, &symbol[..symbol.len() - 1], old, right)
            }
        };
        if is_used {
            value = self.scopes.held(value, out);
            result.get_or_insert_with(|| value.clone());
        }
        match target {
            Some(target) => out.push(Stmt::new(span, StmtKind::Assign(target, value))),
            None if symbol.is_empty() => self.bind(span, left, value, out),
            None if dotted(left).is_some() => self.bind(span, left, value, out),
            None => out.push(Stmt::eval(effect(span, vec![value]))),
        }
        result.unwrap_or(undefined(span))
    }

    /// A local or a part of one, whose keys are worked out first.
    pub(super) fn target(&mut self, written: Syntax, out: &mut Vec<Stmt>) -> Option<Target> {
        let node = unwrapped(written);
        let Some(object) = node.field("object") else {
            return Some(Target { local: self.local(node)?, path: Vec::new() });
        };
        let name = node.field("property").map(Syntax::text);
        // Assigning a length cuts a list, and a setter may do anything.
        if name == Some("length") || node.field("optional_chain").is_some() {
            return None;
        }
        let mut target = self.target(object, out)?;
        let owner = self.read(object.span(), &target);
        let step = match (name, self.ty(&owner)) {
            (Some(name), _) if self.method_of(&owner, name).is_some() => return None,
            (Some(name), Type::Map(..)) => {
                Step::Index(Node::constant(node.span(), Value::text(name)))
            }
            (Some(name), _) => Step::Field(name.into()),
            (None, _) => {
                let key = self.operand(node, "index");
                Step::Index(self.scopes.keep(key, out))
            }
        };
        target.path.push(step);
        Some(target)
    }

    pub(super) fn read(&mut self, span: Span, target: &Target) -> Node {
        target.path.iter().fold(Node::local(span, target.local), |owner, step| match step {
            Step::Field(name) => self.field(span, owner, name),
            Step::Index(key) => self.index(span, owner, key.clone()),
            Step::Push => owner,
        })
    }

    /// Assigns a value to a variable, a field or a pattern.
    pub(super) fn bind(&mut self, span: Span, pattern: Syntax, value: Node, out: &mut Vec<Stmt>) {
        match pattern.kind() {
            "assignment_pattern" | "object_assignment_pattern" => {
                let default = self.operand(pattern, "right");
                let value = self.or_default(value, default);
                pattern.field("left").inspect(|left| self.bind(span, *left, value, out));
            }
            "object_pattern" | "array_pattern" => self.take_apart(span, pattern, value, out),
            "rest_pattern" => {
                let is_parameter =
                    pattern.parent().is_none_or(|it| !it.kind().ends_with("_pattern"));
                let rest = if is_parameter {
                    unknown(pattern.span(), Type::Any, vec![value])
                } else {
                    value
                };
                first_child(pattern).inspect(|inner| self.bind(span, *inner, rest, out));
            }
            _ => match self.target(pattern, out) {
                Some(target) => {
                    let is_fixed = self.names.binding(pattern).is_some_and(|it| !it.is_reassigned);
                    if is_fixed && *self.scopes.ty(target.local) == Type::Any {
                        self.hints.insert(target.local, self.ty(&value));
                    }
                    out.push(Stmt::new(span, StmtKind::Assign(target, value)));
                }
                None if pattern.kind() == "identifier" && self.is_captured(pattern) => {
                    let parts = vec![Node::constant(span, Value::text(pattern.text())), value];
                    out.push(Stmt::eval(built_in(
                        span,
                        Call::ASSIGN,
                        Type::Any,
                        parts,
                        Effect::Any,
                    )));
                }
                // A run never reads a variable of the module, and finds a prototype's fields in the source.
                None if pattern.kind() == "identifier"
                    || pattern.text().contains(".prototype.") && value.value().is_some() =>
                {
                    out.push(Stmt::eval(built_in(
                        span,
                        "harmless",
                        Type::Any,
                        vec![value],
                        Effect::Any,
                    )));
                }
                None if pattern.kind() == "member_expression" => {
                    let name = pattern.field("property").map_or("", Syntax::text);
                    out.push(set_field(span, self.operand(pattern, "object"), name, value));
                }
                None => {
                    let parts =
                        [pattern.field("object"), pattern.field("index")].into_iter().flatten();
                    let mut parts = self.expressions(&Vec::from_iter(parts));
                    parts.push(value);
                    out.push(Stmt::eval(built_in(
                        span,
                        "store item",
                        Type::Any,
                        parts,
                        Effect::Any,
                    )));
                }
            },
        }
    }

    pub(super) fn or_default(&mut self, value: Node, default: Node) -> Node {
        let (first, again) = self.scopes.reuse(value);
        implicit_choice(again.span, is(first, Value::Undefined), default, again)
    }

    fn take_apart(&mut self, span: Span, pattern: Syntax, value: Node, out: &mut Vec<Stmt>) {
        let (whole, mut taken) = (self.scopes.keep(value, out), Vec::new());
        for (at, part) in (0..).zip(elements(pattern)) {
            let Some(part) = part else { continue };
            let (here, whole) = (part.span(), whole.clone());
            let name = part.field("key").or(part.field("left")).unwrap_or(part);
            let value = match (pattern.kind(), key(name)) {
                ("array_pattern", _) if part.kind() == "rest_pattern" => built_in(
                    here,
                    "other items",
                    Type::Any,
                    vec![whole, int(here, at)],
                    Effect::MayFail,
                ),
                _ if part.kind() == "rest_pattern" => built_in(
                    here,
                    "other fields",
                    Type::Any,
                    [&[whole], &taken[..]].concat(),
                    Effect::MayFail,
                ),
                ("array_pattern", _) => self.index(here, whole, int(here, at)),
                (_, Some(name)) => {
                    taken.push(Node::constant(here, Value::Text(name.clone())));
                    self.field(here, whole, &name)
                }
                (_, None) => effect(here, vec![whole]),
            };
            self.bind(span, part.field("value").unwrap_or(part), value, out);
        }
    }
}
