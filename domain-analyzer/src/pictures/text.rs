//! Pictures as text, for hovers and the terminal.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::layout::{Layout, NO_VALUES, PARTIAL, Strip, Stroke, edge_symbol, fitted};
use super::line::{End, Line};
use super::map::{Cell, Content, Map};

const WIDTH: usize = 72;
const MAX_LABEL: usize = 24;

pub fn line(line: &Line) -> String {
    let layout = Layout::new(line, WIDTH);
    let mut text = layout.strips().map(|it| strip(&layout, &it).join("\n")).join("\n\n");
    let partial = line.has_partial_bars().then_some(('╌', PARTIAL));
    let key =
        layout.key().into_iter().chain(partial).map(|(symbol, word)| format!("{symbol} {word}"));
    text.extend(wrapped(key, "   ").iter().map(|row| format!("\n{row}")));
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
            edges[column] = edge_symbol(mark.status).0;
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
    // Where two ends meet, the closed one shows.
    let ends = strokes.iter().flat_map(|it| [(it.from, '<', it.bar), (it.to, '>', it.bar)]);
    for ((column, end), arrow, bar) in ends.sorted_by_key(|(it, _, bar)| (it.1, !bar.is_partial)) {
        match end {
            Some(End::Endless) => canvas[column] = arrow,
            Some(End::Open) => canvas[column] = '○',
            Some(End::Closed) if bar.is_partial && bar.from == bar.to => canvas[column] = '◐',
            Some(End::Closed) => canvas[column] = '●',
            None => {}
        }
    }
    canvas
}

/// With names in the cells if they fit, or else with letters. `None` if even that is too wide.
pub fn map(map: &Map) -> Option<String> {
    let mark = |cell: &Cell| if cell.tests > 0 { "✓" } else { "" };
    let name = |content: Content, width: usize| fitted(map.naming(content).0, width);
    let are_told_apart =
        |width: &usize| map.contents().iter().map(|it| name(*it, *width)).all_unique();
    let named = [WIDTH, 14, 9].into_iter().filter(are_told_apart).find_map(|width| {
        grid(map, "  ", |it| format!("{} {}", name(it.content, width), mark(it)).trim_end().into())
    });
    let (mut rows, mut key) = match named {
        Some(rows) => (rows, Vec::new()),
        None => {
            let entry = |(name, letter)| format!("{letter} {}", fitted(name, WIDTH - 2));
            let key = map.contents().into_iter().map(|it| entry(map.naming(it))).collect();
            (grid(map, " ", |cell| format!("{}{}", map.naming(cell.content).1, mark(cell)))?, key)
        }
    };
    key.extend(map.has(|cell| cell.tests > 0).then(|| "✓ has a test".into()));
    rows.extend(wrapped(key.into_iter(), "   "));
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
    let widest = rows.iter().map(|row| row.width()).max().filter(|widest| *widest <= WIDTH)?;
    let rule = format!("{}┼{}", "─".repeat(widths[0] + 1), "─".repeat(widest - widths[0] - 2));
    rows.insert(1, rule);
    rows.insert(0, format!("{} │ {}", padded("", widths[0]), label(&map.x.name)));
    Some(rows)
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
