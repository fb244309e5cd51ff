//! Pictures as text, for hovers and the terminal.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::layout::{Cap, Layout, NO_VALUES, Strip, Stroke, caps, fitted};
use super::line::Line;
use super::map::{Cell, Map};

/// What fits a hover in half of an editor's window.
const WIDTH: usize = 62;
/// A map cannot go on in further strips, so it gets more room.
const MAP_WIDTH: usize = 72;
const MAX_LABEL: usize = 24;

pub fn line(line: &Line) -> String {
    let layout = Layout::new(line, WIDTH);
    let mut text = layout.strips().map(|it| strip(&layout, &it).join("\n")).join("\n\n");
    text.extend(key(layout.key()).iter().map(|row| format!("\n{row}")));
    text
}

fn strip(layout: &Layout, strip: &Strip) -> Vec<String> {
    let named = |name: &str, canvas: Vec<char>| {
        let drawn: String = canvas[layout.margin..].iter().collect();
        format!("{}{drawn}", padded(name, layout.margin)).trim_end().to_owned()
    };
    let blank = || vec![' '; strip.right() + 1];
    let mut rows = Vec::new();
    for (row, strokes) in strip.rows() {
        rows.push(match strokes.is_empty() {
            true => padded(&layout.name(row), layout.margin) + NO_VALUES,
            false => named(&layout.name(row), bars(blank(), &strokes)),
        });
    }
    let (mut axis, mut edges) = (blank(), blank());
    if let Some((from, to)) = strip.axis() {
        axis[from..=to].fill('─');
    }
    let mut labels = vec![String::new(); layout.label_rows];
    for tick in strip.ticks.clone() {
        let (column, label) = (strip.tick(tick), layout.label(tick));
        axis[column] = if axis[column] == '─' { '┬' } else { '╷' };
        let row = &mut labels[(tick - strip.ticks.start) % layout.label_rows];
        *row = padded(row, column.saturating_sub(label.width() / 2)) + &label;
        if let Some(mark) = &layout.line.ticks[tick].edge {
            edges[column] = mark.symbol().0;
        }
    }
    rows.push(named("", axis));
    rows.extend(labels.into_iter().filter(|row| !row.is_empty()));
    rows.extend(strip.has_edges().then(|| named("edges", edges)));
    rows
}

fn bars(mut canvas: Vec<char>, strokes: &[Stroke]) -> Vec<char> {
    for Stroke { bar, from, to } in strokes {
        canvas[from.0..=to.0].fill(if bar.is_partial { '╌' } else { '━' });
    }
    for (column, cap, _) in caps(strokes) {
        canvas[column] = match cap {
            Cap::Left => '<',
            Cap::Right => '>',
            Cap::Open => '○',
            Cap::Half => '◐',
            Cap::Closed => '●',
        };
    }
    canvas
}

/// With names in the cells if they fit, or else with letters. `None` if even that is too wide.
pub fn map(map: &Map) -> Option<String> {
    let mark = |cell: &Cell| if cell.tests.is_empty() { "" } else { "✓" };
    let named = |cell: &Cell| {
        let name = fitted(map.naming(cell.content).0, MAP_WIDTH);
        format!("{name} {}", mark(cell)).trim_end().into()
    };
    let (mut rows, mut entries) = match grid(map, "  ", named) {
        Some(rows) => (rows, Vec::new()),
        None => {
            let names = map.contents().into_iter().map(|content| map.naming(content));
            let rows = grid(map, " ", |it| format!("{}{}", map.naming(it.content).1, mark(it)))?;
            (rows, names.map(|(name, letter)| (letter, name)).collect())
        }
    };
    entries.extend(map.has(|cell| !cell.tests.is_empty()).then_some(('✓', "has a test")));
    rows.extend(key(entries));
    let words = map.notes.iter().flat_map(|note| note.split_whitespace());
    rows.extend(wrapped(words.map(|word| fitted(word, WIDTH)), " "));
    Some(rows.join("\n"))
}

fn grid(map: &Map, space: &str, text: impl Fn(&Cell) -> String) -> Option<Vec<String>> {
    let label = |it: &String| fitted(it, MAX_LABEL);
    let header = std::iter::once(&map.y.name).chain(&map.x.labels).map(label).collect_vec();
    let body = std::iter::zip(&map.y.labels, &map.cells)
        .map(|(name, cells)| std::iter::once(label(name)).chain(cells.iter().map(&text)).collect());
    let table: Vec<Vec<String>> = std::iter::once(header).chain(body).collect();
    let width = |column: usize| table.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths = (0..=map.x.labels.len()).map(width).collect_vec();
    let row = |row: &Vec<String>| {
        let mut cells = std::iter::zip(row, &widths).map(|(cell, width)| padded(cell, *width));
        format!("{} │ {}", cells.next().unwrap_or_default(), cells.join(space))
            .trim_end()
            .to_owned()
    };
    let mut rows = table.iter().map(row).collect_vec();
    let widest = rows.iter().map(|row| row.width()).max().filter(|widest| *widest <= MAP_WIDTH)?;
    let rule = format!("{}┼{}", "─".repeat(widths[0] + 1), "─".repeat(widest - widths[0] - 2));
    rows.insert(1, rule);
    rows.insert(0, format!("{} │ {}", padded("", widths[0]), label(&map.x.name)));
    Some(rows)
}

/// Short entries share a row, and a long one takes several.
fn key(entries: Vec<(char, &str)>) -> Vec<String> {
    let rows = |(symbol, meaning): (char, &str)| {
        let entry = fitted(&format!("{symbol} {meaning}"), 3 * WIDTH);
        wrapped(entry.split(' ').map(|word| fitted(word, WIDTH)), " ")
    };
    let entries = entries.into_iter().map(rows).collect_vec();
    match entries.iter().all(|rows| rows.len() == 1) {
        true => wrapped(entries.into_iter().flatten(), "   "),
        false => entries.concat(),
    }
}

fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

fn wrapped(items: impl Iterator<Item = String>, space: &str) -> Vec<String> {
    let joined = |row: String, item: String| match row.width() + space.len() + item.width() {
        ..=WIDTH => Ok(format!("{row}{space}{item}")),
        _ => Err((row, item)),
    };
    items.coalesce(joined).collect()
}
