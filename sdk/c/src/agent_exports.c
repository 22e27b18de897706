// Keeps what the plugin adds, and answers the host's calls from that. The bindings free whatever an
// export returns, so results are copied out of the call's memory.

#include <stdlib.h>
#include <string.h>

#include "agent_private.h"

typedef enum { TOOL, COMMAND, HOOK, THEME, WIDGET, COMPACTION, PROVIDER } entry_kind;

typedef struct {
    entry_kind kind;
    const char *name, *description, *details;
    agent_json_handler *handle;
    agent_command command;
    agent_result (*render)(void);
} entry;

typedef exports_agent_plugin_widgets_span_t span;
typedef exports_agent_plugin_widgets_list_span_t line;

static entry *entries;
static size_t entry_count;

// The widget that is being rendered, if one is.
static exports_agent_plugin_widgets_list_list_span_t *canvas;
static bool is_line_open;

// Adds an item to the end of one of the bindings' lists.
#define PUSH(list, item)                                                                           \
    ((list)->ptr = agent_resize((list)->ptr, ((list)->len + 1) * sizeof *(list)->ptr),             \
     (list)->ptr[(list)->len++] = (item))

static guest_string_t owned_bytes(const char *bytes, size_t length) {
    uint8_t *copy = length ? memcpy(agent_resize(NULL, length), bytes, length) : NULL;
    return (guest_string_t){copy, length};
}

static guest_string_t owned(const char *text) {
    return owned_bytes(text, text ? strlen(text) : 0);
}

static void add(entry added) {
    added.details = strdup(added.details);
    entries = agent_resize(entries, (entry_count + 1) * sizeof *entries);
    entries[entry_count++] = added;
}

void agent_add_tool(const char *name, const char *description, const char *parameters,
                    agent_json_handler *run) {
    const char *details = agent_format("{\"parameters\": %s}", parameters);
    add((entry){TOOL, name, description, details, .handle = run});
}

void agent_add_command(const char *name, const char *description, agent_command command) {
    const char *key = command.key;
    const char *details = key ? agent_format("{\"key\": %s}", agent_json_quote(key)) : "{}";
    add((entry){COMMAND, name, description, details, .command = command});
}

void agent_add_hook(const char *event, const char *tools, agent_json_handler *handle) {
    const char *details = tools ? agent_format("{\"tools\": %s}", tools) : "{}";
    add((entry){HOOK, event, "", details, .handle = handle});
}

void agent_add_theme(const char *name, const char *description, const char *theme) {
    add((entry){THEME, name, description, .details = theme});
}

void agent_add_widget(const char *name, const char *description, const char *details,
                      agent_result (*render)(void)) {
    add((entry){WIDGET, name, description, details, .render = render});
}

void agent_add_compaction(const char *name, const char *description, agent_json_handler *compact) {
    add((entry){COMPACTION, name, description, "{}", .handle = compact});
}

void agent_add_provider(const char *name, const char *description, const char *details,
                        agent_json_handler *complete) {
    add((entry){PROVIDER, name, description, details, .handle = complete});
}

static void start(void) {
    static bool is_started;
    if (!is_started) {
        is_started = true;
        agent_plugin();
    }
}

static agent_plugin_types_entry_t *list(entry_kind kind, size_t *count) {
    start();
    struct {
        agent_plugin_types_entry_t *ptr;
        size_t len;
    } listed = {0};
    for (const entry *it = entries; it < entries + entry_count; it++) {
        if (it->kind == kind) {
            agent_plugin_types_entry_t told = {owned(it->name), owned(it->description),
                                               owned(it->details)};
            PUSH(&listed, told);
        }
    }
    agent_end_call();
    *count = listed.len;
    return listed.ptr;
}

// The host asks only for what was listed, so a miss means that `agent_plugin` is not repeatable.
static const entry *find(entry_kind kind, guest_string_t *name) {
    start();
    const char *wanted = agent_adopt_text(name);
    for (const entry *it = entries; it < entries + entry_count; it++) {
        if (it->kind == kind && strcmp(it->name, wanted) == 0) {
            return it;
        }
    }
    agent_abort(agent_format("`agent_plugin` did not add `%s` this time", wanted));
}

// Ends the call with a result, in the bindings' form.
static bool finish(agent_result result, guest_string_t *output, guest_string_t *error) {
    *(result.error ? error : output) = owned_bytes(result.text, result.length);
    agent_end_call();
    return !result.error;
}

static agent_result handle(entry_kind kind, guest_string_t *name, guest_string_t *json) {
    const entry *found = find(kind, name);
    return found->handle(agent_json_parse(agent_adopt_text(json)));
}

void exports_agent_plugin_tools_list(exports_agent_plugin_tools_list_entry_t *ret) {
    ret->ptr = list(TOOL, &ret->len);
}

bool exports_agent_plugin_tools_call(guest_string_t *name, guest_string_t *input,
                                     exports_agent_plugin_tools_list_part_t *ret,
                                     guest_string_t *err) {
    agent_result result = handle(TOOL, name, input);
    if (result.error) {
        return finish(result, err, err);
    }
    guest_string_t data = owned_bytes(result.text, result.length);
    exports_agent_plugin_tools_part_t part = {
        .media_type = owned(result.media_type ? result.media_type : "text/plain"),
        .data = {data.ptr, data.len},
    };
    *ret = (exports_agent_plugin_tools_list_part_t){0};
    PUSH(ret, part);
    agent_end_call();
    return true;
}

void exports_agent_plugin_commands_list(exports_agent_plugin_commands_list_entry_t *ret) {
    ret->ptr = list(COMMAND, &ret->len);
}

bool exports_agent_plugin_commands_run(guest_string_t *name, guest_string_t *arguments,
                                       guest_string_t *ret, guest_string_t *err) {
    const entry *found = find(COMMAND, name);
    return finish(found->command.run(agent_adopt_text(arguments)), ret, err);
}

void exports_agent_plugin_commands_complete(guest_string_t *name, guest_string_t *typed,
                                            guest_list_string_t *ret) {
    agent_text_handler *complete = find(COMMAND, name)->command.complete;
    const char *text = agent_adopt_text(typed);
    agent_result options = complete ? complete(text) : AGENT_DONE;
    if (options.error) {
        agent_log("%s", options.text);
        options = AGENT_DONE;
    }
    *ret = (guest_list_string_t){0};
    char *lines = agent_copy(options.text, options.length);
    for (char *rest, *it = strtok_r(lines, "\n", &rest); it; it = strtok_r(NULL, "\n", &rest)) {
        PUSH(ret, owned(it));
    }
    agent_end_call();
}

void exports_agent_plugin_hooks_list(exports_agent_plugin_hooks_list_entry_t *ret) {
    ret->ptr = list(HOOK, &ret->len);
}

bool exports_agent_plugin_hooks_handle(guest_string_t *event, guest_string_t *payload,
                                       guest_string_t *ret, guest_string_t *err) {
    agent_result reply = handle(HOOK, event, payload);
    return finish(reply.error || reply.length ? reply : agent_ok("{}"), ret, err);
}

void exports_agent_plugin_themes_list(exports_agent_plugin_themes_list_entry_t *ret) {
    ret->ptr = list(THEME, &ret->len);
}

void exports_agent_plugin_widgets_list(exports_agent_plugin_widgets_list_entry_t *ret) {
    ret->ptr = list(WIDGET, &ret->len);
}

void agent_draw(const char *text, agent_style style) {
    while (canvas && *text) {
        if (!is_line_open) {
            PUSH(canvas, (line){0});
        }
        size_t length = strcspn(text, "\n");
        span piece = {
            .text = owned_bytes(text, length),
            .color = {.is_some = style.color != NULL, .val = owned(style.color)},
            .bold = style.bold,
            .dim = style.dim,
            .italic = style.italic,
            .strikethrough = style.strikethrough,
        };
        PUSH(&canvas->ptr[canvas->len - 1], piece);
        is_line_open = text[length] != '\n';
        text += is_line_open ? length : length + 1;
    }
}

bool exports_agent_plugin_widgets_render(guest_string_t *name,
                                         exports_agent_plugin_widgets_list_list_span_t *ret,
                                         guest_string_t *err) {
    const entry *found = find(WIDGET, name);
    *ret = (exports_agent_plugin_widgets_list_list_span_t){0};
    canvas = ret;
    is_line_open = false;
    agent_result result = found->render();
    canvas = NULL;
    if (result.error) {
        exports_agent_plugin_widgets_list_list_span_free(ret);
    }
    return finish(result.error ? result : AGENT_DONE, err, err);
}

void exports_agent_plugin_compaction_list(exports_agent_plugin_compaction_list_entry_t *ret) {
    ret->ptr = list(COMPACTION, &ret->len);
}

bool exports_agent_plugin_compaction_compact(guest_string_t *name, guest_string_t *request,
                                             guest_string_t *ret, guest_string_t *err) {
    return finish(handle(COMPACTION, name, request), ret, err);
}

void exports_agent_plugin_providers_list(exports_agent_plugin_providers_list_entry_t *ret) {
    ret->ptr = list(PROVIDER, &ret->len);
}

bool exports_agent_plugin_providers_complete(guest_string_t *name, guest_string_t *request,
                                             guest_string_t *err) {
    agent_result result = handle(PROVIDER, name, request);
    return finish(result.error ? result : AGENT_DONE, err, err);
}
