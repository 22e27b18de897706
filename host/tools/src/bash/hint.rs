//! Tells the model when a command seems to have run into the sandbox.

const FILES: &str = "Only the workspace and $TMPDIR can be written, but not .git or the agent's \
    own files, and credentials are hidden.";
const TRACKED: &str = "Git takes a file that a rule hides for modified. Leave it out, as in \
    `git diff -- ':!FILE'`.";
const NETWORK: &str = "There is no network, and only servers started in the sandbox are in reach.";
const PLACEHOLDERS: &str = "There, .git, .agent, .agents, .claude and .mcp.json are empty \
    read-only folders if they do not exist, so the workspace is never empty.";

/// In lower case, each with whether it counts when the command succeeds, as a pipeline may.
const SIGNS: [(&str, bool, &str); 25] = [
    ("fatal: cannot hash", true, TRACKED),
    ("read-only file system", true, FILES),
    ("network is unreachable", true, NETWORK),
    ("could not resolve host", true, NETWORK),
    ("failure in name resolution", true, NETWORK),
    ("eai_again", false, NETWORK),
    ("enotfound", false, NETWORK),
    ("dns error", false, NETWORK),
    ("dial tcp", false, NETWORK),
    ("failure resolving", false, NETWORK),
    ("or service not known", false, NETWORK),
    ("nodename nor servname", false, NETWORK),
    ("connection refused", false, NETWORK),
    ("econnrefused", false, NETWORK),
    ("connect to", false, NETWORK),
    (".sock", false, NETWORK),
    ("not an empty directory", false, PLACEHOLDERS),
    ("is not empty", false, PLACEHOLDERS),
    ("files that could conflict", false, PLACEHOLDERS),
    ("error syscall mkdir", false, FILES),
    ("erofs", false, FILES),
    ("permission denied", false, FILES),
    ("operation not permitted", false, FILES),
    ("resource busy", false, FILES),
    ("cross-device link", false, FILES),
];

pub(super) fn for_output(command: &str, output: &str, has_failed: bool) -> Option<String> {
    let output = output.to_ascii_lowercase();
    let mut signs = SIGNS.iter().filter(|(_, always, _)| has_failed || *always);
    let fence = match signs.find(|(sign, ..)| output.contains(sign)) {
        Some((.., fence)) => *fence,
        // It fails without a word when it cannot lock the index.
        None if has_failed && command.contains("git stash") => FILES,
        None => return None,
    };
    Some(format!(
        "[This ran in the sandbox. {fence} If that is the cause and the task needs it, call bash \
         again with \"outside\": true, which asks the user.]"
    ))
}
