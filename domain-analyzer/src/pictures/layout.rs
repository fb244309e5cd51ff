//! What text and SVG share: places and widths in columns of fixed-width type, and symbols.

use std::ops::Range;

use itertools::Itertools;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::line::{Bar, End, Line, Mark, Row};
use super::map::{Content, Map};
use super::scheme::Kind;
use crate::suite::Status;

const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789@&";
const MAX_NAME: usize = 24;
const MAX_LABEL: usize = 22;
/// The least and the greatest distance between ticks.
const PITCH: (usize, usize) = (4, 12);

/// A line within a width. One that is too long goes on in further strips.
pub struct Layout<'a> {
    pub line: &'a Line,
    /// The column at which the names end and the bars start.
    pub margin: usize,
    pitch: usize,
    /// 2 if the labels take turns on two rows.
    pub label_rows: usize,
    per_strip: usize,
}

pub struct Strip<'a> {
    layout: &'a Layout<'a>,
    pub ticks: Range<usize>,
}

/// The part of a bar in one strip, in columns. An end that lies in another strip is `None`.
pub struct Stroke<'a> {
    pub bar: &'a Bar,
    pub from: (usize, Option<End>),
    pub to: (usize, Option<End>),
}

impl<'a> Layout<'a> {
    pub fn new(line: &'a Line, width: usize) -> Self {
        let names = line.rows.iter().map(|row| fitted(&row.name, MAX_NAME).width());
        let margin = names.fold("edges".len(), usize::max) + 2;
        let labels = line.ticks.iter().map(|tick| fitted(&tick.label, MAX_LABEL).width());
        let label = labels.max().unwrap_or(0) + 1;
        let (count, room) = (line.ticks.len(), width - margin - 1);
        let even = |pitch: usize| pitch.max(PITCH.0).next_multiple_of(2);
        let label_rows = if count * even(label) <= room { 1 } else { 2 };
        let least = even(label.div_ceil(label_rows));
        // The last label may stick out by what it is wider than the pitch.
        let room = room - label.saturating_sub(least) / 2;
        let per_strip = count.div_ceil(count.div_ceil((room / least).max(1)));
        let pitch = (room / per_strip / 2 * 2).min(PITCH.1).max(least);
        let label_rows = if pitch >= label { 1 } else { label_rows };
        let margin = margin.max(label / 2);
        Self { line, margin, pitch, label_rows, per_strip }
    }

    pub fn strips(&'a self) -> impl Iterator<Item = Strip<'a>> {
        let count = self.line.ticks.len();
        let starts = (0..count).step_by(self.per_strip);
        starts.map(move |at| Strip { layout: self, ticks: at..count.min(at + self.per_strip) })
    }

    /// A name that is cut short starts with its letter in the key.
    pub fn name(&self, row: &Row) -> String {
        match self.lettered().find(|(_, name)| *name == row.name) {
            Some((letter, name)) => fitted(&format!("{letter} {name}"), MAX_NAME),
            None => fitted(&row.name, MAX_NAME),
        }
    }

    fn lettered(&self) -> impl Iterator<Item = (char, &'a str)> {
        let names = self.line.rows.iter().map(|row| row.name.as_str());
        LETTERS.chars().zip(names.filter(|name| name.width() > MAX_NAME))
    }

    pub fn label(&self, tick: usize) -> String {
        fitted(&self.line.ticks[tick].label, MAX_LABEL)
    }

    /// The symbols and letters that the line uses, with their meanings.
    pub fn key(&self) -> Vec<(char, &'a str)> {
        let marks = self.line.ticks.iter().filter_map(|tick| tick.edge.as_ref());
        let marks = marks.sorted_by_key(|mark| (mark.status, mark.is_partly_tested)).rev();
        let partial = self.line.has_partial_bars().then_some(('╌', "for some inputs only"));
        marks.map(|mark| mark.symbol()).unique().chain(partial).chain(self.lettered()).collect()
    }
}

/// How the end of a bar is drawn. Where ends meet, the last of these shows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cap {
    Left,
    Right,
    Open,
    /// Some of the inputs with this value belong.
    Half,
    Closed,
}

/// The one cap that shows in each column where a bar ends.
pub fn caps<'a>(strokes: &[Stroke<'a>]) -> Vec<(usize, Cap, &'a Bar)> {
    let ends =
        strokes.iter().flat_map(|it| [(it.from, Cap::Left, it.bar), (it.to, Cap::Right, it.bar)]);
    let caps = ends.filter_map(|((column, end), arrow, bar)| {
        let cap = match end? {
            End::Endless => arrow,
            End::Open => Cap::Open,
            End::Closed if bar.is_partial => Cap::Half,
            End::Closed => Cap::Closed,
        };
        Some((column, cap, bar))
    });
    caps.sorted_by_key(|(_, cap, _)| *cap).rev().unique_by(|(column, ..)| *column).collect()
}

impl<'a> Strip<'a> {
    fn column(&self, place: usize) -> usize {
        self.layout.margin + (place - 2 * self.ticks.start) * self.layout.pitch / 2
    }

    pub fn tick(&self, tick: usize) -> usize {
        self.column(2 * tick + 1)
    }

    pub fn right(&self) -> usize {
        self.column(2 * self.ticks.end)
    }

    /// The columns of the number line, without the values that are no numbers.
    pub fn axis(&self) -> Option<(usize, usize)> {
        let last = self.layout.line.last_number.filter(|last| *last > 2 * self.ticks.start)?;
        Some((self.layout.margin, self.column(last).min(self.right())))
    }

    pub fn has_edges(&self) -> bool {
        self.layout.line.ticks[self.ticks.clone()].iter().any(|tick| tick.edge.is_some())
    }

    /// The rows that have something here. One that is empty all along shows in the last strip.
    pub fn rows(&self) -> impl Iterator<Item = (&'a Row, Vec<Stroke<'a>>)> {
        let (first, last) = (2 * self.ticks.start, 2 * self.ticks.end);
        let end = move |(place, end): (usize, End)| {
            let inside = place.clamp(first, last);
            (self.column(inside), (inside == place).then_some(end))
        };
        let stroke = move |bar: &'a Bar| {
            (bar.from.0 < last && bar.to.0 > first).then(|| Stroke {
                bar,
                from: end(bar.from),
                to: end(bar.to),
            })
        };
        let line = self.layout.line;
        let rows = line
            .rows
            .iter()
            .map(move |row| (row, row.bars.iter().filter_map(stroke).collect_vec()));
        let is_last = self.ticks.end == line.ticks.len();
        rows.filter(move |(row, strokes)| !strokes.is_empty() || (is_last && row.bars.is_empty()))
    }
}

pub const NO_VALUES: &str = "(no values)";

impl Mark {
    pub fn symbol(&self) -> (char, &'static str) {
        match self.status {
            None => ('▲', "edge"),
            _ if self.is_partly_tested => ('±', "partly tested"),
            Some(Status::Tested) => ('✓', "tested"),
            Some(Status::Todo) => ('…', "to do"),
            Some(Status::Perhaps) => ('?', "not known"),
            Some(Status::Untested) => ('✗', "untested"),
        }
    }
}

impl Map {
    /// A cell's name, and the one character that stands for it where there is no room.
    pub fn naming(&self, content: Content) -> (&str, char) {
        match content {
            Content::Impossible => ("cannot occur", '·'),
            Content::Open => ("depends on more", '?'),
            Content::Region(at) => match self.regions[at].kind {
                Kind::Gap => ("gap", '!'),
                Kind::Overlap => ("overlap", '#'),
                _ => (&self.regions[at].name, LETTERS.chars().nth(at).unwrap_or('*')),
            },
        }
    }

    /// One content for each character that the cells use.
    pub fn contents(&self) -> Vec<Content> {
        let rest = [Content::Impossible, Content::Open].into_iter();
        let rest = rest.filter(|content| self.has(|cell| cell.content == *content));
        let all = (0..self.regions.len()).map(Content::Region).chain(rest);
        all.unique_by(|content| self.naming(*content).1).collect()
    }
}

/// On one line, and cut short with an ellipsis if it is wider.
pub fn fitted(text: &str, width: usize) -> String {
    let text = text.replace(|it: char| it.is_control() || it.is_whitespace(), " ");
    if text.width() <= width {
        return text;
    }
    let mut used = 0;
    let fits = |it: &char| {
        used += it.width().unwrap_or(0);
        used < width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
