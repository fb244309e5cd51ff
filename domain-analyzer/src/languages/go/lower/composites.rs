//! Literals of structs, slices, arrays and maps.

use super::super::types::Ty;
use super::{Lowering, Typed, without_brackets};
use crate::languages::Syntax;
use crate::model::*;

/// Items beyond which a slice or an array with keys or gaps is not filled in.
const MAX_FILLED: usize = 1024;

/// The key, if one is written, and the value.
type Element<'a> = (Option<Syntax<'a>>, Syntax<'a>);

impl<'a> Lowering<'a> {
    pub(super) fn composite(&mut self, node: Syntax<'a>) -> Typed {
        let (written, body) = (node.field("type"), node.field("body").unwrap_or(node));
        let Typed { node: value, ty } = self.elements(body, &self.written_type(written));
        let is_counted = written.is_some_and(|it| it.kind() == "implicit_length_array_type");
        let ty = match (ty, value.partial_value()) {
            (Ty::Slice(item), Value::List(_, items)) if is_counted => Ty::Array(items.len(), item),
            _ if is_counted => Ty::Unknown,
            (ty, _) => ty,
        };
        Node { span: node.span(), ..value }.of(ty)
    }

    /// What stands between the braces.
    fn elements(&mut self, body: Syntax<'a>, ty: &Ty) -> Typed {
        let (span, children) = (body.span(), body.children().into_iter());
        let elements: Vec<Element> = children
            .map(|it| (it.field("key").filter(|_| it.kind() == "keyed_element"), it))
            .map(|(key, it)| (key.map(without_brackets), it.field("value").unwrap_or(it)))
            .collect();
        let built = match self.plain(ty.pointee()) {
            Ty::Struct(_) => self.fields(span, &elements, ty),
            Ty::Slice(item) => self.items(span, &elements, &item, 0),
            Ty::Array(length, item) => self.items(span, &elements, &item, length),
            Ty::Map(key_type, item) => {
                let pairs = elements
                    .iter()
                    .flat_map(|(key, value)| [(key.unwrap_or(*value), &key_type), (*value, &item)]);
                Some(Node::apply(
                    span,
                    Op::MakeMap,
                    pairs.map(|(it, ty)| self.element(it, ty)).collect(),
                ))
            }
            _ => None,
        };
        built.map(|it| it.of(ty.clone())).unwrap_or_else(|| {
            let parts =
                elements.iter().map(|(_, value)| self.element(*value, &Ty::Unknown)).collect();
            self.unknown(span, ty.clone(), parts, Effect::None)
        })
    }

    /// An inner literal may leave out its type.
    fn element(&mut self, node: Syntax<'a>, ty: &Ty) -> Node {
        let node = without_brackets(node);
        let value = if node.kind() == "literal_value" {
            self.elements(node, ty)
        } else {
            self.expression(node)
        };
        self.coerce(value, ty)
    }

    fn fields(&mut self, span: Span, elements: &[Element<'a>], ty: &Ty) -> Option<Node> {
        let (record, members) = (self.names.record_of(ty)?, self.names.members(ty));
        let values = members.iter().enumerate().map(|(position, member)| {
            let is_for_it = |(at, (key, _)): &(usize, &Element)| {
                key.map_or(*at == position, |it| *it.text() == *member.name)
            };
            match elements.iter().enumerate().find(is_for_it) {
                Some((_, (_, value))) => self.element(*value, &member.ty),
                None => Node::constant(span, self.zero_value(&member.ty)),
            }
        });
        Some(Node::apply(span, Op::MakeRecord(record), values.collect()))
    }

    fn items(
        &mut self,
        span: Span,
        elements: &[Element<'a>],
        ty: &Ty,
        length: usize,
    ) -> Option<Node> {
        let mut places = Vec::new();
        for (key, _) in elements {
            places.push(match key {
                Some(key) => usize::try_from(self.position(*key).value()?.as_i64()?).ok()?,
                None => places.last().map_or(0, |last| last + 1),
            });
        }
        let length = places.iter().max().map_or(0, |last| last + 1).max(length);
        (length <= elements.len().max(MAX_FILLED)).then_some(())?;
        let mut items = vec![self.zero(span, ty); length];
        for (at, (_, value)) in std::iter::zip(places, elements) {
            items[at] = self.element(*value, ty);
        }
        Some(Node::apply(span, Op::MakeList(Shape::List), items))
    }
}
