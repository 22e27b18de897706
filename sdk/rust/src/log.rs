//! The plugin's log, which `agent plugin logs` shows. `println!` and panics go there too.

/// Adds a line. Of one call's log, the last 16 KB are kept.
pub fn write(line: &str) {
    crate::host::log::write(line);
}
