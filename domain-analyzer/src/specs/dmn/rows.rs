//! The rules of a file. Those in the usual plain form are read without an XML tree.

use std::borrow::Cow;

use memchr::{memchr, memmem};

use super::xml::{self, Node, children};
use crate::model::Span;
use crate::specs::abridged::Abridged;

pub struct Row<'a> {
    pub span: Span,
    pub start_tag: Span,
    /// The inputs, and then the outputs.
    entries: Vec<Entry<'a>>,
    inputs: usize,
}

pub struct Entry<'a> {
    pub text: Cow<'a, str>,
    pub span: Span,
    pub is_feel: bool,
}

/// A file, as the XML parser gets it and what is kept from that.
pub struct Source<'a> {
    pub abridged: Abridged<'a>,
    /// Each follows a rule that the parser gets, and so finds where it belongs.
    runs: Vec<Vec<Row<'a>>>,
}

impl<'a> Row<'a> {
    pub fn inputs(&self) -> &[Entry<'a>] {
        &self.entries[..self.inputs]
    }

    pub fn outputs(&self) -> &[Entry<'a>] {
        &self.entries[self.inputs..]
    }
}

impl<'a> Source<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { abridged: Abridged::new(text, []), runs: Vec::new() }
    }

    pub fn abridging(text: &'a str) -> Self {
        let (mut runs, mut parts, mut at) = (Vec::new(), Vec::new(), 0);
        let finder = memmem::Finder::new("rule>");
        while let Some(found) = finder.find(&text.as_bytes()[at..]) {
            let before = &text[..at + found];
            at += found + "rule>".len();
            let prefix = before.rsplit_once('<').and_then(|it| it.1.strip_prefix('/'));
            let Some(prefix) = prefix.filter(|it| it.is_empty() || it.ends_with(':')) else {
                continue;
            };
            let (mut scanner, mut run) = (Scanner { text, at, prefix }, Vec::<Row>::new());
            while let Some(row) = scanner.row(run.last().map_or(0, |it| it.entries.len())) {
                run.push(row);
            }
            if let Some(end) = run.last().map(|it| it.span.end) {
                parts.push(Span::new(at, end));
                runs.push(run);
                at = end;
            }
        }
        Self { abridged: Abridged::new(text, parts), runs }
    }

    /// Where a part of the tree lies in the file.
    pub fn span(&self, part: impl Into<Span>) -> Span {
        self.abridged.span(part.into().range())
    }

    pub fn entry(&self, node: Node<'a>) -> Entry<'a> {
        let span = self.span(xml::text_span(node));
        Entry { text: xml::text(node), span, is_feel: xml::is_feel(node) }
    }

    /// A rule of the tree, and those that were left out after it.
    pub fn rows(&'a self, rule: Node<'a>) -> (Row<'a>, &'a [Row<'a>]) {
        let each = |name| children(rule, name).map(|it| self.entry(it));
        let mut entries: Vec<Entry> = each("inputEntry").collect();
        let inputs = entries.len();
        entries.extend(each("outputEntry"));
        let (span, start_tag) = (self.span(rule.range()), self.span(xml::start_tag(rule)));
        // An imported file is parsed whole.
        let is_own = std::ptr::eq(rule.document().input_text(), &*self.abridged.text);
        let cut = self.abridged.cut_at(rule.range().end).filter(|_| is_own);
        (Row { span, start_tag, entries, inputs }, cut.map_or(&[], |it| &self.runs[it.0]))
    }
}

/// It takes nothing that is not well-formed, and leaves all that is unusual to the parser.
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// `dmn:`
    prefix: &'a str,
}

impl<'a> Scanner<'a> {
    fn row(&mut self, width: usize) -> Option<Row<'a>> {
        let start_tag = self.open("rule")?;
        let mut entries = Vec::with_capacity(width);
        while self.open("inputEntry").is_some() {
            entries.push(self.entry("inputEntry")?);
        }
        let inputs = entries.len();
        while self.open("outputEntry").is_some() {
            entries.push(self.entry("outputEntry")?);
        }
        self.close("rule")?;
        Some(Row { span: Span::new(start_tag.start, self.at), start_tag, entries, inputs })
    }

    #[inline(always)]
    fn entry(&mut self, name: &str) -> Option<Entry<'a>> {
        let start = self.open("text")?.end;
        self.at += memchr(b'<', self.rest()).filter(|length| *length > 0)?;
        let span = Span::new(start, self.at);
        self.close("text")?;
        self.close(name)?;
        Some(Entry { text: unescaped(span.of(self.text))?, span, is_feel: true })
    }

    /// A start tag with at most an id. Without one it takes only blanks.
    #[inline(always)]
    fn open(&mut self, name: &str) -> Option<Span> {
        let mut rest = self.tag("<", name)?;
        if let Some(id) = rest.strip_prefix(b" id=\"") {
            let length =
                id.iter().position(|it| !it.is_ascii_alphanumeric() && !b"_-.".contains(it));
            rest = id[length?..].strip_prefix(b"\"")?;
        }
        let span = Span::new(self.at, self.text.len() - rest.strip_prefix(b">")?.len());
        self.at = span.end;
        Some(span)
    }

    #[inline(always)]
    fn close(&mut self, name: &str) -> Option<()> {
        self.at = self.text.len() - self.tag("</", name)?.strip_prefix(b">")?.len();
        Some(())
    }

    /// What follows the name of the next tag.
    #[inline(always)]
    fn tag(&mut self, bracket: &str, name: &str) -> Option<&'a [u8]> {
        self.at += self.rest().iter().take_while(|it| b" \t\r\n".contains(it)).count();
        let rest = self.rest().strip_prefix(bracket.as_bytes())?;
        let rest =
            if self.prefix.is_empty() { rest } else { rest.strip_prefix(self.prefix.as_bytes())? };
        rest.strip_prefix(name.as_bytes())
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }
}

/// `None` unless it is plain ASCII but for the usual entities. A `>` might end a comment around it.
fn unescaped(text: &str) -> Option<Cow<'_, str>> {
    let is_plain = |it: u8| (b' '..=b'~').contains(&it) && it != b'>';
    if text.bytes().all(|it| is_plain(it) && it != b'&') {
        return Some(text.trim_ascii().into());
    }
    let plain = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"");
    (text.bytes().all(is_plain) && !plain.contains('&')).then(|| plain.trim().to_owned().into())
}
