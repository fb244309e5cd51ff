//! What a module changes after defining it, and so is no constant.

use foldhash::{HashMap, HashSet};

use crate::languages::Syntax;
use crate::languages::python::outline::{Arguments, first_child};
use crate::model::Name;

const READING_METHODS: &[&str] = &[
    "get",
    "items",
    "keys",
    "values",
    "index",
    "count",
    "copy",
    "union",
    "intersection",
    "difference",
    "issubset",
    "issuperset",
    "isdisjoint",
];

/// By the last part of a name, so `a.TABLE[0] = 1` counts against every `TABLE`.
#[derive(Default)]
pub struct Changes {
    /// Assigned as an attribute of something.
    pub attributes: HashSet<Name>,
    /// May have its contents changed.
    pub containers: HashSet<Name>,
    /// How many classes assign it in their bodies.
    pub class_attributes: HashMap<Name, usize>,
}

impl Changes {
    pub fn of(module: Syntax) -> Self {
        let mut changes = Self::default();
        module.walk(|node| {
            changes.visit(node);
            !matches!(node.kind(), "string" | "parameters")
        });
        changes
    }

    fn visit(&mut self, node: Syntax) {
        match node.kind() {
            "assignment" | "augmented_assignment" => {
                self.target(node.field("left"));
                // An alias may be changed in its place.
                self.container(node.field("right").filter(|it| it.kind() != "subscript"));
            }
            "delete_statement" => self.target(first_child(node)),
            "call" => {
                let method = node.field("function").filter(|it| it.kind() == "attribute");
                let name = method.and_then(|it| it.field("attribute"));
                if name.is_some_and(|name| !READING_METHODS.contains(&name.text())) {
                    self.container(method.and_then(|it| it.field("object")));
                }
            }
            // A call whose result is dropped is there for what it does to its arguments.
            "expression_statement" => {
                let call = first_child(node).filter(|it| it.kind() == "call");
                for argument in call.map(Arguments::of).unwrap_or_default().positional {
                    self.container(Some(argument));
                }
            }
            "class_definition" => {
                let statements = node.field("body").into_iter().flat_map(Syntax::children);
                for name in statements.filter_map(|it| first_child(it)?.field("left")) {
                    *self.class_attributes.entry(name.text().into()).or_default() += 1;
                }
            }
            _ => {}
        }
    }

    fn target(&mut self, target: Option<Syntax>) {
        let Some(target) = target else { return };
        target.walk(|node| {
            if let Some(attribute) = node.field("attribute") {
                self.attributes.insert(attribute.text().into());
            }
            let whole = node.field("object").or_else(|| node.field("value"));
            self.container(whole);
            whole.is_none()
        });
    }

    fn container(&mut self, mut part: Option<Syntax>) {
        while let Some(subscript) = part.filter(|it| it.kind() == "subscript") {
            part = subscript.field("value");
        }
        let name = part.map(|it| it.field("attribute").unwrap_or(it));
        self.containers
            .extend(name.filter(|it| it.kind() == "identifier").map(|it| it.text().into()));
    }
}
