//! Which message goes where.

use std::sync::Arc;

use tower_lsp_server::LanguageServer;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

use super::actions::{self, Foreign, Stale};
use super::capabilities::{Abilities, file_watchers};
use super::partitions::{self, Partitions};
use super::progress::Task;
use super::server::{CancelOnDrop, Server};
use super::session::Phase;
use super::snapshot::Opened;
use super::{names, outline};
use crate::{Bug, uri};

const REQUEST_FAILED: i64 = -32803;

impl Server {
    /// Answers a request about a document on a worker thread.
    async fn about<T: Send + 'static>(
        &self,
        document: TextDocumentIdentifier,
        answer: impl FnOnce(Opened) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        // Why a document cannot be read is told once, with its diagnostics.
        let answer =
            self.work(move |it| Ok(it.open(&document.uri).ok().flatten().and_then(answer)));
        answer.await.map_err(refusal)
    }

    async fn at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        answer: impl FnOnce(Opened, Position) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.about(place.text_document, move |opened| answer(opened, place.position)).await
    }

    pub async fn partitions(
        &self,
        place: TextDocumentPositionParams,
    ) -> Result<Option<Partitions>> {
        self.at(place, partitions::at).await
    }

    pub async fn preview(&self, params: TextDocumentPositionParams) -> Result<Option<Hover>> {
        self.at(params, names::preview).await
    }
}

pub fn refusal(error: anyhow::Error) -> Error {
    let code = match () {
        _ if error.is::<Stale>() => ErrorCode::ContentModified,
        _ if error.is::<Foreign>() => ErrorCode::InvalidParams,
        _ if error.is::<Bug>() => ErrorCode::InternalError,
        _ => ErrorCode::ServerError(REQUEST_FAILED),
    };
    Error { code, message: format!("{error:#}").into(), data: None }
}

fn uris(folders: Vec<WorkspaceFolder>) -> Vec<Uri> {
    folders.into_iter().map(|folder| folder.uri).collect()
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let abilities = Abilities::of(&params.capabilities.experimental.unwrap_or_default());
        let options = serde_json::json!(params.initialization_options);
        #[expect(deprecated, reason = "some clients send nothing else")]
        let root = params.root_uri.or(match params.root_path {
            Some(RootPath::String(path)) => Some(uri::from_path(path.as_ref()).into()),
            _ => None,
        });
        let folders = match params.workspace_folders_initialize_params.workspace_folders {
            Some(WorkspaceFolders::WorkspaceFolderList(list)) if !list.is_empty() => uris(list),
            _ => Vec::from_iter(root),
        };
        params.process_id.into_iter().for_each(|process| self.watch_client(process));
        self.change(|state| {
            state.phase = Phase::Serving;
            state.workspace.abilities = abilities;
            state.workspace.is_untrusted = options["untrusted"] == true;
            state.workspace.change_folders(&folders, &[]);
        });
        tokio::spawn(self.clone().keep_editor_current());
        tokio::spawn(self.clone().poll_disk());
        let version = Some(env!("CARGO_PKG_VERSION").into());
        Ok(InitializeResult {
            capabilities: abilities.server_capabilities().map_err(|error| refusal(error.into()))?,
            server_info: Some(ServerInfo { name: "fencepost".into(), version }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.abilities().watches_files {
            let client = self.client.clone();
            tokio::spawn(async move { client.register_capability(vec![file_watchers()]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.change(|state| state.phase = Phase::ShutDown);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.change(|state| state.workspace.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(|state| state.workspace.change(params));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.change(|state| state.disk_suspect = true);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let closed = self.change(|state| {
            state.disk_suspect = true;
            let buffer = state.workspace.close(&params.text_document.uri)?;
            state.shown.remove(&buffer.path);
            Some(buffer)
        });
        let Some(buffer) = closed else { return };
        self.analyzer.forget(&buffer.path);
        if !self.abilities().pulls_diagnostics {
            self.client.publish_diagnostics(buffer.uri.clone(), Vec::new(), None).await;
        }
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.change(|state| state.disk_suspect = true);
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let (added, removed) = (uris(params.event.added), uris(params.event.removed));
        self.change(|state| state.workspace.change_folders(&added, &removed));
    }

    async fn diagnostic(
        &self,
        params: DocumentDiagnosticParams,
    ) -> Result<DocumentDiagnosticReport> {
        let items = self.pull_diagnostics(&params.text_document.uri).await;
        let report = RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: FullDocumentDiagnosticReport {
                result_id: None,
                items,
            },
        };
        Ok(report.into())
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(Some(self.pull_lenses(&params.text_document.uri).await))
    }

    async fn code_action(
        &self,
        params: CodeActionParams,
    ) -> Result<Option<Vec<CodeActionResponse>>> {
        if !self.abilities().resolves_edits {
            self.state().disk_suspect = true;
        }
        let document = params.text_document.clone();
        self.about(document, move |opened| Some(actions::offers(opened, &params))).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        // An edit must fit the file as it is now.
        self.state().disk_suspect = true;
        self.work(|snapshot| actions::resolve(snapshot, action)).await.map_err(refusal)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LspAny>> {
        // On a task of its own, so that a cancellation stops its work but never half of its edit.
        let (cancel, request) = (CancelOnDrop::default(), Arc::new(()));
        let token = params.work_done_progress_params.work_done_token.clone();
        let task = Task { token, request: Arc::downgrade(&request), cancelled: cancel.0.clone() };
        let done = tokio::spawn(self.clone().execute(params, task)).await;
        // Editors keep quiet about `ContentModified`, and the user is waiting for this answer.
        let told = |error: anyhow::Error| match error.downcast::<Stale>() {
            Ok(stale) => refusal(anyhow::anyhow!("{stale}")),
            Err(other) => refusal(other),
        };
        done.unwrap_or_else(|panic| Err(Bug(panic.to_string()).into())).map(|()| None).map_err(told)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.at(params.text_document_position_params, names::hover).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.at(params.text_document_position_params, names::completions).await
    }

    async fn goto_definition(
        &self,
        params: DefinitionParams,
    ) -> Result<Option<DefinitionResponse>> {
        self.at(params.text_document_position_params, names::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let with_definition = params.context.include_declaration;
        let place = params.text_document_position_params;
        self.at(place, move |opened, at| names::references(opened, at, with_definition)).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.at(params.text_document_position_params, names::highlights).await
    }

    async fn prepare_rename(
        &self,
        place: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResult>> {
        self.at(place, names::prepare_rename).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let RenameParams { text_document_position_params: place, new_name, .. } = params;
        let edit =
            self.at(place, move |opened, at| names::rename(opened, at, &new_name).transpose());
        edit.await?.transpose().map_err(refusal)
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.about(params.text_document, outline::symbols).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokens>> {
        self.about(params.text_document, outline::tokens).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.about(params.text_document, outline::format).await
    }
}
