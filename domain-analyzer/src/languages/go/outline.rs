//! What one file declares and imports.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use crate::files::Sources;
use crate::languages::{Site, SourceFile, Syntax};
use crate::model::{FilePath, Name, Span};

/// The systems and architectures that limit a file by ending its name.
const PLATFORMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl \
    netbsd openbsd plan9 solaris wasip1 windows zos 386 amd64 amd64p32 arm armbe arm64 arm64be \
    loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 \
    s390 s390x sparc sparc64 wasm";

pub struct Outline {
    pub file: Arc<SourceFile>,
    pub package: Name,
    pub imports: Vec<Import>,
    /// A method is listed as `Type.Method`.
    pub declarations: HashMap<Name, Declaration>,
    /// It is left out of some builds, in which another file may declare its names.
    pub is_conditional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub path: Name,
    /// What the file calls the package.
    pub name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declaration {
    Constant(Constant),
    /// The `var_spec`, and which of its names.
    Variable(Span, usize),
    Type(Span),
    Function(Span),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constant {
    /// The `const_spec` that gives the type and the values: its own, or the one that it repeats.
    pub spec: Span,
    pub position: usize,
    pub iota: i64,
}

impl Outline {
    pub fn of(sources: &Sources, path: &FilePath) -> Option<Arc<Self>> {
        let read = || Some(Arc::new(Self::read(SourceFile::open_as(sources, path, &super::Go)?)));
        Option::clone(&*sources.memo(path, "outline", read)?)
    }

    fn read(file: Arc<SourceFile>) -> Self {
        let (mut package, mut imports, mut header) = (Name::default(), Vec::new(), "");
        let mut declarations = HashMap::default();
        for node in top_level(file.root()) {
            match node.kind() {
                "package_clause" => {
                    package = node.children().first().map_or("", |it| it.text()).into();
                    header = &file.text[..node.span().start];
                }
                "import_declaration" => imports.extend(specs(node).into_iter().map(Import::read)),
                _ => declarations.extend(declared(node)),
            }
        }
        let constrains =
            |line: &str| line.starts_with("//go:build") || line.starts_with("// +build");
        let is_conditional = header.lines().any(constrains)
            || has_platform_suffix(&file.path)
            || imports.iter().any(|it| &*it.path == "C");
        Self { file, package, imports, declarations, is_conditional }
    }

    pub fn node(&self, span: Span) -> Syntax<'_> {
        self.file.root().covering(span)
    }
}

impl Import {
    /// Under the name that a package at this path has by convention.
    pub fn of(path: &str) -> Self {
        let is_version =
            |part: &&str| part.strip_prefix('v').is_some_and(|it| it.parse::<u8>().is_ok());
        let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
        let name = last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last);
        Self { path: path.into(), name: name.into() }
    }

    pub fn read(spec: Syntax) -> Self {
        let usual =
            Self::of(spec.field("path").map_or("", |it| it.text().trim_matches(['"', '`'])));
        Self { name: spec.field("name").map_or(usual.name, |it| it.text().into()), ..usual }
    }
}

pub fn is_test(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
}

pub fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn has_platform_suffix(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let suffix = stem.trim_end_matches("_test").rsplit_once('_');
    suffix.is_some_and(|(_, suffix)| PLATFORMS.split(' ').any(|it| it == suffix))
}

/// The declarations of a file, also those that a syntax error has swallowed.
pub fn top_level(root: Syntax) -> Vec<Syntax> {
    let unwrapped = root.children().into_iter().flat_map(|node| match node.kind() {
        "ERROR" => node.children().into_iter().filter(|it| is_function(*it)).collect(),
        _ => vec![node],
    });
    unwrapped.collect()
}

pub fn is_function(node: Syntax) -> bool {
    matches!(node.kind(), "function_declaration" | "method_declaration")
}

/// The parts of an `import`, `const`, `var` or `type` declaration.
pub fn specs(declaration: Syntax) -> Vec<Syntax> {
    let parts = declaration.children().into_iter();
    parts
        .flat_map(|it| if it.kind().ends_with("_list") { it.children() } else { vec![it] })
        .collect()
}

pub fn names_in(spec: Syntax) -> Vec<Syntax> {
    let mut names = spec.fields("name");
    names.retain(|it| it.kind() != ",");
    names
}

/// The expressions of a list under a field.
pub fn listed<'a>(parent: Syntax<'a>, field: &str) -> Vec<Syntax<'a>> {
    parent.field(field).map_or_else(Vec::new, Syntax::children)
}

/// The names that a declaration introduces.
pub fn declared(node: Syntax) -> Vec<(Name, Declaration)> {
    if is_function(node) {
        return vec![(function_name(node).into(), Declaration::Function(node.span()))];
    }
    let (mut found, mut repeated) = (Vec::new(), Span::default());
    for (iota, spec) in (0..).zip(specs(node)) {
        if spec.field("value").is_some() {
            repeated = spec.span();
        }
        for (position, name) in names_in(spec).into_iter().enumerate() {
            let declaration = match spec.kind() {
                "const_spec" => Declaration::Constant(Constant { spec: repeated, position, iota }),
                "var_spec" => Declaration::Variable(spec.span(), position),
                "type_spec" | "type_alias" => Declaration::Type(spec.span()),
                _ => continue,
            };
            found.push((name.text().into(), declaration));
        }
    }
    found
}

/// With the receiver's type, for a method.
fn function_name(function: Syntax) -> String {
    let name = function.field("name").map_or("", Syntax::text);
    match listed(function, "receiver").first().and_then(|it| it.field("type")) {
        Some(receiver) => {
            let owner = receiver.text().split('[').next().unwrap_or_default();
            format!("{}.{name}", owner.trim_matches(['*', '(', ')', ' ']))
        }
        None => name.to_owned(),
    }
}

/// Function literals are numbered within their declaration, as in Go's stack traces.
pub fn sites(file: &SourceFile) -> Vec<Site> {
    let mut sites = Vec::new();
    for node in top_level(file.root()) {
        let owners = if node.kind() == "var_declaration" { specs(node) } else { vec![node] };
        for (owner, name) in owners.into_iter().filter_map(|it| Some((it, it.field("name")?))) {
            let own = match listed(owner, "value").as_slice() {
                [only] if only.kind() == "func_literal" => Some(only.span()),
                _ => is_function(owner).then(|| owner.span()),
            };
            let (name_span, name) = (name.span(), function_name(owner));
            sites.extend(own.map(|span| Site { name: name.clone(), span, name_span }));
            let literals = function_literals(owner).into_iter().filter(|it| Some(*it) != own);
            sites.extend((1..).zip(literals).map(|(number, span)| Site {
                name: format!("{name}.func{number}"),
                span,
                name_span: Span::new(span.start, span.start + "func".len()),
            }));
        }
    }
    sites
}

fn function_literals(owner: Syntax) -> Vec<Span> {
    let mut spans = Vec::new();
    if owner.text().get(1..).is_some_and(|it| it.contains("func")) {
        owner.walk(|node| {
            spans.extend((node.kind() == "func_literal").then(|| node.span()));
            true
        });
    }
    spans
}
