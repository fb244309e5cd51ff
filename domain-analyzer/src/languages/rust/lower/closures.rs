//! A closure that holds a ladder or a guard is a subject of its own, which no test can call.

use std::sync::Arc;

use super::super::names::Unit;
use super::super::outline::{Kind, Outline};
use super::super::types::Ty;
use super::{Lowering, Sink};
use crate::files::Sources;
use crate::languages::{Site, SourceFile};
use crate::model::*;

fn function_around(outline: &Outline, span: Span) -> Option<usize> {
    let mut owners =
        outline.around(outline.scope_at(span)).filter_map(|it| outline.scopes[it].owner);
    owners
        .next()
        .filter(|at| outline.entries[*at].kind == Kind::Function && !outline.entries[*at].is_test)
}

pub fn closure_sites(file: &SourceFile, outline: &Outline) -> Vec<Site> {
    let sites =
        (1..).zip(file.root().with_bounds("closure_expression")).filter_map(|(number, it)| {
            let name = format!(
                "{}.closure{number}",
                outline.site(function_around(outline, it.span())?).name
            );
            Some(Site { name, span: it.span(), name_span: it.field("parameters")?.span() })
        });
    sites.collect()
}

/// What it captures is read as a variable outside the function.
pub fn closure(sources: &Sources, unit: &Arc<Unit>, site: &Site) -> Option<Program> {
    let syntax = Some(unit.file.root().covering(site.span)).filter(|it| !it.has_error())?;
    let mut lowering =
        Lowering::new(sources, &unit.item(function_around(&unit.outline, site.span)?), false);
    let (mut params, mut patterns) = (Vec::new(), Vec::new());
    for parameter in syntax.field("parameters")?.children() {
        let declared = parameter.field("type").filter(|_| parameter.kind() == "parameter");
        let pattern = declared.and(parameter.field("pattern")).unwrap_or(parameter);
        let ty = declared.map_or(Ty::Unknown, |it| lowering.read_type(it));
        params.push(Param::new(pattern.text(), pattern.span(), lowering.model(&ty)));
        patterns.push((pattern, lowering.temporary(ty)));
    }
    let bind = |(pattern, local)| lowering.bind(pattern, lowering.local(site.name_span, local));
    let mut body: Vec<Stmt> = patterns.into_iter().flat_map(bind).collect();
    let result = lowering.temporary(Ty::Unknown);
    body.extend(lowering.deliver(syntax.field("body")?, Sink::Local(result)));
    Some(Program {
        params,
        obstacle: Some("it is a closure".into()),
        ..lowering.plain_program(site, body)
    })
}
