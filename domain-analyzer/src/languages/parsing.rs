//! Parses a file, and after an edit only the statement that holds it.

use std::sync::{Arc, OnceLock};

use super::footprint::footprint;
use super::{Language, Site, SourceFile, Syntax};

use crate::model::{FilePath, Span, is_short};

/// The kinds of node, in all the grammars, that are whole with any one of their children.
const SEQUENCES: &[&str] = &[
    "block",
    "class_body",
    "declaration_list",
    "module",
    "program",
    "source_file",
    "statement_block",
    "statement_list",
];

/// The one stretch in which two texts differ.
#[derive(Clone, Copy)]
struct Difference {
    old: Span,
    new_end: usize,
    /// One number has become another.
    is_numeric: bool,
}

impl SourceFile {
    pub(super) fn parse(
        path: &FilePath,
        text: &Arc<str>,
        language: &'static dyn Language,
        is_open: bool,
    ) -> Option<Self> {
        let tree = language.parse(path, text)?;
        let (path, text, functions, shape) =
            (path.clone(), text.clone(), OnceLock::new(), Arc::default());
        Some(Self { path, text, language, tree, is_open, functions, shape })
    }

    /// The next version of an open file, if its edit lies within a statement and leaves that whole.
    pub(super) fn edited(&self, text: &Arc<str>) -> Option<Self> {
        let edit = Difference::of(&self.text, text);
        let innermost =
            self.root().covering(Span::new(edit.old.start.checked_sub(1)?, edit.old.end));
        let old = innermost.outward().find(|it| is_statement(*it) && edit.is_within(it.span()))?;
        let span = edit.moved(old.span());
        let (before, after) = surroundings(old, &self.text)?;
        let alone = format!("{before}{}{after}", span.of(text));
        let parsed = self.language.parse(&self.path, &alone)?.moved_by(span.start - before.len());
        let root = Some(Syntax::root(&parsed, text)).filter(|it| !it.has_error())?;
        let around = root.covering(span).outward();
        let node = around.filter(|it| it.span() == span && it.kind() == old.kind()).last()?;
        let mut file = Self {
            path: self.path.clone(),
            text: text.clone(),
            tree: self.tree.with_replaced(old.at, &parsed, node.at),
            functions: OnceLock::new(),
            shape: Arc::default(),
            ..*self
        };
        if let Some(changed) =
            self.functions_changed(old, file.root().at_index(old.at), &file.text, edit)
        {
            let moved = |it: &Site| Site {
                name: it.name.clone(),
                span: edit.moved(it.span),
                name_span: edit.moved(it.name_span),
            };
            file.functions = Vec::from_iter(self.functions().iter().map(moved)).into();
            file.shape = Arc::new(self.shape.with_changed(changed));
        }
        Some(file)
    }

    /// The functions around an edit, if it matters only to them and to those that run them.
    fn functions_changed(
        &self,
        old: Syntax,
        new: Syntax,
        text: &str,
        edit: Difference,
    ) -> Option<Vec<usize>> {
        let sites = self.functions().iter().enumerate();
        let (changed, spans): (Vec<_>, Vec<_>) =
            sites.filter(|(_, it)| it.span.touches(edit.old)).map(|(at, it)| (at, it.span)).unzip();
        let is_alike =
            |it: &Span| edit.is_within(*it) && is_short(*it) == is_short(edit.moved(*it));
        let is_contained = !spans.is_empty()
            && spans.iter().all(is_alike)
            && !old.is_too_deep()
            && !new.is_too_deep()
            && footprint(old, &self.text) == footprint(new, text);
        is_contained.then_some(changed)
    }
}

fn is_statement(node: Syntax) -> bool {
    node.parent().is_some_and(|it| SEQUENCES.contains(&it.kind()))
        && !node.kind().ends_with("comment")
}

/// The text around a statement, without its neighbours and those of the nodes around it.
/// `None` if the file has an error, since how a parser gets past one depends on all of it.
fn surroundings(statement: Syntax, text: &str) -> Option<(String, String)> {
    // In Rust it matters whether a statement is the last of its block.
    let block = statement
        .parent()
        .filter(|it| it.kind() == "block" && statement.kind() == "expression_statement");
    let kept = block.and_then(|it| it.children().into_iter().find(|it| it.at > statement.at));
    let mut after =
        Span::new(statement.span().end, kept.unwrap_or(statement).span().end).of(text).to_owned();
    // Or else it would take the comment that ends its last neighbour's line.
    after.push('\n');
    let (mut before, mut inner) = (Vec::new(), statement.span());
    for outer in statement.outward().skip(1) {
        let items = if SEQUENCES.contains(&outer.kind()) { outer.children() } else { Vec::new() };
        let listed = items.first().zip(items.last()).map_or(inner, |(a, z)| a.span().to(z.span()));
        let whole = if outer.parent().is_some() { outer.span() } else { Span::new(0, text.len()) };
        before.push(Span::new(whole.start, listed.start).of(text));
        after += Span::new(listed.end, whole.end).of(text);
        (!outer.has_error()).then_some(())?;
        inner = whole;
    }
    Some((before.into_iter().rev().collect(), after))
}

impl Difference {
    fn of(old: &str, new: &str) -> Self {
        const BLOCK: usize = 256;
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let blocks = matching(old.chunks_exact(BLOCK), new.chunks_exact(BLOCK)) * BLOCK;
        let start = blocks + matching(old[blocks..].iter(), new[blocks..].iter());
        let (old_rest, new_rest) = (&old[start..], &new[start..]);
        let blocks = matching(old_rest.rchunks_exact(BLOCK), new_rest.rchunks_exact(BLOCK)) * BLOCK;
        let same_end = blocks
            + matching(old_rest.iter().rev().skip(blocks), new_rest.iter().rev().skip(blocks));
        let (old_end, new_end) = (old.len() - same_end, new.len() - same_end);
        let is_number = |text: &[u8]| {
            text.last().is_some_and(u8::is_ascii_digit)
                && text[start..].iter().all(u8::is_ascii_digit)
        };
        let is_numeric = is_number(&old[..old_end]) && is_number(&new[..new_end]);
        Self { old: Span::new(start, old_end), new_end, is_numeric }
    }

    /// The ends of a statement must stay as they are, since they decide those of its neighbours.
    fn is_within(self, span: Span) -> bool {
        span.start < self.old.start && self.old.end < span.end + usize::from(self.is_numeric)
    }

    /// For a span that neither starts nor ends within the difference.
    fn moved(self, span: Span) -> Span {
        let moved = |offset: usize| {
            if offset < self.old.end { offset } else { offset + self.new_end - self.old.end }
        };
        Span::new(moved(span.start), moved(span.end))
    }
}

fn matching<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::languages::language_of;

    /// Whether an edit is parsed on its own, and whether it keeps the file's functions.
    fn edit(name: &str, text: &str, old: &str, new: &str) -> (bool, bool) {
        let path = Fixture::path(name);
        let parse = |text: &Arc<str>| {
            SourceFile::parse(&path, text, language_of(&path).unwrap(), true).unwrap()
        };
        let after = text.replace(old, new).into();
        let Some(edited) = parse(&text.into()).edited(&after) else { return (false, false) };
        let (fresh, is_contained) = (parse(&after), edited.functions.get().is_some());
        assert!(edited.tree.nodes == fresh.tree.nodes, "the trees differ");
        assert_eq!(edited.functions(), fresh.functions());
        (true, is_contained)
    }

    #[test]
    fn only_an_edit_of_a_condition_is_contained() {
        let text = "class A:\n  def e(s): pass\n  def f(s, n):\n    if n < 5:\n      s.x = g(n)\n    return n > 1\ndef h(): pass\n";
        assert_eq!(edit("a.py", text, "n < 5", "n <= 50 or n is None"), (true, true));
        assert_eq!(edit("a.py", text, "> 1", "> 12"), (true, true));
        assert_eq!(edit("a.py", text, "n < 5", "T.pop() < 5"), (true, false));
        assert_eq!(edit("a.py", text, "s.x", "s.y"), (true, false));
        assert_eq!(edit("a.py", text, "n < 5", "n < (5"), (false, false));
    }

    #[test]
    fn a_comment_after_the_last_statement_stays_there() {
        let text = "def f(n):\n  if n < 5:\n    g()\n  h()  # why\n";
        assert_eq!(edit("a.py", text, "< 5", "<= 5"), (true, true));
    }

    #[test]
    fn every_grammar_parses_a_statement_alone() {
        let body = "{\n g();\n if (n < 5) { return 1; }\n return 2;\n}\n";
        for (name, text) in [
            ("A.java", format!("class A {{ int e; int f(int n) {body} void h() {{}} }}")),
            ("a.go", format!("package a\nfunc f(n int) int {body}func h() {{}}\n")),
            ("a.rs", format!("impl A {{ fn f(n: u8) -> u8 {body} }}\nfn h() {{}}")),
            ("a.ts", format!("export class A {{ e = 1; f(n: number) {body} h() {{}} }}")),
        ] {
            assert_eq!(edit(name, &text, "< 5", ">= 55"), (true, true), "{name}");
        }
    }
}
