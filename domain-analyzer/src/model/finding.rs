//! Findings, and the repairs that go with them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Edit, Expr, FilePath, Name, Place, Span, Value};

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub span: Span,
    /// The name of the spec or function.
    pub subject: Option<String>,
    pub message: String,
    /// A value for every input.
    pub witness: Option<Vec<(Name, Value)>>,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
    /// For an overlap the pairs that it stands for, and for the last of a capped list the rest.
    pub count: Option<usize>,
    /// It repeats a finding of that file, so a report on both files can leave it out.
    pub echo_of: Option<FilePath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Overlap,
    Gap,
    Unreachable,
    Redundant,
    Mergeable,
    AlwaysTrue,
    MissingBoundary,
    SpecMismatch,
    DeadEnd,
    Unreceived,
    Unsupported,
    Syntax,
}

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

#[derive(Clone, Debug)]
pub struct Related {
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub repair: Repair,
}

/// A change to the finding's file. All but `Edit` are turned into text by the file's format.
#[derive(Clone, Debug)]
pub enum Repair {
    Edit(Edit),
    Several(Vec<Repair>),
    /// Rules with one test for each column, and an open outcome.
    AddRules {
        table: usize,
        rows: Vec<Vec<Expr>>,
    },
    /// All the rules that a table lacks, which are worked out when they are asked for.
    FillGaps {
        table: usize,
    },
    RemoveRule {
        table: usize,
        rule: usize,
    },
    AddClass {
        partition: usize,
        test: Expr,
    },
    /// Says what an event does in a state of a machine.
    Answer {
        state: usize,
        event: usize,
        reply: super::machine::Reply,
    },
    /// Replaces the cell or the class's test at `span`, which is about `term`.
    SetTest {
        span: Span,
        term: Expr,
        test: Expr,
    },
}

impl Finding {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.default_severity(),
            span,
            subject: None,
            message: message.into(),
            witness: None,
            related: Vec::new(),
            fixes: Vec::new(),
            count: (code == Code::Overlap).then_some(1),
            echo_of: None,
        }
    }

    pub fn related(mut self, path: &FilePath, span: Span, message: impl Into<String>) -> Self {
        let place = Place { path: path.clone(), span };
        self.related.push(Related { place, message: message.into() });
        self
    }

    /// Every place in it, given the file that it is in.
    pub fn places<'a>(
        &'a mut self,
        path: &'a FilePath,
    ) -> impl Iterator<Item = (&'a FilePath, &'a mut Span)> {
        let fixed = self.fixes.iter_mut().flat_map(|fix| fix.repair.spans());
        let related = self.related.iter_mut().map(|it| (&it.place.path, &mut it.place.span));
        fixed.chain([&mut self.span]).map(move |span| (path, span)).chain(related)
    }

    pub fn fix(mut self, title: impl Into<String>, repair: Repair) -> Self {
        self.fixes.push(Fix { title: title.into(), repair });
        self
    }
}

impl Repair {
    fn spans(&mut self) -> Vec<&mut Span> {
        match self {
            Self::Edit(Edit { span, .. }) | Self::SetTest { span, .. } => vec![span],
            Self::Several(parts) => parts.iter_mut().flat_map(Self::spans).collect(),
            _ => Vec::new(),
        }
    }
}

impl Code {
    pub const ALL: [Self; 12] = [
        Self::Overlap,
        Self::Gap,
        Self::Unreachable,
        Self::Redundant,
        Self::Mergeable,
        Self::AlwaysTrue,
        Self::MissingBoundary,
        Self::SpecMismatch,
        Self::DeadEnd,
        Self::Unreceived,
        Self::Unsupported,
        Self::Syntax,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Overlap => "overlap",
            Self::Gap => "gap",
            Self::Unreachable => "unreachable",
            Self::Redundant => "redundant",
            Self::Mergeable => "mergeable",
            Self::AlwaysTrue => "always-true",
            Self::MissingBoundary => "missing-boundary",
            Self::SpecMismatch => "spec-mismatch",
            Self::DeadEnd => "dead-end",
            Self::Unreceived => "unreceived",
            Self::Unsupported => "unsupported",
            Self::Syntax => "syntax",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Overlap => "Two classes, rules or ranges claim the same input",
            Self::Gap => "An input belongs to no class, rule or range",
            Self::Unreachable => "No input reaches a branch, a rule or a class",
            Self::Redundant => "A rule adds nothing to another with the same outcome",
            Self::Mergeable => "Two rules could be one",
            Self::AlwaysTrue => "A range test holds for every value",
            Self::MissingBoundary => "An edge has no test",
            Self::SpecMismatch => "A function disagrees with its spec",
            Self::DeadEnd => "A state cannot be left, though it is not final",
            Self::Unreceived => "A machine sends an event that nothing can receive",
            Self::Unsupported => "A diagram or a table has a part that is not read as it is meant",
            Self::Syntax => "A spec or a settings file cannot be read",
        }
    }

    pub fn default_severity(self) -> Severity {
        match self {
            Self::Syntax => Severity::Error,
            Self::Unsupported | Self::MissingBoundary | Self::Redundant => Severity::Information,
            Self::Mergeable => Severity::Hint,
            _ => Severity::Warning,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
