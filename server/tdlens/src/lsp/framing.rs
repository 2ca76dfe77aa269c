//! Reads and writes LSP's base protocol: a `Content-Length` header and a JSON body. tower-lsp's own reader is not used,
//! because it stops for good at the first malformed message.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

const MAX_MESSAGE_BYTES: u64 = 256 << 20;
const MAX_HEADER_LINE_BYTES: u64 = 1 << 20;
const LENGTH_HEADER: &str = "content-length:";

pub(super) enum Incoming {
    Request(Request),
    Response(Response),
    /// A message that cannot be read. Holds the error response to send.
    Malformed(Response),
}

/// Reads the next message. `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let (mut length, mut has_headers) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_HEADER_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if line.is_empty() && has_headers {
            break;
        }
        has_headers |= !line.is_empty();
        // The header may be anywhere in the line, because the unread body of a malformed message may precede it.
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length.filter(|&length| length <= MAX_MESSAGE_BYTES) else {
        let reason = format!("expected a Content-Length header of at most {MAX_MESSAGE_BYTES} bytes");
        return Ok(Some(malformed(Id::Null, Error::parse_error(), reason)));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(decode(&String::from_utf8_lossy(&body))))
}

fn decode(body: &str) -> Incoming {
    let message: Value =
        match serde_json::from_str(body).or_else(|_| serde_json::from_str(&without_lone_surrogates(body))) {
            Ok(message) => message,
            Err(error) => return malformed(Id::Null, Error::parse_error(), error.to_string()),
        };
    let id = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok()).unwrap_or_default();
    let has = |key| message.get(key).is_some();
    if !has("method") && (has("result") || has("error")) {
        // A malformed response gets no reply. Its id is the server's, so the client would mistake a reply for the
        // answer to one of its own requests.
        let unreadable = |_| Response::from_error(id, Error::invalid_request());
        return Incoming::Response(serde_json::from_value(message).unwrap_or_else(unreadable));
    }
    if !has("method") {
        return malformed(id, Error::invalid_request(), "it has no method".into());
    }
    match serde_json::from_value(message) {
        Ok(request) => Incoming::Request(request),
        Err(error) => malformed(id, Error::invalid_request(), error.to_string()),
    }
}

fn malformed(id: Id, error: Error, reason: String) -> Incoming {
    let message = format!("{}: {reason}", error.message).into();
    Incoming::Malformed(Response::from_error(id, Error { message, ..error }))
}

/// Replaces each escaped lone surrogate with U+FFFD. JavaScript strings may hold half a surrogate pair, which
/// serde_json rejects. Dropping such an edit would put the document out of sync with the editor.
fn without_lone_surrogates(json: &str) -> String {
    let escaped_unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(backslash) = rest.find('\\') {
        mended.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let (kept, length) = match (escaped_unit(rest), rest.get(6..).and_then(escaped_unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (&rest[..12], 12),
            (Some(0xD800..=0xDFFF), _) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended.push_str(kept);
        rest = &rest[length..];
    }
    mended + rest
}

pub(super) fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}
