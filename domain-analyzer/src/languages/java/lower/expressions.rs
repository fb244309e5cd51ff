//! Expressions, with their static types.

use super::conversions::has_stand_in;
use super::{Lowering, Typed, is_null};
use crate::languages::Syntax;
use crate::languages::java::literals;
use crate::languages::java::meaning::calls;
use crate::languages::java::outline::unbracketed;
use crate::languages::java::types::{Primitive, Ty, with_brackets, zero};
use crate::languages::nodes::built_in;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn expression(&mut self, node: Syntax) -> Typed {
        self.hinted(node, &Ty::Unknown)
    }

    pub(super) fn expression_as(&mut self, node: Syntax, ty: &Ty) -> Node {
        let value = self.hinted(node, ty);
        self.convert(value, ty)
    }

    pub(super) fn condition(&mut self, node: Syntax) -> Node {
        self.expression_as(node, &Ty::BOOLEAN)
    }

    pub(super) fn operands(&mut self, nodes: &[Syntax]) -> Vec<Typed> {
        nodes.iter().map(|it| self.expression(*it)).collect()
    }

    /// `hint` is the type that the place of the expression asks for.
    pub(super) fn hinted(&mut self, node: Syntax, hint: &Ty) -> Typed {
        let node = unbracketed(node);
        let span = node.span();
        let lowered = match node.kind() {
            "identifier" | "field_access" | "this" => Some(self.named_value(node)),
            "binary_expression" => self.binary(node),
            "unary_expression" => self.unary(node),
            "method_invocation" => self.call(node),
            "object_creation_expression" => self.creation(node),
            "assignment_expression" | "update_expression" => self.assignment_value(node),
            "ternary_expression" => self.conditional(node, hint),
            "switch_expression" => Some(self.switch_value(node, hint)),
            "cast_expression" => self.cast(node),
            "instanceof_expression" => self.instance_test(node),
            "array_access" => self.item(node),
            "array_creation_expression" => self.new_array(node),
            "array_initializer" => Some(self.array_of(node, hint)),
            "lambda_expression" | "method_reference" if self.is_test => Some(self.callback(node)),
            "class_literal" => Some(self.class_literal(node)),
            "lambda_expression" | "method_reference" => Some(Typed::new(
                super::opaque_object(span, self.model(&Ty::Unresolved)),
                Ty::Unresolved,
            )),
            _ => literals::read(node).map(|(value, ty)| match value {
                Value::Unknown => self.unknown(span, ty, Vec::new(), Effect::None),
                _ => Typed::constant(span, value, ty),
            }),
        };
        lowered.unwrap_or_else(|| self.unknown(span, Ty::Unknown, Vec::new(), Effect::Any))
    }

    fn class_literal(&mut self, node: Syntax) -> Typed {
        let (span, ty) =
            (node.span(), node.children().pop().map_or(Ty::Unknown, |it| self.names.ty(it)));
        let name = match ty {
            Ty::Primitive(it) => Node::constant(span, Value::text(it.keyword())),
            Ty::Void => Node::constant(span, Value::text("void")),
            Ty::Array(_) => super::null(span),
            _ => class_name(span, &ty),
        };
        let class = built_in(span, calls::CLASS, Type::Opaque, vec![name], Effect::None);
        Typed::new(class, Ty::library("java.lang.Class", &[]))
    }

    fn conditional(&mut self, node: Syntax, hint: &Ty) -> Option<Typed> {
        let test = self.condition(node.field("condition")?);
        let then = self.hinted(node.field("consequence")?, hint);
        let otherwise = self.hinted(node.field("alternative")?, hint);
        let own = common_type(&then, &otherwise).unwrap_or_else(|| hint.clone());
        // Each side is converted on its own, so that the choice stays one that checks can see.
        let ty = if own.number().and(hint.number()).is_some() { hint.clone() } else { own.clone() };
        let [then, otherwise] = [then, otherwise].map(|side| {
            let side = Typed::new(self.convert(side, &own), own.clone());
            self.convert(side, &ty)
        });
        Some(Typed::new(Node::apply(node.span(), Op::If, vec![test, then, otherwise]), ty))
    }

    fn cast(&mut self, node: Syntax) -> Option<Typed> {
        let (span, ty) = (node.span(), self.names.ty(node.field("type")?));
        let value = self.expression(node.field("value")?);
        let is_sure = value.ty == ty
            || value.ty == Ty::Null
            || value.ty.unboxed().and(ty.unboxed()).is_some()
            || ty.is("Object")
            || value.ty.is_text() && ty.is_text()
            || value.ty.shape().is_some() && value.ty.shape() == ty.shape()
            || value.ty.is_map() && ty.is_map()
            || matches!((&value.ty, &ty), (Ty::Library(from, _), Ty::Library(to, _)) if from == to);
        Some(match is_sure {
            true => Typed::new(Node { span, ..self.convert(value, &ty) }, ty),
            // The compiler erases it.
            false
                if matches!(ty, Ty::Variable { is_bounded: false })
                    && value.ty.unboxed().is_none()
                    && !has_stand_in(&value.ty) =>
            {
                Typed::new(value.node, ty)
            }
            false if has_stand_in(&value.ty) => {
                self.unknown(span, ty, vec![value.node], Effect::MayFail)
            }
            false => Typed::new(
                self.passed_on(
                    calls::CAST,
                    vec![Node { span, ..value.node }, class_name(span, &ty)],
                    &ty,
                ),
                ty,
            ),
        })
    }

    fn instance_test(&mut self, node: Syntax) -> Option<Typed> {
        let (span, mut setup) = (node.span(), Vec::new());
        let value = self.expression(node.field("left")?).node;
        let value = self.scopes.repeatable(value, &mut setup);
        setup.extend(node.field("pattern").map_or(Vec::new(), |it| self.bind_pattern(it)));
        let ty = node.field("right").map_or(Ty::Unresolved, |it| self.names.ty(it));
        if let Some(name) = node.field("name") {
            let bound =
                self.passed_on(calls::SAME, vec![Node { span: name.span(), ..value.clone() }], &ty);
            setup.push(Stmt::assign(name.span(), self.declare(name.text(), ty.clone()), bound));
        }
        let operands = vec![value.clone(), class_name(span, &ty)];
        let fits =
            self.in_a_run(span, calls::INSTANCE_OF, operands, Ty::BOOLEAN, Effect::None).node;
        Some(Typed::test(Node::block(
            span,
            setup,
            Node::all(span, vec![is_null(value).negated(), fits]),
        )))
    }

    fn item(&mut self, node: Syntax) -> Option<Typed> {
        let array = self.expression(node.field("array")?);
        let index = self.expression_as(node.field("index")?, &Ty::INT);
        let item = Node::apply(node.span(), Op::Index(Lookup::Strict), vec![array.node, index]);
        Some(Typed::new(item, array.ty.argument(0)))
    }

    fn new_array(&mut self, node: Syntax) -> Option<Typed> {
        let (span, dimensions) = (node.span(), node.fields("dimensions"));
        let ty =
            dimensions.iter().fold(self.names.ty(node.field("type")?), |ty, it| match it.kind() {
                "dimensions" => with_brackets(ty, Some(*it)),
                _ => ty.array(),
            });
        if let Some(items) = node.field("value") {
            return Some(self.array_of(items, &ty));
        }
        let sizes = dimensions
            .iter()
            .filter(|it| it.kind() == "dimensions_expr")
            .filter_map(|it| it.children().pop());
        let sizes: Vec<Node> = sizes.map(|it| self.expression_as(it, &Ty::INT)).collect();
        let Ok([size]) = <[Node; 1]>::try_from(sizes.clone()) else {
            return Some(self.unknown(span, ty, sizes, Effect::MayFail));
        };
        let one = Node::constant(span, zero(&ty.argument(0)));
        let zeros = super::native(span, &super::natives::NEW_ARRAY, vec![size, one]);
        Some(Typed::new(zeros, ty))
    }

    fn array_of(&mut self, initializer: Syntax, ty: &Ty) -> Typed {
        let item = ty.argument(0);
        let items =
            initializer.children().into_iter().map(|it| self.expression_as(it, &item)).collect();
        Typed::new(Node::apply(initializer.span(), Op::MakeList(Shape::List), items), ty.clone())
    }
}

/// The type of a choice between two values, where they settle it.
fn common_type(a: &Typed, b: &Typed) -> Option<Ty> {
    let narrowed = |narrow: &Typed, constant: &Typed| {
        let primitive =
            narrow.ty.number().filter(|it| *it < Primitive::Int && constant.ty == Ty::INT)?;
        Op::Fit(primitive.width()?).apply(&[constant.node.value()?.clone()]).ok().map(|_| primitive)
    };
    match (&a.ty, &b.ty) {
        (Ty::Unknown, _) | (_, Ty::Unknown) => None,
        (x, y) if x == y => Some(x.clone()),
        (Ty::Null, other) | (other, Ty::Null) => Some(other.boxed()),
        (x, y) if x.unboxed() == y.unboxed() => x.unboxed().map(Ty::Primitive),
        (x, y) => {
            let promoted = x.number()?.promoted(y.number()?);
            Some(Ty::Primitive(narrowed(a, b).or(narrowed(b, a)).unwrap_or(promoted)))
        }
    }
}

/// The qualified name of a class, or else null.
fn class_name(span: Span, ty: &Ty) -> Node {
    let name = match ty {
        Ty::Class(class) => Value::text(class.qualified_name()),
        Ty::Library(name, _) => Value::Text(name.clone()),
        Ty::Array(_) => Value::text(calls::ARRAY),
        Ty::Boxed(primitive) => Value::text(format!("java.lang.{}", primitive.box_name())),
        _ => Value::Null,
    };
    Node::constant(span, name)
}
