//! Runs the user's own `git`.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};

/// A `git` command, to be run in `folder`.
pub fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments).stdin(Stdio::null());
    command
}

/// The command's standard output, without its last line break.
pub fn run(command: &mut Command) -> Result<String> {
    let output = start(command)?.wait_with_output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() {
        // A hook may give its reason on either stream.
        bail!("git says: {}", format!("{printed}{}", String::from_utf8_lossy(&output.stderr)).trim());
    }
    Ok(printed.trim_end_matches('\n').to_owned())
}

/// Whether a `git` command ends with status 0, which is how many of them answer a question.
pub fn succeeds(folder: &Path, arguments: &[&str]) -> bool {
    run(&mut git(folder, arguments)).is_ok()
}

pub fn is_ancestor(folder: &Path, earlier: &str, later: &str) -> bool {
    succeeds(folder, &["merge-base", "--is-ancestor", earlier, later])
}

pub fn is_shallow(folder: &Path) -> bool {
    run(&mut git(folder, &["rev-parse", "--is-shallow-repository"])).is_ok_and(|answer| answer == "true")
}

/// Standard input for a command. It is a file, since a pipe would fill while the command's output
/// waits to be read.
pub fn input(text: &str) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file.into())
}

/// Hands each blob to `visit` with its position in `ids`, one at a time.
pub fn read_blobs(folder: &Path, ids: &[&str], mut visit: impl FnMut(usize, &[u8])) -> Result<()> {
    let mut child =
        start(git(folder, &["cat-file", "--batch=%(objectsize)"]).stdin(input(&ids.join("\n"))?))?;
    let mut output = BufReader::new(child.stdout.take().context("git has no output")?);
    let mut blob = Vec::new();
    for (position, id) in ids.iter().enumerate() {
        let mut header = String::new();
        output.read_line(&mut header)?;
        let length: usize =
            header.trim().parse().with_context(|| format!("git cannot read the object {id}"))?;
        // A line break follows each blob.
        blob.resize(length + 1, 0);
        output.read_exact(&mut blob)?;
        visit(position, &blob[..length]);
    }
    child.wait()?;
    Ok(())
}

fn start(command: &mut Command) -> Result<Child> {
    match command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("this needs `git`, which is not installed")
        }
        started => started.context("cannot run `git`"),
    }
}
