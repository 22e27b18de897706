// Write plugins for `agent` in C.
//
// Text is UTF-8 and ends with a NUL. Whatever a function here returns lasts until the host's call
// ends, and is freed then. Memory is only a cache: what must last goes in the store.

#ifndef AGENT_H
#define AGENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent_json.h"

#define AGENT_PRINTF __attribute__((format(printf, 1, 2)))

// ---- Results and memory

typedef enum {
    AGENT_OK,
    // The manifest, the user's rules or the mode forbid it. The text says what would allow it.
    AGENT_REFUSED,
    AGENT_TOO_LARGE,
    AGENT_FAILED,
} agent_error;

// What both your functions and the host's return, so `if (result.error) return result;` passes an
// error on.
typedef struct {
    agent_error error;
    // The output, or the error's message. It may hold NULs, and has one after its `length` bytes.
    const char *text;
    size_t length;
    // Set in a tool's result to make `text` an image, such as "image/png".
    const char *media_type;
} agent_result;

AGENT_PRINTF agent_result agent_ok(const char *format, ...);
AGENT_PRINTF agent_result agent_fail(const char *format, ...);
// Success, with no text.
#define AGENT_DONE ((agent_result){.text = ""})
AGENT_PRINTF const char *agent_format(const char *format, ...);
// Zeroed memory that lasts until the host's call ends.
void *agent_alloc(size_t size);

// ---- What the plugin adds

// You define this, and call the `agent_add_` functions in it. It runs with no settings and no
// capability. The strings that it passes must last for good, as literals do.
void agent_plugin(void);

typedef agent_result agent_json_handler(const agent_json *input);
typedef agent_result agent_text_handler(const char *text);

// `parameters` is a JSON Schema, which the input has been checked against.
void agent_add_tool(const char *name, const char *description, const char *parameters,
                    agent_json_handler *run);

typedef struct {
    // Takes the arguments, and returns text for the user.
    agent_text_handler *run;
    // Optional. Takes what is typed so far, and returns whole argument strings, one a line.
    agent_text_handler *complete;
    // Optional, such as "alt+t".
    const char *key;
} agent_command;

void agent_add_command(const char *name, const char *description, agent_command command);

// `handle` takes the payload and returns the reply as JSON, or AGENT_DONE to change nothing.
// `tools` is NULL, or a JSON list of the tools to watch. The manifest must list the event too.
void agent_add_hook(const char *event, const char *tools, agent_json_handler *handle);

// `theme` is JSON: {"colors": {"accent": "#3fae9c"}, "logo": ["..."]}.
void agent_add_theme(const char *name, const char *description, const char *theme);

// `details` is JSON: {"slot": "status", "intervalMs": 1000}. `render` draws with `agent_draw`.
void agent_add_widget(const char *name, const char *description, const char *details,
                      agent_result (*render)(void));

typedef struct {
    // NULL, a theme's role such as "accent", or a colour.
    const char *color;
    bool bold, dim, italic, strikethrough;
} agent_style;

// Adds text to the widget that is being rendered. A newline ends its line.
void agent_draw(const char *text, agent_style style);

// `compact` takes the request, and returns the list of messages to go on with, as JSON.
void agent_add_compaction(const char *name, const char *description, agent_json_handler *compact);

// `details` is JSON: {"contextWindow": 32000, "models": {"large": {}}}. `complete` takes the
// request, gives the reply with `agent_reply`, and returns AGENT_DONE once that is whole.
void agent_add_provider(const char *name, const char *description, const char *details,
                        agent_json_handler *complete);

// `piece` is JSON: {"type": "text", "text": "Hi"}. The interface `reply` in the WIT has them all.
agent_result agent_reply(const char *piece);

// ---- Always granted

AGENT_PRINTF void agent_log(const char *format, ...);
const agent_json *agent_settings(void);

typedef struct {
    const char *folder, *workspace, *session_id, *mode;
    // NULL if there is none.
    const char *branch, *model;
    uint64_t tokens_used, window;
    // Whether a person is there to see widgets and answer questions.
    bool attended;
} agent_context;

agent_context agent_get_context(void);

typedef enum { AGENT_USER, AGENT_PROJECT, AGENT_SESSION } agent_scope;

// `*value` is NULL if there is no such key.
agent_result agent_store_get(agent_scope scope, const char *key, const agent_json **value);
// "null" removes the key.
agent_result agent_store_set(agent_scope scope, const char *key, const char *json);
// `*keys` ends with NULL, as every list of strings here does.
agent_result agent_store_keys(agent_scope scope, const char ***keys);

typedef enum { AGENT_INFO, AGENT_WARNING, AGENT_ERROR } agent_level;

void agent_ui_notify(agent_level level, const char *text);
void agent_ui_progress(const char *text);
agent_result agent_ui_confirm(const char *question, bool *yes);
// `*chosen` is -1 if the user declined.
agent_result agent_ui_select(const char *question, const char *const *options, int *chosen);
// `*answer` is NULL if the user declined.
agent_result agent_ui_input(const char *question, const char **answer);
agent_result agent_ui_draft(const char *text);

// ---- Granted by the manifest's capabilities

agent_result agent_workspace_read(const char *path);
agent_result agent_workspace_write(const char *path, const void *content, size_t length);
agent_result agent_workspace_list(const char *folder, const char ***names);

typedef struct {
    const char *const *arguments;
    // Both are optional.
    const char *folder, *input;
} agent_program;

typedef struct {
    int code;
    const char *errors;
} agent_exit;

// The result is the program's standard output. A status other than 0 is no error here.
agent_result agent_exec(agent_program program, agent_exit *ended);

typedef struct {
    const char *url;
    // NULL is "GET".
    const char *method;
    // Optional: a name, its value, the next name and so on, and then NULL.
    const char *const *headers;
    const void *body;
    size_t body_length;
} agent_request;

typedef struct {
    int status;
    // As in the request.
    const char **headers;
} agent_response;

// The result is the response's body, whatever its status.
agent_result agent_http(agent_request request, agent_response *response);

agent_result agent_model_complete(const char *system, const char *prompt);

// Runs a task with an empty history. `options` is NULL, or a JSON object with any of "system",
// "tools" and "role".
agent_result agent_subagent_run(const char *task, const char *options);

agent_result agent_session_messages(const agent_json **messages);
agent_result agent_session_send_prompt(const char *text);
agent_result agent_session_set_model(const char *model);
// NULL offers every tool again.
agent_result agent_session_set_tools(const char *const *names);
agent_result agent_session_set_title(const char *title);
agent_result agent_session_compact(const char *focus);
agent_result agent_session_start_anew(void);

#endif
