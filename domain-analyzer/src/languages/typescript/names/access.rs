//! How a test reaches what a file defines.

use foldhash::HashMap;

use super::module::Export;
use super::{Definition, Names, Space, Symbol, members};
use crate::model::{Name, Span};

/// Levels of members that are searched below an export.
const MAX_DEPTH: usize = 2;

/// The way from a module to one of its parts. It is empty for `module.exports` itself.
pub type Access = Vec<Name>;

impl Names<'_> {
    /// `None` for what is not exported.
    pub fn access(&self, definition: &Definition) -> Option<Access> {
        let path = &definition.module.file.path;
        let all = self.sources.derived(path, "exported", || self.around(definition).exported())?;
        all.get(&definition.syntax().span()).cloned()
    }

    fn exported(&self) -> HashMap<Span, Access> {
        let named =
            self.module.exports.iter().filter_map(|(name, _)| match self.module.export(name)? {
                Export::Written(span) => Some((vec![name.clone()], *span)),
                _ => None,
            });
        let mut level: Vec<_> =
            self.module.whole.map(|it| (Vec::new(), it)).into_iter().chain(named).collect();
        let mut found = HashMap::default();
        for _ in 0..=MAX_DEPTH {
            for (access, span) in std::mem::take(&mut level) {
                let symbol = self.search(Space::Values).written(&self.module, span, true);
                let Symbol::Defined(definition) = symbol else { continue };
                let syntax = definition.syntax();
                if definition.module.file.path != self.file().path
                    || found.contains_key(&syntax.span())
                {
                    continue;
                }
                let parts = members(syntax).into_iter().filter(|it| it.is_static && it.is_public());
                level.extend(parts.map(|it| ([&access[..], &[it.name]].concat(), it.value.span())));
                found.insert(syntax.span(), access);
            }
        }
        found
    }
}
