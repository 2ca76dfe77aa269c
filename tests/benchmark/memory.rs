//! Measures whether the memory of a long-running server stays bounded.

use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use crate::client::Client;
use crate::{DXIL, X86, report};

const EDITS: usize = 10_000;
const AFTER_CLOSING: Duration = Duration::from_secs(8);

/// Each edit is analysed completely. Every second edit introduces a name or a string that the server has never seen.
pub fn over_many_edits(checkout: &Path) {
    let mut client = Client::start(checkout);
    let mut document = client.open(&checkout.join(DXIL));
    client.settled(&document);
    let before = resident_megabytes(&client);
    let places = ["DXILOp<6, un|ary>", "def Si|n : ", "\"Returns sine|(theta)", "DXILOp<217, create|Handle"];
    for (round, place) in places.iter().cycle().take(EDITS / 2).enumerate() {
        let (offset, word) = (document.offset(place), format!("q{round}"));
        for (removed, inserted) in [(0, word.as_str()), (word.len(), "")] {
            client.edit(&mut document, offset..offset + removed, inserted);
            client.settled(&document);
            client.received.clear();
        }
    }
    report("Memory after 10,000 edits of DXIL.td, against before", "MB", resident_megabytes(&client), before, 1.2);
}

pub fn after_closing(checkout: &Path) {
    let mut client = Client::start(checkout);
    let document = client.open(&checkout.join(X86));
    client.settled(&document);
    let open = resident_megabytes(&client);
    client.close(document);
    sleep(AFTER_CLOSING);
    report("Memory 8 s after closing X86.td, against while open", "MB", resident_megabytes(&client), open, 0.25);
}

fn resident_megabytes(client: &Client) -> f64 {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &client.process.id().to_string()]).output();
    let kibibytes: f64 = String::from_utf8_lossy(&output.expect("ps runs").stdout).trim().parse().unwrap();
    kibibytes * 1024.0 / 1e6
}
