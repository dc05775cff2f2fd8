//! The files in which an editor reads messages. They hold unpublished text, so only the user can read
//! them, they lie outside the site, and they go when the server ends.

use std::cell::RefCell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::{NamedTempFile, TempDir};

pub struct MessageFiles {
    root: PathBuf,
    /// Made when the first file is written.
    folder: RefCell<Option<TempDir>>,
}

impl MessageFiles {
    /// `root` is the site's, and is canonical.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), folder: RefCell::default() }
    }

    /// Writes or replaces the file at a relative path, and says where that is.
    pub fn write(&self, path: &str, text: &[u8]) -> Result<PathBuf> {
        let path = self.folder()?.join(path);
        let write = || {
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder)?;
            let mut file = NamedTempFile::new_in(folder)?;
            file.write_all(text)?;
            // Make the file read-only, so that an editor warns against editing it.
            #[cfg(unix)]
            file.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o400))?;
            file.persist(&path).map_err(|failure| failure.error)
        };
        write().with_context(|| format!("cannot write `{}`", path.display()))?;
        Ok(path)
    }

    pub fn clear(&mut self) {
        self.folder.take();
    }

    fn folder(&self) -> Result<PathBuf> {
        let mut folder = self.folder.borrow_mut();
        // Check that the folder still exists, since the system may clear temporary files during a long
        // session.
        if let Some(folder) = &*folder
            && folder.path().exists()
        {
            return Ok(folder.path().to_owned());
        }
        Ok(folder.insert(self.new_folder()?).path().to_owned())
    }

    fn new_folder(&self) -> Result<TempDir> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("casebook-");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        for parent in dirs::runtime_dir().into_iter().chain([std::env::temp_dir()]) {
            if let Ok(parent) = dunce::canonicalize(parent)
                && !parent.starts_with(&self.root)
                && let Ok(folder) = builder.tempdir_in(parent)
            {
                return Ok(folder);
            }
        }
        bail!("there is no temporary folder outside the site to write the message in; set `TMPDIR` to one")
    }
}
