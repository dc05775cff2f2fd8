//! What the editor can do, and what the server offers it.

use serde_json::{Value, json};

use super::text::Encoding;

#[derive(Clone, Copy)]
pub struct Client {
    pub encoding: Encoding,
    pub shows_markdown: bool,
    pub refreshes_inlay_hints: bool,
}

impl Client {
    /// Reads only what matters of the parameters of `initialize`, so that an oddity elsewhere does no harm.
    pub fn new(params: &Value) -> Self {
        let capabilities = &params["capabilities"];
        let offers =
            |list: &Value, name: &str| list.as_array().is_some_and(|list| list.contains(&name.into()));
        let counts_bytes = offers(&capabilities["general"]["positionEncodings"], "utf-8");
        Self {
            encoding: if counts_bytes { Encoding::Utf8 } else { Encoding::Utf16 },
            shows_markdown: offers(&capabilities["textDocument"]["hover"]["contentFormat"], "markdown"),
            refreshes_inlay_hints: capabilities["workspace"]["inlayHint"]["refreshSupport"] == true,
        }
    }

    /// The answer to `initialize`.
    pub fn greeting(self) -> Value {
        json!({
            "serverInfo": {"name": "casebook", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                // Ask for the whole text at each change. A case is small, and this copy then cannot drift
                // from the editor's.
                "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL, "save": true},
                "hoverProvider": true,
                "completionProvider": {"triggerCharacters": [" ", ":"]},
                "definitionProvider": true,
                "referencesProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "inlayHintProvider": true,
            },
        })
    }
}
