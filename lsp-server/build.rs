//! Has the linker keep the code that a server runs together, so that it maps little of the rest.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=hot.ld");
    let setting = |name| env::var(name).unwrap_or_default();
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    // GNU's and LLVM's linkers read the script, and one that the user has chosen may not.
    let has_own_linker =
        flags.contains("link") || flags.contains("fuse-ld") || !setting("RUSTC_LINKER").is_empty();
    if setting("PROFILE") == "release"
        && setting("CARGO_CFG_TARGET_OS") == "linux"
        && flags.contains("symbol-mangling-version=v0")
        && !has_own_linker
    {
        println!("cargo::rustc-link-arg-bins=-T{}/hot.ld", setting("CARGO_MANIFEST_DIR"));
    }
}
