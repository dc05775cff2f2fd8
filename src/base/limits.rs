//! Bounds on input. Each is far above real use, and exists so that a refusal is quick and clear
//! where the alternative is running out of time or memory. `docs/reference/site.md` lists them.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// Bytes in a case, an incident, a template or `site.toml`.
pub const DOCUMENT_BYTES: usize = 8 * MIB;
/// Bytes in a transcript, on disk and again after decompression.
pub const TRANSCRIPT_BYTES: usize = 512 * MIB;
/// Bytes in one line of a transcript.
pub const LINE_BYTES: usize = 128 * MIB;
/// GiB of JSON in an export of an account or a workspace, after decompression.
pub const EXPORT_GIB: u64 = 16;
/// Bytes of front matter.
pub const FRONT_MATTER_BYTES: usize = 256 * KIB;
/// Bytes that front matter may stand for once its YAML aliases are expanded.
pub const EXPANDED_FRONT_MATTER_BYTES: usize = 4 * MIB;
/// Levels of JSON or YAML. Their parsers stop here too.
pub const NESTING: usize = 127;
/// Levels of TOML. Its parser stops here too.
pub const TOML_NESTING: usize = 80;
/// Messages in one cited range.
pub const RANGE_WIDTH: u32 = 100_000;

/// The message for something that is nested deeper than `limit`.
pub fn too_deep(what: &str, limit: usize) -> String {
    format!("{what} is nested more than {limit} levels deep")
}

/// A byte count as people write it: `8 MiB`, `256 KiB`, `12 bytes`.
pub fn size(bytes: usize) -> String {
    match bytes {
        MIB.. if bytes.is_multiple_of(MIB) => format!("{} MiB", bytes / MIB),
        MIB.. => format!("{:.1} MiB", bytes as f64 / MIB as f64),
        KIB.. => format!("{} KiB", bytes / KIB),
        _ => format!("{bytes} bytes"),
    }
}
