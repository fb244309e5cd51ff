//! Expressions, apart from calls, conditions, strings and comprehensions.

use super::functions::{Decoration, param_name};
use super::{Lowering, built_in, effect, index, int, native, null, truth, unknown};
use crate::languages::Syntax;
use crate::languages::python::names::{Definition, Symbol, dotted};
use crate::languages::python::natives;
use crate::languages::python::outline::{bare, first_child, is_splat};
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expression: Syntax) -> Node {
        let node = bare(expression);
        let span = node.span();
        match node.kind() {
            kind if is_splat(node) && !kind.ends_with("_list") => {
                unknown(span, Type::Any, self.expressions(first_child(node).as_slice()))
            }
            "true" | "false" => truth(span, node.kind() == "true"),
            "none" => null(span),
            "integer" | "float" => number(node),
            "string" | "concatenated_string" => self.string(node),
            "identifier" | "dotted_name" => self.name(node),
            "attribute" => self.attribute(node),
            "subscript" => self.subscript(node),
            "call" => self.call(node),
            "comparison_operator" => self.comparison(node),
            "not_operator" => {
                let operand = self.condition(node.field("argument").unwrap_or(node));
                Node::apply(span, Op::Not, vec![operand])
            }
            "boolean_operator" => {
                let op = if node.child("and").is_some() { Op::And } else { Op::Or };
                let (left, right) = (self.operand(node, "left"), self.operand(node, "right"));
                Node { span, ..self.scopes.short_circuit(op, Truth::Python, left, right) }
            }
            "conditional_expression" => self.conditional(node),
            "named_expression" => {
                let value = self.operand(node, "value");
                self.walrus(node, value)
            }
            "unary_operator" => self.unary(node),
            "binary_operator" => self.binary(node),
            "list" => self.collection(node, Op::MakeList(Shape::List)),
            "tuple" | "expression_list" | "pattern_list" => {
                self.collection(node, Op::MakeList(Shape::Tuple))
            }
            "set" => self.collection(node, Op::MakeList(Shape::Set)),
            "dictionary" => self.collection(node, Op::MakeMap),
            "list_comprehension" | "set_comprehension" | "dictionary_comprehension" => {
                self.gathered(node)
            }
            "generator_expression" => {
                let gathering = vec![self.gathered(node)];
                built_in(span, Call::LAZILY, Type::Opaque, gathering, Effect::MayFail)
            }
            "lambda" => self.lambda(node),
            "await" => {
                built_in(span, "await", Type::Any, self.expressions(&node.children()), Effect::Any)
            }
            // In a test it is a blank that the user has to fill in.
            "ellipsis" if self.is_test => Node::unknown(span, Type::Any, Vec::new(), Effect::None),
            "ellipsis" => built_in(span, "ellipsis", Type::Any, Vec::new(), Effect::None),
            "yield" => {
                self.is_generator = true;
                let items = match first_child(node) {
                    Some(items) if node.child("from").is_some() => self.iterated(items),
                    item => Node::apply(
                        span,
                        Op::MakeList(Shape::List),
                        vec![item.map_or(null(span), |it| self.expression(it))],
                    ),
                };
                built_in(span, Call::YIELD, Type::Any, vec![items], Effect::Any)
            }
            _ => effect(span, self.expressions(&node.children())),
        }
    }

    fn name(&mut self, name: Syntax) -> Node {
        match self.scopes.find(name.text()) {
            Some(local) => Node::local(name.span(), local),
            None => self.outside(name, self.symbol(name)),
        }
    }

    fn outside(&mut self, name: Syntax, symbol: Symbol) -> Node {
        let (value, ty) = match symbol {
            Symbol::Value(it) if it.syntax().text() == "object()" => (None, Type::Opaque),
            Symbol::Value(definition) => (self.constant(&definition), Type::Any),
            Symbol::External(external) => (natives::constant(&external), Type::Any),
            Symbol::Unknown => (self.field_of_constant(name), Type::Any),
            _ => (None, Type::Opaque),
        };
        let variable = Node { span: name.span(), kind: NodeKind::Outside(name.text().into(), ty) };
        value.map_or(variable, |value| Node::constant(name.span(), value))
    }

    pub(super) fn constant(&self, definition: &Definition) -> Option<Value> {
        let owner =
            definition.name.rsplit_once('.').map(|it| self.names.around(definition).lookup(it.0));
        let Some(Symbol::Class(class)) = owner else { return self.names.constant(definition) };
        match self.names.enum_type(&class) {
            // In the enum's own body its names still stand for their values.
            Some(_) if self.names.is_inside(&class) => self.names.constant(definition),
            Some(Type::Enum(of)) => of.member(definition.short_name()).or_else(|| {
                let value = self.names.constant(definition)?;
                of.values().zip(&of.members).find(|(_, it)| it.1 == value).map(|(member, _)| member)
            }),
            Some(_) => None,
            None => self.names.constant(definition),
        }
    }

    /// `Color.RED.value`, as a pattern writes it.
    fn field_of_constant(&self, name: Syntax) -> Option<Value> {
        let (owner, field) =
            name.text().rsplit_once('.').filter(|_| name.kind() == "dotted_name")?;
        let Symbol::Value(definition) = self.names.lookup(owner) else { return None };
        Op::Field(field.into()).apply(&[self.constant(&definition)?]).ok().filter(Value::is_known)
    }

    fn attribute(&mut self, attribute: Syntax) -> Node {
        let span = attribute.span();
        let (Some(object), Some(name)) = (attribute.field("object"), attribute.field("attribute"))
        else {
            return effect(span, Vec::new());
        };
        if let Some(local) = self.scopes.find(attribute.text()) {
            return Node::local(span, local);
        }
        match self.symbol(object) {
            Symbol::Value(_) | Symbol::Unknown => {}
            Symbol::External(owner) if natives::constant(&owner).is_some() => {}
            owner => return self.outside(attribute, self.names.member(&owner, name.text())),
        }
        let owner = self.expression(object);
        let read = |owner: Node, ty, effect| {
            built_in(span, "getattr", ty, vec![owner, super::text(span, name.text())], effect)
        };
        match name.text() {
            "__class__" => return built_in(span, "type", Type::Any, vec![owner], Effect::None),
            "__name__" if self.whose_class(object).is_some() => {
                return read(owner, Type::Any, Effect::None);
            }
            "__name__" => return read(owner, Type::Any, Effect::MayFail),
            "__qualname__" | "__module__" | "__doc__"
                if self.whose_class(object).is_some() || self.is_receiver(object) =>
            {
                return Node::unknown(span, Type::Any, vec![owner], Effect::None);
            }
            _ => {}
        }
        match self.member(object, &owner, name.text()) {
            Symbol::Value(definition) if self.names.is_same_for_subclasses(&definition) => {
                let is_field = matches!(self.ty(&owner), Type::Record(of) if of.field(name.text()).is_some_and(|it| it.1.is_settable()));
                if let Some(value) = self.constant(&definition).filter(|_| !is_field) {
                    return Node::constant(span, value);
                }
            }
            Symbol::Function(method) => {
                let decoration = Decoration::of(&self.names.around(&method), method.syntax());
                if !decoration.is_property && decoration.unknown.is_none() {
                    return read(owner, Type::Opaque, Effect::None);
                }
                if decoration.unknown.is_some() {
                    return read(owner, Type::Any, Effect::Any);
                }
                let call =
                    Call { receiver: Some(owner), overridable: true, ..Call::to(name.text()) };
                return match self.referring(call, &method) {
                    Call { reference: None, receiver: Some(owner), .. } => {
                        read(owner, Type::Any, Effect::Any)
                    }
                    call => Node::call(span, call),
                };
            }
            _ => {}
        }
        match (self.ty(&owner), natives::time_field(name.text())) {
            (Type::Time(_), Some(field)) => native(span, field, vec![owner]),
            _ if matches!(owner.kind, NodeKind::Outside(..)) && dotted(attribute).is_some() => {
                self.outside(attribute, Symbol::Unknown)
            }
            _ => Node::apply(span, Op::Field(name.text().into()), vec![owner]),
        }
    }

    fn subscript(&mut self, subscript: Syntax) -> Node {
        let (span, container) = (subscript.span(), self.operand(subscript, "value"));
        let [key] = subscript.fields("subscript")[..] else {
            let keys = self.expressions(&subscript.fields("subscript"));
            return index(span, container, Node::apply(span, Op::MakeList(Shape::Tuple), keys));
        };
        if key.kind() != "slice" {
            let key = self.expression(key);
            let position =
                key.value().and_then(Value::as_i64).and_then(|it| usize::try_from(it).ok());
            return match (self.ty(&container), position) {
                (Type::Record(of), Some(at))
                    if self.is_named_tuple(&of) && at < of.fields.len() =>
                {
                    let mut setup = Vec::new();
                    let tuple = self.scopes.repeatable(container, &mut setup);
                    if tuple.value().is_none() && !self.is_test {
                        setup.push(super::run_check(span, "is a named tuple", vec![tuple.clone()]));
                    }
                    Node::block(
                        span,
                        setup,
                        Node::apply(span, Op::Field(of.fields[at].name.clone()), vec![tuple]),
                    )
                }
                _ => index(span, container, key),
            };
        }
        let tokens = key.tokens();
        let written = tokens.split(|token| token.kind() == ":").map(<[Syntax]>::first);
        let bounds = written.map(|bound| bound.map_or(null(span), |it| self.expression(*it)));
        let args: Vec<Node> = std::iter::once(container).chain(bounds).collect();
        match args.len() {
            3 => Node::apply(span, Op::Slice(Lookup::FromEnd), args),
            _ => native(span, &natives::STEPPED_SLICE, args),
        }
    }

    fn is_named_tuple(&self, record: &std::sync::Arc<RecordType>) -> bool {
        let is_tuple =
            |it: &Symbol| matches!(it, Symbol::External(base) if base == "typing.NamedTuple");
        match self.names.class_of(&Type::Record(record.clone())) {
            Some(class) => self.names.ancestry(&class).iter().any(is_tuple),
            None => record.home.is_some(),
        }
    }

    fn conditional(&mut self, node: Syntax) -> Node {
        let [then, test, otherwise] = node.children()[..] else {
            return effect(node.span(), Vec::new());
        };
        let parts = vec![self.condition(test), self.expression(then), self.expression(otherwise)];
        Node::apply(node.span(), Op::If, parts)
    }

    fn walrus(&mut self, node: Syntax, value: Node) -> Node {
        let Some(name) = node.field("name") else { return value };
        let assignment = self.assign(node.span(), name, value);
        Node::block(node.span(), assignment, self.expression(name))
    }

    fn unary(&mut self, node: Syntax) -> Node {
        let (span, operand) = (node.span(), self.operand(node, "argument"));
        let operand = self.as_number(operand);
        match node.field("operator").map(Syntax::text) {
            Some("-") => Node::apply(span, Op::Neg, vec![operand]),
            Some("~") => Node::apply(span, Op::Bits(Bitwise::Xor), vec![operand, int(span, -1)]),
            _ => Node::apply(span, Op::Mul, vec![operand, int(span, 1)]),
        }
    }

    fn binary(&mut self, node: Syntax) -> Node {
        let (left, right) = (self.operand(node, "left"), self.operand(node, "right"));
        self.arithmetic(node.span(), node.field("operator").map_or("", Syntax::text), left, right)
    }

    pub(super) fn arithmetic(&mut self, span: Span, symbol: &str, left: Node, right: Node) -> Node {
        let types = [self.ty(&left), self.ty(&right)];
        let has_decimal = types.iter().any(|ty| matches!(ty, Type::Decimal(_)));
        let rounding = if has_decimal { Rounding::TowardZero } else { Rounding::Floor };
        let op = match symbol {
            "%" if types[0] == Type::Text => Op::Native(&natives::PERCENT),
            "&" | "|" | "^" if types == [Type::Bool, Type::Bool] => {
                let mut setup = Vec::new();
                let both = [left, right].map(|it| self.scopes.repeatable(it, &mut setup)).to_vec();
                let op = match symbol {
                    "&" => Op::And,
                    "|" => Op::Or,
                    _ => Op::Compare(Cmp::Ne),
                };
                return Node::block(span, setup, Node::apply(span, op, both));
            }
            "+" => Op::Add,
            "-" => Op::Sub,
            "*" => Op::Mul,
            "/" => Op::Div,
            "//" => Op::Quotient(rounding),
            "%" => Op::Remainder(rounding),
            "**" => Op::Pow,
            "&" => Op::Bits(Bitwise::And),
            "|" => Op::Bits(Bitwise::Or),
            "^" => Op::Bits(Bitwise::Xor),
            "<<" => Op::Bits(Bitwise::ShiftLeft),
            ">>" => Op::Bits(Bitwise::ShiftRight),
            _ => return unknown(span, Type::Any, vec![left, right]),
        };
        let has_objects = |it: &Node| match it.value() {
            Some(Value::List(_, items)) => items.iter().any(Value::is_compound),
            _ => false,
        };
        match op {
            // `[[0]] * 2` holds one list twice, which a folded constant would not.
            Op::Mul if has_objects(&left) || has_objects(&right) => {
                Node { span, kind: NodeKind::Apply(op, vec![left, right]) }
            }
            Op::Native(_) => Node::apply(span, op, vec![left, right]),
            _ => Node::apply(span, op, vec![self.as_number(left), self.as_number(right)]),
        }
    }

    /// A Boolean counts as 1 or 0.
    pub(super) fn as_number(&self, operand: Node) -> Node {
        let span = operand.span;
        match self.ty(&operand) {
            Type::Bool => Node::apply(
                span,
                Op::If,
                vec![operand.truthy(Truth::Python), int(span, 1), int(span, 0)],
            ),
            _ => operand,
        }
    }

    fn collection(&mut self, node: Syntax, make: Op) -> Node {
        let written = node.children();
        if written.iter().any(|it| is_splat(*it)) && make != Op::MakeList(Shape::Set) {
            return self.spliced(node, make);
        }
        let flat: Vec<_> = written
            .iter()
            .flat_map(|it| if it.kind() == "pair" { it.children() } else { vec![*it] })
            .collect();
        let parts = self.expressions(&flat);
        match written.iter().any(|it| is_splat(*it)) {
            true => unknown(node.span(), make.result_type(&[]), parts),
            false => Node::apply(node.span(), make, parts),
        }
    }

    /// `[*items, last]` and `{**entries, key: value}`
    fn spliced(&mut self, node: Syntax, make: Op) -> Node {
        let part = |it: Syntax| match first_child(it).filter(|_| is_splat(it)) {
            Some(whole) => self.iterated(whole),
            None if it.kind() == "pair" => {
                Node::apply(it.span(), Op::MakeMap, self.expressions(&it.children()))
            }
            None => Node::apply(it.span(), make.clone(), vec![self.expression(it)]),
        };
        let parts = node.children().into_iter().map(part).collect();
        let name = match make {
            Op::MakeMap => "joined dict",
            Op::MakeList(Shape::List) => "joined list",
            _ => "joined tuple",
        };
        built_in(node.span(), name, make.result_type(&[]), parts, Effect::MayFail)
    }

    /// In a test, a lambda without parameters is there to be called at once.
    fn lambda(&mut self, lambda: Syntax) -> Node {
        let params = lambda.field("parameters").map(Syntax::children).unwrap_or_default();
        let is_called = self.is_test && !params.into_iter().any(|it| param_name(it).is_some());
        let parts = is_called.then(|| self.operand(lambda, "body")).into_iter().collect();
        built_in(lambda.span(), Call::CLOSURE, Type::Opaque, parts, Effect::None)
    }
}

fn number(literal: Syntax) -> Node {
    let digits = literal.text().replace('_', "").to_ascii_lowercase();
    let value = match (literal.kind(), digits.split_at_checked(2)) {
        ("float", _) => digits.parse().ok().map(Value::Float),
        (_, Some(("0x", digits))) => Num::from_radix(digits, 16).map(Value::Int),
        (_, Some(("0o", digits))) => Num::from_radix(digits, 8).map(Value::Int),
        (_, Some(("0b", digits))) => Num::from_radix(digits, 2).map(Value::Int),
        _ => Num::from_radix(&digits, 10).map(Value::Int),
    };
    let complex = || Node::unknown(literal.span(), Type::Opaque, Vec::new(), Effect::None);
    value.map_or_else(complex, |value| Node::constant(literal.span(), value))
}
