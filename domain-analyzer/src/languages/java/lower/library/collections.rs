//! Lists, sets and maps.

use itertools::Itertools;

use crate::languages::java::lower::calls::Invocation;
use crate::languages::java::lower::{Lowering, Typed, choice, compare, int, nodes, null};
use crate::languages::java::natives;
use crate::languages::java::types::Ty;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn collection_function(&mut self, class: &Ty, call: &Invocation) -> Option<Typed> {
        let (span, mut args) = (call.span, call.args.clone());
        let refuses_null = ["List", "Set", "Map"].contains(&class.jdk_name());
        for item in args.iter_mut().filter(|it| refuses_null && may_be_null(it)) {
            item.node = self.dereferenced(item.node.clone());
        }
        let args = args.as_slice();
        let of =
            |name: &str, arguments: &[Ty]| Ty::library(&format!("java.util.{name}"), arguments);
        let list = |name, shape| {
            let items = Node::apply(span, Op::MakeList(shape), nodes(args));
            Some(Typed::new(items, of(name, &[common_type(args.iter())])))
        };
        if args.iter().any(|it| it.ty.is("Optional")) {
            return None;
        }
        let made = match (class.jdk_name(), call.name, args) {
            (_, "of" | "asList", [Typed { ty: Ty::Array(_) | Ty::Unknown | Ty::Null, .. }])
                if !class.is("Optional") =>
            {
                None
            }
            ("List", "of", _)
            | ("Arrays", "asList", _)
            | ("Collections", "emptyList" | "singletonList", _) => list("List", Shape::List),
            // It throws if two are equal.
            ("Set", "of", [_, _, ..])
                if !args.iter().all(|it| it.node.value().is_some())
                    || !args.iter().map(|it| it.node.value()).all_unique() =>
            {
                None
            }
            ("Set" | "EnumSet", "of", _) | ("Collections", "emptySet" | "singleton", _) => {
                list("Set", Shape::Set)
            }
            ("Map", "of", _) | ("Collections", "emptyMap", _) => {
                let types = [0, 1].map(|first| common_type(args.iter().skip(first).step_by(2)));
                Some(Typed::new(Node::apply(span, Op::MakeMap, nodes(args)), of("Map", &types)))
            }
            (
                "Collections",
                "unmodifiableList" | "unmodifiableSet" | "unmodifiableMap",
                [inner],
            )
            | ("List" | "Set" | "Map", "copyOf", [inner]) => {
                let is_alike = class.is("Collections") || class.shape() == inner.ty.shape();
                let node = match call.name {
                    "copyOf" => {
                        let copy = self.copied(span, inner);
                        self.checked(&natives::WITHOUT_NULL, copy)
                    }
                    _ => self.dereferenced(inner.node.clone()),
                };
                is_alike.then(|| Typed::new(node, inner.ty.clone()))
            }
            ("Optional", "empty", []) => {
                Some(Typed::new(null(span), of("Optional", &[Ty::Unresolved])))
            }
            ("Optional", "of" | "ofNullable", [value]) => {
                let is_checked = call.name == "of" && !matches!(value.ty, Ty::Primitive(_));
                let node = if is_checked {
                    self.dereferenced(value.node.clone())
                } else {
                    value.node.clone()
                };
                Some(Typed::new(node, of("Optional", &[value.ty.boxed()])))
            }
            _ => None,
        }?;
        // `Arrays.asList` allows `set`, and what is behind a view may change: both are given up.
        let is_sealed = !class.is("Optional") && !class.is("EnumSet");
        Some(if is_sealed { Typed::new(self.scopes.seal(made.node), made.ty) } else { made })
    }

    pub(super) fn new_collection(&mut self, ty: &Ty, call: &Invocation) -> Option<Node> {
        let empty = if ty.is_map() { Op::MakeMap } else { Op::MakeList(ty.shape()?) };
        match call.args.as_slice() {
            [] => Some(Node::apply(call.span, empty, Vec::new())),
            [size]
                if size.ty == Ty::INT && size.node.value().and_then(Value::as_i64) >= Some(0) =>
            {
                Some(Node::apply(call.span, empty, Vec::new()))
            }
            [items]
                if items.ty.shape().is_some()
                    && items.ty.shape() == ty.shape()
                    && !items.ty.is("Collection") =>
            {
                Some(self.copied(call.span, items))
            }
            _ => None,
        }
    }

    pub(super) fn collection_method(
        &mut self,
        receiver: &Typed,
        call: &Invocation,
    ) -> Option<Typed> {
        let (span, ty, whole) = (call.span, &receiver.ty, receiver.node.clone());
        if ty.shape().is_none() && !ty.is_map()
            || ty.argument(0).is("Optional")
            || ty.argument(1).is("Optional")
        {
            return None;
        }
        let is_list = ty.is("List") || ty.is("ArrayList");
        let length = || Node::apply(span, Op::Len(Unit::Utf16), vec![whole.clone()]);
        // An `Integer` is in no list of `Long`, and other classes have their own equality.
        let is_key =
            |key: &Typed| super::has_plain_equality(key, &Typed::new(null(span), ty.argument(0)));
        Some(match (call.name, call.args.as_slice()) {
            ("size", []) => Typed::new(length(), Ty::INT),
            ("isEmpty", []) => Typed::test(compare(span, length(), Cmp::Eq, int(span, 0))),
            ("contains" | "containsKey", [key]) if is_key(key) => {
                Typed::test(Node::apply(span, Op::Contains, vec![whole, self.key(key)]))
            }
            ("get", [at]) if is_list => {
                let parts = vec![whole, self.convert(at.clone(), &Ty::INT)];
                Typed::new(Node::apply(span, Op::Index(Lookup::Strict), parts), ty.argument(0))
            }
            ("get" | "getOrDefault", [key, default @ ..]) if ty.is_map() && is_key(key) => {
                let (mut setup, key) = (Vec::new(), self.key(key));
                let parts = [whole, key].map(|it| self.scopes.repeatable(it, &mut setup)).to_vec();
                let default = default
                    .first()
                    .map_or(null(span), |it| self.convert(it.clone(), &ty.argument(1)));
                let default = self.scopes.repeatable(default, &mut setup);
                let found = Node::apply(span, Op::Index(Lookup::Strict), parts.clone());
                let value = choice(span, Node::apply(span, Op::Contains, parts), found, default);
                Typed::new(Node::block(span, setup, value), ty.argument(1))
            }
            ("add", [item]) if is_list && is_place(&whole) => {
                let mut setup = Vec::new();
                let mut target = self.assignee(receiver.clone(), &mut setup).target?;
                target.path.push(Step::Push);
                setup.push(Stmt::new(
                    span,
                    StmtKind::Assign(target, self.convert(item.clone(), &ty.argument(0))),
                ));
                Typed::test(Node::block(span, setup, Node::constant(span, Value::Bool(true))))
            }
            _ => return None,
        })
    }

    fn key(&mut self, key: &Typed) -> Node {
        match key.ty {
            Ty::Primitive(_) => key.node.clone(),
            _ => self.checked(&natives::LOOK_UP, key.node.clone()),
        }
    }
}

fn may_be_null(value: &Typed) -> bool {
    let is_new = matches!(&value.node.kind, NodeKind::Apply(op, _) if op.is_constructor());
    !is_new && !matches!(value.ty, Ty::Primitive(_))
}

fn is_place(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Local(_) | NodeKind::Apply(Op::Field(_), _))
}

fn common_type<'a>(values: impl Iterator<Item = &'a Typed>) -> Ty {
    values.map(|it| it.ty.boxed()).all_equal_value().unwrap_or(Ty::Unresolved)
}
