//! The JSON files of an export, read in place and within limits. Nothing is ever unpacked to disk.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde_json::value::RawValue;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::base::diagnostic::{Code, Diagnostic, Place};
use crate::base::limits::{self, EXPORT_GIB, TRANSCRIPT_BYTES};
use crate::base::{ansi, file, read};
use crate::import::log_file;
use crate::logs;

const GET_AGAIN: &str = "download or copy the export again";

pub struct Bundle {
    pub path: PathBuf,
    zip: Option<ZipArchive<BufReader<File>>>,
    /// By its path in the export, each file's position in the ZIP. A lone file has the path `""`.
    files: BTreeMap<String, usize>,
    /// How many more bytes may be read. The sizes that a ZIP declares are not trusted.
    room: Cell<u64>,
}

impl Bundle {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        if path.is_dir() {
            return Ok(Self::folder(path));
        }
        if !log_file::head(path, logs::ZIP.len() as u64).starts_with(logs::ZIP) {
            return Ok(Self::on_disk(path, [String::new()]));
        }
        let label = path.display().to_string();
        let file = File::open(path).map_err(|error| read::unreadable(&label, &error))?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|error| damaged_zip(label, &error))?;
        let mut files = BTreeMap::new();
        // Slack writes names in UTF-8 without saying so, and some Windows programs use backslashes.
        for (position, name) in zip.file_names_raw().enumerate().filter(|(_, name)| name.ends_with(b".json"))
        {
            files.insert(String::from_utf8_lossy(name).replace('\\', "/"), position);
        }
        Ok(Self { zip: Some(zip), files, ..Self::on_disk(path, []) })
    }

    pub fn folder(path: &Path) -> Self {
        /// An export of several workspaces has `teams/NAME/CHANNEL/DAY.json`, perhaps in a further folder.
        const DEEPEST: usize = 5;
        Self::on_disk(path, json_files(path, DEEPEST).map(|found| file::relative(path, &found)))
    }

    /// The folder above `inner`, with only its own files and those of `inner`.
    pub fn around(inner: &Path) -> Option<Self> {
        let inner = dunce::canonicalize(inner).ok()?;
        let outer = inner.parent()?;
        let files = json_files(outer, 1).chain(json_files(&inner, 1));
        Some(Self::on_disk(outer, files.map(|found| file::relative(outer, &found))))
    }

    fn on_disk(path: &Path, names: impl IntoIterator<Item = String>) -> Self {
        let files = names.into_iter().map(|name| (name, 0)).collect();
        Self { path: path.to_owned(), zip: None, files, room: Cell::new(EXPORT_GIB << 30) }
    }

    /// The paths that start with `prefix`, in order.
    pub fn names<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let from_prefix = self.files.range(prefix.to_owned()..).map(|(name, _)| name.as_str());
        from_prefix.take_while(move |name| name.starts_with(prefix))
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// What a diagnostic calls one of its files.
    pub fn label(&self, name: &str) -> String {
        match name {
            "" => self.path.display().to_string(),
            _ => format!("{}/{}", self.path.display(), ansi::plain(name)),
        }
    }

    /// As much of a file as tells its format.
    pub fn start(&mut self, name: &str) -> Result<String, Diagnostic> {
        self.text_up_to(name, logs::ENOUGH_TO_DETECT)
    }

    pub fn text(&mut self, name: &str) -> Result<String, Diagnostic> {
        let text = self.text_up_to(name, TRANSCRIPT_BYTES as u64 + 1)?;
        if text.len() > TRANSCRIPT_BYTES {
            return Err(too_large(self.label(name), "the file"));
        }
        Ok(text)
    }

    fn text_up_to(&mut self, name: &str, length: u64) -> Result<String, Diagnostic> {
        let mut bytes = Vec::new();
        let outcome = self.reader(name)?.take(length).read_to_end(&mut bytes);
        outcome.map_err(|error| self.unreadable(name, &error))?;
        read::decode(&self.label(name), bytes, &mut Vec::new())
    }

    /// Gives `each` the text of every element of a file that is one long list.
    pub fn each_element(
        &mut self,
        name: &str,
        mut each: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<(), Diagnostic> {
        let room = Cell::new(TRANSCRIPT_BYTES as u64);
        let mut is_stopped = false;
        let elements = Elements(|element: &str| {
            room.set(TRANSCRIPT_BYTES as u64);
            is_stopped = each(element).is_break();
            is_stopped
        });
        let outcome = {
            let mut decoder = DecodeReaderBytesBuilder::new();
            let decoded =
                decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(self.reader(name)?);
            let mut parser = serde_json::Deserializer::from_reader(BufReader::new(Metered {
                inner: decoded,
                room: &room,
            }));
            // A ZIP's checksum is tested only at the end of the file.
            parser.deserialize_seq(elements).and_then(|()| parser.end())
        };
        match outcome {
            Ok(()) => Ok(()),
            Err(_) if is_stopped => Ok(()),
            Err(_) if room.get() == 0 => Err(too_large(self.label(name), "one element of this list")),
            Err(error) if error.is_io() => Err(self.unreadable(name, &error.into())),
            Err(error) => Err(invalid_list(self.label(name), &error)),
        }
    }

    fn reader(&mut self, name: &str) -> Result<impl Read + '_, Diagnostic> {
        let label = self.label(name);
        let inner: Box<dyn Read> = match &mut self.zip {
            Some(zip) => {
                let position = self.files.get(name).copied().unwrap_or(usize::MAX);
                Box::new(zip.by_index(position).map_err(|error| damaged_zip(label, &error))?)
            }
            None => {
                let path = if name.is_empty() { self.path.clone() } else { self.path.join(name) };
                Box::new(File::open(path).map_err(|error| read::unreadable(label, &error))?)
            }
        };
        Ok(Metered { inner, room: &self.room })
    }

    fn unreadable(&self, name: &str, cause: &io::Error) -> Diagnostic {
        if self.room.get() == 0 {
            let message = format!("the export holds more JSON than the limit of {EXPORT_GIB} GiB");
            Diagnostic::new(Code::LimitExceeded, self.label(""), message)
                .hint("export a shorter span of time")
        } else if self.zip.is_some() {
            damaged_zip(self.label(name), cause)
        } else {
            read::unreadable(self.label(name), cause)
        }
    }
}

fn json_files(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = WalkDir::new(folder).max_depth(depth).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "json") && path.is_file())
}

/// Reports that `what`, such as "the file", is over the limit for one transcript.
pub fn too_large(label: String, what: &str) -> Diagnostic {
    let message = format!("{what} holds more than the limit of {}", limits::size(TRANSCRIPT_BYTES));
    Diagnostic::new(Code::LimitExceeded, label, message).hint("export a shorter span of time, or take it out")
}

fn damaged_zip(label: String, cause: &dyn fmt::Display) -> Diagnostic {
    let message = format!("the ZIP is damaged, cut short, or of a kind that casebook cannot read: {cause}");
    Diagnostic::new(Code::DamagedTranscript, label, message)
        .hint(format!("{GET_AGAIN}; if another program opens it, unpack it and import the folder"))
}

fn invalid_list(label: String, error: &serde_json::Error) -> Diagnostic {
    let cause = error.to_string();
    let (code, message) = if error.is_eof() {
        (Code::TruncatedExport, "the file is cut off before the end of its list".to_owned())
    } else if error.is_data() {
        // The parser's own message would quote the file.
        (Code::DamagedTranscript, "this is not a list".to_owned())
    } else {
        (
            Code::DamagedTranscript,
            format!("invalid JSON: {}", cause.split(" at line ").next().unwrap_or_default()),
        )
    };
    let place = Place { line: error.line(), column: error.column().max(1), excerpt: None };
    Diagnostic { place: Some(Box::new(place)), ..Diagnostic::new(code, label, message).hint(GET_AGAIN) }
}

/// Fails once it has given as many bytes as `room` held.
struct Metered<'a, R> {
    inner: R,
    room: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.room.get() == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.inner.read(buffer)?;
        self.room.set(self.room.get().saturating_sub(length as u64));
        Ok(length)
    }
}

/// Gives each element to a function, which says whether to stop.
struct Elements<F>(F);

impl<'de, F: FnMut(&str) -> bool> Visitor<'de> for Elements<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        while let Some(element) = list.next_element::<Box<RawValue>>()? {
            if (self.0)(element.get()) {
                // An error is the only way to stop a deserializer early.
                return Err(A::Error::custom("seen enough"));
            }
        }
        Ok(())
    }
}
