//! `[repository]`: where the code that cases are about can be read.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::published_url;

const PATH: &str = "{path}";
const COMMIT: &str = "{commit}";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct RepositoryTable {
    #[serde(deserialize_with = "url")]
    url: Option<String>,
    /// This and the next are for a host whose addresses are not shaped as GitHub's and GitLab's are.
    #[serde(deserialize_with = "file_url")]
    file_url: Option<String>,
    #[serde(deserialize_with = "commit_url")]
    commit_url: Option<String>,
}

impl RepositoryTable {
    /// `path` is percent-encoded.
    pub fn file_url(&self, path: &str) -> Option<String> {
        match &self.file_url {
            Some(pattern) => Some(pattern.replace(PATH, path)),
            None => Some(format!("{}/blob/HEAD/{path}", self.url.as_ref()?)),
        }
    }

    pub fn commit_url(&self, commit: &str) -> Option<String> {
        match &self.commit_url {
            Some(pattern) => Some(pattern.replace(COMMIT, commit)),
            None => Some(format!("{}/commit/{commit}", self.url.as_ref()?)),
        }
    }

    pub fn has_url(&self) -> bool {
        self.url.is_some() || self.file_url.is_some() || self.commit_url.is_some()
    }
}

fn url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let url = published_url(deserializer, "url", "", "https://github.com/OWNER/REPOSITORY")?;
    Ok(url.map(|url| url.trim_end_matches('/').trim_end_matches(".git").to_owned()))
}

fn file_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    pattern(deserializer, "file_url", PATH)
}

fn commit_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    pattern(deserializer, "commit_url", COMMIT)
}

fn pattern<'de, D: Deserializer<'de>>(
    deserializer: D,
    key: &str,
    gap: &str,
) -> Result<Option<String>, D::Error> {
    match published_url(deserializer, key, gap, &format!("https://example.org/shop/{gap}"))? {
        Some(pattern) if !pattern.contains(gap) => {
            Err(D::Error::custom(format!("`{key}` needs `{gap}` in it")))
        }
        pattern => Ok(pattern),
    }
}
