//! Shows a progress indicator in the editor for each slow task of the driver.

use std::collections::HashMap;
use std::path::Path;

use tdlens_analysis::driver::Task;
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use super::transport::ask;

#[derive(Default)]
pub(super) struct Progress {
    /// For each running task, the channel that carries its percentage. Dropping the sender ends the indicator.
    running: HashMap<Task, watch::Sender<u32>>,
    bars_started: u32,
}

impl Progress {
    pub(super) fn advance(&mut self, client: &Client, task: Task, done: usize, total: usize) {
        let percentage = (done * 100).checked_div(total).unwrap_or(0).min(100) as u32;
        let sender = self.running.entry(task).or_insert_with_key(|task| {
            self.bars_started += 1;
            let (sender, receiver) = watch::channel(0);
            let token = ProgressToken::String(format!("tdlens/{}", self.bars_started));
            tokio::spawn(show_bar(client.clone(), token, begin(task), receiver));
            sender
        });
        sender.send_if_modified(|shown| {
            let before = std::mem::replace(shown, percentage.max(*shown));
            before < percentage
        });
    }

    pub(super) fn finish(&mut self, task: &Task) {
        self.running.remove(task);
    }
}

fn begin(task: &Task) -> WorkDoneProgressBegin {
    let (title, percentage) = match task {
        Task::FindRoots => ("Finding TableGen roots".into(), Some(0)),
        Task::FindReferences => ("Finding references".into(), Some(0)),
        Task::Rename => ("Renaming".into(), Some(0)),
        Task::Load(root) => (format!("Evaluating {}", file_name(root)), None),
    };
    WorkDoneProgressBegin { title, percentage, ..Default::default() }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

async fn show_bar(client: Client, token: ProgressToken, begin: WorkDoneProgressBegin, mut done: watch::Receiver<u32>) {
    if ask::<WorkDoneProgressCreate>(&client, WorkDoneProgressCreateParams { token: token.clone() }).await.is_err() {
        return;
    }
    let send = |step| {
        let params = ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(step) };
        client.send_notification::<notification::Progress>(params)
    };
    send(WorkDoneProgress::Begin(begin)).await;
    while done.changed().await.is_ok() {
        let percentage = Some(*done.borrow());
        send(WorkDoneProgress::Report(WorkDoneProgressReport { percentage, ..Default::default() })).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
