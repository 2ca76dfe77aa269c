//! Files for a test to work on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::client::Client;
use crate::document::{Document, uri};

pub struct Workspace {
    pub folder: PathBuf,
    _temporary: TempDir,
}

impl Workspace {
    pub fn new(files: &[(&str, &str)]) -> Workspace {
        let temporary = TempDir::with_prefix("tdlens-test-").unwrap();
        // Use a subfolder, so that a search for roots cannot find the files of another test.
        let folder = tdlens_analysis::project::normalize(temporary.path()).join("project");
        fs::create_dir_all(folder.join(".git")).unwrap();
        let workspace = Workspace { folder, _temporary: temporary };
        files.iter().for_each(|(name, text)| workspace.write(name, text));
        workspace
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn commit(&self) {
        for arguments in ["init -q", "add -A", "-c user.name=test -c user.email=test@example.com commit -qm change"] {
            assert!(
                Command::new("git").current_dir(&self.folder).args(arguments.split(' ')).status().unwrap().success()
            );
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        uri(&self.path(name))
    }

    /// Starts a server and opens one file.
    pub fn serve(&self, name: &str, capabilities: Value) -> (Client, Document) {
        let mut client = Client::start_with(&self.folder, capabilities);
        let document = client.open(&self.path(name));
        (client, document)
    }
}

pub fn example(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name);
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// The rule of each diagnostic.
pub fn rules(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|each| each["code"].as_str().unwrap()).collect()
}

/// The text of the hover, or an empty string if there is no hover.
pub fn hover(client: &mut Client, document: &Document, place: &str) -> String {
    client.ask("textDocument/hover", document.at(place))["contents"]["value"].as_str().unwrap_or_default().to_owned()
}
