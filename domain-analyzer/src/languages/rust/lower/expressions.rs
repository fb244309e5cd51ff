//! Expressions. A hint is the type that the context asks for, which settles that of a literal.

use super::super::instances::Inference;
use super::super::names::{Item, Namespace, Symbol};
use super::super::outline::{Kind, gated_children};
use super::super::records::{RANGE_ENDS, tuple_type};
use super::super::types::{Storage, Ty};
use super::super::{literals, natives};
use super::runs::Key;
use super::statements::is_control;
use super::{Lowering, Sink, Typed, apply, library, nodes, null, typed};
use crate::languages::Syntax;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn expression(&mut self, syntax: Syntax, hint: &Ty) -> Typed {
        let value = self.raw(syntax, hint);
        self.held(value)
    }

    pub(super) fn test(&mut self, syntax: Syntax) -> Node {
        self.expression(syntax, &Ty::Bool).node
    }

    /// As [`Self::expression`], but a `Result` may raise its error.
    pub(super) fn raw(&mut self, syntax: Syntax, hint: &Ty) -> Typed {
        self.modelled(syntax, hint).unwrap_or_else(|| self.unmodelled(syntax))
    }

    pub(super) fn unmodelled(&mut self, syntax: Syntax) -> Typed {
        let unknown = self.unknown(syntax.span(), Ty::Unknown, Vec::new(), Effect::Any);
        unknown.after(self.forget_mentioned(syntax))
    }

    fn modelled(&mut self, syntax: Syntax, hint: &Ty) -> Option<Typed> {
        let span = syntax.span();
        if let Some((mut value, ty)) = literals::value(syntax) {
            let ty = ty.or(hint);
            if let (Value::Float(float), Ty::Float(Some(32))) = (&value, &ty) {
                value = natives::narrow(*float);
            }
            return Some(typed(Node::constant(span, value), ty));
        }
        let operand = || syntax.children().pop();
        Some(match syntax.kind() {
            "identifier" | "self" | "scoped_identifier" => self.path(syntax, hint),
            "unit_expression" => typed(null(span), Ty::UNIT),
            "parenthesized_expression" => self.raw(operand()?, hint),
            "block"
                if syntax.children().len() == 1 && operand()?.kind().ends_with("_expression") =>
            {
                self.raw(operand()?, hint)
            }
            _ if is_control(syntax) => {
                let local = self.temporary(
                    if hint.is_scalar()
                        || self.is_for_runs()
                            && matches!(hint, Ty::Named(_) | Ty::Option(_) | Ty::String)
                    {
                        hint.clone()
                    } else {
                        Ty::Unknown
                    },
                );
                let statements = self.deliver(syntax, Sink::Local(local));
                self.local(span, local).after(statements)
            }
            "assignment_expression" | "compound_assignment_expr" => {
                typed(null(span), Ty::UNIT).after(self.assignment(syntax)?)
            }
            "reference_expression" => self.borrow(syntax, hint)?,
            "unary_expression" => self.unary(syntax, operand()?, hint),
            "binary_expression" => {
                let symbol = syntax.field("operator")?.text();
                self.binary(span, syntax.field("left")?, symbol, syntax.field("right")?, hint)
            }
            "type_cast_expression" => {
                let value = self.given(syntax.field("value")?, &Ty::Unknown);
                self.cast(span, value, self.read_type(syntax.field("type")?))
            }
            "field_expression" => {
                let owner = self.expression(syntax.field("value")?, &Ty::Unknown);
                let name = syntax.field("field")?.text();
                let is_behind = self.is_for_runs() && self.field_type(&owner.ty, name).is_none();
                let owner =
                    if is_behind { self.dereferenced(owner, false)?.homeless() } else { owner };
                self.field(span, owner, name)
            }
            "index_expression" => self.index(span, *syntax.children().first()?, operand()?),
            "range_expression" => self.range(syntax, hint),
            "tuple_expression" => {
                let hints = if let Ty::Tuple(parts) = hint.bare() { &parts[..] } else { &[] };
                let parts = self.arguments(&syntax.children(), hints);
                self.tuple(span, parts)
            }
            "array_expression" => self.array(syntax, hint)?,
            "struct_expression" => self.structure(syntax, hint)?,
            "call_expression" => self.call(syntax, hint)?,
            "macro_invocation" => self.macro_call(syntax, hint)?,
            "try_expression" => self.question_mark(span, operand()?, hint),
            "closure_expression" if self.is_for_runs() => self.callable(syntax),
            "async_block" if self.is_for_runs() => return None,
            "closure_expression" | "async_block" => self.closure(syntax),
            "generic_function" if self.is_for_runs() => self.callable(syntax),
            "const_block" if self.is_for_runs() => self.raw(operand()?, hint),
            "await_expression" => {
                let future = self.expression(operand()?, &Ty::Unknown);
                self.unknown(span, Ty::Unknown, vec![future.node], Effect::Any)
            }
            _ => return None,
        })
    }

    /// Notes what a use tells of a variable whose declaration left its type open.
    pub(super) fn settle(&mut self, local: LocalId, hint: &Ty) {
        let variable = &mut self.variables[local];
        let settled = variable.ty.or(hint);
        if variable.ty != Ty::Unknown && settled != variable.ty && variable.span != Span::default()
        {
            self.inferred.insert(variable.span, settled.clone());
            variable.ty = settled;
        }
    }

    fn path(&mut self, syntax: Syntax, hint: &Ty) -> Typed {
        let span = syntax.span();
        if let Some(local) = self.root(syntax) {
            self.settle(local, hint);
            return if self.is_for_runs() {
                self.variable(span, local)
            } else {
                self.local(span, local)
            };
        }
        if self.is_for_runs()
            && let Some(value) = self.path_for_runs(syntax, hint)
        {
            return value;
        }
        match self.symbol(syntax, Namespace::Values) {
            Symbol::Item(item) if item.kind == Kind::Constant => self.constant(span, &item),
            Symbol::Item(item) if item.kind == Kind::Struct => {
                self.record(span, &self.instance_of(&item, hint), Vec::new())
            }
            Symbol::Variant(of, name)
                if of.variant(&name).is_some_and(|it| it.field("body").is_none()) =>
            {
                self.variant(span, &of, &name, Vec::new())
            }
            Symbol::External(name) if name == "None" => {
                typed(null(span), Ty::Option(Ty::Unknown.into()).or(hint))
            }
            Symbol::External(name) => {
                match literals::built_in(&name).or_else(|| library::constant(&name)) {
                    Some((Value::Unknown, ty)) => self.outside(span, ty),
                    Some((value, ty)) => typed(Node::constant(span, value), ty),
                    None => self.outside(span, Ty::Unknown),
                }
            }
            _ => self.outside(span, Ty::Unknown),
        }
    }

    pub(super) fn outside(&self, span: Span, ty: Ty) -> Typed {
        let name = span.of(&self.unit.file.text).replace("::", ".").into();
        typed(Node { span, kind: NodeKind::Outside(name, self.model(&ty)) }, ty)
    }

    /// Whether the function around a place has unsafe code.
    pub(super) fn is_unsafe(&self, place: Span) -> bool {
        let function = self.unit.outline.owners(self.unit.outline.scope_at(place)).next();
        function.is_some_and(|it| it.span.of(&self.unit.file.text).contains("unsafe"))
    }

    fn borrow(&mut self, syntax: Syntax, hint: &Ty) -> Option<Typed> {
        let place = syntax.field("value")?;
        let value = self.expression(place, hint.bare());
        if syntax.child("mutable_specifier").is_none() {
            return Some(Typed { ty: Ty::Ref(value.ty.into()), home: None, ..value });
        }
        if self.is_for_runs() {
            return Some(value.borrowed());
        }
        // A raw pointer that is made from it may outlive the loan.
        let is_unsafe = self.is_unsafe(place.span());
        if let Some(local) = self.root(place).filter(|_| is_unsafe) {
            self.scopes.share(local);
        }
        let value = self.lent(place, value);
        Some(Typed { ty: Ty::RefMut(value.ty.into()), ..value })
    }

    /// In a test its body is read for the calls in it, as under `catch_unwind`.
    fn closure(&mut self, syntax: Syntax) -> Typed {
        let span = syntax.span();
        let inlined =
            self.is_test.then(|| self.inline(syntax, self.any(span, Ty::Unknown), &Ty::Unknown));
        let parts = nodes(inlined.flatten().into_iter().collect());
        self.unknown(span, Ty::Unknown, parts, Effect::None).after(self.forget_mentioned(syntax))
    }

    pub(super) fn field_type(&self, owner: &Ty, name: &str) -> Option<Ty> {
        match owner.bare() {
            Ty::Range(is_closed, bound) if RANGE_ENDS.contains(&name) => {
                (!is_closed || self.is_for_runs()).then(|| Ty::clone(bound))
            }
            Ty::Tuple(parts) => parts.get(name.parse::<usize>().ok()?).cloned(),
            Ty::Named(item) if item.kind == Kind::Struct => {
                let members = item.members(self.sources, None);
                members.into_iter().find(|it| *it.name == *name).map(|it| it.ty)
            }
            _ => None,
        }
    }

    pub(super) fn field(&self, span: Span, owner: Typed, name: &str) -> Typed {
        let ty = self.field_type(&owner.ty, name).unwrap_or(Ty::Unknown);
        let home = owner.home_of(Key::Field(name.into()));
        Typed { home, ..typed(apply(span, Op::Field(name.into()), [owner.node]), ty) }
    }

    pub(super) fn tuple(&self, span: Span, parts: Vec<Typed>) -> Typed {
        let field = |(at, it): (usize, &Typed)| Field::new(at.to_string(), self.model(&it.ty));
        let record = tuple_type(parts.iter().enumerate().map(field).collect());
        let ty = Ty::Tuple(parts.iter().map(|it| it.ty.clone()).collect());
        typed(Node::apply(span, Op::MakeRecord(record), nodes(parts)), ty)
    }

    pub(super) fn array(&mut self, syntax: Syntax, hint: &Ty) -> Option<Typed> {
        let (span, count) = (syntax.span(), syntax.field("length"));
        let written = gated_children(syntax);
        if written.iter().any(|(_, is_gated)| *is_gated) {
            return None;
        }
        let (mut item, mut items) = (hint.item().clone(), Vec::new());
        for (part, _) in written.iter().take(if count.is_some() { 1 } else { usize::MAX }) {
            let value = self.given(*part, &item);
            item = value.ty.or(&item);
            items.push(value.node);
        }
        let mut rows = written.iter().map(|(it, _)| it.span()).collect();
        let mut list = Node::apply(span, Op::MakeList(Shape::List), items);
        if let Some(count) = count {
            let count = self.expression(count, &Ty::USIZE).node;
            (list, rows) = (apply(span, Op::Mul, [list, count]), Vec::new());
        }
        Some(Typed { rows, ..typed(list, Ty::list(Storage::Slice, item)) })
    }

    /// The struct that a literal names, with its generic arguments.
    pub(super) fn named_struct(&self, name: Syntax, item: &Item, hint: &Ty) -> Item {
        match self.is_for_runs().then(|| self.read_type(name).or(hint)) {
            Some(Ty::Named(instance)) => instance,
            _ => self.instance_of(item, hint),
        }
    }

    fn structure(&mut self, syntax: Syntax, hint: &Ty) -> Option<Typed> {
        let (span, name) = (syntax.span(), syntax.field("name")?);
        let symbol = match self.symbol(name, Namespace::Types) {
            Symbol::Item(item) => Symbol::Item(self.named_struct(name, &item, hint)),
            Symbol::Variant(of, name) => Symbol::Variant(self.instance_of(&of, hint), name),
            other => other,
        };
        let ty = if let Symbol::Item(it) = &symbol { Ty::Named(it.clone()) } else { Ty::Unknown };
        let data = match &symbol {
            Symbol::Variant(of, name) if self.is_for_runs() => of.members(self.sources, Some(name)),
            _ => Vec::new(),
        };
        let mut fields = Vec::new();
        for (part, is_gated) in gated_children(syntax.field("body")?) {
            if is_gated && self.is_for_runs() && !self.is_built(part)? {
                continue;
            }
            let value = part.children().pop()?;
            let name = match part.kind() {
                "base_field_initializer" => "..",
                _ => part.field("field").unwrap_or(value).text(),
            };
            let held = data.iter().find(|it| *it.name == *name).map(|it| it.ty.clone());
            let whole = if name == ".." && self.is_for_runs() { ty.clone() } else { Ty::Unknown };
            let hint = self.field_type(&ty, name).or(held).unwrap_or(whole);
            fields.push((Name::from(name), self.given(value, &hint)));
        }
        let parts =
            |fields: Vec<(Name, Typed)>| fields.into_iter().map(|(_, it)| it.node).collect();
        Some(match symbol {
            Symbol::Item(item) if item.kind == Kind::Struct => self.record(span, &item, fields),
            Symbol::Variant(of, name) if self.is_for_runs() => {
                self.variant_with(span, &of, &name, fields)
            }
            Symbol::Variant(of, name) => self.variant(span, &of, &name, parts(fields)),
            _ => self.unknown(span, Ty::Unknown, parts(fields), Effect::None),
        })
    }

    /// A struct from its fields. The one named `..` gives the rest.
    pub(super) fn record(&mut self, span: Span, of: &Item, fields: Vec<(Name, Typed)>) -> Typed {
        let (ty, mut setup) = (self.inferred_struct(of, &fields), Vec::new());
        let members = of.members(self.sources, None);
        let is_in_order = fields.iter().map(|(name, _)| name).eq(members.iter().map(|it| &it.name));
        let mut ready =
            |(name, it)| (name, if is_in_order { it } else { self.keep(it, &mut setup) });
        let fields: Vec<(Name, Typed)> = fields.into_iter().map(&mut ready).collect();
        let given = |name: &str| fields.iter().find(|(it, _)| **it == *name).map(|it| it.1.clone());
        let value = |name: &str| given(name).or_else(|| Some(self.field(span, given("..")?, name)));
        let values: Option<Vec<Typed>> = members.iter().map(|it| value(&it.name)).collect();
        let Some(values) = values.filter(|_| !of.varies() || self.is_for_runs()) else {
            return self.unknown(span, ty, Vec::new(), Effect::MayFail).after(setup);
        };
        let declared = members.iter().map(|it| Field::new(it.name.clone(), self.model(&it.ty)));
        let record = RecordType {
            name: of.name.clone(),
            home: Some(of.unit.file.path.clone()),
            ..RecordType::anonymous(
                declared.collect(),
                if of.unit.is_prelude() { Build::Impossible } else { Build::Literal },
            )
        };
        let node = Node::apply(span, Op::MakeRecord(record.into()), nodes(values));
        self.made(of, typed(node, ty)).after(setup)
    }

    /// With the generic arguments that its fields show.
    fn inferred_struct(&self, of: &Item, fields: &[(Name, Typed)]) -> Ty {
        if !self.is_for_runs() || !of.is_generic() {
            return Ty::Named(of.clone());
        }
        let mut inference = Inference::of(of.generics());
        for member in of.bound(inference.variables()).members(self.sources, None) {
            let given = fields.iter().filter(|(name, _)| *name == member.name);
            given.for_each(|(_, it)| _ = inference.unify(&member.ty, &it.ty));
        }
        Ty::Named(of.completed_by(&of.bound(inference.found())))
    }

    pub(super) fn variant(&self, span: Span, of: &Item, name: &str, data: Vec<Node>) -> Typed {
        let ty = Ty::Named(of.clone());
        let value = match of.enum_type(self.sources).and_then(|it| it.member(name)) {
            Some(member) => typed(Node::constant(span, member), ty),
            None => self.any(span, ty),
        };
        self.made(of, value)
            .after(data.into_iter().filter(|it| it.value().is_none()).map(Stmt::eval).collect())
    }
}
