//! Holds Ctrl-C back while there is something to clean up.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

/// What a shell reports for a program that Ctrl-C has ended.
const EXIT_STATUS: i32 = 130;

#[derive(PartialEq, Eq)]
enum InterruptState {
    Working,
    Interrupted,
    Finished,
}

/// Runs `work`, and lets Ctrl-C end the process only once it has returned, and so has dropped its
/// temporary files. Removing those from the handler would race with the threads that write them.
/// A process can call this once.
pub fn deferred_during<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let state = Arc::new(Mutex::new(InterruptState::Working));
    let shared = Arc::clone(&state);
    let on_interrupt = move || {
        let mut state = shared.lock().expect("no thread panics with the lock");
        if *state == InterruptState::Finished {
            std::process::exit(EXIT_STATUS);
        }
        *state = InterruptState::Interrupted;
    };
    ctrlc::set_handler(on_interrupt).context("cannot listen for Ctrl-C")?;

    let result = work();
    let mut state = state.lock().expect("no thread panics with the lock");
    if *state == InterruptState::Interrupted {
        std::process::exit(EXIT_STATUS);
    }
    *state = InterruptState::Finished;
    result
}
