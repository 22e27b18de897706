//! One guest for all of the host's tests. A test varies it by editing JSON, with no rebuild.
//!
//! By default it has one tool, `probe`, whose input is an op: `{"op": "read", "path": "a.txt"}`.
//! An op gives a value, which is shown as it is if it is a string and as JSON otherwise. An op that
//! has nothing to give gives `ok`. A failure is an error with the SDK's text, which starts with
//! `refused: ` or `too large: ` for those two kinds.
//!
//! # `probe.json`
//!
//! If the plugin's folder has this file, it says what the plugin lists. Nothing in it is checked.
//!
//! ```json
//! {
//!   "tools": [{ "name": "probe" }, { "name": "hi", "run": { "op": "reply", "value": "Hi." } }],
//!   "commands": [{ "name": "go", "details": { "key": "f5" }, "run": OP, "complete": OP }],
//!   "hooks": [{ "name": "tool_call", "run": { "op": "reply", "value": { "block": "No." } } }],
//!   "themes": [{ "name": "red", "description": "Red.", "details": { "colors": {} } }],
//!   "widgets": [{ "name": "w", "details": { "slot": "status" }, "run": OP }],
//!   "compaction": [{ "name": "s", "run": OP }],
//!   "providers": [{ "name": "p", "run": OP }],
//!   "list": OP
//! }
//! ```
//!
//! Without `tools`, it has the tool `probe`; `"tools": []` removes that. `details` defaults to an
//! open schema for a tool and to the sidebar for a widget, and a string there is passed on raw.
//! `list` runs whenever the host asks for the list of tools, and its result becomes the
//! description of the first.
//!
//! | Kind | Payload | Without `run` | What the op's value becomes |
//! |---|---|---|---|
//! | tool | its input | the input is the op | the text of the result |
//! | command | its arguments | the arguments are the op | the text; from `complete`, a list |
//! | hook | the event | `record` | the reply; `ok` becomes `{}` |
//! | widget | its name | `echo` | lines of text, or a list of lists of spans such as `{"text"}` |
//! | strategy | the request | its messages, unchanged | the reply |
//! | provider | the request | `echo` | the reply's text |
//!
//! # Ops
//!
//! | Op | Keys | What it does |
//! |---|---|---|
//! | `echo` | `text?` | Gives `text`, or else the payload |
//! | `reply` | `value` | Gives `value`; a string goes out raw, so it can be broken JSON |
//! | `fail` | `text` | Fails |
//! | `record` | | Writes the payload to the log |
//! | `count` | | Gives how often this instance has run it: 1, 2, 3 |
//! | `seq` | `ops`, `all?` | Runs each. Gives the last value, or with `all` a list of them |
//! | `repeat` | `times`, `do`, `all?` | Likewise, with one op |
//! | `try` | `do` | Gives the op's value, or the text of its error |
//! | `if` | `contains`, `then`, `else?` | Chooses by whether the payload has that text |
//! | `loop` | | Never ends |
//! | `sleep` | `ms` | Sleeps |
//! | `hog` | `mb?` | Takes and keeps that much memory, or all that it can |
//! | `recurse` | | Overflows the stack |
//! | `huge` | `bytes`, `text?` | Gives that many bytes of `x`, or of `text` repeated |
//! | `panic` | `text?` | Panics |
//! | `exit` | | Exits with status 1 |
//! | `print` | `text`, `stderr?` | Prints a line |
//! | `image` | `media_type?`, `bytes?` | Adds a PNG, padded to `bytes`, to a tool's result |
//! | `read`, `list` | `path` | Through `workspace` |
//! | `write` | `path`, `text` | Through `workspace` |
//! | `fs_read`, `fs_list`, `fs_write` | `path`, `text` | Through `std::fs` |
//! | `env` | `name?` | Gives one variable or `null`, or else an object of all |
//! | `connect` | `port` | Opens a TCP socket to that port of 127.0.0.1 |
//! | `http` | `url`, `method?`, `headers?`, `body?` | Gives `{status, headers, body}` |
//! | `leave_file` | | Opens one of its own files, and never closes it |
//! | `leave_request` | `host`, `path` | Starts an HTTP request, and never ends it |
//! | `exec` | `arguments`, `folder?`, `stdin?` | Gives `{code, stdout, stderr}` |
//! | `get`, `set`, `keys` | `scope?`, `key`, `value` | The store; the scope defaults to `user` |
//! | `settings`, `context` | | Gives an object of all of them |
//! | `log`, `progress`, `draft` | `text` | |
//! | `notify` | `text`, `level?` | `info`, `warning` or `error` |
//! | `confirm`, `input`, `select` | `question`, `options` | Gives the answer, or `null` |
//! | `model` | `prompt`, `system?` | Gives the completion |
//! | `messages`, `start_anew` | | Through `session` |
//! | `send_prompt`, `set_title`, `set_model`, `compact` | `text` | Through `session` |
//! | `set_tools` | `names?` | Through `session` |
//!
//! `text`, `value`, `body` and `stdin` can be an op too, as in
//! `{"op": "set", "key": "k", "value": {"op": "huge", "bytes": 2000000}}`.

#![cfg(target_arch = "wasm32")]

mod exports;
mod imports;
mod leaks;
mod ops;

use exports::Probe;

agent_plugin::__private::__export_world!(Probe);
