//! A DMN file with those that it imports: its names and its types.

use std::sync::Arc;

use itertools::Itertools;

use super::rows::Source;
use super::xml::{self, Node, child, children, tag};
use crate::files::Sources;
use crate::model::{Expr, FilePath, TimeKind, Type};
use crate::specs::feel::is_name_part;

/// Item definitions that refer to one another, beyond which they are taken for a circle.
const MAX_REFERENCES: usize = 16;

pub struct Model<'a> {
    pub source: &'a Source<'a>,
    /// The `definitions` of each file, its own first.
    roots: Vec<Node<'a>>,
    /// The names that are more than one word.
    pub phrases: Vec<&'a str>,
}

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning<'a> {
    /// Input data or a parameter, by the element that has its `typeRef`.
    Data(Node<'a>),
    /// A decision, or one of its outputs.
    Decision(Node<'a>, Option<&'a str>),
    Function(Node<'a>),
    Known(Expr),
}

pub type Names<'a> = Vec<(String, Meaning<'a>)>;

/// A type, as far as an item definition tells it.
#[derive(Default)]
pub struct Declared<'a> {
    pub ty: Option<Type>,
    /// The elements that hold its allowed values.
    pub allowed: Vec<Node<'a>>,
    pub fields: Vec<Node<'a>>,
}

/// The texts of the files beside a model that it imports, directly or not.
pub fn imported(sources: &Sources, path: &FilePath, root: Node) -> Vec<Arc<str>> {
    let namespaces = |root: Node| {
        children(root, "import")
            .filter_map(|it| it.attribute("namespace"))
            .map(str::to_owned)
            .collect_vec()
    };
    let (mut wanted, mut found) = (namespaces(root), Vec::<Arc<str>>::new());
    let Some(folder) = path.parent().filter(|_| !wanted.is_empty()) else { return found };
    let beside = sources.list(folder);
    let beside = beside.iter().filter(|it| *it != path && it.extension() == path.extension());
    let mut texts = beside.filter_map(|it| sources.read(it)).collect_vec();
    while let Some(namespace) = wanted.pop() {
        let imports_of = |text: &Arc<str>| {
            let document = text.contains(&namespace).then(|| xml::parse(text).ok())??;
            (document.root_element().attribute("namespace") == Some(&namespace))
                .then(|| namespaces(document.root_element()))
        };
        if let Some((at, more)) =
            texts.iter().enumerate().find_map(|(at, it)| Some((at, imports_of(it)?)))
        {
            found.push(texts.remove(at));
            wanted.extend(more);
        }
    }
    found
}

impl<'a> Model<'a> {
    pub fn new(source: &'a Source<'a>, roots: Vec<Node<'a>>) -> Self {
        const NAMED: [&str; 8] = [
            "decision",
            "inputData",
            "businessKnowledgeModel",
            "variable",
            "formalParameter",
            "itemComponent",
            "output",
            "import",
        ];
        let named =
            roots.iter().flat_map(|it| it.descendants()).filter(|it| NAMED.contains(&tag(*it)));
        let phrases =
            named.map(xml::name).filter(|it| !it.chars().all(is_name_part)).unique().collect();
        Self { source, roots, phrases }
    }

    pub fn root(&self) -> Node<'a> {
        self.roots[0]
    }

    /// The names that a decision or a knowledge model can use. Later ones hide earlier ones.
    pub fn names(&self, owner: Node<'a>) -> Names<'a> {
        let own = owner.document().root_element();
        let imports = children(own, "import").filter_map(|import| {
            let root = self
                .roots
                .iter()
                .find(|it| it.attribute("namespace") == import.attribute("namespace"))?;
            Some((import.attribute("name").unwrap_or_default(), *root))
        });
        let required = children(owner, "informationRequirement")
            .filter_map(|it| child(it, "requiredDecision"));
        let required =
            required.filter_map(|it| it.attribute("href")?.rsplit('#').next()).collect_vec();
        let mut names = Names::new();
        for (prefix, root) in imports.chain([("", own)]) {
            let mut add = |name: &str, meaning| {
                names.push((
                    if prefix.is_empty() { name.to_owned() } else { format!("{prefix}.{name}") },
                    meaning,
                ));
            };
            for element in root.children() {
                match (tag(element), element.attribute("id")) {
                    ("inputData", _) => add(
                        xml::name(element),
                        Meaning::Data(child(element, "variable").unwrap_or(element)),
                    ),
                    ("businessKnowledgeModel", _) => {
                        add(xml::name(element), Meaning::Function(element))
                    }
                    ("decision", Some(id)) if required.contains(&id) => {
                        // Camunda names a decision's result by its id, or by its outputs.
                        let outputs = children(element, "decisionTable")
                            .flat_map(|it| children(it, "output"))
                            .collect_vec();
                        for name in outputs.iter().filter_map(|it| it.attribute("name")) {
                            add(
                                name,
                                Meaning::Decision(element, (outputs.len() > 1).then_some(name)),
                            );
                        }
                        let variable = child(element, "variable").map(xml::name);
                        for name in [id, xml::name(element)].into_iter().chain(variable) {
                            add(name, Meaning::Decision(element, None));
                        }
                    }
                    _ => {}
                }
            }
        }
        names
    }

    /// Of an item definition, or of anything with a `typeRef`.
    pub fn declared(&self, node: Node<'a>) -> Declared<'a> {
        self.declared_within(node, MAX_REFERENCES)
    }

    fn declared_within(&self, node: Node<'a>, references: usize) -> Declared<'a> {
        let name = node
            .attribute("typeRef")
            .or_else(|| child(node, "typeRef")?.text())
            .unwrap_or_default();
        let name = name.rsplit([':', '}']).next().unwrap_or_default().trim();
        let own = node.document().root_element();
        let item = |root: Node<'a>, name: &str| {
            children(root, "itemDefinition").find(|it| xml::name(*it) == name && *it != node)
        };
        let imported = || {
            self.roots
                .iter()
                .filter(|it| **it != own)
                .find_map(|root| item(*root, name.rsplit('.').next()?))
        };
        let mut declared = match item(own, name).or_else(imported).filter(|_| references > 0) {
            Some(item) => self.declared_within(item, references - 1),
            None => Declared { ty: built_in(name), ..Declared::default() },
        };
        declared
            .allowed
            .extend(["allowedValues", "typeConstraint"].iter().filter_map(|it| child(node, it)));
        declared.fields.extend(children(node, "itemComponent"));
        match node.attribute("isCollection") {
            Some("true") => Declared {
                ty: Some(Type::list(declared.ty.unwrap_or(Type::Text))),
                ..Declared::default()
            },
            _ => declared,
        }
    }

    pub fn field(&self, of: &Declared<'a>, name: &str) -> Declared<'a> {
        of.fields
            .iter()
            .find(|it| xml::name(**it) == name)
            .map(|it| self.declared(*it))
            .unwrap_or_default()
    }
}

/// A number gets one more digit than any bound that it is compared with, so that it is as if dense.
pub const NUMBER: Type = Type::Decimal(1);

fn built_in(name: &str) -> Option<Type> {
    Some(match name.to_lowercase().as_str() {
        "string" => Type::Text,
        "boolean" => Type::Bool,
        "integer" | "long" | "int" => Type::INT,
        "number" | "double" | "decimal" | "float" => NUMBER,
        "date" => Type::Time(TimeKind::Date),
        "time" => Type::Time(TimeKind::TimeOfDay),
        "date and time" | "datetime" => Type::Time(TimeKind::DateTime),
        "days and time duration" | "daytimeduration" => Type::Time(TimeKind::Duration),
        "years and months duration" | "yearmonthduration" => Type::Time(TimeKind::Months),
        _ => return None,
    })
}
