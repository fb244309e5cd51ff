//! Finds the file that an import means: by its path, or through the project's aliases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::files::{Sources, normalize};
use crate::model::FilePath;

const CONFIGS: [&str; 2] = ["tsconfig.json", "jsconfig.json"];
/// Configurations that extend one another.
const MAX_EXTENDED: usize = 8;

/// Packages are not followed.
pub fn imported_file(sources: &Sources, importer: &Path, specifier: &str) -> Option<FilePath> {
    let bases = match specifier.starts_with('.') {
        true => vec![importer.with_file_name(specifier)],
        false => aliased(sources, importer, specifier),
    };
    let candidates = bases.iter().flat_map(|base| {
        let base = normalize(base).to_string_lossy().into_owned();
        match base.rsplit_once('.') {
            Some((stem, ending @ ("js" | "jsx" | "mjs" | "cjs"))) => {
                let typed = format!("{stem}.{}", ending.replace('j', "t"));
                vec![base.clone(), typed, format!("{stem}.tsx")]
            }
            Some((_, "ts" | "tsx" | "mts" | "cts")) => vec![base],
            _ => [".", "/index."]
                .iter()
                .flat_map(|it| {
                    ["ts", "tsx", "js", "jsx", "mjs", "d.ts"].map(|end| format!("{base}{it}{end}"))
                })
                .collect(),
        }
    });
    candidates.map(|it| normalize(Path::new(&it))).find(|it| sources.exists(it))
}

/// The places that a specifier may stand for, the likeliest first.
fn aliased(sources: &Sources, importer: &Path, specifier: &str) -> Vec<PathBuf> {
    let configs = CONFIGS.iter().filter_map(|it| sources.nearest(importer, it));
    let aliases = configs.max_by_key(|it| it.iter().count()).and_then(|config| {
        sources.memo(&config, "aliases", || Aliases::read(sources, &config, MAX_EXTENDED))
    });
    let mut places = aliases.map_or(Vec::new(), |it| it.places(specifier));
    // Bundlers have these two without any configuration of TypeScript's.
    if let Some(inside) = specifier.strip_prefix("@/").or(specifier.strip_prefix("~/"))
        && let Some(package) = sources.nearest(importer, "package.json")
    {
        places.extend([package.with_file_name("src").join(inside), package.with_file_name(inside)]);
    }
    places
}

/// `baseUrl` and `paths` among the compiler's options.
#[derive(Default)]
struct Aliases {
    base: Option<PathBuf>,
    /// Each pattern with what it stands for.
    paths: BTreeMap<String, Vec<String>>,
    /// The folder of the file that has `paths`.
    home: PathBuf,
}

impl Aliases {
    fn read(sources: &Sources, config: &Path, depth: usize) -> Self {
        let json = sources.read(config).and_then(|it| serde_json::from_str(&strict(&it)).ok());
        let json: Json = json.unwrap_or_default();
        let parent = json["extends"].as_str().filter(|it| it.starts_with('.') && depth > 0);
        let mut aliases = parent.map_or_else(Self::default, |parent| {
            let name = format!("{}.json", parent.trim_end_matches(".json"));
            Self::read(sources, &normalize(&config.with_file_name(name)), depth - 1)
        });
        let options = &json["compilerOptions"];
        if let Some(base) = options["baseUrl"].as_str() {
            aliases.base = Some(config.with_file_name(base));
        }
        if let Ok(paths) = serde_json::from_value(options["paths"].clone()) {
            (aliases.paths, aliases.home) = (paths, config.with_file_name(""));
        }
        aliases
    }

    /// A pattern without a star wins, and else the one with the longest start.
    fn places(&self, specifier: &str) -> Vec<PathBuf> {
        let matches = self.paths.iter().filter_map(|(pattern, targets)| {
            let (rank, star) = match pattern.split_once('*') {
                Some((start, end)) => {
                    (start.len(), specifier.strip_prefix(start)?.strip_suffix(end)?)
                }
                None => (pattern == specifier).then_some((usize::MAX, ""))?,
            };
            Some((rank, star, targets))
        });
        let root = self.base.as_ref().unwrap_or(&self.home);
        match matches.max_by_key(|it| it.0) {
            Some((_, star, targets)) => {
                targets.iter().map(|it| root.join(it.replace('*', star))).collect()
            }
            None => self.base.iter().map(|it| it.join(specifier)).collect(),
        }
    }
}

/// JSON without the comments and last commas that these files may have.
fn strict(mut rest: &str) -> String {
    let mut json = String::new();
    while let Some(first) = rest.chars().next() {
        let after = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| at + 2 + end.len());
        let (length, is_kept) = match first {
            '/' if rest.starts_with("//") => (after("\n"), false),
            '/' if rest.starts_with("/*") => (after("*/"), false),
            '"' => {
                let mut quotes = rest.match_indices('"').skip(1).map(|it| it.0);
                (quotes.find(|at| !rest[..*at].ends_with('\\')).map_or(1, |at| at + 1), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace() && first != '\u{feff}'),
        };
        if matches!(first, '}' | ']') && json.ends_with(',') {
            json.pop();
        }
        json += if is_kept { &rest[..length] } else { "" };
        rest = &rest[length..];
    }
    json
}
