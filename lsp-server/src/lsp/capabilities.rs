//! What the client can do and what the server offers, settled once.

use fencepost_analyzer::Analyzer;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{Registration, ServerCapabilities};

use super::positions::Encoding;
use super::{actions, commands, outline};

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub pulls_diagnostics: bool,
    pub refreshes_diagnostics: bool,
    pub refreshes_lenses: bool,
    pub links_codes: bool,
    pub relates_places: bool,
    pub markdown_hover: bool,
    pub nested_symbols: bool,
    pub prepares_renames: bool,
    pub takes_only_commands: bool,
    pub resolves_edits: bool,
    pub applies_edits: bool,
    pub versioned_edits: bool,
    pub creates_files: bool,
    pub shows_documents: bool,
    pub watches_files: bool,
    pub shows_progress: bool,
}

impl Abilities {
    pub fn of(all: &Value) -> Self {
        let is = |path: &str| all.pointer(path) == Some(&Value::Bool(true));
        let list = |path: &str| {
            all.pointer(path)
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .flat_map(Value::as_str)
        };
        let lists = |path, item| list(path).any(|it| it == item);
        let of_diagnostics = |ability: &str| {
            ["publishDiagnostics", "diagnostic"]
                .iter()
                .any(|it| is(&format!("/textDocument/{it}/{ability}")))
        };
        let creates_files = lists("/workspace/workspaceEdit/resourceOperations", "create");
        // From before code action literals. A client that tells nothing gets its edits inline.
        let of_actions = all.pointer("/textDocument/codeAction").and_then(Value::as_object);
        let is_early = of_actions.is_some_and(|it| it.keys().eq(["dynamicRegistration"]));
        Self {
            encoding: list("/general/positionEncodings")
                .find_map(Encoding::named)
                .unwrap_or_default(),
            pulls_diagnostics: all
                .pointer("/textDocument/diagnostic")
                .is_some_and(Value::is_object),
            refreshes_diagnostics: is("/workspace/diagnostics/refreshSupport"),
            refreshes_lenses: is("/workspace/codeLens/refreshSupport"),
            links_codes: of_diagnostics("codeDescriptionSupport"),
            relates_places: all.pointer("/textDocument/publishDiagnostics/relatedInformation")
                != Some(&Value::Bool(false)),
            markdown_hover: list("/textDocument/hover/contentFormat")
                .find(|it| ["markdown", "plaintext"].contains(it))
                == Some("markdown"),
            prepares_renames: is("/textDocument/rename/prepareSupport"),
            takes_only_commands: is_early && is("/workspace/applyEdit"),
            nested_symbols: is("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            resolves_edits: lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            applies_edits: is("/workspace/applyEdit"),
            // Files are created through `documentChanges`, so Neovim takes them without saying so.
            versioned_edits: creates_files || is("/workspace/workspaceEdit/documentChanges"),
            creates_files,
            shows_progress: is("/window/workDoneProgress"),
            shows_documents: is("/window/showDocument/support"),
            watches_files: is("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }

    pub fn server_capabilities(self) -> serde_json::Result<ServerCapabilities> {
        const INCREMENTAL: u8 = 2;
        let diagnostics = json!({
            "identifier": "fencepost",
            "interFileDependencies": true,
            "workspaceDiagnostics": false,
        });
        let options = |understood: bool, options| if understood { options } else { json!(true) };
        let actions = json!({ "codeActionKinds": actions::KINDS, "resolveProvider": true });
        serde_json::from_value(json!({
            "positionEncoding": self.encoding.name(),
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            "diagnosticProvider": self.pulls_diagnostics.then_some(diagnostics),
            "hoverProvider": true,
            "codeActionProvider": options(!self.takes_only_commands, actions),
            "codeLensProvider": { "resolveProvider": false },
            "executeCommandProvider": {
                "commands": [commands::APPLY, commands::REVEAL],
                "workDoneProgress": self.shows_progress,
            },
            "completionProvider": {},
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": options(self.prepares_renames, json!({ "prepareProvider": true })),
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
            "semanticTokensProvider": {
                "legend": { "tokenTypes": outline::token_types(), "tokenModifiers": [] },
                "full": true,
            },
        }))
    }
}

/// Asks the client to report changes to the files that can be read.
pub fn file_watchers() -> Registration {
    let endings = Vec::from_iter(Analyzer::endings());
    let globs =
        [format!("**/*.{{{}}}", endings.join(",")), format!("**/{}", Analyzer::SETTINGS_FILE)];
    Registration {
        id: "fencepost-files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: Some(json!({ "watchers": globs.map(|it| json!({ "globPattern": it })) })),
    }
}
