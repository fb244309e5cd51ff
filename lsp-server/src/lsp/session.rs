//! From the client's first message to its last: each request gets exactly one reply.

use std::io;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, SinkExt, StreamExt};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LspService};
use tower_service::Service;

use super::protocol::refusal;
use super::server::Server;
use super::wire::{self, Message};
use crate::Bug;

const NOT_INITIALIZED: i64 = -32002;
/// How long open requests may still take once the client has said its last word.
const LAST_ANSWERS: Duration = Duration::from_secs(5);
const CLIENT_POLL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    #[default]
    Uninitialized,
    Serving,
    ShutDown,
}

pub async fn run(mut service: LspService<Server>, mut socket: ClientSocket) -> io::Result<()> {
    let (server, mut incoming) = (service.inner().clone(), wire::incoming()?);
    let mut open = FuturesUnordered::new();
    loop {
        // In this order each handler starts before the next message is taken.
        tokio::select! {
            biased;
            Some(request) = socket.next() => wire::send(&request)?,
            Some(reply) = open.next() => send_reply(reply, &mut socket)?,
            () = server.orphaned.notified() => return Ok(()),
            message = incoming.recv() => match message {
                Some(Message::Request(request)) => {
                    let is_last = request.method() == "exit";
                    open.push(handle(&mut service, request));
                    if is_last {
                        break;
                    }
                }
                Some(Message::Response(response)) => _ = socket.send(response).await,
                Some(Message::Malformed(reply)) => wire::send(&reply)?,
                None => break,
            },
        }
    }
    let finish = async {
        while let Some(reply) = open.next().await {
            send_reply(reply, &mut socket)?;
        }
        Ok(())
    };
    tokio::time::timeout(LAST_ANSWERS, finish).await.unwrap_or(Ok(()))
}

/// What a handler has told the client comes before its reply.
fn send_reply(reply: Option<Response>, socket: &mut ClientSocket) -> io::Result<()> {
    while let Some(Some(request)) = socket.next().now_or_never() {
        wire::send(&request)?;
    }
    reply.iter().try_for_each(wire::send)
}

fn handle(
    service: &mut LspService<Server>,
    request: Request,
) -> impl Future<Output = Option<Response>> + use<> {
    let (phase, id) = (service.inner().state().phase, request.id().cloned());
    let handler = service.call(request).map(|reply| reply.ok().flatten());
    reply_of(handler, id, phase)
}

/// The service is silent on a `$/` request, and calls a method unknown in whatever phase.
async fn reply_of(
    handler: impl Future<Output = Option<Response>>,
    id: Option<Id>,
    phase: Phase,
) -> Option<Response> {
    let is_unknown = |error: &Error| error.code == ErrorCode::MethodNotFound;
    let error = match (AssertUnwindSafe(handler).catch_unwind().await, phase) {
        (Ok(Some(reply)), _) if !reply.error().is_some_and(is_unknown) => return Some(reply),
        (Ok(_), Phase::Uninitialized) => Error::new(NOT_INITIALIZED.into()),
        (Ok(_), Phase::Serving) => Error::method_not_found(),
        (Ok(_), Phase::ShutDown) => Error::invalid_request(),
        (Err(panic), _) => refusal(Bug::of(&*panic).into()),
    };
    Some(Response::from_error(id?, error))
}

impl Server {
    /// Ends the session with the client's process, should another have inherited its pipes. One
    /// that cannot be seen, as from inside a container, is left alone.
    pub fn watch_client(&self, process: i32) {
        let (server, entry) = (self.clone(), PathBuf::from(format!("/proc/{process}")));
        if entry.exists() {
            tokio::spawn(async move {
                while entry.exists() {
                    tokio::time::sleep(CLIENT_POLL).await;
                }
                server.orphaned.notify_one();
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_handler_that_panics_is_answered_for() {
        let reply = reply_of(async { panic!("oh") }, Some(7.into()), Phase::Serving).await;
        let (id, error) = reply.unwrap().into_parts();
        let Error { code, message, .. } = error.unwrap_err();
        assert_eq!((id, code), (7.into(), ErrorCode::InternalError));
        assert_eq!(message, "this is a bug in Fencepost: oh");
    }
}
