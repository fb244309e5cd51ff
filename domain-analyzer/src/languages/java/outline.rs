//! What a file declares, read from its syntax alone.

use foldhash::HashMap;

use crate::languages::{Site, Syntax};
use crate::model::{Name, Span};

#[derive(Default)]
pub struct Outline {
    pub package: String,
    pub imports: Vec<Import>,
    /// A class comes before those in it.
    pub classes: Vec<ClassOutline>,
}

pub struct Import {
    /// Without the `.*` of a wildcard.
    pub path: String,
    pub is_static: bool,
    pub is_wildcard: bool,
    pub span: Span,
}

pub struct ClassOutline {
    /// With the classes around it: `Cart.Line`.
    pub name: Name,
    pub kind: ClassKind,
    pub span: Span,
    pub modifiers: Modifiers,
    pub outer: Option<usize>,
    /// For a local or anonymous class, the member that it is written in.
    pub host: Option<Span>,
    pub supertypes: Vec<Span>,
    pub type_parameters: Vec<TypeParameter>,
    pub fields: Vec<FieldOutline>,
    pub field_positions: HashMap<Name, usize>,
    pub methods: Vec<MethodOutline>,
    pub constants: Vec<(Name, Span)>,
    pub has_initializer_block: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    Enum,
    Record,
    Anonymous,
}

/// A field, or a component of a record.
pub struct FieldOutline {
    pub name: Name,
    pub modifiers: Modifiers,
    pub declaration: Span,
    /// The same as the declaration, for a component.
    pub declarator: Span,
}

pub struct MethodOutline {
    pub name: Name,
    pub span: Span,
    pub name_span: Span,
    pub modifiers: Modifiers,
    pub is_constructor: bool,
    pub has_body: bool,
    pub type_parameters: Vec<TypeParameter>,
}

pub struct TypeParameter {
    pub name: Name,
    pub is_bounded: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Modifiers {
    pub is_public: bool,
    pub is_private: bool,
    pub is_static: bool,
    pub is_final: bool,
    pub is_abstract: bool,
    pub is_volatile: bool,
}

impl Outline {
    pub fn of(root: Syntax) -> Self {
        let mut outline = Self::default();
        // The classes whose text has not ended yet, innermost last.
        let mut open: Vec<(usize, Vec<Span>)> = Vec::new();
        root.walk(|node| {
            match node.kind() {
                "package_declaration" => outline.package = dotted_name(node),
                "import_declaration" => outline.imports.push(Import {
                    path: dotted_name(node),
                    is_static: node.child("static").is_some(),
                    is_wildcard: node.child("asterisk").is_some(),
                    span: node.span(),
                }),
                _ => {
                    let Some((kind, body)) = class_body(node) else { return true };
                    open.retain(|(at, _)| outline.classes[*at].span.contains(node.span()));
                    let members = members(body);
                    let class = outline.class(node, kind, &members, open.last());
                    open.push((
                        outline.classes.len(),
                        members.iter().map(|it| it.span()).collect(),
                    ));
                    outline.classes.push(class);
                }
            }
            true
        });
        outline
    }

    fn class(
        &self,
        node: Syntax,
        kind: ClassKind,
        members: &[Syntax],
        around: Option<&(usize, Vec<Span>)>,
    ) -> ClassOutline {
        let outer = around.map(|(at, _)| &self.classes[*at]);
        let host = around.and_then(|(_, members)| {
            let member = members.get(members.partition_point(|it| it.end < node.span().end))?;
            (*member != node.span() || kind == ClassKind::Anonymous).then_some(*member)
        });
        let own_name = node.field("name").or(node.field("type")).map_or("", |it| it.text());
        let own_name = own_name.split('<').next().unwrap_or_default();
        let in_interface = outer.is_some_and(|it| it.kind == ClassKind::Interface);
        let mut modifiers = Modifiers::of(node);
        modifiers.is_public |= in_interface;
        modifiers.is_static |= in_interface
            || outer.is_none()
            || !matches!(kind, ClassKind::Class | ClassKind::Anonymous);
        let mut class = ClassOutline {
            name: outer.map_or(own_name.into(), |it| format!("{}.{own_name}", it.name).into()),
            kind,
            span: node.span(),
            modifiers,
            outer: around.map(|(at, _)| *at),
            host,
            supertypes: supertypes(node),
            type_parameters: type_parameters(node),
            fields: Vec::new(),
            field_positions: HashMap::default(),
            methods: Vec::new(),
            constants: Vec::new(),
            has_initializer_block: false,
        };
        for component in node.field("parameters").into_iter().flat_map(Syntax::children) {
            let modifiers = Modifiers { is_private: true, is_final: true, ..Modifiers::default() };
            class.add_field(component, component, modifiers);
        }
        members.iter().for_each(|member| class.add(*member));
        class
    }

    pub fn sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for class in &self.classes {
            sites.extend(class.methods.iter().filter(|it| it.has_body).map(|it| class.site(it)));
        }

        sites
    }

    /// Whether it imports anything whose name starts so.
    pub fn imports_from(&self, prefix: &str) -> bool {
        self.imports.iter().any(|import| import.path.starts_with(prefix))
    }

    pub fn is_test_code(&self) -> bool {
        ["org.junit", "junit.framework", "org.testng"].iter().any(|it| self.imports_from(it))
    }
}

impl ClassOutline {
    fn add(&mut self, member: Syntax) {
        let mut modifiers = Modifiers::of(member);
        let in_interface = self.kind == ClassKind::Interface;
        modifiers.is_public |= in_interface && !modifiers.is_private;
        match (member.kind(), member.field("name")) {
            ("field_declaration" | "constant_declaration", _) => {
                modifiers.is_static |= in_interface;
                modifiers.is_final |= in_interface;
                for declarator in member.fields("declarator") {
                    self.add_field(member, declarator, modifiers);
                }
            }
            ("enum_constant", Some(name)) => {
                self.constants.push((name.text().into(), member.span()));
            }
            ("block", _) => self.has_initializer_block = true,
            (kind, Some(name)) if kind == "method_declaration" || kind.contains("constructor") => {
                self.methods.push(MethodOutline {
                    name: name.text().into(),
                    span: member.span(),
                    name_span: name.span(),
                    modifiers,
                    is_constructor: kind != "method_declaration",
                    has_body: member.field("body").is_some(),
                    type_parameters: type_parameters(member),
                });
            }
            _ => {}
        }
    }

    fn add_field(&mut self, declaration: Syntax, declarator: Syntax, modifiers: Modifiers) {
        let name = Name::from(declared_name(declarator).text());
        self.field_positions.insert(name.clone(), self.fields.len());
        let (declaration, declarator) = (declaration.span(), declarator.span());
        self.fields.push(FieldOutline { name, modifiers, declaration, declarator });
    }

    pub fn site(&self, method: &MethodOutline) -> Site {
        let name = format!("{}.{}", self.name, method.name);
        Site { name, span: method.span, name_span: method.name_span }
    }

    pub fn simple_name(&self) -> &str {
        last_name(&self.name)
    }
}

impl Modifiers {
    pub fn of(declaration: Syntax) -> Self {
        let words = declaration.child("modifiers").map_or(Vec::new(), Syntax::tokens);
        let has = |word| words.iter().any(|it| it.kind() == word);
        Self {
            is_public: has("public"),
            is_private: has("private"),
            is_static: has("static"),
            is_final: has("final"),
            is_abstract: has("abstract"),
            is_volatile: has("volatile"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Annotation<'a>(Syntax<'a>);

impl<'a> Annotation<'a> {
    pub fn all(declaration: Syntax<'a>) -> Vec<Self> {
        let modifiers = declaration.child("modifiers").into_iter().flat_map(Syntax::children);
        modifiers.map(Self).collect()
    }

    /// Without its package.
    pub fn name(self) -> &'a str {
        self.0.field("name").map_or("", |name| last_name(name.text()))
    }

    pub fn span(self) -> Span {
        self.0.span()
    }

    pub fn element(self, name: &str) -> Option<Syntax<'a>> {
        self.0.field("arguments")?.children().into_iter().find_map(|it| match it.field("key") {
            Some(key) => it.field("value").filter(|_| key.text() == name),
            None => (name == "value").then_some(it),
        })
    }

    /// The items of an element that is an array, where one item may stand without braces.
    pub fn elements(self, name: &str) -> Vec<Syntax<'a>> {
        match self.element(name) {
            Some(array) if array.kind() == "element_value_array_initializer" => array.children(),
            single => single.into_iter().collect(),
        }
    }
}

/// `c` of `a.b.c`.
pub fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or_default()
}

/// The name of a variable, a parameter or a component.
pub fn declared_name(declarator: Syntax) -> Syntax {
    let declarator = declarator.child("variable_declarator").unwrap_or(declarator);
    declarator.field("name").unwrap_or(declarator)
}

pub fn arguments(call: Syntax) -> Vec<Syntax> {
    call.field("arguments").map_or(Vec::new(), Syntax::children)
}

pub fn unbracketed(mut expression: Syntax) -> Syntax {
    while expression.kind() == "parenthesized_expression"
        && let Some(inner) = expression.children().first()
    {
        expression = *inner;
    }
    expression
}

fn dotted_name(declaration: Syntax) -> String {
    let name = declaration.children().into_iter().find(|it| it.kind().ends_with("identifier"));
    name.map_or(String::new(), |it| it.text().split_whitespace().collect())
}

fn class_body(node: Syntax) -> Option<(ClassKind, Syntax)> {
    let kind = match node.kind() {
        "class_declaration" => ClassKind::Class,
        "interface_declaration" => ClassKind::Interface,
        "enum_declaration" => ClassKind::Enum,
        "record_declaration" => ClassKind::Record,
        "object_creation_expression" | "enum_constant" => {
            return Some((ClassKind::Anonymous, node.child("class_body")?));
        }
        _ => return None,
    };
    Some((kind, node.field("body")?))
}

fn members(body: Syntax) -> Vec<Syntax> {
    let flatten = |member| match Syntax::kind(member) {
        "enum_body_declarations" | "ERROR" => member.children(),
        _ => vec![member],
    };
    body.children().into_iter().flat_map(flatten).collect()
}

/// The superclass comes first.
fn supertypes(class: Syntax) -> Vec<Span> {
    let interfaces = class.field("interfaces").or(class.child("extends_interfaces"));
    let lists = class
        .field("superclass")
        .into_iter()
        .chain(interfaces.and_then(|it| it.child("type_list")));
    class
        .field("type")
        .into_iter()
        .chain(lists.flat_map(Syntax::children))
        .map(Syntax::span)
        .collect()
}

fn type_parameters(declaration: Syntax) -> Vec<TypeParameter> {
    let parameter = |it: Syntax| {
        let name = it.child("type_identifier")?.text().into();
        Some(TypeParameter { name, is_bounded: it.child("type_bound").is_some() })
    };
    let list = declaration.field("type_parameters").into_iter().flat_map(Syntax::children);
    list.filter_map(parameter).collect()
}
