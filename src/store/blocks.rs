//! Redacted text that stays on disk: one block of bytes for each message or document, laid end to end.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use borsh::{BorshDeserialize, BorshSerialize};
use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use super::Cache;
use crate::redact::Redacted;
use crate::transcript::{Message, Transcript};

/// Where one message or document is among the bytes of its file.
#[derive(Clone, Copy, Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct Block {
    start: u64,
    length: u32,
    pub(super) checksum: u64,
}

impl Block {
    pub fn new(start: usize, bytes: &[u8]) -> io::Result<Self> {
        let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
        Ok(Self { start: start as u64, length, checksum: xxh3_64(bytes) })
    }
}

/// A file of the cache that stays open, so that it can be read after another run has replaced it.
pub struct OpenFile(pub(super) Mutex<File>);

impl OpenFile {
    /// `None` if the block is not as it was written.
    pub fn read(&self, block: Block) -> Option<Vec<u8>> {
        let bytes = read_at(&*self.0.lock().ok()?, block.start, block.length as usize).ok()?;
        (xxh3_64(&bytes) == block.checksum).then_some(bytes)
    }
}

/// The blocks of every transcript in one log.
pub(super) enum BlockFile {
    Cached(Arc<Path>),
    /// In the cache's folder, but not yet under its name.
    Staged(TempPath),
    /// Where there is no cache, or no room in it.
    Memory(Vec<u8>),
}

impl BlockFile {
    /// Also gives the blocks of each transcript. The same transcripts always get the same blocks.
    pub fn write(transcripts: &[Redacted<Transcript>], cache: &Cache) -> (Self, Vec<Vec<Block>>) {
        const BUFFER_BYTES: usize = 256 * 1024;
        if let Some(mut file) = cache.start()
            && let Ok(blocks) = encode(transcripts, BufWriter::with_capacity(BUFFER_BYTES, &mut file))
        {
            return (Self::Staged(file.into_temp_path()), blocks);
        }
        let mut bytes = Vec::new();
        let blocks = encode(transcripts, &mut bytes).expect("a vector takes any bytes");
        bytes.shrink_to_fit();
        (Self::Memory(bytes), blocks)
    }

    /// The messages in neighbouring blocks, unless the file is gone or is not as it was written.
    pub fn read(&self, blocks: &[Block]) -> Option<Vec<Message>> {
        let (Some(first), Some(last)) = (blocks.first(), blocks.last()) else { return Some(Vec::new()) };
        let length = (last.start - first.start) as usize + last.length as usize;
        let bytes: Cow<[u8]> = match self {
            Self::Cached(path) => read_cached(path, first.start, length).ok()?.into(),
            Self::Staged(path) => read_at(&File::open(path).ok()?, first.start, length).ok()?.into(),
            Self::Memory(bytes) => bytes.get(first.start as usize..)?.into(),
        };

        let mut rest = &bytes[..];
        let mut messages = Vec::with_capacity(blocks.len());
        for block in blocks {
            let encoded = rest.split_off(..block.length as usize)?;
            if xxh3_64(encoded) != block.checksum {
                return None;
            }
            messages.push(borsh::from_slice(encoded).ok()?);
        }
        Some(messages)
    }

    /// Takes a damaged file out of the cache, so that the next run does not meet it.
    pub fn discard(&self) {
        if let Self::Cached(path) = self {
            let _ = fs::remove_file(path);
        }
    }
}

fn encode(transcripts: &[Redacted<Transcript>], mut out: impl Write) -> io::Result<Vec<Vec<Block>>> {
    let mut all_blocks = Vec::new();
    let mut start = 0;
    let mut encoded = Vec::new();
    for transcript in transcripts {
        let mut blocks = Vec::with_capacity(transcript.messages.len());
        for message in &transcript.messages {
            encoded.clear();
            message.serialize(&mut encoded)?;
            out.write_all(&encoded)?;
            blocks.push(Block::new(start, &encoded)?);
            start += encoded.len();
        }
        all_blocks.push(blocks);
    }
    out.flush()?;
    Ok(all_blocks)
}

/// A site may have more logs than a process may keep open, so each thread keeps only the one that it
/// read last. The messages that one page cites are mostly in one log.
fn read_cached(path: &Arc<Path>, start: u64, length: usize) -> io::Result<Vec<u8>> {
    thread_local!(static LAST_READ: Cell<Option<(Arc<Path>, File)>> = const { Cell::new(None) });
    let file = match LAST_READ.take() {
        // An equal path would not do, since a newer reading of the log may have replaced the file.
        Some((last, file)) if Arc::ptr_eq(&last, path) => file,
        _ => File::open(path)?,
    };
    let bytes = read_at(&file, start, length)?;
    LAST_READ.set(Some((Arc::clone(path), file)));
    Ok(bytes)
}

fn read_at(mut file: &File, start: u64, length: usize) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = vec![0; length];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
