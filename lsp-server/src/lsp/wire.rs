//! Messages on standard input and output. One that cannot be read costs only itself, where
//! `tower_lsp_server`'s own transport would end the session.

use std::io::{self, BufRead, Read, Write};

use regex::{Captures, Regex};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Id, Request, Response};

use super::leniency;

pub enum Message {
    /// Without an id it is a notification.
    Request(Request),
    Response(Response),
    /// With the answer to it.
    Malformed(Response),
}

/// It reads on whatever the server does, so a client is never kept from finishing a message.
pub fn incoming() -> io::Result<UnboundedReceiver<Message>> {
    let (sender, receiver) = unbounded_channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::BufReader::with_capacity(64 << 10, io::stdin());
        while let Some(message) = read(&mut input) {
            _ = sender.send(message);
        }
    })?;
    Ok(receiver)
}

pub fn send(message: &impl Serialize) -> io::Result<()> {
    let (body, mut output) = (serde_json::to_string(message)?, io::stdout().lock());
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> Option<Message> {
    let header = read_header(input)?;
    let Some(length) = field(&header, "content-length:").and_then(|it| it.parse().ok()) else {
        return Some(malformed(Id::Null, ErrorCode::ParseError, "there is no Content-Length"));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|read| *read as u64 == length)?;
    let json = match serde_json::from_slice(&body).or_else(|_| mended(&body).parse()) {
        Ok(json) => json,
        Err(error) => return Some(malformed(Id::Null, ErrorCode::ParseError, error)),
    };
    Some(match field(&header, "charset=") {
        None | Some("utf-8" | "utf8") => message(json),
        Some(_) => malformed(id_of(&json), ErrorCode::InvalidRequest, "the charset must be utf-8"),
    })
}

/// The lines up to an empty one, in lower case.
fn read_header(input: &mut impl BufRead) -> Option<String> {
    let mut header = Vec::new();
    loop {
        let start = header.len();
        input.read_until(b'\n', &mut header).ok().filter(|read| *read > 0)?;
        match header[start..].trim_ascii() {
            [] if start == 0 => header.clear(),
            [] => return Some(String::from_utf8_lossy(&header).to_ascii_lowercase()),
            _ => {}
        }
    }
}

/// It need not start a line, so that the rest of a message with a wrong length is passed over.
fn field<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    let value = header.rsplit_once(name)?.1.split(['\n', ';']).next()?;
    Some(value.trim().trim_matches('"'))
}

/// Editors send what their buffers hold: Neovim stray bytes, and VS Code half a surrogate pair.
/// Each gets a stand-in of its own length, so that positions stay true.
fn mended(body: &[u8]) -> String {
    let chunks = body.utf8_chunks();
    let text: String =
        chunks.map(|it| it.valid().to_owned() + &"?".repeat(it.invalid().len())).collect();
    let escapes = Regex::new(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)|\\.");
    let mend = |escape: &Captures| escape.get(1).map_or(&escape[0], |_| "\u{fffd}").to_owned();
    escapes.expect("the pattern is valid").replace_all(&text, mend).into()
}

fn message(mut json: Value) -> Message {
    let id = id_of(&json);
    if json["method"].is_string() {
        leniency::amend(&mut json);
        return serde_json::from_value(json)
            .map_or_else(|why| malformed(id, ErrorCode::InvalidRequest, why), Message::Request);
    }
    // Some clients leave out a result that is null.
    if id == Id::Null && json.get("error").is_none() || json.get("method").is_some() {
        return malformed(id, ErrorCode::InvalidRequest, "it names no method");
    }
    let outcome = match &json["error"] {
        Value::Null => Ok(json["result"].take()),
        error => Err(Error {
            code: error["code"].as_i64().unwrap_or_default().into(),
            message: error["message"].as_str().unwrap_or_default().to_owned().into(),
            data: None,
        }),
    };
    Message::Response(Response::from_parts(id, outcome))
}

fn id_of(json: &Value) -> Id {
    serde_json::from_value(json["id"].clone()).unwrap_or_default()
}

fn malformed(id: Id, code: ErrorCode, why: impl ToString) -> Message {
    let message = format!("the message cannot be read: {}", why.to_string()).into();
    Message::Malformed(Response::from_error(id, Error { code, message, data: None }))
}
