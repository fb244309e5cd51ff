//! Programs for the expressions that a test writes around a call, and for static fields.

use super::calls::Invocation;
use super::{Lowering, Typed};
use crate::files::Sources;
use crate::languages::Site;
use crate::languages::java::DIALECT;
use crate::languages::java::names::{Class, Variable};
use crate::languages::java::outline::declared_name;
use crate::languages::java::types::Ty;
use crate::model::*;

/// `new`, with the constructor that takes these types.
pub fn new_object(sources: &Sources, class: &Class, types: &[Ty]) -> Option<Program> {
    let (mut lowering, span) = (Lowering::new(class.names(sources), 0), Span::at(class.span.start));
    let args = types.iter().map(|it| lowering.given(span, it)).collect();
    let object = lowering.instance(class, &Invocation { span, name: "new", args })?;
    Some(lowering.returning(&class.name, span, types.len(), object))
}

/// `Class.FIELD`
pub fn read_static(sources: &Sources, field: &Variable) -> Program {
    let span = declared_name(field.class.unit.syntax(field.declarator)).span();
    let mut lowering = Lowering::new(field.class.names(sources), 0);
    let value = lowering.shared_field(span, field).node;
    lowering.returning(&field.name, span, 0, value)
}

/// What gives a static field its value.
pub fn static_value(sources: &Sources, field: &Variable) -> Option<Program> {
    let written = field.initializer().filter(|it| !it.has_error() && !it.is_too_deep())?;
    let mut lowering = Lowering::new(field.class.names(sources), 0);
    let value = lowering.expression_as(written, &field.ty(sources));
    Some(lowering.returning(&field.name, written.span(), 0, value))
}

/// `it.access` for a value of this type, and the type of that.
pub fn reader(
    sources: &Sources,
    tested: &Class,
    ty: &Ty,
    name: &str,
    access: &str,
) -> Option<(Program, Ty)> {
    let (mut lowering, span) =
        (Lowering::new(tested.names(sources), 0), Span::at(tested.span.start));
    let it = lowering.given(span, ty);
    let Typed { node, ty } = match (access.strip_suffix("()"), ty) {
        (Some(name), _) => {
            let call = Invocation { span, name, args: Vec::new() };
            lowering
                .instance_call(&it, &call)
                .or_else(|| lowering.object_method(&it.node, &call))?
        }
        (None, Ty::Class(class)) => lowering.field_of(span, it, &class.field(sources, access)?),
        _ => Typed::new(Node::apply(span, Op::Len(Unit::Utf16), vec![it.node]), Ty::INT),
    };
    Some((lowering.returning(name, span, 1, node), ty))
}

impl Lowering<'_> {
    fn given(&mut self, span: Span, ty: &Ty) -> Typed {
        let local = self.declare("given", ty.clone());
        self.local(span, local)
    }

    /// Its first locals are its parameters.
    fn returning(self, name: &str, span: Span, arity: usize, value: Node) -> Program {
        let site = Site { name: name.into(), span, name_span: Span::at(span.start) };
        let body = vec![Stmt::new(span, StmtKind::Return(Some(value)))];
        let file = &self.names.class.unit.file;
        let sealed = self.scopes.sealed();
        let program = file.plain_program(&site, self.scopes.into_locals(), body, &DIALECT);
        Program { params: vec![Param::new("given", span, Type::Any); arity], sealed, ..program }
    }
}
