//! Makes a failing input short enough to read, and to keep as a test.

/// Drops ever smaller pieces, for as long as what is left still fails.
pub(crate) fn shrunk(mut input: Vec<u8>, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    // A fault that needs a long input would otherwise be tried once for each byte.
    let mut tries = 0..1000;
    let mut size = input.len();
    while size > 0 {
        let mut start = 0;
        while start < input.len() && tries.next().is_some() {
            let end = input.len().min(start + size);
            let shorter = [&input[..start], &input[end..]].concat();
            if fails(&shorter) {
                input = shorter;
            } else {
                start = end;
            }
        }
        size /= 2;
    }
    input
}
