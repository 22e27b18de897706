//! What other agents call our tools.

/// Each tool, and its other names as [`plain`] gives them.
const FOREIGN_NAMES: [(&str, &str); 9] = [
    (
        "bash",
        "shell sh exec execute execcommand executecommand executebash run runcommand runbash \
         runshell runshellcommand runterminalcmd runinterminal shellcommand localshell command \
         terminal",
    ),
    (
        "read",
        "readfile readtextfile readmanyfiles fileread view viewfile openfile cat",
    ),
    (
        "write",
        "writefile writetofile filewrite create createfile savefile",
    ),
    (
        "edit",
        "editfile fileedit multiedit replace strreplace searchreplace replaceinfile \
         replacestringinfile",
    ),
    (
        "grep",
        "search grepsearch grepfiles searchfiles searchcode searchfilecontent rg ripgrep",
    ),
    (
        "glob",
        "ls list listdir listdirectory listfiles find findfile findfiles filesearch globfilesearch",
    ),
    ("ask_user", "ask askuserquestion askfollowupquestion"),
    ("subagent", "task agent spawnagent"),
    ("todo", "todowrite writetodos"),
];
/// These do the job of one of ours with arguments that cannot be translated.
const RELATIVES: [(&str, &str); 2] = [
    (
        "edit",
        "applypatch applydiff patch notebookedit insert strreplaceeditor strreplacebasededittool",
    ),
    ("bash", "python deletefile movefile mkdir git"),
];
/// Below this, a name is another word and no misspelling.
const MIN_LIKENESS: f64 = 0.5;

/// The tool that `name` is another way to write.
pub(crate) fn resolve<'a>(name: &str, tools: &'a [String]) -> Option<&'a String> {
    let name = plain(bare(name));
    let same = Vec::from_iter(tools.iter().filter(|tool| plain(tool) == name));
    match same[..] {
        [] => look_up(&FOREIGN_NAMES, &name, tools),
        [tool] => Some(tool),
        _ => None,
    }
}

/// A tool to suggest in the place of `name`. It is a guess, so nothing runs on it.
pub(crate) fn nearest<'a>(name: &str, tools: &'a [String]) -> Option<&'a String> {
    let short = plain(bare(name));
    let is_unprefixed = |tool: &&String| {
        let last = tool.rsplit_once("__");
        last.is_some_and(|(_, last)| plain(last) == short)
    };
    resolve(name, tools)
        .or_else(|| look_up(&RELATIVES, &short, tools))
        .or_else(|| tools.iter().find(is_unprefixed))
        .or_else(|| most_like(name, tools.iter()))
}

pub(super) fn most_like<'a>(
    name: &str,
    names: impl Iterator<Item = &'a String>,
) -> Option<&'a String> {
    let scored = names.map(|other| (strsim::normalized_damerau_levenshtein(name, other), other));
    let (likeness, other) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= MIN_LIKENESS).then_some(other)
}

/// In lower case and with no separators, so that `ReadFile` and `read_file` are the same.
pub(super) fn plain(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_lowercase()
}

pub(super) fn is_among(name: &str, plain_names: &str) -> bool {
    let name = plain(name);
    plain_names.split(' ').any(|other| other == name)
}

/// Without a namespace such as `functions.`, or a template's token that ran into the name.
pub(super) fn bare(name: &str) -> &str {
    let name = name.split(['<', '(']).next().unwrap_or(name);
    name.rsplit(['.', ':']).next().unwrap_or(name).trim()
}

fn look_up<'a>(table: &[(&str, &str)], name: &str, tools: &'a [String]) -> Option<&'a String> {
    let (ours, _) = table.iter().find(|(_, theirs)| is_among(name, theirs))?;
    tools.iter().find(|tool| tool == ours)
}
