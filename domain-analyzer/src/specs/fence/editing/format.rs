//! The formatter. It changes blanks only, and breaks a line only around the rows of a table.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::model::Span;
use crate::specs::TokenKind;
use crate::specs::fence::ast::{LetKind, Output, Partition, Table, Word};
use crate::specs::fence::lexer::{self, Kind, Token};
use crate::specs::fence::machine_ast::{Arrow, Reply};
use crate::specs::fence::parser::{self, Parsed};
use crate::specs::lines::{is_line_end, line_end};

const INDENT: &str = "  ";
/// A wider cell or class name stands out of line, so that it does not push all others aside.
const MAX_COLUMN: usize = 100;

/// A file that does not parse is left as it is, since its layout may be all that shows the fault.
pub fn format(text: &str) -> String {
    let parsed = parser::parse(text, lexer::Rules::Spelled);
    if !parsed.findings.is_empty() || parsed.tokens.is_empty() {
        return text.to_owned();
    }
    let operators = parsed.marks.iter().filter(|(_, kind)| *kind == TokenKind::Operator);
    let mut layout = Layout {
        text,
        parsed: &parsed,
        operators: operators.map(|(span, _)| span.start).collect(),
        gaps: HashMap::default(),
        pieces: HashMap::default(),
    };
    for spec in &parsed.specs {
        spec.partitions.iter().for_each(|partition| layout.align_classes(partition));
        spec.tables.iter().for_each(|table| layout.align_table(table));
        let blocks = spec.machine.iter().flat_map(|machine| &machine.blocks);
        blocks.for_each(|block| layout.align_arrows(&block.arrows));
        for kind in [LetKind::Cause, LetKind::Effect] {
            let alike = spec.lets.iter().filter(|it| it.kind == kind);
            let heads = alike.filter_map(|it| Some(it.span.start..it.colon?.end)).map_into();
            let heads =
                heads.filter(|it| layout.tokens(*it).first().is_some_and(|it| it.starts_line));
            layout.align(heads.collect());
        }
    }
    layout.lines()
}

pub fn lay_out_row(cells: &[String], widths: &[usize], separator: bool) -> String {
    let cells = cells.iter().enumerate().map(|(at, cell)| {
        let width = widths.get(at).copied().unwrap_or(1);
        let edge = |has_colon| if has_colon { ':' } else { '-' };
        match separator {
            true => format!(
                "{}{}{}",
                edge(cell.starts_with(':')),
                "-".repeat(width),
                edge(cell.ends_with(':'))
            ),
            false => format!(" {cell}{} ", " ".repeat(width.saturating_sub(cell.width()))),
        }
    });
    format!("|{}|", cells.format("|"))
}

/// All keys are the offsets of tokens.
struct Layout<'a> {
    text: &'a str,
    parsed: &'a Parsed,
    operators: HashSet<usize>,
    /// The spaces before a token that is aligned.
    gaps: HashMap<usize, usize>,
    pieces: HashMap<usize, Piece>,
}

/// Tokens that are written as one.
struct Piece {
    end: usize,
    text: String,
    is_row: bool,
}

impl Layout<'_> {
    fn tokens(&self, span: Span) -> &[Token] {
        lexer::tokens_in(&self.parsed.tokens, span)
    }

    fn align_classes(&mut self, partition: &Partition) {
        for class in &partition.classes {
            if let Some(Output::Words { span, .. }) = class.outcome {
                let text = span.of(self.text).to_owned();
                self.pieces.insert(span.start, Piece { end: span.end, text, is_row: false });
            }
        }
        let leading = partition
            .classes
            .iter()
            .filter(|it| self.tokens(it.span).first().is_some_and(|it| it.starts_line));
        let leading = leading.collect_vec();
        self.align(
            leading
                .iter()
                .filter_map(|class| Some(class.span.start..class.colon?.end))
                .map_into()
                .collect(),
        );
        self.align(
            leading
                .iter()
                .filter(|class| class.outcome.is_some())
                .map(|class| class.span)
                .collect(),
        );
    }

    /// Lines up `->` and `on` in each run of transitions that no empty line or statement breaks.
    fn align_arrows(&mut self, arrows: &[Arrow]) {
        let are_neighbours = |a: &Arrow, b: &Arrow| {
            let between = Span::new(a.span.end, b.span.start);
            let lines = between.of(self.text).split(is_line_end).count();
            let pairs = between.of(self.text).matches("\r\n").count();
            let tokens = self.tokens(between);
            tokens.iter().all(|it| it.kind == Kind::Comment)
                && lines - pairs == 2 + tokens.iter().filter(|it| it.starts_line).count()
        };
        for run in arrows.chunk_by(are_neighbours).collect_vec() {
            let (mut sources, mut targets) = (Vec::new(), Vec::new());
            for arrow in run {
                let leads = self.tokens(arrow.span).first().is_some_and(|it| it.starts_line);
                if let (true, Reply::Go(Some(target))) = (leads, &arrow.reply) {
                    let head = |last: &Word| Span::new(arrow.span.start, last.span.end);
                    sources.extend(arrow.sources.last().map(head));
                    targets.extend((!arrow.events.is_empty()).then(|| head(target)));
                }
            }
            self.align(sources);
            self.align(targets);
        }
    }

    /// Brings what follows each of these starts of lines to one column.
    fn align(&mut self, starts: Vec<Span>) {
        let measured = starts.into_iter().filter(|span| !span.of(self.text).contains(is_line_end));
        let measured = measured.filter_map(|span| {
            let next = self.tokens(Span::new(span.end, self.text.len())).first()?;
            Some((next.span.start, self.joined(span).width())).filter(|it| it.1 <= MAX_COLUMN)
        });
        let measured = measured.collect_vec();
        let column = measured.iter().map(|(_, width)| width + 1).max().unwrap_or(0);
        self.gaps.extend(measured.into_iter().map(|(next, width)| (next, column - width)));
    }

    fn align_table(&mut self, table: &Table) {
        // An output may be plain words, in which every space counts.
        let cell = |(at, span): (usize, &Span)| match span.of(self.text) {
            _ if at < table.columns.len() => self.joined(*span),
            text => text
                .strip_prefix("->")
                .map_or(text.to_owned(), |name| format!("-> {}", name.trim()).trim().to_owned()),
        };
        let rows = table.rows.iter().map(|row| match row.separator {
            true => row.cells.iter().map(|span| span.of(self.text).to_owned()).collect_vec(),
            false => row.cells.iter().enumerate().map(cell).collect_vec(),
        });
        let rows = table.rows.iter().zip(rows).collect_vec();
        let mut widths = vec![1; table.columns.len() + table.outputs.len()];
        for (_, cells) in rows.iter().filter(|(row, _)| !row.separator) {
            for (width, cell) in
                widths.iter_mut().zip(cells).filter(|(_, cell)| cell.width() <= MAX_COLUMN)
            {
                *width = cell.width().max(*width);
            }
        }
        for (row, cells) in rows {
            let text = lay_out_row(&cells, &widths, row.separator);
            self.pieces.insert(row.span.start, Piece { end: row.span.end, text, is_row: true });
        }
    }

    /// The tokens of a span on one line.
    fn joined(&self, span: Span) -> String {
        let tokens = self.tokens(span);
        let first = tokens.first().map(|token| token.span.of(self.text).to_owned());
        let rest = tokens.iter().tuple_windows().map(|(before, token)| {
            // Once a row has its first bar, `||` would be an empty cell.
            let text =
                if token.kind == Kind::Symbol("||") { "or" } else { token.span.of(self.text) };
            format!("{}{text}", " ".repeat(self.gap(before, token)))
        });
        first.into_iter().chain(rest).collect()
    }

    fn gap(&self, before: &Token, token: &Token) -> usize {
        let written = Span::new(before.span.end, token.span.start).of(self.text).chars().count();
        let is_operator = |it: &Token| self.operators.contains(&it.span.start);
        match (before.kind, token.kind) {
            (_, Kind::Comment) => written.max(1),
            _ if self.gaps.contains_key(&token.span.start) => self.gaps[&token.span.start],
            (_, Kind::Symbol("," | ":" | ";")) | (Kind::Symbol("("), _) => 0,
            (Kind::Symbol("," | ":" | ";"), _) => 1,
            _ if is_operator(before) || is_operator(token) => 1,
            _ => written.min(1),
        }
    }

    fn lines(&self) -> String {
        let newline = line_end(self.text);
        let mut out = String::from(if self.text.starts_with('\u{feff}') { "\u{feff}" } else { "" });
        let (mut depth, mut written, mut after_row) = (0usize, 0, false);
        let mut before: Option<&Token> = None;
        for token in &self.parsed.tokens {
            let previous = before.replace(token);
            if token.span.start < written {
                continue;
            }
            let piece = self.pieces.get(&token.span.start);
            let is_row = piece.is_some_and(|piece| piece.is_row);
            depth = depth.saturating_sub(usize::from(token.kind == Kind::Symbol("}") && !is_row));
            match previous {
                None => {}
                Some(_)
                    if token.starts_line
                        || is_row
                        || (after_row && token.kind != Kind::Comment) =>
                {
                    let blanks =
                        Span::new(written, token.span.start).of(self.text).replace("\r\n", "\n");
                    out += &newline.repeat(blanks.matches(is_line_end).count().clamp(1, 2));
                    out += &INDENT.repeat(depth + usize::from(!is_row && self.continues(token)));
                }
                Some(previous) => out += &" ".repeat(self.gap(previous, token)),
            }
            out += piece.map_or(token.span.of(self.text), |piece| &piece.text);
            depth += usize::from(token.kind == Kind::Symbol("{") && !is_row);
            (written, after_row) = (piece.map_or(token.span.end, |piece| piece.end), is_row);
        }
        out + newline
    }

    /// Whether a line that starts with this token goes on with the statement or class before it.
    fn continues(&self, token: &Token) -> bool {
        !matches!(token.kind, Kind::Comment | Kind::Symbol("{" | "}" | ")"))
            && self.parsed.starts.binary_search(&token.span.start).is_err()
    }
}
