//! A lambda that holds a ladder or a guard is a subject of its own, which no test can call.

use std::sync::Arc;

use super::Lowering;
use super::switches::Sink;
use crate::files::Sources;
use crate::languages::java::DIALECT;
use crate::languages::java::names::Unit;
use crate::languages::java::outline::{Outline, declared_name};
use crate::languages::{Site, SourceFile};
use crate::model::*;

pub fn lambda_sites(file: &SourceFile, outline: &Outline) -> Vec<Site> {
    let lambdas = file.text.contains("->").then(|| file.root().with_bounds("lambda_expression"));
    let sites = (1..).zip(lambdas.unwrap_or_default()).filter_map(|(number, lambda)| {
        let class = outline.classes.iter().rfind(|it| it.span.contains(lambda.span()))?;
        let name = format!("{}.lambda{number}", class.name);
        Some(Site { name, span: lambda.span(), name_span: lambda.child("->")?.span() })
    });
    sites.collect()
}

pub fn lambda(sources: &Sources, unit: &Arc<Unit>, site: &Site) -> Option<Program> {
    let syntax = Some(unit.syntax(site.span)).filter(|it| !it.has_error())?;
    let class = unit.classes().filter(|it| it.span.contains(site.span)).last()?;
    let method = class.own_methods().find(|it| it.span.contains(site.span));
    let names = method.as_ref().map_or(class.names(sources), |it| it.names(sources));
    let mut lowering = Lowering::new(names, 0);
    lowering.capture();
    method.iter().for_each(|it| lowering.capture_from(it.syntax(), site.span));

    let list = syntax.field("parameters")?;
    let written = if list.kind() == "identifier" { vec![list] } else { list.children() };
    let params = written.into_iter().map(|declaration| {
        let (name, ty) =
            (declared_name(declaration), lowering.names.declared_type(declaration, declaration));
        let param = Param::new(name.text(), name.span(), lowering.model(&ty));
        lowering.declare(name.text(), ty);
        param
    });
    let (params, code, mut body) = (params.collect(), syntax.field("body")?, Vec::new());
    match code.kind() {
        "block" => lowering.statement(code, &mut body),
        _ => lowering.deliver(code.span(), code, Sink::Return, &mut body),
    }
    let sealed = lowering.scopes.sealed();
    let program = unit.file.plain_program(site, lowering.scopes.into_locals(), body, &DIALECT);
    let obstacle = Some("it is a lambda".into());
    (!lowering.is_too_deep).then_some(Program { params, obstacle, sealed, ..program })
}
