//! Gives freed memory back to the system.

/// For after a burst of allocation, such as compiling. Left to itself, glibc keeps what each thread
/// has freed, and a session that reloads often would grow with every compile.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's signature, and the call takes any number.
        #[expect(unsafe_code, reason = "the standard library cannot trim its allocator")]
        unsafe extern "C" {
            safe fn malloc_trim(kept_bytes: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
