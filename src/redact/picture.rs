//! Takes out of a picture what it holds beside what it shows: a place, an author, a file's path, or the source
//! of a diagram.

use exif::{In, Tag};
use img_parts::jpeg::markers;
use img_parts::{Bytes, DynImage, ImageEXIF};

/// The chunks that draw a PNG, say how its colours are meant, or animate it.
const PNG_CHUNKS: [&[u8; 4]; 13] = [
    b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"acTL",
    b"fcTL", b"fdAT",
];

/// A PNG, JPEG or WebP with no metadata but which way up it is. `None` for any other kind of file.
pub fn without_metadata(bytes: &[u8]) -> Result<Option<Vec<u8>>, img_parts::Error> {
    let Some(mut picture) = DynImage::from_bytes(Bytes::copy_from_slice(bytes))? else { return Ok(None) };
    let orientation = picture.exif().and_then(only_orientation);
    match &mut picture {
        DynImage::Png(png) => png.chunks_mut().retain(|chunk| PNG_CHUNKS.contains(&&chunk.kind())),
        DynImage::Jpeg(jpeg) => {
            jpeg.segments_mut()
                .retain(|segment| ![markers::APP1, markers::APP13, markers::COM].contains(&segment.marker()));
        }
        DynImage::WebP(webp) => webp.remove_chunks_by_id(*b"XMP "),
    }
    picture.set_exif(orientation);

    let DynImage::Jpeg(jpeg) = picture else { return Ok(Some(picture.encoder().bytes().into())) };
    // The last segment runs to the end of the file, where a phone puts a video or a second picture.
    let last = jpeg.len() - jpeg.segments().last().map_or(0, |segment| segment.len_with_entropy());
    let whole = jpeg.encoder().bytes();
    let end = memchr::memmem::find(&whole[last..], &[markers::P, markers::EOI]);
    Ok(Some(whole[..end.map_or(whole.len(), |end| last + end + 2)].to_vec()))
}

/// EXIF that says how a camera was held, and nothing more.
fn only_orientation(exif: Bytes) -> Option<Bytes> {
    let mut reader = exif::Reader::new();
    let read = reader.continue_on_error(true).read_raw(exif.into());
    let exif = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    let mut writer = exif::experimental::Writer::new();
    writer.push_field(exif.get_field(Tag::Orientation, In::PRIMARY)?);
    let mut written = std::io::Cursor::new(Vec::new());
    writer.write(&mut written, false).ok()?;
    Some(written.into_inner().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_photograph_keeps_only_its_orientation() {
        const TURNED: &[u8] = b"\x01\x12\0\x03\0\0\0\x01\0\x06\0\0";
        const ARTIST: &[u8] = b"\x01\x3b\0\x02\0\0\0\x04Ann\0";
        let jpeg = |fields: &[&[u8]], end: &[u8]| {
            let exif = [&b"Exif\0\0MM\0*\0\0\0\x08\0"[..], &[fields.len() as u8], &fields.concat(), &[0; 4]]
                .concat();
            let length = (exif.len() as u16 + 2).to_be_bytes();
            [&b"\xff\xd8\xff\xe1"[..], &length, &exif, b"\xff\xda\0\x03\0scan\xff\xd9", end].concat()
        };
        assert_eq!(without_metadata(&jpeg(&[TURNED, ARTIST], b"video")).unwrap(), Some(jpeg(&[TURNED], b"")));
    }
}
