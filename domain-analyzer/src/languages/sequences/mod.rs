//! Tests that play the sequences of a machine against a real system.
//!
//! A test calls a method for each event, of the bound class or else of an adapter that the user
//! fills in. It does so through a small `Replay`, from `templates`, which checks each step.

mod class;
mod reading;
mod spelling;
mod state_names;

use std::path::{Path, PathBuf};

use itertools::Itertools;

pub use self::class::{Class, Method, namesake};
pub use self::reading::written_runs;
pub use self::spelling::*;
use super::{LANGUAGES, Language, Layout, SourceFile, has_word, language_of};
use crate::files::{Sources, relative};
use crate::model::machine::{Event, EventSource, Machine, Rigour};
use crate::model::*;

pub const ADAPTER_NOTE: &str =
    "Yours to fill in: each method sends its event, and gives its output or fails.";
pub const TO_FILL_IN: &str = "fill in the adapter";

pub trait SequenceWriter: Sync {
    /// The files that mark a project of this language.
    fn manifests(&self) -> &'static [&'static str];

    /// Where the tests go, if there are none yet.
    fn path(&self, job: &Job) -> PathBuf;

    /// The code for a file at this path, with a tab for each level.
    fn code(&self, job: &Job, path: &Path, tests: &[Test]) -> Result<Code, String>;

    /// The kind and the name of the node whose braces hold the tests, unless the file does.
    fn block(&self, _name: &Words) -> Option<(&'static str, String)> {
        None
    }

    fn indent(&self) -> &'static str {
        "    "
    }

    /// Whether a test can tell, as it runs, that its adapter is empty. Otherwise it is marked.
    fn skips_by_itself(&self) -> bool {
        true
    }
}

pub struct Job<'a> {
    pub sources: &'a Sources<'a>,
    pub suite: &'a Sequences,
    /// The class that is called, unless an adapter is.
    pub class: Option<&'a Class>,
    pub runner: Option<&'a str>,
    /// Where new test files go. Without it, where the project keeps them.
    pub folder: Option<PathBuf>,
}

pub struct Code {
    /// All that comes before the tests, and is written once.
    pub preamble: String,
    pub tests: String,
    /// Lines of the preamble that an older file gets too, if it lacks them.
    pub imports: Vec<String>,
}

pub struct Test<'a> {
    pub number: usize,
    /// Why it is to be skipped.
    pub doubt: Option<&'a str>,
    pub steps: Vec<Line<'a>>,
}

/// One step. An empty state or output is not checked.
pub struct Line<'a> {
    pub label: String,
    pub event: usize,
    /// That of the bound class.
    pub method: Option<&'a Method>,
    /// Each value, and the parameter of that method that takes it.
    pub args: Vec<(Value, Option<&'a Param>)>,
    pub state: &'a str,
    pub output: String,
    pub is_refused: bool,
}

impl Line<'_> {
    /// The method of the bound class, or else this one of the adapter.
    pub fn method_or(&self, of_adapter: String) -> String {
        self.method.map_or(of_adapter, |it| it.name.clone())
    }

    /// The method of `Replay` that checks it.
    pub fn verb(&self) -> &'static str {
        if self.is_refused { "refused" } else { "step" }
    }

    /// For a language in which a call with a result is another type than one without.
    pub fn typed_verb(&self) -> &'static str {
        if self.output.is_empty() { self.verb() } else { "answer" }
    }

    /// The state, and the output if there is one.
    pub fn expectations(&self, quoted: impl Fn(&str) -> String) -> String {
        let output = Some(&*self.output).filter(|it| !it.is_empty());
        std::iter::once(self.state).chain(output).map(quoted).join(", ")
    }
}

impl Job<'_> {
    pub fn name(&self) -> Words {
        Words::of(&self.suite.subject.name)
    }

    fn machine(&self) -> &Machine {
        self.suite.subject.as_machine()
    }

    /// The file of the bound class, or else that of the model.
    pub fn source(&self) -> &FilePath {
        self.suite.subject.binding.as_ref().map_or(&self.suite.subject.path, |it| &it.path)
    }

    /// A file of this name in the folder for tests, or else beside the source.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.as_ref().map_or_else(|| self.source().with_file_name(name), |it| it.join(name))
    }

    /// The names of the states that the system can be in.
    pub fn states(&self) -> Vec<&str> {
        let leaves = self.machine().states.iter().filter(|it| it.children.is_empty());
        leaves.map(|it| self.titled(&it.name)).unique().collect()
    }

    /// A sentence for the top of the tests, which also tells them from those of a namesake.
    pub fn heading(&self, path: &Path) -> String {
        heading(&self.suite.subject, path)
    }

    /// What a test expects before its first event.
    pub fn start(&self) -> &str {
        self.seen(&self.suite.start)
    }

    /// The `[*]` of a diagram is not a state that the real system has a name for.
    fn seen<'s>(&'s self, state: &'s str) -> &'s str {
        if self.hides_states() || state.contains("[*]") { "" } else { self.titled(state) }
    }

    fn titled<'s>(&'s self, state: &'s str) -> &'s str {
        self.class.and_then(|it| it.titles.get(state)).map_or(state, |it| it)
    }

    fn hides_states(&self) -> bool {
        self.suite.hides_states || self.class.is_some_and(|it| it.observer.is_none())
    }

    /// The methods of an adapter, one for each event: its name, and its parameters.
    pub fn adapter(&self) -> Vec<(Words, Vec<(Words, &Type)>)> {
        let mut taken = foldhash::HashSet::default();
        let mut named = |event: &Event| {
            let Words(words) = Words::of(&format!("on {}", event.name));
            let numbered = (1..).map(|it| {
                [words.clone(), Vec::from_iter((it > 1).then(|| it.to_string()))].concat()
            });
            Words(numbered.into_iter().find(|it| taken.insert(it.concat())).unwrap_or_default())
        };
        let parameter = |(at, (name, input)): (usize, &(Name, usize))| {
            let is_plain = self.machine().rigour == Rigour::Spec && !is_reserved(name);
            let name = if is_plain { name.to_string() } else { format!("{name} {}", at + 1) };
            (Words::of(&name), &self.suite.subject.inputs[*input].ty)
        };
        let events = self.machine().events.iter();
        events.map(|it| (named(it), it.args.iter().enumerate().map(parameter).collect())).collect()
    }

    /// The events that a test sends, by number.
    pub fn sent(&self) -> impl Iterator<Item = usize> {
        self.machine().events.iter().positions(|it| it.source != EventSource::Inside)
    }

    fn tests(&self, first: usize, awaits_adapter: bool) -> Vec<Test<'_>> {
        let events: foldhash::HashMap<_, _> =
            self.machine().events.iter().map(|it| &it.name).zip(0..).collect();
        let line = |step: &'_ Exchange| {
            let event = events[&step.stimulus.event];
            let method = self.class.and_then(|it| it.methods.get(&event));
            let args = step.stimulus.args.iter().enumerate().map(|(at, (_, value))| {
                let param = method.and_then(|it| it.params.get(at));
                (param.and_then(|it| class::fitted(value, &it.ty)).unwrap_or(value.clone()), param)
            });
            // The actions of a diagram are mostly not what a method returns.
            let is_output = self.machine().rigour == Rigour::Spec || self.hides_states();
            let output = step
                .output
                .as_ref()
                .filter(|_| is_output && method.is_none_or(|it| it.gives_value));
            let output = output.map(Value::unquoted).unwrap_or_default();
            Line {
                label: step.stimulus.to_string(),
                event,
                method,
                args: args.collect(),
                state: "",
                output,
                is_refused: step.is_refused,
            }
        };
        let cases = self.suite.cases.iter().zip(first..);
        let tests = cases.map(|(case, number)| {
            let steps =
                case.steps.iter().map(|it| Line { state: self.seen(&it.state), ..line(it) });
            let doubt = case.doubt.as_deref().or(awaits_adapter.then_some(TO_FILL_IN));
            Test { number, doubt, steps: steps.collect() }
        });
        tests.collect()
    }

    /// A whole file, whatever the project has.
    pub fn module(&self, language: &dyn Language) -> Result<String, String> {
        let writer = language.sequences();
        let tests = self.tests(1, self.class.is_none() && !writer.skips_by_itself());
        let code = writer.code(self, &writer.path(self), &tests)?;
        Ok(Layout::of("", writer.indent()).fit(&self.whole(writer, &code)))
    }

    fn whole(&self, writer: &dyn SequenceWriter, code: &Code) -> String {
        let closing = if writer.block(&self.name()).is_some() { "}\n" } else { "" };
        format!("{}{}{closing}", code.preamble, code.tests)
    }

    /// Adds the cases to the machine's tests. The edits only insert.
    pub fn insertion(&self, language: &'static dyn Language) -> Result<FileEdit, String> {
        let (writer, subject) = (language.sequences(), &self.suite.subject);
        let known = reading::test_files(self.sources, subject)
            .into_iter()
            .find(|it| it.language.name() == language.name());
        let path: FilePath = known.map_or_else(|| writer.path(self).into(), |it| it.path.clone());
        let shown = relative(&self.sources.root(&path), &path);
        let Some(file) = SourceFile::open_as(self.sources, &path, language) else {
            return match self.sources.exists(&path) {
                true => Err(format!("{shown} cannot be read")),
                false => Ok(FileEdit::create(path, self.module(language)?)),
            };
        };
        if let Some(line) = file.first_error_line() {
            return Err(format!(
                "{shown} has a syntax error on line {line}; mend it, then try again"
            ));
        }
        let (text, layout) = (&*file.text, Layout::of(&file.text, writer.indent()));
        let block = reading::tests_in(&file, &self.name());
        let last = block.map_or(0, |it| reading::last_number(it.of(text)));
        let is_empty = block.is_none_or(|it| it.of(text).contains(&format!("({TO_FILL_IN:?})")));
        let awaits_adapter = self.class.is_none() && is_empty && !writer.skips_by_itself();
        let code = writer.code(self, &path, &self.tests(last + 1, awaits_adapter))?;
        let edits = match block {
            None if path == *self.source() || text.trim().is_empty() => {
                vec![layout.append(text, 1, &self.whole(writer, &code))]
            }
            None => return Err(format!("{shown} holds other tests; move it, then try again")),
            Some(block) if writer.block(&self.name()).is_some() => {
                vec![Edit::insert(block.end - 1, layout.fit(&code.tests))]
            }
            Some(_) => {
                let names = |line: &&String| {
                    line.split([' ', ',', '\n']).all(|it| it.is_empty() || has_word(text, it))
                };
                let missing = code.imports.iter().filter(|it| !names(it));
                let top = text.find("\nimport ").map_or(0, |it| it + 1);
                let end = if text.ends_with(['\n', '\r']) { "" } else { "\n" };
                let tests = Edit::insert(text.len(), layout.fit(&format!("{end}{}", code.tests)));
                missing.map(|it| Edit::insert(top, layout.fit(it))).chain([tests]).collect()
            }
        };
        Ok(FileEdit { path, before: Some(file.text.clone()), edits })
    }
}

/// That of the bound class, of the runner, of the tests so far, or of the nearest project.
pub fn language_for(
    sources: &Sources,
    subject: &Subject,
    runner: Option<&str>,
) -> &'static dyn Language {
    let all = || LANGUAGES.iter().copied();
    let depth = |language: &dyn Language| {
        let found = language
            .sequences()
            .manifests()
            .iter()
            .filter_map(|it| sources.nearest(&subject.path, it));
        found.map(|it| it.iter().count()).max()
    };
    let bound = subject.binding.as_ref().and_then(|it| language_of(&it.path));
    bound
        .or_else(|| all().find(|it| runner.is_some_and(|runner| it.runners().contains(&runner))))
        .or_else(|| Some(reading::test_files(sources, subject).first()?.language))
        .or_else(|| all().rev().max_by_key(|it| depth(*it)))
        .unwrap_or(LANGUAGES[0])
}

fn heading(subject: &Subject, test: &Path) -> String {
    let model = relative(test.parent().unwrap_or(test), &subject.path);
    let is_inert = |it: char| it.is_alphanumeric() || " ./_-".contains(it);
    format!("Sequences of {}, from {model}.", subject.name)
        .replace(|it| !is_inert(it) && it != ',', "?")
}
