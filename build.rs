//! Gives each version of the source an ID.
//!
//! The cache is keyed by that ID, since two builds with one version number may read a log differently.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in ["src", "Cargo.toml", "Cargo.lock"] {
        if Path::new(input).exists() {
            println!("cargo::rerun-if-changed={input}");
            hash_tree(Path::new(input), &mut hasher)?;
        }
    }
    // A debug build reads the theme when it runs. Any other must notice a file that is added to it.
    if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rerun-if-changed=templates");
        println!("cargo::rerun-if-changed=static");
    }
    println!("cargo::rustc-env=CASEBOOK_SOURCE_ID={:016x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        // An editor's lock file may be a link that leads nowhere.
        (path, fs::read(path).ok()).hash(hasher);
        return Ok(());
    }
    let mut children = Vec::new();
    for entry in fs::read_dir(path)? {
        children.push(entry?.path());
    }
    children.sort();
    for child in children {
        hash_tree(&child, hasher)?;
    }
    Ok(())
}
