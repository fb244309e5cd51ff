//! Parses a file in a language with braces so that a half-typed part does not swallow the next.
//!
//! The indentation cuts the text into parts. Those that do not parse alone are blanked out, as far
//! inside as they can be found, and what holds them is marked as having an error.

use tree_sitter::Language;

use super::{Syntax, Tree};
use crate::model::Span;

const MAX_LEVELS: usize = 5;
/// The search parses no more than so many times the file, and so many bytes.
const MAX_EFFORT: (usize, usize) = (5, 20_000);

pub fn parse(text: &str, grammar: &Language) -> Option<Tree> {
    let tree = Tree::parse(text, grammar)?;
    if tree.first_error.is_none() {
        return Some(tree);
    }
    // Odd indentation, or syntax that the grammar lacks, could have whole ones blanked out.
    let is_no_worse = |it: &Tree| functions(it, text, false) >= functions(&tree, text, true);
    Some(repaired(text, grammar, &tree).filter(is_no_worse).unwrap_or(tree))
}

fn repaired(text: &str, grammar: &Language, broken: &Tree) -> Option<Tree> {
    let effort = MAX_EFFORT.0 * text.len() + MAX_EFFORT.1;
    let mut repair =
        Repair { text, grammar, broken, bytes: text.into(), places: Vec::new(), effort };
    repair.search(Span::new(0, text.len()), ("", ""), MAX_LEVELS)?;
    let whole = Tree::parse(str::from_utf8(&repair.bytes).ok()?, grammar);
    let mut tree = whole.filter(|it| it.first_error.is_none())?;
    for place in repair.places {
        tree.mark_error(Syntax::root(&tree, text).covering(place).at);
    }
    tree.first_error = broken.first_error;
    Some(tree)
}

/// How many there are, but for those with an error if `only_whole`.
fn functions(tree: &Tree, text: &str, only_whole: bool) -> usize {
    let mut count = 0;
    Syntax::root(tree, text).walk(|node| {
        let owner = node.parent().filter(|_| node.role() == "parameters");
        count += usize::from(owner.is_some_and(|it| !(only_whole && it.has_error())));
        true
    });
    count
}

struct Repair<'a> {
    text: &'a str,
    grammar: &'a Language,
    broken: &'a Tree,
    bytes: Vec<u8>,
    /// Where the bytes were changed.
    places: Vec<Span>,
    /// The bytes that may still be parsed.
    effort: usize,
}

impl Repair<'_> {
    /// Mends the parts of some lines, which stand in a frame of headers and closing braces.
    fn search(&mut self, lines: Span, frame: (&str, &str), levels: usize) -> Option<()> {
        for part in parts(self.text, lines) {
            if !self.is_suspect(part) || self.parses(frame, part.of(self.text))? {
                continue;
            }
            // There is room to close only one block at a place.
            let may_enter =
                |it: &(_, _, Option<_>)| levels == MAX_LEVELS || levels > 1 && it.2.is_some();
            let Some((header, inside, closer)) = opened(self.text, part).filter(may_enter) else {
                self.blank_out(part);
                continue;
            };
            let before = format!("{}{}", frame.0, header.of(self.text));
            let after = format!("{}\n{}", closer.map_or("}", |it| it.of(self.text)), frame.1);
            if !self.parses((&before, &after), "")? {
                self.blank_out(part);
                continue;
            }
            self.search(inside, (&before, &after), levels - 1)?;
            if closer.is_none() {
                let last = Span::new(part.end - 1, part.end);
                self.bytes[last.start].is_ascii_whitespace().then_some(())?;
                self.bytes[last.start] = b'}';
                self.places.push(last);
            }
        }
        Some(())
    }

    /// Whether the first parse found a fault in it, or a block that does not fit its bounds.
    fn is_suspect(&self, part: Span) -> bool {
        let nodes = &self.broken.nodes;
        let first = nodes.partition_point(|it| it.span().start < part.start);
        let root = Syntax::root(self.broken, self.text);
        let inside = (first..nodes.len()).map(|at| root.at_index(at));
        let ends_early = |outer: Span| outer.start < part.start && outer.end <= part.end;
        inside.take_while(|it| it.span().start < part.end).any(|it| {
            it.has_error()
                || it.span().end > part.end
                || it.parent().is_some_and(|it| it.kind() == "ERROR" || ends_early(it.span()))
        })
    }

    /// `None` once the effort is used up.
    fn parses(&mut self, (before, after): (&str, &str), part: &str) -> Option<bool> {
        let text = format!("{before}{part}\n{after}");
        self.effort = self.effort.checked_sub(text.len())?;
        Some(Tree::parse(&text, self.grammar)?.first_error.is_none())
    }

    fn blank_out(&mut self, part: Span) {
        let bytes = self.bytes[part.range()].iter_mut();
        bytes.filter(|it| !it.is_ascii_whitespace()).for_each(|it| *it = b' ');
        self.places.push(part);
    }
}

/// Each with its line end.
fn lines_of(text: &str, span: Span) -> impl Iterator<Item = Span> {
    span.of(text).split_inclusive('\n').scan(span.start, |start, line| {
        *start += line.len();
        Some(Span::new(*start - line.len(), *start))
    })
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A part starts as far left as the first, after a blank line or one that ends a statement.
fn parts(text: &str, lines: Span) -> Vec<Span> {
    let (mut parts, mut margin, mut may_start) = (Vec::<Span>::new(), None, true);
    for span in lines_of(text, lines) {
        let (line, code) = (span.of(text), span.of(text).trim());
        if code.is_empty() {
            may_start = true;
            continue;
        }
        let is_at_margin = indentation(line) <= *margin.get_or_insert(indentation(line));
        let starts = may_start && is_at_margin && !code.starts_with(['{', '}', ')', ']']);
        match parts.last_mut().filter(|_| !starts) {
            Some(part) => part.end = span.end,
            None => parts.push(span),
        }
        may_start = !is_at_margin || code.ends_with(['}', ';']);
    }
    parts
}

/// A part's lines up to its first opening brace, those after it, and its closing line if it has one.
fn opened(text: &str, part: Span) -> Option<(Span, Span, Option<Span>)> {
    let opens = |line: &&str| line.ends_with('{') && !line.starts_with(['*', '/']);
    let opener = lines_of(text, part).find(|it| opens(&it.of(text).trim()))?;
    let closes = |line: &str| {
        line.trim_start().starts_with('}') && indentation(line) <= indentation(part.of(text))
    };
    let closer = lines_of(text, part).last().filter(|it| *it != opener && closes(it.of(text)));
    let inside = Span::new(opener.end, closer.map_or(part.end, |it| it.start));
    Some((Span::new(part.start, opener.end), inside, closer))
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    const BODY: &str = "  if (x > 5) {\n    return 1;\n  } else if (x > 9) {\n    return 2;\n  }
  g(x, \"a\");\n  return 3;\n}\n";

    #[test]
    fn the_functions_around_a_half_typed_one_keep_their_findings() {
        for (name, start, header, end) in [
            ("a.rs", "", "fn NAME(x: i32) -> i32", ""),
            ("a.rs", "impl A {\n", "fn NAME(x: i32) -> i32", "}\n"),
            ("a.go", "package a\n\n", "func NAME(x int) int", ""),
            ("a.ts", "", "export function NAME(x: number)", ""),
            ("a.ts", "class A {\n", "NAME(x: number)", "}\n"),
            ("A.java", "class A {\n", "int NAME(int x)", "}\n"),
        ] {
            let function = |name: &str| {
                let text = format!("{} {{\n{BODY}", header.replace("NAME", name));
                let margin = if end.is_empty() { "" } else { "  " };
                text.lines().map(|line| format!("{margin}{line}\n")).collect::<String>()
            };
            let (first, typed, last) = (function("a"), function("b"), function("c"));
            for cut in 3..typed.len() {
                let rest = &typed[cut + typed[cut..].find('\n').unwrap()..];
                for rest in [rest, "\n"] {
                    let text = format!("{start}{first}\n{}{rest}\n{last}{end}", &typed[..cut]);
                    let findings = Fixture::new(&format!("//- {name}\n{text}")).findings();
                    assert!(findings.len() >= 2, "{text}");
                }
            }
        }
    }
}
