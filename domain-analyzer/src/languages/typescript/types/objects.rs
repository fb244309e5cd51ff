//! Interfaces and object types, as records that a test writes as literals.

use std::sync::Arc;

use itertools::Itertools;

use super::{Declared, Depth, MAX_OBJECTS, dictionary};
use crate::languages::Syntax;
use crate::languages::typescript::names::Names;
use crate::languages::typescript::outline::key;
use crate::model::*;

impl Names<'_> {
    pub(super) fn interface(&self, declaration: Syntax, depth: Depth) -> Option<Declared> {
        let bases = declaration.child("extends_type_clause").map(|it| it.fields("type"));
        let deeper = Depth { types: depth.types + 1, ..depth };
        let mut parts = bases.into_iter().flatten().map(|it| self.read(it, deeper)).collect_vec();
        parts.push(self.object(declaration.field("body")?, depth)?);
        intersection(parts)
    }

    pub(super) fn object(&self, body: Syntax, depth: Depth) -> Option<Declared> {
        let (members, inside) = (body.children(), Depth { objects: depth.objects + 1, ..depth });
        if depth.objects >= MAX_OBJECTS || body.child("call_signature").is_some() {
            return None;
        }
        if let [index] = members[..]
            && index.field("index_type").is_some_and(|it| it.text() == "string")
        {
            return Some(dictionary(self.read(index.field("type")?, inside)));
        }
        let (mut fields, mut tests, mut is_exact) = (Vec::new(), Vec::new(), true);
        for member in members {
            let name = member.field("name").filter(|_| member.kind() != "index_signature");
            let Some(name) = name.and_then(key) else {
                is_exact = false;
                continue;
            };
            let declared = member.field("type").map(|it| self.read(it, inside));
            let declared = declared.unwrap_or(Declared::roughly(Type::Opaque));
            let is_optional = member.child("?").is_some();
            let declared = if is_optional { declared.or_undefined() } else { declared };
            let field = field(name, declared.ty, is_optional);
            is_exact &= declared.is_exact;
            tests.extend(declared.allowed.map(|it| about_field(&it, &field.name)));
            fields.push(field);
        }
        Some(Declared { is_exact, ..record(fields, tests).into() })
    }
}

/// A literal leaves out what it cannot write, and what is optional and undefined.
fn field(name: Name, ty: Type, is_optional: bool) -> Field {
    let is_opaque = match ty.present() {
        Type::Record(of) => of.build == Build::Impossible,
        ty => *ty == Type::Opaque,
    };
    let default = is_optional.then_some(Value::Undefined);
    let source = match is_opaque {
        true => FieldSource::Initial(default.unwrap_or(Value::Unknown)),
        false => FieldSource::Argument { name: name.clone(), default },
    };
    Field { name, ty, spelled: None, source }
}

fn about_field(test: &Expr, name: &Name) -> Expr {
    test.substitute(&Expr::item(0), &Expr::item(0).field(name))
}

fn record(mut fields: Vec<Field>, tests: Vec<Expr>) -> Type {
    // A later field narrows one that is inherited.
    fields.reverse();
    let mut fields = fields.into_iter().unique_by(|it| it.name.clone()).collect_vec();
    fields.reverse();
    let allowed = Some(Expr::all(tests)).filter(|it| it.value().is_none());
    Type::Record(Arc::new(RecordType { allowed, ..RecordType::anonymous(fields, Build::Literal) }))
}

fn literal_record(declared: &Declared) -> Option<&RecordType> {
    let Type::Record(of) = &declared.ty else { return None };
    (of.build == Build::Literal).then_some(of)
}

pub fn intersection(mut parts: Vec<Declared>) -> Option<Declared> {
    // A brand, as in `number & { unit: "cm" }`, is there only for the compiler.
    if let Some(plain) = parts.iter().find(|it| matches!(it.ty, Type::Number | Type::Text)) {
        return Some(Declared { is_exact: false, ..plain.clone() });
    }
    if parts.len() == 1 {
        return parts.pop();
    }
    let records = parts.iter().map(literal_record).collect::<Option<Vec<_>>>()?;
    let fields = records.iter().flat_map(|it| it.fields.clone()).collect();
    let tests = records.iter().filter_map(|it| it.allowed.clone()).collect();
    Some(Declared { is_exact: parts.iter().all(|it| it.is_exact), ..record(fields, tests).into() })
}

/// A union of objects as one record with the fields of them all.
pub fn merged(variants: &[Declared]) -> Option<Type> {
    let records = variants.iter().map(literal_record).collect::<Option<Vec<_>>>()?;
    let fields = records.iter().flat_map(|it| &it.fields).map(|field| {
        let mut namesakes = records.iter().filter_map(|it| it.field(&field.name));
        let is_agreed = namesakes.all(|(_, it)| it.ty == field.ty);
        if is_agreed { field.clone() } else { Field::new(field.name.clone(), Type::Any) }
    });
    let allowed = records.iter().map(|it| it.allowed.clone()).collect::<Option<Vec<_>>>();
    Some(record(fields.collect(), Vec::from_iter(allowed.map(Expr::any))))
}

pub fn partial(whole: Declared) -> Option<Declared> {
    let of = literal_record(&whole)?;
    let optional =
        |it: &Field| field(it.name.clone(), it.ty.clone().or_absent(Absent::Undefined), true);
    let ty = record(of.fields.iter().map(optional).collect(), Vec::new());
    Some(Declared { ty, allowed: None, is_exact: whole.is_exact && of.allowed.is_none() })
}
