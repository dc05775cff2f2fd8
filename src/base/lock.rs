//! Makes runs of a command take turns.
//!
//! A lock has a file of its own, since on Windows nobody else can read a file that is locked.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

pub struct FileLock {
    path: PathBuf,
    _file: File,
}

impl FileLock {
    /// Calls `on_wait` before it waits for another holder.
    pub fn acquire(path: &Path, on_wait: impl Fn()) -> io::Result<Self> {
        loop {
            let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    on_wait();
                    file.lock()?;
                }
                // Some network file systems cannot lock, which is no reason to stop.
                Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => {
                    return Ok(Self { path: path.to_owned(), _file: file });
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
            // The last holder removed the file, so a lock on that one keeps nobody out.
            let locked = Handle::from_file(file.try_clone()?)?;
            if Handle::from_path(path).is_ok_and(|current| current == locked) {
                return Ok(Self { path: path.to_owned(), _file: file });
            }
        }
    }
}

/// The lock's file is removed, so that it is never committed.
impl Drop for FileLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
