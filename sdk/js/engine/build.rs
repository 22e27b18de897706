//! Makes room for scripts that recurse. Pages that a script never reaches cost nothing.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 2 << 20);
    }
    println!("cargo::rerun-if-changed=build.rs");
}
