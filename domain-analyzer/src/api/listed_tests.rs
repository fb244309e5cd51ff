//! One of the user's cases, as a report names it.

use std::fmt;

use super::Document;
use super::record::call_in_words;
use crate::files::relative;
use crate::languages::{SourceFile, language_of};
use crate::model::{ExistingCase, Program};

#[derive(Clone, Debug)]
pub struct ListedTest {
    /// From the project's folder.
    pub path: String,
    /// Counting from 1.
    pub line: usize,
    /// The test that holds the case, where that has a name.
    pub test: Option<String>,
    pub call: String,
}

impl Document<'_> {
    pub(super) fn listed(&self, function: &Program, case: &ExistingCase) -> ListedTest {
        let (sources, place) = (&self.sources, &case.place);
        let text = sources.read(&place.path).unwrap_or_default();
        let names = sources.memo(&place.path, "names of tests", || {
            let tests = || {
                Some(
                    language_of(&place.path)?
                        .tests(sources, &SourceFile::open(sources, &place.path)?),
                )
            };
            tests().into_iter().flatten().map(|it| (it.span, it.name)).collect::<Vec<_>>()
        });
        let around = names
            .iter()
            .flat_map(|it| it.iter())
            .filter(|it| it.0.contains(place.span) && !it.1.is_empty());
        ListedTest {
            path: relative(&sources.root(&self.path), &place.path),
            line: text.get(..place.span.start).unwrap_or_default().matches('\n').count() + 1,
            test: around.min_by_key(|it| it.0.range().len()).map(|it| it.1.clone()),
            call: call_in_words(function, &case.inputs),
        }
    }
}

impl fmt::Display for ListedTest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let test = self.test.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
        write!(f, "{}:{}: {}{test}", self.path, self.line, self.call)
    }
}
