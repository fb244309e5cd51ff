//! Has the linker keep the code that a server runs together, so that it maps little of the rest.

use std::env;
use std::path::PathBuf;
use std::process::Command;

const TARGET: &str = "x86_64-unknown-linux-gnu";

fn main() {
    println!("cargo::rerun-if-changed=hot.ld");
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    let has_own_linker =
        flags.contains("link") || flags.contains("fuse-ld") || !setting("RUSTC_LINKER").is_empty();
    if setting("PROFILE") == "release"
        && setting("TARGET") == TARGET
        && flags.contains("symbol-mangling-version=v0")
        && !has_own_linker
        && bundled_linker().is_some_and(|it| it.exists())
    {
        println!("cargo::rustc-link-arg-bins=-T{}/hot.ld", setting("CARGO_MANIFEST_DIR"));
    }
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// A toolchain that has it uses it for this target. GNU's linker takes many minutes for the script.
fn bundled_linker() -> Option<PathBuf> {
    let output = Command::new(setting("RUSTC")).args(["--print", "sysroot"]).output().ok()?;
    let sysroot = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    Some(sysroot.join("lib/rustlib").join(TARGET).join("bin/gcc-ld/ld.lld"))
}
