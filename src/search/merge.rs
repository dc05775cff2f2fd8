//! Joins the segments of a part into one list of terms, with one block of each table in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::postings;
use super::segment::{Damaged, Segment, TermCursor, TermOrder};

/// Hands each term to `take` in order, with the postings that count items by their positions in the
/// part. The result does not depend on where segments and tables end.
pub fn merge(segments: &[Segment], mut take: impl FnMut(&str, &[u8])) -> Result<(), Damaged> {
    // For each table, a cursor and the position in the part of its segment's first item.
    let mut cursors = Vec::new();
    // Each cursor's term and its place in `cursors`, with the first term and the first items on top.
    let mut heap = BinaryHeap::new();
    let mut offset = 0;
    for segment in segments {
        for table in &segment.contents.tables {
            if let Some(cursor) = TermCursor::seek(segment, table, b"")? {
                heap.push(Reverse((TermOrder::of(cursor.term()), cursor.term().to_vec(), cursors.len())));
                cursors.push((cursor, offset));
            }
        }
        offset += segment.contents.count;
    }

    let (mut term, mut list) = (Vec::new(), Vec::new());
    while let Some(Reverse((_, first_term, _))) = heap.peek() {
        term.clone_from(first_term);
        list.clear();
        let mut next = 0;
        while let Some(mut top) = heap.peek_mut()
            && top.0.1 == term
        {
            let Reverse((order, top_term, place)) = &mut *top;
            let (cursor, offset) = &mut cursors[*place];
            let postings = cursor.postings();
            postings::push_skip(&mut list, *offset + postings.first - next);
            list.extend_from_slice(postings.rest);
            next = *offset + postings.last + 1;
            if cursor.advance()? {
                *order = TermOrder::of(cursor.term());
                cursor.term().clone_into(top_term);
            } else {
                PeekMut::pop(top);
            }
        }
        take(str::from_utf8(&term).map_err(|_| Damaged)?, &list);
    }
    Ok(())
}
