//! All that an article rests on in the code, in a form that can be held against git without the archive.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::archive::{Archive, Article};
use crate::content::front_matter::EventKind;
use crate::text::time::When;
use crate::transcript::Range;

#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Ground {
    /// This and the next two are as the front matter has them.
    pub files: Vec<String>,
    pub commits: Vec<String>,
    pub updated: Option<When>,
    pub cited: Vec<CitedWork>,
}

/// The cited messages of one transcript that edit a file or make a commit.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct CitedWork {
    /// Its place among all of the site's transcripts.
    pub transcript: usize,
    pub ranges: Vec<Range>,
    /// The messages that the article marks as dead ends.
    pub dead_ends: Vec<Range>,
}

impl Ground {
    pub fn of(archive: &Archive, article: &Article) -> Self {
        let mut cited = Vec::new();
        for ranges in archive.cited_work(article).chunk_by(|one, other| one.0 == other.0) {
            let transcript = ranges[0].0;
            let marked = article.marks().filter(|mark| mark.kind == Some(EventKind::DeadEnd));
            let marked =
                marked.filter_map(|mark| mark.cited).filter(|cited| cited.transcript == Some(transcript));
            cited.push(CitedWork {
                transcript: transcript.position(),
                ranges: ranges.iter().map(|(_, range)| *range).collect(),
                dead_ends: marked.map(|cited| cited.range).collect(),
            });
        }
        let front = &article.document.front;
        Self { files: front.files.clone(), commits: front.commits.clone(), updated: front.updated, cited }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.commits.is_empty() && self.cited.is_empty()
    }
}
