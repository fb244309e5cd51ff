//! Code actions and lenses. They are offered cheaply, and their edits are built when needed.

use anyhow::{Context, Result, ensure};
use fencepost_analyzer::{Action, Change, Inquiry, Offer};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp_server::gen_lsp_types::{
    Code, CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, CodeLens, Command,
    Diagnostic, Uri,
};

use super::commands::{APPLY, REVEAL, Reveal, command};
use super::snapshot::{Opened, Snapshot};
use super::{diagnostics, edits};

const QUICK_FIX: &str = "quickfix";
const TESTS: &str = "refactor.generate.tests";
const SPEC: &str = "refactor.generate.spec";
const INQUIRY: &str = "refactor.inquiry";
pub const KINDS: [&str; 4] = [QUICK_FIX, TESTS, SPEC, INQUIRY];

/// An action on its way to the editor and back, with the text that it was offered for.
#[derive(Serialize, Deserialize)]
pub struct Ticket {
    uri: Uri,
    revision: u64,
    action: Action,
}

/// The document has changed since an action was offered or built.
#[derive(Debug, thiserror::Error)]
#[error("the file has changed since this action was offered; please choose it again")]
pub struct Stale;

/// An action or command, by its name, that is not as the server gave it out.
#[derive(Debug, thiserror::Error)]
#[error("Fencepost has not offered `{0}` in this form")]
pub struct Foreign(pub String);

impl Ticket {
    fn new(opened: &Opened, action: Action) -> Self {
        Self { uri: opened.buffer.uri.clone(), revision: opened.buffer.revision, action }
    }

    pub fn perform(&self, snapshot: &Snapshot) -> Result<Change> {
        ensure!(is_allowed(snapshot, &self.action), "no code is run in an untrusted workspace");
        let opened = snapshot.open(&self.uri)?.filter(|it| it.buffer.revision == self.revision);
        Ok(opened.ok_or(Stale)?.document.perform(&self.action)?)
    }
}

pub fn offers(opened: Opened, params: &CodeActionParams) -> Vec<CodeActionResponse> {
    let is_wanted = |offer: &Offer| {
        let is_within = |only: &CodeActionKind| {
            let only = String::from(only.clone());
            only.is_empty() || format!("{}.", kind(offer)).starts_with(&format!("{only}."))
        };
        params.context.only.as_ref().is_none_or(|only| only.iter().any(is_within))
    };
    let offers = opened.document.offers(opened.buffer.lines.span(params.range)).into_iter();
    let offers = offers.filter(|offer| is_wanted(offer) && is_possible(&opened, &offer.action));
    if opened.snapshot.workspace.abilities.takes_only_commands {
        let as_command = |it: Offer| command(&it.title, APPLY, Ticket::new(&opened, it.action));
        return offers.map(as_command).map(CodeActionResponse::Command).collect();
    }
    let actions = offers.filter_map(|it| code_action(&opened, it, &params.context.diagnostics));
    actions.map(CodeActionResponse::CodeAction).collect()
}

pub fn resolve(snapshot: &Snapshot, action: CodeAction) -> Result<CodeAction> {
    let Some(data) = action.data.clone() else { return Ok(action) };
    let ticket: Ticket = serde_json::from_value(data).context(Foreign(action.title.clone()))?;
    // Editors resolve actions that the user has only looked at.
    ensure!(!ticket.action.runs_code(), "an action that runs code is only ever a command");
    Ok(with_change(snapshot, action, &ticket, &ticket.perform(snapshot)?))
}

pub fn lenses(opened: Opened) -> Vec<CodeLens> {
    let lenses = opened.document.lenses().into_iter().map(|lens| {
        let command = match lens.action.filter(|action| is_possible(&opened, action)) {
            Some(action) => command(&lens.title, APPLY, Ticket::new(&opened, action)),
            None => Command { title: lens.title, ..Command::default() },
        };
        CodeLens { range: opened.buffer.lines.range(lens.span), command: Some(command), data: None }
    });
    lenses.collect()
}

fn kind(offer: &Offer) -> &'static str {
    match offer.action {
        _ if !offer.fixes.is_empty() => QUICK_FIX,
        Action::WriteSpec { .. } => SPEC,
        Action::Inquiry { inquiry: Inquiry::InsertFewest | Inquiry::InsertFailures, .. } => TESTS,
        Action::Inquiry { .. } => INQUIRY,
        _ => TESTS,
    }
}

/// Tests and specs have to name the file, so it needs a place on the disk.
fn is_possible(opened: &Opened, action: &Action) -> bool {
    (matches!(action, Action::Edit(_)) || opened.buffer.is_file())
        && is_allowed(opened.snapshot, action)
}

fn is_allowed(snapshot: &Snapshot, action: &Action) -> bool {
    !(action.runs_code() && snapshot.workspace.is_untrusted)
}

/// `None` for an action that turns out to have nothing to do.
fn code_action(opened: &Opened, offer: Offer, shown: &[Diagnostic]) -> Option<CodeAction> {
    let is_fixed = |diagnostic: &&Diagnostic| {
        diagnostic.source.as_deref().is_none_or(|source| source == diagnostics::SOURCE)
            && offer.fixes.iter().any(|(code, span)| {
                diagnostic.code == Some(Code::String(code.name().into()))
                    && diagnostic.range == opened.buffer.lines.range(*span)
            })
    };
    let fixed: Vec<Diagnostic> = shown.iter().filter(is_fixed).cloned().collect();
    let action = CodeAction {
        kind: Some(kind(&offer).into()),
        diagnostics: (!fixed.is_empty()).then_some(fixed),
        is_preferred: offer.preferred.then_some(true),
        title: offer.title,
        ..CodeAction::default()
    };
    let ticket = Ticket::new(opened, offer.action);
    if ticket.action.takes_time() {
        Some(as_command(action, &ticket))
    } else if opened.snapshot.workspace.abilities.resolves_edits {
        Some(CodeAction { data: Some(json!(ticket)), ..action })
    } else {
        match opened.document.perform(&ticket.action) {
            Ok(change) if change.edits.is_empty() => None,
            Ok(change) => Some(with_change(opened.snapshot, action, &ticket, &change)),
            // Choosing it tells the user why it cannot be done.
            Err(_) => Some(as_command(action, &ticket)),
        }
    }
}

/// Gives an action its edit, or else leaves it to the command to make the change or to explain.
fn with_change(
    snapshot: &Snapshot,
    action: CodeAction,
    ticket: &Ticket,
    change: &Change,
) -> CodeAction {
    let creates = change.edits.iter().any(|edit| edit.before.is_none());
    let possible =
        !change.edits.is_empty() && (!creates || snapshot.workspace.abilities.creates_files);
    let Some(edit) = edits::workspace_edit(snapshot, &change.edits).ok().filter(|_| possible)
    else {
        return as_command(action, ticket);
    };
    let reveal = Reveal::of(snapshot, change).filter(|_| !matches!(ticket.action, Action::Edit(_)));
    let command = reveal.map(|reveal| command(&action.title, REVEAL, reveal));
    CodeAction { edit: Some(edit), command, ..action }
}

fn as_command(action: CodeAction, ticket: &Ticket) -> CodeAction {
    CodeAction { command: Some(command(&action.title, APPLY, ticket)), ..action }
}
