//! Help with typing a spec.

mod completion;
mod format;
mod machines;

use foldhash::HashMap;
use itertools::Itertools;

pub use self::format::{format, lay_out_row};
use super::ast::{self, RESERVED, STATEMENTS};
use super::lexer::{self, Kind};
use super::problems::excerpt;
use super::{Analysis, Fence, edited};
use crate::model::{Edit, Span};
use crate::specs::{Completion, Editing, Occurrences, Symbol, TokenKind};

impl Editing for Fence {
    fn completions(&self, text: &str, offset: usize) -> Vec<Completion> {
        completion::at(text, offset)
    }

    fn occurrences(&self, text: &str, offset: usize) -> Option<Occurrences> {
        Analysis::of(text).index.occurrences(offset)
    }

    fn rename(&self, text: &str, offset: usize, name: &str) -> Result<Vec<Edit>, String> {
        let before = Analysis::of(text);
        let found = before.index.occurrences(offset).ok_or("There is no name here to change")?;
        if RESERVED.contains(&name) || STATEMENTS.contains(&name) || name == "spec" {
            return Err(format!("`{name}` is a keyword"));
        } else if !lexer::is_word(name) {
            return Err(format!("{} is not a name: use letters, digits and `_`", excerpt(name)));
        }
        let spans = found.uses.iter().chain([&found.definition]).copied().sorted().collect_vec();
        if is_in_broken_line(text, &before, found.definition, &spans) {
            return Err("A line that cannot be read holds this name. Mend it first".into());
        }
        let mut edits = spans.iter().map(|span| Edit::replace(*span, name)).collect_vec();
        edits.extend(keep_function(&before, found.definition));
        let after = Analysis::of(&edited(text, &edits));
        if after.reading.findings.len() > before.reading.findings.len()
            || after.index.shape() != before.index.shape()
        {
            return Err(format!("`{name}` already has a meaning in this spec"));
        }
        Ok(edits)
    }

    fn symbols(&self, text: &str) -> Vec<Symbol> {
        let analysis = Analysis::of(text);
        let declarations = analysis.index.declarations.iter();
        let types =
            declarations.filter_map(|it| Some((it.span, it.ty.as_ref()?.to_string()))).collect();
        let specs = std::iter::zip(&analysis.parsed.specs, &analysis.reading.subjects);
        let symbol = |(spec, subject)| {
            let mut symbol = outline(text, spec, &types);
            symbol.children.extend(machines::outline(subject));
            symbol
        };
        specs.map(symbol).collect()
    }

    fn tokens(&self, text: &str) -> Vec<(Span, TokenKind)> {
        let analysis = Analysis::of(text);
        let index = &analysis.index;
        let declared: HashMap<Span, TokenKind> =
            index.declarations.iter().map(|it| (it.span, it.kind)).collect();
        let used = index.uses.iter().filter_map(|(span, of)| Some((*span, *declared.get(of)?)));
        let marked = analysis.parsed.marks.iter().chain(&index.marks).copied();
        let mut kinds = HashMap::default();
        for (span, kind) in marked.chain(used).chain(declared.clone()) {
            kinds.extend(analysis.tokens_in(span).iter().map(|token| (token.span, kind)));
        }
        let tokens = analysis.parsed.tokens.iter().filter_map(|token| {
            let kind = match token.kind {
                Kind::Comment => TokenKind::Comment,
                _ if kinds.contains_key(&token.span) => kinds[&token.span],
                Kind::Literal => TokenKind::Number,
                Kind::Text | Kind::Unclosed => TokenKind::Text,
                Kind::Symbol(".." | "-" | "!" | "?") => TokenKind::Operator,
                Kind::Word if RESERVED.contains(&token.span.of(text)) => TokenKind::Keyword,
                _ => return None,
            };
            (token.kind != Kind::Symbol("{")).then_some((token.span, kind))
        });
        tokens.collect()
    }

    fn format(&self, text: &str) -> String {
        format(text)
    }
}

/// Whether a word that looks like the name was not understood, and so would be left behind.
fn is_in_broken_line(text: &str, analysis: &Analysis, definition: Span, known: &[Span]) -> bool {
    let Some(spec) = analysis.parsed.specs.iter().find(|spec| spec.span.contains(definition))
    else {
        return false;
    };
    let index = &analysis.index;
    let is_understood = |span: Span| {
        let marked = analysis.parsed.marks.iter().chain(&index.marks).map(|(span, _)| *span);
        let named =
            index.declarations.iter().map(|it| it.span).chain(index.uses.iter().map(|it| it.0));
        known.binary_search(&span).is_ok() || marked.chain(named).any(|it| it.contains(span))
    };
    let mut namesakes =
        analysis.tokens_in(spec.span).iter().filter(|it| it.span.of(text) == definition.of(text));
    analysis.reading.findings.iter().any(|finding| spec.span.contains(finding.span))
        && namesakes.any(|token| !is_understood(token.span))
}

/// A spec that is `for` a file alone is for the function of its own name.
fn keep_function(analysis: &Analysis, renamed: Span) -> Option<Edit> {
    let binding =
        analysis.parsed.specs.iter().find(|spec| spec.name.span == renamed)?.binding.as_ref()?;
    binding.implied.then(|| Edit::insert(binding.span.end, format!("::{}", binding.function)))
}

fn outline(text: &str, spec: &ast::Spec, types: &HashMap<Span, String>) -> Symbol {
    let symbol = |word: &ast::Word, kind, span: Span, children| Symbol {
        name: if word.name.trim().is_empty() {
            word.span.of(text).to_owned()
        } else {
            word.name.to_string()
        },
        kind,
        detail: types.get(&word.span).cloned(),
        span: span.to(word.span),
        name_span: word.span,
        children,
    };
    let classes = |partition: &ast::Partition| {
        let classes = partition.classes.iter().map(|class| Symbol {
            detail: class.test.as_ref().map(|test| test.span.of(text).split_whitespace().join(" ")),
            ..symbol(&class.name, TokenKind::Class, class.span, Vec::new())
        });
        classes.collect_vec()
    };
    let mut children = Vec::new();
    for input in &spec.inputs {
        let own = spec.partitions.iter().filter(|it| it.name.span == input.name.span);
        children.push(symbol(
            &input.name,
            TokenKind::Input,
            input.span,
            own.flat_map(classes).collect(),
        ));
    }
    children.extend(
        spec.lets.iter().map(|it| symbol(&it.name, TokenKind::Variable, it.span, Vec::new())),
    );
    let named = spec.partitions.iter().filter(|partition| partition.named).unique_by(|it| it.span);
    children.extend(named.map(|it| symbol(&it.name, TokenKind::Partition, it.span, classes(it))));
    children.extend(spec.tables.iter().map(|table| {
        let head = ast::Word { name: "table".into(), span: table.head, quoted: false };
        let detail =
            (!table.outputs.is_empty()).then(|| format!("-> {}", table.outputs.join(", ")));
        Symbol {
            detail,
            ..symbol(
                table.name.as_ref().unwrap_or(&head),
                TokenKind::Partition,
                table.span,
                Vec::new(),
            )
        }
    }));
    children.sort_by_key(|child| child.name_span);
    Symbol {
        detail: spec.binding.as_ref().map(|binding| format!("for {}", binding.function)),
        ..symbol(&spec.name, TokenKind::Spec, spec.span, children)
    }
}
