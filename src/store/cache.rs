//! What casebook remembers about a site between runs, in the user's cache folder.
//!
//! Nothing here can fail: a record that cannot be read is absent, and one that cannot be written is
//! forgotten. A file is written under a temporary name and then renamed, and ends with a checksum,
//! so a second process or a damaged disk can cost only time.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use borsh::{BorshDeserialize, BorshSerialize};
use tempfile::{NamedTempFile, TempPath};
use walkdir::WalkDir;

use super::OpenFile;
use crate::base::{file, fingerprint};
use crate::config;

/// Starts the name of each site's folder. Nothing else in the cache's folder is ever removed.
const SITE_PREFIX: &str = "site-";
const TEMPORARY_PREFIX: &str = "tmp-";
const DEFAULT_LIMIT_MB: u64 = 4096;
/// The length of a record and its checksum, which follow it.
const TRAILER_BYTES: usize = 16;

/// One site's part of the cache. The default one remembers nothing.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    /// `root` is canonical.
    pub fn of_site(root: &Path) -> Self {
        let chosen = std::env::var_os("CASEBOOK_CACHE_DIR").filter(|folder| !folder.is_empty());
        match chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("casebook"))) {
            Some(all_sites) => Self::within(&all_sites, root),
            None => Self::default(),
        }
    }

    fn within(all_sites: &Path, root: &Path) -> Self {
        let Ok(all_sites) = file::resolve(all_sites) else { return Self::default() };
        // The cache holds messages that are not published, so it must not lie among files that are.
        let is_in = |name| file::resolve(&root.join(name)).is_ok_and(|real| all_sites.starts_with(real));
        let is_published = ["content", "static", "public"].into_iter().any(is_in);
        let folder = all_sites.join(format!("{SITE_PREFIX}{:016x}", fingerprint::of(&root)));
        if is_published || create_private_folder(&folder).is_err() {
            return Self::default();
        }
        Self { folder: Some(folder) }
    }

    /// Where the file with this name is or would be.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(name))
    }

    /// The record that this very version of casebook stored under `name`.
    pub fn get<T: BorshDeserialize>(&self, name: &str) -> Option<T> {
        Some(self.open(name)?.0)
    }

    /// As [`Self::get`], with the file for the blocks that stand before the record.
    pub fn open<T: BorshDeserialize>(&self, name: &str) -> Option<(T, Arc<OpenFile>)> {
        let file = File::open(self.path(name)?).ok()?;
        let record = borsh::from_slice(&read_record(&file).ok()?).ok()?;
        Some((record, Arc::new(OpenFile(file.into()))))
    }

    /// Stores a record. It must hold no text that has not been redacted.
    pub fn put(&self, name: &str, record: &impl BorshSerialize) {
        self.put_with_blocks(name, &[], record);
    }

    /// As [`Self::put`], with `blocks` before the record.
    pub fn put_with_blocks(&self, name: &str, blocks: &[u8], record: &impl BorshSerialize) {
        if let Some(mut file) = self.start()
            && file.write_all(blocks).is_ok()
        {
            let _ = self.finish(name, file.into_temp_path(), record);
        }
    }

    /// A new file for bytes that are to stand before a record. Only its owner can read it.
    pub fn start(&self) -> Option<NamedTempFile> {
        NamedTempFile::with_prefix_in(TEMPORARY_PREFIX, self.folder.as_ref()?).ok()
    }

    /// Ends a file with its record, and gives it its name. If that fails, the file is handed back.
    pub fn finish(
        &self,
        name: &str,
        file: TempPath,
        record: &impl BorshSerialize,
    ) -> Result<PathBuf, TempPath> {
        let Some(path) = self.path(name) else { return Err(file) };
        if append_record(&file, record).is_err() {
            return Err(file);
        }
        match file.persist(&path) {
            Ok(()) => Ok(path),
            Err(failure) => Err(failure.path),
        }
    }

    /// Removes the files whose names start with `prefix`, unless they are still `wanted`.
    pub fn retain(&self, prefix: &str, wanted: impl Fn(&str) -> bool) {
        let Some(entries) = self.folder.as_ref().and_then(|folder| fs::read_dir(folder).ok()) else { return };
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(prefix) && !wanted(&name) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Empties the site's part of the cache if other settings redacted it, since any record may hold what
    /// these settings take out.
    pub fn clear_unless_made_with(&self, settings: &config::Redact) {
        const NAME: &str = "redaction";
        let wanted = fingerprint::of(settings);
        if self.get(NAME) != Some(wanted) {
            // Another run may be writing the temporary files.
            self.retain("", |name| name.starts_with(TEMPORARY_PREFIX));
            self.put(NAME, &wanted);
        }
    }

    /// Brings the whole cache, with its other sites, within its limit.
    pub fn trim(&self) {
        let limit_mb = std::env::var("CASEBOOK_CACHE_MB").ok().and_then(|limit| limit.parse().ok());
        self.trim_to(limit_mb.unwrap_or(DEFAULT_LIMIT_MB).saturating_mul(1 << 20));
    }

    /// Other sites' files go before this one's, and older files before newer ones.
    fn trim_to(&self, limit_bytes: u64) {
        /// No run takes this long, so an older temporary file is one that a killed run left.
        const LONGEST_RUN: Duration = Duration::from_secs(60 * 60);
        let Some(own) = &self.folder else { return };
        let Some(all_sites) = own.parent() else { return };
        let sites =
            WalkDir::new(all_sites).min_depth(1).max_depth(2).into_iter().filter_entry(|entry| {
                entry.depth() == 2 || is_site_folder(&entry.file_name().to_string_lossy())
            });

        let mut files = Vec::new();
        let mut total = 0;
        for entry in sites.flatten().filter(|entry| entry.depth() == 2) {
            let Ok(about) = entry.metadata() else { continue };
            let written = about.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            if !entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX) {
                total += about.len();
                files.push((entry.path().starts_with(own), written, about.len(), entry.into_path()));
            } else if written.elapsed().is_ok_and(|age| age > LONGEST_RUN) {
                let _ = fs::remove_file(entry.path());
            }
        }

        files.sort_unstable();
        for (_, _, length, path) in files {
            if total <= limit_bytes {
                break;
            }
            if fs::remove_file(&path).is_ok() {
                total -= length;
            }
        }
    }
}

fn is_site_folder(name: &str) -> bool {
    name.strip_prefix(SITE_PREFIX).is_some_and(|id| id.len() == 16 && u64::from_str_radix(id, 16).is_ok())
}

#[cfg(unix)]
fn create_private_folder(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // Only its owner can do this, so a folder that someone else has put here is not used.
    let mode = folder.metadata()?.permissions().mode();
    if mode & 0o077 != 0 {
        fs::set_permissions(folder, fs::Permissions::from_mode(mode & 0o700))?;
    }
    Ok(())
}

/// A user's folder for local data is private already.
#[cfg(not(unix))]
fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// Depends on casebook's source too, so that no version reads what another wrote.
fn checksum(record: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(record) ^ fingerprint::of(&env!("CASEBOOK_SOURCE_ID"))
}

fn append_record(path: &Path, record: &impl BorshSerialize) -> io::Result<()> {
    let mut bytes = borsh::to_vec(record)?;
    (bytes.len() as u64, checksum(&bytes)).serialize(&mut bytes)?;
    File::options().append(true).open(path)?.write_all(&bytes)
}

fn read_record(mut file: &File) -> io::Result<Vec<u8>> {
    let end = file.seek(SeekFrom::End(-(TRAILER_BYTES as i64)))?;
    let mut trailer = [0; TRAILER_BYTES];
    file.read_exact(&mut trailer)?;
    let (length, expected): (u64, u64) = borsh::from_slice(&trailer)?;

    let start = end.checked_sub(length).ok_or(io::ErrorKind::InvalidData)?;
    let mut record = vec![0; length as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut record)?;
    if checksum(&record) != expected {
        return Err(io::ErrorKind::InvalidData.into());
    }
    Ok(record)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_with_any_byte_changed_or_cut_off_is_absent() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::within(folder.path(), Path::new("/site"));
        cache.put("a", &"some words");
        assert_eq!(cache.get::<String>("a").unwrap(), "some words");

        let path = cache.path("a").unwrap();
        let whole = fs::read(&path).unwrap();
        for position in 0..whole.len() {
            let mut changed = whole.clone();
            changed[position] ^= 0x80;
            for damaged in [&changed, &whole[..position]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.get::<String>("a"), None);
            }
        }
    }

    #[test]
    fn trimming_takes_other_sites_first_and_nothing_that_is_not_a_sites() {
        let folder = tempfile::tempdir().unwrap();
        let [own, other] = ["/own", "/other"].map(|root| Cache::within(folder.path(), Path::new(root)));
        own.put("a", &vec![0_u8; 1000]);
        other.put("a", &vec![0_u8; 1000]);
        let foreign = folder.path().join("site-plans/a");
        fs::create_dir(foreign.parent().unwrap()).unwrap();
        fs::write(&foreign, [0; 5000]).unwrap();

        let present = || [&own, &other].map(|cache| cache.get::<Vec<u8>>("a").is_some());
        own.trim_to(3000);
        assert_eq!(present(), [true, true]);
        own.trim_to(1500);
        assert_eq!(present(), [true, false]);
        own.trim_to(0);
        assert_eq!(present(), [false, false]);
        assert!(foreign.exists());
    }

    #[test]
    fn no_cache_is_kept_among_files_that_are_published() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(Cache::within(&root.path().join("static/cache"), root.path()).path("a"), None);
        assert!(Cache::within(&root.path().join(".cache"), root.path()).path("a").is_some());
    }
}
