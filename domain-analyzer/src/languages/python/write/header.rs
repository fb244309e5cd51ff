//! Where new imports go among those that a test file has.

use itertools::Itertools;

use crate::languages::python::names::{Names, modules};
use crate::languages::python::outline::first_child;
use crate::languages::{Layout, Syntax};
use crate::model::Edit;

/// The standard modules that tests mostly import. Taking another for a package only moves a line.
const STANDARD: &str = "__future__ asyncio collections contextlib copy dataclasses datetime \
    decimal enum fractions functools importlib io itertools json logging math operator os pathlib \
    pickle random re shutil string struct subprocess sys tempfile textwrap time types typing \
    unittest uuid warnings";

/// In the order in which they stand, with an empty line between them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Docstring,
    Standard,
    Package,
    SearchPath,
    Project,
    Loaded,
}

pub struct Line {
    pub group: Group,
    /// With its line end.
    pub text: String,
}

impl Group {
    /// For a module that is not of the project.
    pub fn of(module: &str) -> Self {
        let is_standard = STANDARD.split(' ').any(|it| module.split('.').next() == Some(it));
        if is_standard { Self::Standard } else { Self::Package }
    }
}

/// A whole file.
pub fn with_code(lines: &[Line], code: &str) -> String {
    format!("{}\n\n{code}", groups(lines).into_iter().map(|(_, text)| text).join("\n"))
}

/// For a file that has a statement.
pub fn edits(file: &Names, layout: &Layout, lines: &[Line]) -> Vec<Edit> {
    let (text, statements) = (&file.file.text, file.file.root().children());
    let header = statements.iter().take_while(|it| !it.kind().ends_with("_definition")).enumerate();
    let present: Vec<_> =
        header.filter_map(|(at, it)| Some((group(file, *it, at == 0)?, it.span().end))).collect();
    let edit = |(group, new): (Group, String)| {
        // The project's modules may need all that stands before them.
        let before =
            present.iter().rfind(|(other, _)| *other <= group || group >= Group::SearchPath);
        let Some((other, end)) = before else {
            let gap = if present.is_empty() && lines.last().is_some_and(|it| it.group == group) {
                "\n\n"
            } else {
                "\n"
            };
            return Edit::insert(start_of_code(text, statements[0]), layout.fit(&(new + gap)));
        };
        let gap = if *other == group { "\n" } else { "\n\n" };
        Edit::insert(line_end(text, *end), layout.fit(&format!("{gap}{}", new.trim_end())))
    };
    groups(lines).into_iter().map(edit).collect()
}

pub fn line_end(text: &str, from: usize) -> usize {
    let from = text[..from].trim_end().len();
    text[from..].find(['\r', '\n']).map_or(text.len(), |length| from + length)
}

fn groups(lines: &[Line]) -> Vec<(Group, String)> {
    let chunks = lines.chunk_by(|a, b| a.group == b.group);
    chunks.map(|chunk| (chunk[0].group, chunk.iter().map(|line| &*line.text).collect())).collect()
}

fn group(file: &Names, statement: Syntax, is_first: bool) -> Option<Group> {
    let module = match statement.kind() {
        "future_import_statement" => return Some(Group::Docstring),
        "import_from_statement" => statement.field("module_name")?,
        "import_statement" => statement.field("name").map(|it| it.field("name").unwrap_or(it))?,
        _ if is_first && first_child(statement)?.kind().ends_with("string") => {
            return Some(Group::Docstring);
        }
        _ if statement.text().contains("__name__") => return None,
        _ if statement.text().contains("import_module(") => return Some(Group::Loaded),
        _ => return statement.text().contains("sys.path").then_some(Group::SearchPath),
    };
    match modules::find(file.sources, &file.file.path, module.text()) {
        Some(_) => Some(Group::Project),
        None => Some(Group::of(module.text())),
    }
}

/// Before the first statement, and before the comments on it unless they open the file.
fn start_of_code(text: &str, first: Syntax) -> usize {
    let before = &text[..first.span().start];
    let empty_line =
        ["\n\n", "\n\r\n"].iter().filter_map(|it| Some(before.rfind(it)? + it.len())).max();
    empty_line.unwrap_or(before.len())
}
