//! The theme is embedded in the binary, so a change to it must rebuild the crate.

fn main() {
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=static");
    println!("cargo::rerun-if-changed=starter");
}
