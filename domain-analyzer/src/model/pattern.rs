//! Regular expressions, which always test a whole text.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, Look};

/// Bytes of automaton beyond which a pattern is left undecided.
pub const MAX_PATTERN_BYTES: usize = 1 << 20;

pub struct Pattern {
    source: String,
    whole: Hir,
    /// Most patterns in source code are never run, so they compile on first use.
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// Takes the syntax of the `regex` crate. The error says what is wrong.
    pub fn new(source: &str) -> Result<Arc<Self>, String> {
        let inner = regex_syntax::parse(source).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        })?;
        let whole = Hir::concat(vec![Hir::look(Look::Start), inner, Hir::look(Look::End)]);
        Ok(Arc::new(Self { source: source.to_owned(), whole, regex: OnceLock::new() }))
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The pattern, anchored at both ends.
    pub fn hir(&self) -> &Hir {
        &self.whole
    }

    /// `None` for a pattern that is too large to run.
    pub fn matches(&self, text: &str) -> Option<bool> {
        let regex = self.regex.get_or_init(|| {
            // The texts are short and few, so engines that are slow to build do not pay.
            let config = Regex::config().dfa(false).onepass(false).auto_prefilter(false);
            let config = config.nfa_size_limit(Some(MAX_PATTERN_BYTES));
            Regex::builder().configure(config).build_from_hir(&self.whole).ok()
        });
        regex.as_ref().map(|regex| regex.is_match(text))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source.hash(state);
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.source.fmt(f)
    }
}
