//! casebook as its users run it. One test binary, so that it links once; a module for each feature.

#![allow(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod site;
