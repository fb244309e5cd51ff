//! Pictures as SVG. Shapes, hatching and words carry the meaning, and colour only repeats it.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::html::{Locate, escaped_html};
use super::layout::{Cap, Layout, NO_VALUES, Strip, Stroke, caps, fitted};
use super::line::Line;
use super::map::{Content, Map, Point, Spot};
use super::scheme::Kind;
use crate::model::Span;
use crate::suite::Status;

/// The width of a character, rounded up, and the height of a row, in pixels.
pub const COLUMN: usize = 8;
pub const ROW: usize = 22;
/// In columns.
const WIDTH: usize = 78;
const MAX_LABEL: usize = 22;
/// The least width and height of a map's cell, in pixels.
const CELL: usize = 26;

pub struct Canvas<'a> {
    pub body: String,
    pub locate: Locate<'a>,
}

/// Left, top, width and height.
type Rectangle = [usize; 4];

impl Canvas<'_> {
    pub fn text(&mut self, class: &str, (x, y): (usize, usize), text: &str) {
        self.body +=
            &format!(r#"<text class="{class}" x="{x}" y="{y}">{}</text>"#, escaped_html(text));
    }

    pub fn path(&mut self, class: &str, steps: &str) {
        self.body += &format!(r#"<path class="{class}" d="{steps}"/>"#);
    }

    pub fn rectangle(&mut self, class: &str, [x, y, width, height]: Rectangle) {
        self.path(class, &format!("M{x} {y}h{width}v{height}h-{width}z"));
    }

    pub fn circle(&mut self, class: &str, (x, y): (usize, usize)) {
        self.body += &format!(r#"<circle class="{class}" cx="{x}" cy="{y}" r="4.5"/>"#);
    }

    /// A gap is hatched one way and an overlap both ways. A shared `<pattern>` would need an id.
    fn hatch(&mut self, kind: Kind, [x, y, width, height]: Rectangle) {
        let starts = (0..width + height).step_by(8);
        let mut steps = starts.clone().map(|at| format!("M{at} 0l-{height} {height}")).join("");
        if kind == Kind::Overlap {
            steps.extend(starts.map(|at| format!("M{at} {height}l-{height} -{height}")));
        }
        self.body += &format!(r#"<svg x="{x}" y="{y}" width="{width}" height="{height}">"#);
        self.path("hatch", &steps);
        self.body += "</svg>";
    }

    /// Shapes with a tooltip, which lead to a place in the source.
    pub fn group(
        &mut self,
        class: &str,
        span: Option<Span>,
        tip: &str,
        draw: impl FnOnce(&mut Self),
    ) {
        let range = span.and_then(self.locate).map(|it| format!(r#" data-range="{it}""#));
        let (range, tip) = (range.unwrap_or_default(), escaped_html(tip));
        self.body += &format!(r#"<g class="{class}"{range}><title>{tip}</title>"#);
        draw(self);
        self.body += "</g>";
    }

    pub fn finish(self, title: &str, width: usize, height: usize) -> String {
        let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
        format!(
            r#"<svg role="img" aria-label="{}" {size}>{}</svg>"#,
            escaped_html(title),
            self.body
        )
    }
}

fn class_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Valid => "valid",
        Kind::Invalid => "invalid",
        Kind::Gap | Kind::Overlap => "flaw",
    }
}

pub fn line(layout: &Layout, locate: Locate) -> String {
    let mut canvas = Canvas { body: String::new(), locate };
    let bottom = layout.strips().fold(0, |top, it| strip(&mut canvas, layout, &it, top) + ROW / 2);
    let right = layout.strips().map(|strip| strip.right()).max().unwrap_or(0) + 6;
    canvas.finish(&layout.line.title, right * COLUMN, bottom - ROW / 2)
}

pub fn layout(line: &Line) -> Layout<'_> {
    Layout::new(line, WIDTH)
}

/// Returns where it ends.
fn strip(canvas: &mut Canvas, layout: &Layout, strip: &Strip, top: usize) -> usize {
    let rows = strip.rows().collect_vec();
    let axis = top + rows.len() * ROW + ROW / 4;
    let guides = strip.ticks.clone().map(|it| format!("M{} {top}V{axis}", strip.tick(it) * COLUMN));
    canvas.path("guide", &guides.collect::<String>());
    for (at, (row, strokes)) in rows.iter().enumerate() {
        let (class, y) = (class_of(row.kind), top + at * ROW + ROW / 2);
        canvas.group(class, Some(row.span), &row.name, |it| {
            it.text("name", (0, y), &layout.name(row))
        });
        if strokes.is_empty() {
            canvas.text("muted", (layout.margin * COLUMN, y), NO_VALUES);
        }
        for stroke in strokes.iter().sorted_by_key(|it| (!it.bar.is_partial, it.from.0 == it.to.0))
        {
            let (span, note) = (Some(stroke.bar.span), &stroke.bar.note);
            canvas.group(class, span, note, |canvas| bar(canvas, row.kind, stroke, y));
        }
        for (column, shape, bar) in caps(strokes) {
            canvas
                .group(class, Some(bar.span), &bar.note, |it| cap(it, shape, (column * COLUMN, y)));
        }
    }
    if let Some((from, to)) = strip.axis() {
        canvas.path("axis", &format!("M{} {axis}H{}", from * COLUMN, to * COLUMN));
    }
    let below = |row: usize| axis + 14 + row * 16;
    let edges = below(layout.label_rows) + 2;
    for tick in strip.ticks.clone() {
        let (x, row) = (strip.tick(tick) * COLUMN, (tick - strip.ticks.start) % layout.label_rows);
        canvas.path("axis", &format!("M{x} {axis}v5"));
        canvas.text("middle", (x, below(row)), &layout.label(tick));
        let Some(mark) = &layout.line.ticks[tick].edge else { continue };
        let (symbol, word) = mark.symbol();
        let class = match mark.status {
            Some(Status::Tested) => "valid",
            Some(Status::Untested) => "flaw",
            _ => "invalid",
        };
        canvas.group(class, Some(mark.span), &format!("{word}: {}", mark.label), |canvas| {
            canvas.text("middle mark", (x, edges), &symbol.to_string());
        });
    }
    if strip.has_edges() {
        canvas.text("muted", (0, edges), "edges");
    }
    edges + if strip.has_edges() { ROW / 2 } else { 0 }
}

fn bar(canvas: &mut Canvas, kind: Kind, Stroke { bar, from, to }: &Stroke, y: usize) {
    let (left, right) = (from.0 * COLUMN, to.0 * COLUMN);
    let area = [left - 8, y - 9, right - left + 16, 18];
    canvas.rectangle("target", area);
    if kind.is_flaw() {
        canvas.hatch(kind, area);
    }
    canvas
        .path(if bar.is_partial { "bar partial" } else { "bar" }, &format!("M{left} {y}H{right}"));
}

fn cap(canvas: &mut Canvas, cap: Cap, (x, y): (usize, usize)) {
    match cap {
        Cap::Left => canvas.path("end", &format!("M{x} {y}m6 -6l-10 6l10 6z")),
        Cap::Right => canvas.path("end", &format!("M{x} {y}m-6 -6l10 6l-10 6z")),
        Cap::Open => canvas.circle("end open", (x, y)),
        Cap::Half => {
            canvas.circle("end open", (x, y));
            canvas.path("end", &format!("M{x} {y}m0 -4a4 4 0 0 0 0 8z"));
        }
        Cap::Closed => canvas.circle("end", (x, y)),
    }
}

/// The picture, and what it shows as a letter for want of room.
pub fn map(map: &Map, locate: Locate) -> (String, Vec<Content>) {
    let label = |it: &String| fitted(it, MAX_LABEL);
    let widest = |labels: &[String]| labels.iter().map(|it| label(it).width()).max().unwrap_or(0);
    let (columns, rows) = (map.x.labels.len(), map.y.labels.len());
    let left = (widest(&map.y.labels) + 1) * COLUMN;
    let wanted = map.regions.iter().map(|it| label(&it.name).width()).max().unwrap_or(0);
    let wanted = if rows > 8 { 0 } else { wanted.max(8) }.max(widest(&map.x.labels));
    let width = ((WIDTH * COLUMN - left) / columns).min((wanted + 2) * COLUMN).max(CELL);
    let height = if rows > 8 { CELL } else { CELL + 14 };
    let (top, bottom) = (ROW, ROW + rows * height);
    let mut canvas = Canvas { body: String::new(), locate };

    let mut lettered = Vec::new();
    for (content, [x, y, across, down]) in blocks(map) {
        let area = [left + x * width, top + y * height, across * width, down * height];
        if !block(&mut canvas, map, content, area) {
            lettered.push(content);
        }
    }
    canvas.path("border", &borders(map, [left, top, width, height]));
    for (y, row) in map.cells.iter().enumerate() {
        canvas.text("right", (left - 6, top + y * height + height / 2), &label(&map.y.labels[y]));
        for (x, cell) in row.iter().enumerate() {
            points(&mut canvas, &cell.tests, [left + x * width, top + y * height, width, height]);
        }
    }
    let label_width = widest(&map.x.labels) * COLUMN;
    let is_upright = label_width + COLUMN / 2 > width;
    for (at, text) in map.x.labels.iter().enumerate() {
        let (x, y) = (left + at * width + width / 2, bottom + 6);
        if is_upright {
            canvas.body += &format!(r#"<g transform="rotate(-90 {x} {y})">"#);
            canvas.text("right", (x, y), &label(text));
            canvas.body += "</g>";
        } else {
            canvas.text("middle", (x, y + 6), &label(text));
        }
    }
    let below = bottom + 20 + if is_upright { label_width } else { 12 };
    let [x_name, y_name] = [&map.x.name, &map.y.name].map(|it| fitted(it, WIDTH / 2));
    canvas.text("muted", (0, ROW / 2 - 2), &y_name);
    canvas.text("muted", (left, below), &format!("{x_name} →"));
    let right = left + (columns * width).max((x_name.width().max(y_name.width()) + 2) * COLUMN);
    (canvas.finish(&map.title, right + 2, below + ROW / 2), lettered)
}

/// The tests of one cell. Those in the same place share a dot.
fn points(canvas: &mut Canvas, tests: &[Point], [left, top, width, height]: Rectangle) {
    const INSET: usize = 4;
    for (x, y) in tests.iter().map(|test| (test.x, test.y)).unique() {
        let across = match x {
            Spot::LowEdge => INSET,
            Spot::Inside => width / 2,
            Spot::HighEdge => width - INSET,
        };
        let down = match y {
            Spot::HighEdge => INSET,
            // The very middle is the name's.
            Spot::Inside if x == Spot::Inside => height * 3 / 4,
            Spot::Inside => height / 2,
            Spot::LowEdge => height - INSET,
        };
        let here = tests.iter().filter(|test| (test.x, test.y) == (x, y));
        let tip = fitted(&here.map(|test| &test.label).unique().join("; "), 2 * WIDTH);
        canvas.group("test", None, &tip, |it| it.circle("end", (left + across, top + down)));
    }
}

/// Returns whether there was room for the name.
fn block(canvas: &mut Canvas, map: &Map, content: Content, area: Rectangle) -> bool {
    let [x, y, width, height] = area;
    let (name, letter) = map.naming(content);
    let name = fitted(name, 2 * WIDTH);
    let fits = (name.width() + 1) * COLUMN <= width;
    let text = if fits { name.clone() } else { letter.to_string() };
    let middle = (x + width / 2, y + height / 2);
    let Content::Region(at) = content else {
        canvas.group("blank", None, &name, |canvas| canvas.text("middle muted", middle, &text));
        return fits;
    };
    let region = &map.regions[at];
    let tip = format!("{name}: {}", region.note);
    canvas.group(class_of(region.kind), Some(region.span), &tip, |canvas| {
        canvas.rectangle(&format!("area shade{}", at % 3), area);
        if region.kind.is_flaw() {
            canvas.hatch(region.kind, area);
        }
        canvas.text(
            if region.kind.is_flaw() { "middle name halo" } else { "middle" },
            middle,
            &text,
        );
    });
    fits
}

/// Rectangles of equal cells that cover the map, in cells.
fn blocks(map: &Map) -> Vec<(Content, Rectangle)> {
    let mut blocks: Vec<(Content, Rectangle)> = Vec::new();
    for (y, row) in map.cells.iter().enumerate() {
        let mut x = 0;
        for (across, content) in row.iter().map(|cell| cell.content).dedup_with_count() {
            let is_above = |(other, [left, top, width, height]): &&mut (Content, Rectangle)| {
                (*other, *left, *width, top + height) == (content, x, across, y)
            };
            match blocks.iter_mut().find(is_above) {
                Some((_, [.., height])) => *height += 1,
                None => blocks.push((content, [x, y, across, 1])),
            }
            x += across;
        }
    }
    blocks
}

/// The lines around the map and between cells that differ, given the place of the first cell.
fn borders(map: &Map, [left, top, width, height]: Rectangle) -> String {
    let content = |x: Option<usize>, y: Option<usize>| Some(map.cells.get(y?)?.get(x?)?.content);
    let corners = (0..=map.x.labels.len()).cartesian_product(0..=map.y.labels.len());
    let sides = corners.flat_map(|(x, y)| {
        let (here, start) = (content(Some(x), Some(y)), (left + x * width, top + y * height));
        [(x.checked_sub(1), Some(y), 'v', height), (Some(x), y.checked_sub(1), 'h', width)]
            .into_iter()
            .filter(move |(x, y, ..)| content(*x, *y) != here)
            .map(move |(.., way, length)| format!("M{} {}{way}{length}", start.0, start.1))
    });
    sides.collect()
}
