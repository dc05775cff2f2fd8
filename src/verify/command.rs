//! Runs the shell command that was given as the reader.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::base::{display, limits};

/// What a command printed, which may hold verdicts however it ended.
pub struct CommandOutput {
    pub text: String,
    /// What went wrong, to follow "the command".
    pub failure: Option<String>,
}

/// The name to record for a command: its program alone, since an argument or a variable may be a key.
pub fn name(command: &str) -> Option<&str> {
    let program = command.split_whitespace().next()?;
    let is_plain = program.chars().all(|c| c.is_alphanumeric() || "/\\._-~".contains(c));
    if is_plain && !["cd", "env"].contains(&program) { program.rsplit(['/', '\\']).next() } else { None }
}

/// Runs `command` in the current folder with `packet` on its input. Input and output are files, so no pipe can
/// fill, or be held open by a program that the command leaves behind.
pub fn run(command: &str, packet: &str, timeout: Duration) -> Result<CommandOutput> {
    let (mut input, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(packet.as_bytes())?;
    input.rewind()?;
    let mut shell = shell(command);
    let mut child = shell.stdin(input).stdout(output.try_clone()?).spawn().context("cannot start a shell")?;
    let failure = wait(&mut child, &output, timeout)?;

    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(limits::DOCUMENT_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(CommandOutput { text: String::from_utf8_lossy(&bytes).into_owned(), failure })
}

fn wait(child: &mut Child, output: &File, timeout: Duration) -> io::Result<Option<String>> {
    let started = Instant::now();
    let failure = loop {
        if let Some(status) = child.try_wait()? {
            return Ok(if status.success() { None } else { Some(format!("failed ({status})")) });
        } else if started.elapsed() > timeout {
            break format!(
                "was stopped after {}; `--timeout` allows longer",
                display::duration(timeout.as_secs())
            );
        } else if output.metadata()?.len() > limits::DOCUMENT_BYTES as u64 {
            break format!(
                "was stopped, since it printed more than {}",
                limits::size(limits::DOCUMENT_BYTES)
            );
        }
        std::thread::sleep(Duration::from_millis(20));
    };
    stop_group(child);
    child.kill()?;
    child.wait()?;
    Ok(Some(failure))
}

/// On a terminal the command stays in the foreground, where it can ask for a password and Ctrl-C reaches it.
/// Elsewhere it gets a process group, so that all of it can be stopped.
#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::io::IsTerminal;
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("sh");
    shell.args(["-c", command]);
    if !io::stdin().is_terminal() {
        shell.process_group(0);
    }
    shell
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    // With `/S`, `cmd` takes off the outer quotes and leaves those of the command. `/D` skips start-up scripts.
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command}\""));
    shell
}

/// Ends the process group that `child` leads, if it leads one. On Windows, it ends all that `child` started.
fn stop_group(child: &Child) {
    let kill = if cfg!(windows) { "taskkill /F /T /PID " } else { "kill -s KILL -- -" };
    let _ = shell(&format!("{kill}{}", child.id())).output();
}
