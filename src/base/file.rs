//! A site's files as they are listed: where each is, and a stamp that says whether it has changed.

use std::fs::{self, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use super::fingerprint;

/// In an output folder, the files that casebook wrote there, as a JSON array.
pub const MANIFEST: &str = ".casebook-manifest";

#[derive(Clone, Debug, Eq)]
pub struct SourceFile {
    /// Relative to the site's root, with `/` between folders.
    pub path: String,
    pub location: PathBuf,
    pub length: u64,
    /// Changes whenever the file does.
    pub stamp: u64,
    /// Whether the stamp may be trusted in a later run. File times are coarse, so a file that has
    /// only just changed could change again and keep its stamp.
    pub is_settled: bool,
    /// An editor's unsaved text, which is read in place of the file.
    pub buffer: Option<Arc<str>>,
}

/// The other fields follow from these two, and comparing paths as paths is slow.
impl PartialEq for SourceFile {
    fn eq(&self, other: &Self) -> bool {
        (self.stamp, &self.path) == (other.stamp, &other.path)
    }
}

impl Hash for SourceFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.stamp, &self.path).hash(state);
    }
}

impl SourceFile {
    pub fn on_disk(path: String, location: PathBuf, about: &Metadata) -> Self {
        let is_settled = is_settled(about);
        Self { path, location, length: about.len(), stamp: stamp(about), is_settled, buffer: None }
    }

    pub fn unsaved(root: &Path, path: &str, text: Arc<str>) -> Self {
        Self {
            path: path.to_owned(),
            location: root.join(path),
            length: text.len() as u64,
            stamp: fingerprint::of(&text),
            is_settled: true,
            buffer: Some(text),
        }
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }

    /// In lower case, or empty.
    pub fn extension(&self) -> String {
        self.name().rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
    }

    pub fn is_picture(&self) -> bool {
        is_picture(self.name())
    }
}

pub fn is_picture(name: &str) -> bool {
    const EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "bmp"];
    let Some((_, extension)) = name.rsplit_once('.') else { return false };
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// The stamp of whatever is or is not at `path`, unless it has only just changed.
pub fn settled_stamp(path: &Path) -> Option<u64> {
    match path.symlink_metadata() {
        Ok(about) => is_settled(&about).then(|| stamp(&about)),
        Err(error) => Some(fingerprint::of(&error.kind())),
    }
}

/// Changes whenever a file is edited, replaced or moved.
pub fn stamp(about: &Metadata) -> u64 {
    #[cfg(unix)]
    let identity = std::os::unix::fs::MetadataExt::ino(about);
    #[cfg(not(unix))]
    let identity = about.created().ok();
    fingerprint::of(&(about.len(), about.modified().ok(), last_change(about), identity))
}

fn is_settled(about: &Metadata) -> bool {
    /// The coarsest file times, those of FAT, are this far apart.
    const COARSEST_TICK: Duration = Duration::from_secs(2);
    last_change(about).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > COARSEST_TICK)
}

/// A checkout or a copy can keep the time of modification, but not that of the inode's change.
#[cfg(unix)]
fn last_change(about: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since_epoch = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

/// Windows has such a time too, but the standard library does not give it yet.
#[cfg(not(unix))]
fn last_change(about: &Metadata) -> Option<SystemTime> {
    about.modified().ok()
}

/// Like `canonicalize`, for a path whose end need not exist.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            // A drive with no `\` after it means the current folder of that drive, so it is not resolved yet.
            Component::Prefix(_) => real.push(component),
            Component::ParentDir => _ = real.pop(),
            _ => {
                real.push(component);
                real = dunce::canonicalize(&real).unwrap_or(real);
            }
        }
    }
    Ok(real)
}

/// Like [`resolve`], but a link at the end of the path is not followed.
pub fn resolve_folder(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok(resolve(folder)?.join(name)),
        None => resolve(&path),
    }
}

pub fn relative(root: &Path, path: &Path) -> String {
    let segments: Vec<_> =
        path.strip_prefix(root).unwrap_or(path).iter().map(|segment| segment.to_string_lossy()).collect();
    segments.join("/")
}

/// Whether `file` is one of `paths` or is in one. No paths stand for the whole site.
pub fn is_among(file: &str, paths: &[String]) -> bool {
    paths.is_empty() || paths.iter().any(|path| Path::new(file).starts_with(path))
}

/// Whether a path is, or is inside, something that a system or an editor left behind.
pub fn is_ignored(path: &str) -> bool {
    const LEFTOVERS: [&str; 11] = [
        "~",
        ".swp",
        ".swo",
        ".swx",
        ".bak",
        ".tmp",
        ".orig",
        ".rej",
        ".crswap",
        "___jb_tmp___",
        "___jb_old___",
    ];
    // Hosts read these from the site's root.
    const HOSTING: [&str; 4] = [".well-known", ".htaccess", ".nojekyll", ".domains"];
    path.split('/').any(|name| {
        let is_hidden = name.starts_with('.') && !(path.starts_with("static/") && HOSTING.contains(&name));
        is_hidden
            || name.starts_with("~$")
            || (name.starts_with('#') && name.ends_with('#'))
            || LEFTOVERS.iter().any(|ending| name.ends_with(ending))
            || ["Thumbs.db", "desktop.ini", "__MACOSX"].contains(&name)
    })
}

/// Writes `text` to a hidden file beside `path`, which is removed unless it is persisted. So a
/// full disk leaves no empty file under the real name.
pub fn stage(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    // Opened as an ordinary file is, since a temporary one may be read only by its owner.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}
