//! A group of batches, inverted: tables of terms in order, in blocks that are read on demand.
//!
//! A segment knows its items by their positions in it, so it stays valid while IDs shift.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::xxh3_64;

use super::item::SearchItem;
use super::postings::Postings;

/// A lookup reads and checks one block of each table.
const BLOCK_BYTES: usize = 16 * 1024;

pub struct Segment {
    pub contents: SegmentContents,
    pub storage: Storage,
}

pub enum Storage {
    Cached(PathBuf),
    /// The bytes stay in memory if there is no cache, or no room in it.
    Memory(Vec<u8>),
}

/// Where everything is among a segment's bytes.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct SegmentContents {
    /// How many items it has.
    pub count: u32,
    /// A table covers the items that come after those of the table before it.
    pub tables: Vec<TermTable>,
    /// The text of each article or hypothesis. The text of a message is in the store.
    items: Vec<SegmentBlock>,
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct TermTable {
    /// Each block, with its first term.
    blocks: Vec<(Vec<u8>, SegmentBlock)>,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct SegmentBlock {
    start: u64,
    length: usize,
    checksum: u64,
}

/// A segment's file is gone, or is not as it was written.
#[derive(Debug)]
pub struct Damaged;

impl Segment {
    pub fn item(&self, position: usize) -> Result<SearchItem<'static>, Damaged> {
        let block = self.contents.items.get(position).ok_or(Damaged)?;
        borsh::from_slice(&self.read(*block)?).map_err(|_| Damaged)
    }

    /// A damaged file is taken out of the cache, so that the next run does not meet it.
    fn read(&self, block: SegmentBlock) -> Result<Cow<'_, [u8]>, Damaged> {
        let path = match &self.storage {
            Storage::Memory(bytes) => return Ok(bytes[block.start as usize..][..block.length].into()),
            Storage::Cached(path) => path,
        };
        // The file is opened anew each time, since a site may have more segments than a process may keep open.
        let mut bytes = vec![0; block.length];
        let read = File::open(path).and_then(|mut file| {
            file.seek(SeekFrom::Start(block.start))?;
            file.read_exact(&mut bytes)
        });
        if read.is_err() || xxh3_64(&bytes) != block.checksum {
            let _ = fs::remove_file(path);
            return Err(Damaged);
        }
        Ok(bytes.into())
    }
}

/// The start of a term as a number. Two of these compare as their terms do, or else are equal, and much faster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TermOrder(u64);

impl TermOrder {
    pub fn of(term: &[u8]) -> Self {
        let mut start = [0; 8];
        let length = term.len().min(start.len());
        start[..length].copy_from_slice(&term[..length]);
        Self(u64::from_be_bytes(start))
    }
}

/// A place in a table, which moves through its terms in order.
pub struct TermCursor<'a> {
    segment: &'a Segment,
    later_blocks: &'a [(Vec<u8>, SegmentBlock)],
    block: Cow<'a, [u8]>,
    term: std::ops::Range<usize>,
    first: u32,
    last: u32,
    rest: std::ops::Range<usize>,
}

impl<'a> TermCursor<'a> {
    /// A cursor at the first term that is not before `start`, if there is one.
    pub fn seek(segment: &'a Segment, table: &'a TermTable, start: &[u8]) -> Result<Option<Self>, Damaged> {
        let block = table.blocks.partition_point(|(first, _)| first.as_slice() <= start).saturating_sub(1);
        let later_blocks = &table.blocks[block..];
        let mut cursor =
            Self { segment, later_blocks, block: Cow::default(), term: 0..0, first: 0, last: 0, rest: 0..0 };
        while cursor.advance()? {
            if cursor.term() >= start {
                return Ok(Some(cursor));
            }
        }
        Ok(None)
    }

    /// Moves to the next term, and says whether there was one.
    pub fn advance(&mut self) -> Result<bool, Damaged> {
        let mut start = self.rest.end;
        if start == self.block.len() {
            let Some((_, block)) = self.later_blocks.split_off_first() else { return Ok(false) };
            self.block = self.segment.read(*block)?;
            start = 0;
        }
        let mut unread = &self.block[start..];
        self.first = take_number(&mut unread);
        self.last = self.first + take_number(&mut unread);
        let term_length = take_number(&mut unread) as usize;
        let rest_length = take_number(&mut unread) as usize;
        let term_start = self.block.len() - unread.len();
        self.term = term_start..term_start + term_length;
        self.rest = self.term.end..self.term.end + rest_length;
        Ok(true)
    }

    pub fn term(&self) -> &[u8] {
        &self.block[self.term.clone()]
    }

    pub fn postings(&self) -> Postings<'_> {
        Postings { first: self.first, last: self.last, rest: &self.block[self.rest.clone()] }
    }
}

pub struct SegmentWriter<W> {
    out: W,
    written: u64,
    contents: SegmentContents,
    table: TermTable,
    block: Vec<u8>,
    first_term: Vec<u8>,
    /// The first failure to write, which [`SegmentWriter::finish`] reports.
    result: io::Result<()>,
}

impl<W: Write> SegmentWriter<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            written: 0,
            contents: SegmentContents::default(),
            table: TermTable::default(),
            block: Vec::new(),
            first_term: Vec::new(),
            result: Ok(()),
        }
    }

    pub fn add_item(&mut self, item: &SearchItem) {
        let block = self.write(&borsh::to_vec(item).expect("a vector takes any bytes"));
        self.contents.items.push(block);
    }

    /// The terms of a table must come in order.
    pub fn add_term(&mut self, term: &[u8], Postings { first, last, rest }: Postings) {
        if self.block.is_empty() {
            self.first_term = term.to_vec();
        }
        for number in [first, last - first, term.len() as u32, rest.len() as u32] {
            push_number(&mut self.block, number);
        }
        self.block.extend_from_slice(term);
        self.block.extend_from_slice(rest);
        if self.block.len() >= BLOCK_BYTES {
            self.end_block();
        }
    }

    pub fn end_table(&mut self) {
        if !self.block.is_empty() {
            self.end_block();
        }
        self.contents.tables.push(std::mem::take(&mut self.table));
    }

    /// `count` is the number of items.
    pub fn finish(mut self, count: u32) -> io::Result<SegmentContents> {
        self.result?;
        self.out.flush()?;
        Ok(SegmentContents { count, ..self.contents })
    }

    fn end_block(&mut self) {
        let bytes = std::mem::replace(&mut self.block, Vec::with_capacity(2 * BLOCK_BYTES));
        let block = self.write(&bytes);
        self.table.blocks.push((std::mem::take(&mut self.first_term), block));
    }

    fn write(&mut self, bytes: &[u8]) -> SegmentBlock {
        if self.result.is_ok() {
            self.result = self.out.write_all(bytes);
        }
        let block = SegmentBlock { start: self.written, length: bytes.len(), checksum: xxh3_64(bytes) };
        self.written += bytes.len() as u64;
        block
    }
}

/// Seven bits to a byte, the lowest first, with the high bit set on all but the last.
fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 128 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take_number(bytes: &mut &[u8]) -> u32 {
    let (mut number, mut shift) = (0, 0);
    while let Some(byte) = bytes.split_off_first() {
        number |= u32::from(byte & 127) << shift;
        if *byte < 128 {
            break;
        }
        shift += 7;
    }
    number
}
