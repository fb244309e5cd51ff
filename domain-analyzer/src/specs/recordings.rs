//! Recorded runs, as JSON Lines or CSV: a record for each event.

use foldhash::HashMap;
use serde_json::{Map, Value as Json};

use crate::files::without_lone_returns;
use crate::model::{FilePath, Place, RecordedRun, RecordedStep, Span};

pub const RECORDING_EXTENSIONS: &[&str] = &["jsonl", "ndjson", "csv", "tsv"];

/// The names that each field goes by, the likeliest first.
const EVENT: &[&str] = &["event", "action", "activity", "name", "type"];
const RUN: &[&str] =
    &["run", "run_id", "session", "session_id", "case", "case_id", "trace", "trace_id"];
const STATE: &[&str] = &["state", "to", "target"];
const START: &[&str] = &["from", "source"];

/// `None` stands for an empty line, which ends a run.
type Record = (Span, Option<Map<String, Json>>);
type Fault = (Span, String);

/// The error has the place of a record that cannot be read.
pub fn recorded_runs(path: &FilePath, text: &str) -> Result<Vec<RecordedRun>, Fault> {
    let text = without_lone_returns(text);
    let is_sheet = path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("csv") || it.eq_ignore_ascii_case("tsv"));
    let records = if is_sheet { rows(&text)? } else { lines(&text)? };
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let (mut runs, mut open) = (Vec::<RecordedRun>::new(), HashMap::default());
    for (span, record) in records {
        let Some(mut record) = record else {
            open.remove(&None);
            continue;
        };
        let has_state = record.keys().any(|it| it.eq_ignore_ascii_case("state"));
        let mut take = |names: &[&str]| {
            let key = names
                .iter()
                .find_map(|name| record.keys().find(|it| it.eq_ignore_ascii_case(name)))?
                .clone();
            let value = record.shift_remove(&key).filter(|it| !it.is_null())?;
            Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
                .filter(|it| !it.is_empty())
        };
        let (run, event, state, start) = (take(RUN), take(EVENT), take(STATE), take(START));
        let (output, is_refused) =
            (take(&["output"]), take(&["refused"]).and_then(|it| it.to_lowercase().parse().ok()));
        // A record of a state alone says where a new run starts.
        let start = if event.is_none() {
            open.remove(&run);
            state.clone()
        } else {
            start
        };
        let at = *open.entry(run).or_insert_with_key(|run| {
            let name = format!(
                "{file}, run {}",
                run.clone().unwrap_or_else(|| (runs.len() + 1).to_string())
            );
            runs.push(RecordedRun { name, start, steps: Vec::new() });
            runs.len() - 1
        });
        let Some(event) = event else {
            if !has_state {
                return Err((span, "This record has no `event`".into()));
            }
            continue;
        };
        let args = match record.remove("args") {
            Some(Json::Object(args)) => args,
            Some(Json::String(text)) => serde_json::from_str(&text).unwrap_or(record),
            _ => record,
        };
        let place = Place { path: path.clone(), span };
        runs[at].steps.push(RecordedStep { place, event, args, state, output, is_refused });
    }
    Ok(runs)
}

/// A line is a record or the name of an event. A list of those is a whole run.
fn lines(text: &str) -> Result<Vec<Record>, Fault> {
    let (mut records, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let span = Span::new(start, start + line.trim_end().len());
        start += line.len();
        if line.trim().is_empty() {
            records.push((span, None));
            continue;
        }
        let json: Json = serde_json::from_str(line)
            .map_err(|it| (span, format!("This line is not JSON, at column {}", it.column())))?;
        let record = |json: &Json| match json {
            Json::Object(record) => (span, Some(record.clone())),
            name => (span, Some(Map::from_iter([("event".into(), name.clone())]))),
        };
        match json.get("events").unwrap_or(&json).as_array() {
            Some(run) => records.extend(
                [(span, None)].into_iter().chain(run.iter().map(record)).chain([(span, None)]),
            ),
            None => records.push(record(&json)),
        }
    }
    Ok(records)
}

fn rows(text: &str) -> Result<Vec<Record>, Fault> {
    let first = text.lines().next().unwrap_or_default();
    let delimiter =
        [b';', b'\t', b','].into_iter().max_by_key(|it| first.matches(*it as char).count());
    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader
        .delimiter(delimiter.unwrap_or(b','))
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let header = reader.headers().cloned().unwrap_or_default();
    if !text.trim().is_empty()
        && !header.iter().any(|it| EVENT.contains(&it.to_lowercase().as_str()))
    {
        return Err((Span::new(0, first.len()), "The first row names no column `event`".into()));
    }
    let mut records = Vec::new();
    for row in reader.records() {
        let row = row.map_err(|error| (Span::default(), error.to_string()))?;
        let rest = row.position().and_then(|it| text.get(it.byte() as usize..)).unwrap_or_default();
        let start = text.len() - rest.trim_start_matches(['\r', '\n']).len();
        let span = Span::new(start, start + text[start..].lines().next().map_or(0, str::len));
        let before = &text[text[..start].trim_end_matches(['\r', '\n']).len()..start];
        records.extend((before.matches('\n').count() > 1).then_some((span, None)));
        let cells = std::iter::zip(&header, &row).filter(|(_, cell)| !cell.is_empty());
        let record: Map<_, _> = cells.map(|(name, cell)| (name.to_owned(), cell.into())).collect();
        records.push((span, Some(record).filter(|it| !it.is_empty())));
    }
    Ok(records)
}
