//! Names, literals, and the parts of structs, slices and maps.

use super::super::literals;
use super::super::outline::{Import, listed};
use super::super::types::{BYTE, INT, Ty};
use super::super::values::POINTEE;
use super::{Lowering, Role, Typed, compare, field, int, length, nodes, null, without_brackets};
use crate::languages::Syntax;
use crate::model::*;

impl<'a> Lowering<'a> {
    pub(super) fn expression(&mut self, node: Syntax<'a>) -> Typed {
        let value = self.place(node);
        let is_new =
            matches!(without_brackets(node).kind(), "composite_literal" | "call_expression");
        if is_new { value } else { self.copy(value) }
    }

    /// As [`Self::expression`], but a struct or an array is not copied for runs.
    pub(super) fn place(&mut self, node: Syntax<'a>) -> Typed {
        let (node, span) = (without_brackets(node), node.span());
        let literal = |value: Option<Value>, ty: Ty| match value {
            Some(value) => Node::constant(span, value).of(ty),
            None => self.unknown(span, ty, Vec::new(), Effect::None),
        };
        match node.kind() {
            "int_literal" => {
                literal(literals::integer(node.text()).map(Value::Int), Ty::UntypedInt)
            }
            "float_literal" => literal(literals::float(node.text()).map(exact), Ty::UntypedFloat),
            "rune_literal" => {
                literal(literals::rune(node.text()).map(|it| Value::int(it.into())), Ty::UntypedInt)
            }
            "interpreted_string_literal" | "raw_string_literal" => {
                literal(literals::string(node.text()).map(Value::text), Ty::String)
            }
            "true" | "false" => literal(Some(Value::Bool(node.kind() == "true")), Ty::Bool),
            "iota" => literal(self.iota.map(Value::int), Ty::UntypedInt),
            "nil" => null(span).of(Ty::Nil),
            "identifier" => self.name(node),
            "selector_expression" => self.selector(node),
            "index_expression" => self.index(node),
            "slice_expression" => self.slice(node),
            "unary_expression" => self.unary(node),
            "binary_expression" => self.binary(node),
            "composite_literal" => self.composite(node),
            "func_literal" => self.closure(node),
            "call_expression" => {
                let mut setup = Vec::new();
                let Typed { node, ty } = self.call(node, 1, &mut setup).swap_remove(0);
                Node::block(span, setup, node).of(ty)
            }
            "type_conversion_expression" => {
                let (to, value) =
                    (self.written_type(node.field("type")), self.operand(node, "operand"));
                match to {
                    // The parser takes `handlers[i](x)` for a conversion.
                    Ty::Unknown => {
                        self.unknown(span, to, vec![self.settle(value).node], Effect::Any)
                    }
                    _ => self.convert(span, value, to),
                }
            }
            "type_assertion_expression" => {
                let operand = self.operand(node, "operand").node;
                self.opaque(span, self.written_type(node.field("type")), vec![operand])
            }
            _ => self.opaque(span, Ty::Unknown, Vec::new()),
        }
    }

    pub(super) fn expressions(&mut self, written: &[Syntax<'a>]) -> Vec<Typed> {
        written.iter().map(|it| self.expression(*it)).collect()
    }

    /// So many values, of as many expressions or of one that gives several.
    pub(super) fn values(
        &mut self,
        written: &[Syntax<'a>],
        count: usize,
        out: &mut Vec<Stmt>,
    ) -> Vec<Typed> {
        let ([only], 2..) = (written, count) else { return self.expressions(written) };
        let (only, span) = (without_brackets(*only), only.span());
        let mut values = match only.kind() {
            "call_expression" => self.call(only, count, out),
            "index_expression" => {
                let (map, key) = (self.operand(only, "operand"), self.operand(only, "index"));
                let map = self.contents(map);
                let [value, is_there] = self.entry(span, map, key, out);
                vec![self.copy(value), is_there]
            }
            _ => {
                let Typed { node, ty } = self.expression(only);
                vec![self.scopes.keep(node, out).of(ty), self.opaque(span, Ty::Bool, Vec::new())]
            }
        };
        values.resize(count, self.opaque(span, Ty::Unknown, Vec::new()));
        values
    }

    fn name(&mut self, node: Syntax<'a>) -> Typed {
        let (name, span) = (node.text(), node.span());
        match self.variable(node) {
            Some((local, variable)) => match &variable.value {
                Some(value) => Node::constant(span, value.clone()).of(variable.ty.clone()),
                None => Node::local(span, local).of(variable.ty.clone()),
            },
            None if self.is_hidden(name) => self.outside(node, Ty::Unknown),
            None => self.declared(node, name, self.names.find(name)),
        }
    }

    /// The package and the name in `package.Name`.
    pub(super) fn qualified(&self, node: Syntax<'a>) -> Option<(&'a Import, &'a str)> {
        let (package, name) = (node.field("operand")?.text(), node.field("field")?.text());
        Some((self.names.import(package).filter(|_| !self.is_hidden(package))?, name))
    }

    fn selector(&mut self, node: Syntax<'a>) -> Typed {
        if let Some((import, name)) = self.qualified(node) {
            let known = self.standard_constant(node.span(), &import.path, name);
            return known
                .unwrap_or_else(|| self.declared(node, name, self.names.find_in(import, name)));
        }
        let (span, name) = (node.span(), node.field("field").map_or("", Syntax::text));
        let owner = self.owner(node);
        let owner = self.promoted(span, owner, name);
        match self.names.members(&owner.ty).iter().find(|it| *it.name == *name) {
            Some(member) => field(span, owner.node, name).of(member.ty.clone()),
            None => {
                // A method that is taken as a value holds on to its receiver.
                if let Some(receiver) =
                    node.field("operand").filter(|_| self.names.method(&owner.ty, name).is_some())
                {
                    self.share(receiver, true);
                }
                field(span, self.opaque_owner(owner), name).of(Ty::Unknown)
            }
        }
    }

    /// Whatever stands for it in the model, its fields are not the real ones.
    fn opaque_owner(&self, owner: Typed) -> Node {
        match self.names.model(&owner.ty).present() {
            Type::Any | Type::Opaque => owner.node,
            _ => self.opaque(owner.node.span, Ty::Unknown, vec![owner.node]).node,
        }
    }

    /// The embedded struct that has a field or a method, or else the value itself.
    pub(super) fn promoted(&self, span: Span, owner: Typed, name: &str) -> Typed {
        let way = self.names.way_to(&owner.ty, name).unwrap_or_default();
        way.into_iter()
            .fold(owner, |owner, member| field(span, owner.node, &member.name).of(member.ty))
    }

    /// An index, a bound or a size.
    pub(super) fn position(&mut self, node: Syntax<'a>) -> Node {
        let value = self.expression(node);
        if value.ty.is_untyped() { self.coerce(value, &INT) } else { value.node }
    }

    fn index(&mut self, node: Syntax<'a>) -> Typed {
        let (span, container) = (node.span(), self.owner(node));
        let container = self.contents(container);
        let item =
            |container, at| Node::apply(span, Op::Index(Lookup::Strict), vec![container, at]);
        match (self.plain(&container.ty), node.field("index")) {
            (Ty::Slice(ty) | Ty::Array(_, ty), Some(at)) => {
                item(container.node, self.position(at)).of(Ty::clone(&ty))
            }
            (Ty::String, Some(at)) => {
                let character = item(container.node, self.position(at));
                Node::apply(span, Op::Wrap(Width::unsigned(8)), vec![character]).of(BYTE)
            }
            _ => {
                let (key, mut setup) = (self.operand(node, "index"), Vec::new());
                let [Typed { node, ty }, _] = self.entry(span, container, key, &mut setup);
                Node::block(span, setup, node).of(ty)
            }
        }
    }

    /// The value under a key of a map, and whether there is one.
    fn entry(&mut self, span: Span, map: Typed, key: Typed, out: &mut Vec<Stmt>) -> [Typed; 2] {
        let (ty, key_type) = match self.plain(&map.ty) {
            Ty::Map(key, item) => (Ty::clone(&item), Ty::clone(&key)),
            _ => (Ty::Unknown, Ty::Unknown),
        };
        if !self.plain(&key_type).is_scalar() {
            let parts = nodes(vec![map, self.settle(key)]);
            return [self.opaque(span, ty, parts), self.opaque(span, Ty::Bool, Vec::new())];
        }
        let operands = [map.node, self.coerce(key, &key_type)];
        let operands = Vec::from(operands.map(|it| self.scopes.repeatable(it, out)));
        let is_there = Node::apply(span, Op::Contains, operands.clone());
        let found = Node::apply(span, Op::Index(Lookup::Strict), operands);
        let value = match is_there.value().and_then(Value::as_bool) {
            Some(true) => found,
            _ => Node::apply(span, Op::If, vec![is_there.clone(), found, self.zero(span, &ty)]),
        };
        [value.of(ty), is_there.of(Ty::Bool)]
    }

    fn slice(&mut self, node: Syntax<'a>) -> Typed {
        let (span, whole, mut setup) = (node.span(), self.owner(node), Vec::new());
        if self.is_for_runs
            && let Some(part) = self.window(node, whole.clone())
        {
            return part;
        }
        let [from, mut to] =
            ["start", "end"].map(|it| node.field(it).map_or(null(span), |it| self.position(it)));
        let (mut items, ty) = match self.plain(&whole.ty) {
            Ty::String | Ty::Slice(_) if node.field("capacity").is_none() => (whole.node, whole.ty),
            plain => {
                if let Some(array) = node.field("operand") {
                    self.share(array, true);
                }
                let ty = match plain {
                    Ty::Array(_, item) | Ty::Slice(item) => Ty::Slice(item),
                    _ => Ty::Unknown,
                };
                return self.opaque(span, ty, vec![whole.node, from, to]);
            }
        };
        // A slice can be extended into its spare capacity, which is not modelled.
        if self.plain(&ty) != Ty::String && node.field("end").is_some() {
            items = self.scopes.repeatable(items, &mut setup);
            to = self.scopes.repeatable(to, &mut setup);
            let spare = Node::apply(span, Op::Sub, vec![length(span, items.clone()), to.clone()]);
            let fits = Node::apply(span, Op::Fit(Width::unsigned(64)), vec![spare]);
            setup.push(Stmt::assign(span, self.scopes.temporary(Type::INT), fits));
        }
        Node::block(
            span,
            setup,
            Node::apply(span, Op::Slice(Lookup::Strict), vec![items, from, to]),
        )
        .of(ty)
    }

    /// `&operand`
    pub(super) fn address(&mut self, span: Span, written: Syntax<'a>) -> Typed {
        let Typed { node, ty } = self.place(written);
        let (pointer, plain) = (Ty::Pointer(ty.clone().into()), self.plain(&ty));
        let is_new = without_brackets(written).kind() == "composite_literal";
        self.share(written, true);
        match plain {
            Ty::Struct(_) | Ty::Array(..) if self.is_for_runs => Node { span, ..node }.of(pointer),
            Ty::Struct(_) if is_new || self.role == Role::Test => Node { span, ..node }.of(pointer),
            _ if plain.is_scalar()
                && self.role == Role::Test
                && written.kind() == "index_expression" =>
            {
                Node::apply(span, Op::MakeRecord(self.names.cell(&ty)), vec![node]).of(pointer)
            }
            _ => {
                // A test hands it to code that may assign it.
                let forget = self.variable(written).filter(|_| self.role == Role::Test);
                let forget = forget.map(|(local, _)| {
                    Stmt::assign(span, local, Node::constant(span, Value::Unknown))
                });
                let address = self.unknown(span, pointer.clone(), vec![node], Effect::None).node;
                Node::block(span, forget.into_iter().collect(), address).of(pointer)
            }
        }
    }

    /// `*pointer`
    pub(super) fn pointee(&mut self, span: Span, pointer: Typed) -> Typed {
        let Ty::Pointer(ty) = self.plain(&pointer.ty) else {
            return self.opaque(span, Ty::Unknown, vec![pointer.node]);
        };
        if self.is_for_runs && matches!(self.plain(&ty), Ty::Struct(_) | Ty::Array(..)) {
            return pointer.node.of(Ty::clone(&ty));
        }
        // A copy of a struct, which later stores through the pointer leave alone.
        if let (Some(record), NodeKind::Local(_)) = (self.names.record_of(&ty), &pointer.node.kind)
            && ty.pointee() == &*ty
            && !record.fields.is_empty()
        {
            let fields = record
                .fields
                .iter()
                .map(|it| field(span, pointer.node.clone(), &it.name))
                .collect();
            return Node::apply(span, Op::MakeRecord(record), fields).of(Ty::clone(&ty));
        }
        match self.plain(&ty).is_scalar() {
            true => field(span, pointer.node, POINTEE).of(Ty::clone(&ty)),
            false => self.opaque(span, Ty::clone(&ty), vec![pointer.node]),
        }
    }

    /// A function literal is a subject of its own. Here it only shares the locals that it may assign.
    fn closure(&mut self, literal: Syntax<'a>) -> Typed {
        if self.role == Role::Test {
            return self.callback(literal);
        }
        literal.walk(|node| {
            let changed = match node.kind() {
                "assignment_statement" | "range_clause" | "receive_statement" => {
                    listed(node, "left")
                }
                "inc_statement" | "dec_statement" => node.children(),
                "unary_expression" if node.text().starts_with('&') => node.children(),
                "slice_expression" => Vec::from_iter(node.field("operand")),
                "call_expression" => Vec::from_iter(
                    node.field("function").filter(|it| it.field("operand").is_some()),
                ),
                _ => Vec::new(),
            };
            changed.into_iter().for_each(|it| self.share(it, false));
            true
        });
        self.unknown(literal.span(), Ty::Function, Vec::new(), Effect::None)
    }

    /// `container == nil`. The model does not tell a nil slice or map from an empty one.
    pub(super) fn is_nil_container(&self, span: Span, container: Node) -> Node {
        let is_empty = compare(span, length(span, container), Cmp::Eq, int(span, 0));
        Node::all(span, vec![is_empty, self.opaque(span, Ty::Bool, Vec::new()).node])
    }
}

/// An untyped float constant, which Go does not round until it is used.
pub fn exact(number: Num) -> Value {
    Value::Decimal(number, 0)
}
