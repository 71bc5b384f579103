//! Messages on standard input and output.

use std::io::{BufRead, ErrorKind, Read, Write};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Serialize;
use serde_json::{Value, json};

const LARGEST_MESSAGE: u64 = 64 << 20;
const LONGEST_HEADER: u64 = 8 << 10;

/// What came from the editor.
pub(crate) enum Incoming {
    Message(Message),
    /// No message, and the reply that says so.
    Malformed(Value),
}

/// `None` once the editor has gone. `lsp-server`'s own reader gives up at the first malformed message.
pub(crate) fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let Some(length) = read_length(input)? else {
        return Some(malformed(
            Value::Null,
            ErrorCode::ParseError,
            "the message has no valid Content-Length",
        ));
    };
    if length > LARGEST_MESSAGE {
        return Some(malformed(Value::Null, ErrorCode::InvalidRequest, "the message is larger than 64 MiB"));
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body).ok()?;
    let value: Value = match serde_json::from_slice(&body) {
        Ok(value) => value,
        Err(error) => return Some(malformed(Value::Null, ErrorCode::ParseError, &error.to_string())),
    };
    let id = value.get("id").cloned();
    let message = match (&id, value.get("method")) {
        (Some(_), Some(_)) => serde_json::from_value(value).map(Message::Request),
        (None, _) => serde_json::from_value(value).map(Message::Notification),
        (Some(_), None) => serde_json::from_value(value).map(Message::Response),
    };
    Some(message.map_or_else(
        |error| malformed(id.unwrap_or_default(), ErrorCode::InvalidRequest, &error.to_string()),
        Incoming::Message,
    ))
}

/// Reads a header. The body of a message that was refused may stand before it, on its first line.
fn read_length(input: &mut impl BufRead) -> Option<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        if line.trim().is_empty() {
            return Some(length);
        }
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        }
    }
}

fn malformed(id: Value, code: ErrorCode, why: &str) -> Incoming {
    Incoming::Malformed(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": why}}))
}

/// The way to the editor. An editor that has gone shows at the input, so errors here are only logged.
#[derive(Default)]
pub(crate) struct Outgoing {
    requests: i32,
}

impl Outgoing {
    pub(crate) fn notify(&self, method: &str, params: impl Serialize) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    /// Nothing waits for the answer.
    pub(crate) fn request(&mut self, method: &str, params: impl Serialize) {
        self.requests += 1;
        self.send(Request::new(self.requests.into(), method.to_owned(), params).into());
    }

    pub(crate) fn reply(&self, id: RequestId, answer: Result<Value, Refusal>) {
        self.send(Message::Response(match answer {
            Ok(value) => Response::new_ok(id, value),
            Err(Refusal(code, why)) => Response::new_err(id, code as i32, why),
        }));
    }

    /// A `Response` cannot have a null id.
    pub(crate) fn reply_to_malformed(&self, reply: &Value) {
        let (body, mut out) = (reply.to_string(), std::io::stdout().lock());
        log(write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush()));
    }

    fn send(&self, message: Message) {
        log(message.write(&mut std::io::stdout().lock()));
    }
}

/// Why a request gets an error.
pub(crate) struct Refusal(pub(crate) ErrorCode, pub(crate) String);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, error.to_string())
    }
}

fn log(written: std::io::Result<()>) {
    if let Err(error) = written
        && error.kind() != ErrorKind::BrokenPipe
    {
        tracing::warn!("cannot write to the editor: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_malformed_message_gets_an_error_and_the_next_is_read() {
        let framed = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let good = framed(r#"{"jsonrpc":"2.0","id":1,"method":"é"}"#);
        let cases = [
            (framed("{no json"), -32700, Value::Null),
            (framed("[]"), -32600, Value::Null),
            (framed(r#"{"id":7,"method":3}"#), -32600, json!(7)),
            (framed(r#"{"id":7}"#), -32600, json!(7)),
            ("Content-Length: x\r\n\r\n{}".into(), -32700, Value::Null),
            ("Content-Length: 99999999999999\r\n\r\n{}".into(), -32600, Value::Null),
        ];
        for (bad, code, id) in cases {
            let text = format!("{bad}{good}");
            let mut input = text.as_bytes();
            let Some(Incoming::Malformed(reply)) = read(&mut input) else { panic!("{bad} was taken") };
            assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), &id), "{bad}");
            assert!(matches!(read(&mut input), Some(Incoming::Message(Message::Request(_)))), "{bad}");
            assert!(read(&mut input).is_none());
        }
    }
}
