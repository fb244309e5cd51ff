//! A call that a test makes fail.

use std::fmt;

use super::{Case, Expected, Name, Program, Suite, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Failure {
    pub callee: Callee,
    /// As the function's file names it. Empty in a language where there is no telling.
    pub error: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    /// `fetch_rate`, `requests.get`, `self.store.load`
    pub written: Name,
    pub root: Root,
}

/// What the first name of a callee is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    File,
    Parameter(usize),
    Local,
}

impl Callee {
    /// The lines of a function that call it.
    pub fn lines_in<'a>(&self, function: &'a Program) -> impl Iterator<Item = &'a str> {
        let call = format!("{}(", self.written);
        function.span.of(&function.text).lines().filter(move |line| line.contains(&call))
    }

    /// The first name, and the rest without its dot.
    pub fn parts(&self) -> (&str, &str) {
        self.written.split_once('.').unwrap_or((&self.written, ""))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let with = if self.error.is_empty() { "" } else { " with " };
        write!(f, "{} fails{with}{}", self.callee.written, self.error)
    }
}

impl Suite {
    /// Its first case as a to-do, for a test that cannot mock its failure.
    pub fn unmocked(&self) -> Self {
        let Some(failure) = &self.failure else { return self.clone() };
        let expected =
            Expected::todo(format!("arrange that {failure}, and supply the expected result"));
        let first =
            self.cases.iter().take(1).map(|it| Case { expected: expected.clone(), ..it.clone() });
        Self { cases: first.collect(), ..self.clone() }
    }

    /// One case of a failure. An argument that a mock replaces is passed, as null for a start.
    pub fn with_only(&self, case: &Case) -> Self {
        let (mut function, mut case) = (Program::clone(&self.function), case.clone());
        if let Some(Root::Parameter(at)) = self.failure.as_ref().map(|it| it.callee.root) {
            function.params[at].default = None;
            if case.inputs[at] == Value::Unknown {
                case.inputs[at] = Value::Null;
            }
        }
        Self { function: function.into(), cases: vec![case], ..self.clone() }
    }
}
