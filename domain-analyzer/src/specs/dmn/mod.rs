//! DMN 1.1 to 1.5. Each decision table is a subject, named after the element that holds it.

mod lower;
mod model;
mod rows;
mod table;
mod write;
mod xml;

use std::sync::Arc;

use itertools::Itertools;

use self::lower::{Lowering, Mode};
use self::model::{Meaning, Model, Names};
use self::rows::Source;
use self::xml::{Node, child, children, tag};
use super::feel::Scope;
use super::given::{Evaluation, Given};
use super::{Format, Reading, directive};
use crate::files::Sources;
use crate::model::*;

pub struct Dmn;

impl Format for Dmn {
    fn name(&self) -> &'static str {
        "dmn"
    }

    fn takes_exports(&self) -> bool {
        true
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["dmn"]
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        read(None, path, text)
    }

    fn read_among(&self, sources: &Sources, path: &FilePath, text: &str) -> Reading {
        read(Some(sources), path, text)
    }

    fn evaluate(
        &self,
        sources: &Sources,
        path: &FilePath,
        name: Option<&str>,
        given: Given,
    ) -> Option<Evaluation> {
        let text = sources.read(path)?;
        with_model(Some(sources), path, &text, |model| {
            let mut lowering = Lowering::new(model, Mode::Given(given), Names::new());
            let is_named = |it: &Node| {
                name.is_none_or(|name| name == xml::name(*it) || Some(name) == it.attribute("id"))
            };
            let result = |it| {
                let value = lowering.decision(it).map_or(Value::Unknown, |it| it.eval(&[]));
                (xml::name(it).to_owned(), value)
            };
            let results =
                children(model.root(), "decision").filter(is_named).map(result).collect_vec();
            (!results.is_empty()).then_some(Evaluation { results, asked: lowering.asked })
        })
        .ok()?
    }

    fn repair(&self, text: &str, subject: &Subject, repair: &Repair) -> Option<Vec<Edit>> {
        write::repair(text, subject, repair)
    }

    fn write_tables(&self, subjects: &[Subject]) -> Result<String, String> {
        write::document(subjects)
    }
}

fn with_model<T>(
    sources: Option<&Sources>,
    path: &FilePath,
    text: &str,
    work: impl for<'a> FnOnce(&'a Model<'a>) -> T,
) -> Result<T, Box<Finding>> {
    let (short, whole) = (Source::abridging(text), Source::whole(text));
    // An error says where it is in the whole text.
    let (source, document) = match xml::parse(&short.abridged.text) {
        Ok(document) => (&short, document),
        Err(_) => (&whole, xml::parse(text)?),
    };
    let root = document.root_element();
    if tag(root) != "definitions" {
        let message = "This is not DMN 1.1 to 1.5, whose outermost element is `definitions`";
        return Err(Finding::new(Code::Syntax, xml::start_tag(root), message).into());
    }
    let texts = sources.map(|it| model::imported(it, path, root)).unwrap_or_default();
    let imported = texts.iter().filter_map(|it| xml::parse(it).ok()).collect_vec();
    let roots = std::iter::once(root).chain(imported.iter().map(|it| it.root_element()));
    Ok(work(&Model::new(source, roots.collect())))
}

fn read(sources: Option<&Sources>, path: &FilePath, text: &str) -> Reading {
    let reading = with_model(sources, path, text, |model| {
        let mut reading = Reading::default();
        for owner in model
            .root()
            .children()
            .filter(|it| ["decision", "businessKnowledgeModel"].contains(&tag(*it)))
        {
            for table in owner.descendants().filter(|it| tag(*it) == "decisionTable") {
                let mut findings = Vec::new();
                reading.subjects.extend(subject(model, path, owner, table, &mut findings));
                let named = |it| Finding { subject: Some(xml::name(owner).into()), ..it };
                reading.findings.extend(findings.into_iter().map(named));
            }
        }
        reading
    });
    reading.unwrap_or_else(|finding| Reading { findings: vec![*finding], ..Reading::default() })
}

fn subject<'a>(
    model: &'a Model<'a>,
    path: &FilePath,
    owner: Node<'a>,
    node: Node<'a>,
    findings: &mut Vec<Finding>,
) -> Option<Subject> {
    let mut lowering = Lowering::new(model, Mode::Alone, names_around(model, owner, node));
    let table = lowering.table(node, findings)?;
    let is_whole = node.parent().is_some_and(|it| it == owner || tag(it) == "encapsulatedLogic");
    let name_span = owner
        .attribute_node("name")
        .filter(|_| is_whole)
        .map_or(table.span, |it| model.source.span(it.range_value()));
    let span = model.source.span(if is_whole { owner } else { node }.range());
    let mut subject = Subject::new(xml::name(owner).into(), path.clone(), span, name_span);
    subject.tables.push(table);
    (subject.inputs, subject.lacks_constraint) =
        (lowering.typed_inputs(), lowering.lacks_constraint);
    if let Some(description) = child(owner, "description").filter(|_| is_whole) {
        let notes = [(
            description.text().unwrap_or_default().into(),
            model.source.span(description.range()),
        )];
        subject.binding = directive::binding(path, &notes);
    }
    subject.composed = composed(&subject, lowering).map(Arc::new);
    Some(subject)
}

/// With the parameters and the earlier context entries around a table.
fn names_around<'a>(model: &Model<'a>, owner: Node<'a>, table: Node<'a>) -> Names<'a> {
    let mut names = model.names(owner);
    for around in table.ancestors().collect_vec().into_iter().rev() {
        let earlier = around.prev_siblings().skip(1).filter(|it| tag(*it) == "contextEntry");
        let variables = earlier
            .filter_map(|it| child(it, "variable"))
            .chain(children(around, "formalParameter"));
        names.extend(variables.map(|it| (xml::name(it).into(), Meaning::Data(it))));
    }
    names
}

/// Ties each input that another decision gives to that decision, as far as it is understood.
fn composed(subject: &Subject, mut lowering: Lowering) -> Option<Subject> {
    const MAX_SIZE: usize = 3000;
    lowering.mode = Mode::Composed;
    let mut constraints = Vec::new();
    for at in std::mem::take(&mut lowering.fed).into_iter().unique() {
        let is_solvable = |it: &Expr| {
            let is_hard = |it: &Expr| matches!(it.operation(), Some((Op::Native(_) | Op::Pow, _)));
            it.size() <= MAX_SIZE && !it.parts().any(is_hard)
        };
        // All or none: a case must not have input data that lead to other results than it states.
        let result = lowering.value(&subject.inputs[at].name).filter(is_solvable)?;
        constraints.push(Constraint {
            test: subject.term(at).compare(Cmp::Eq, &result),
            span: subject.inputs[at].span,
        });
    }
    let is_useful = !constraints.is_empty() && !lowering.lacks_constraint;
    is_useful.then(|| Subject { inputs: lowering.typed_inputs(), constraints, ..subject.clone() })
}
