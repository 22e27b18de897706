// The host's interfaces, in plain C types.

#include <stdlib.h>

#include "agent_private.h"

typedef agent_plugin_types_error_t host_error;

// Lends a text to an import, for the length of the enclosing block.
#define LENT(text) ((guest_string_t[]){agent_lend(text)})

static agent_result output(uint8_t *bytes, size_t length) {
    return (agent_result){.text = agent_adopt(bytes, length), .length = length};
}

static agent_result failure(host_error *error) {
    static const agent_error kinds[] = {
        [AGENT_PLUGIN_TYPES_ERROR_REFUSED] = AGENT_REFUSED,
        [AGENT_PLUGIN_TYPES_ERROR_TOO_LARGE] = AGENT_TOO_LARGE,
        [AGENT_PLUGIN_TYPES_ERROR_FAILED] = AGENT_FAILED,
    };
    // Every case holds one string, so they are all in one place.
    agent_result result = output(error->val.failed.ptr, error->val.failed.len);
    result.error = kinds[error->tag];
    return result;
}

static agent_result outcome(bool succeeded, host_error *error) {
    return succeeded ? AGENT_DONE : failure(error);
}

static guest_list_string_t lend_all(const char *const *texts) {
    guest_list_string_t list = {0};
    while (texts && texts[list.len]) {
        list.len++;
    }
    list.ptr = agent_alloc(list.len * sizeof *list.ptr);
    for (size_t index = 0; index < list.len; index++) {
        list.ptr[index] = agent_lend(texts[index]);
    }
    return list;
}

static const char **adopt_all(guest_list_string_t *list) {
    const char **texts = (const char **)agent_alloc((list->len + 1) * sizeof *texts);
    for (size_t index = 0; index < list->len; index++) {
        texts[index] = agent_copy(list->ptr[index].ptr, list->ptr[index].len);
    }
    guest_list_string_free(list);
    return texts;
}

static const char *fetch(void (*import)(guest_string_t *)) {
    guest_string_t text;
    import(&text);
    return agent_adopt_text(&text);
}

static const char *fetch_optional(bool (*import)(guest_string_t *)) {
    guest_string_t text;
    return import(&text) ? agent_adopt_text(&text) : NULL;
}

const agent_json *agent_settings(void) {
    return agent_json_parse(fetch(agent_plugin_settings_get));
}

agent_context agent_get_context(void) {
    return (agent_context){
        .folder = fetch(agent_plugin_context_folder),
        .workspace = fetch(agent_plugin_context_workspace),
        .session_id = fetch(agent_plugin_context_session_id),
        .mode = fetch(agent_plugin_context_mode),
        .branch = fetch_optional(agent_plugin_context_branch),
        .model = fetch_optional(agent_plugin_context_model),
        .tokens_used = agent_plugin_context_tokens_used(),
        .window = agent_plugin_context_window(),
        .attended = agent_plugin_context_attended(),
    };
}

agent_result agent_store_get(agent_scope scope, const char *key, const agent_json **value) {
    host_error error;
    agent_plugin_store_option_json_t json = {0};
    bool succeeded = agent_plugin_store_get(scope, LENT(key), &json, &error);
    *value = json.is_some ? agent_json_parse(agent_adopt_text(&json.val)) : NULL;
    return outcome(succeeded, &error);
}

agent_result agent_store_set(agent_scope scope, const char *key, const char *json) {
    host_error error;
    return outcome(agent_plugin_store_set(scope, LENT(key), LENT(json), &error), &error);
}

agent_result agent_store_keys(agent_scope scope, const char ***keys) {
    host_error error;
    guest_list_string_t list = {0};
    bool succeeded = agent_plugin_store_keys(scope, &list, &error);
    *keys = adopt_all(&list);
    return outcome(succeeded, &error);
}

void agent_ui_notify(agent_level level, const char *text) {
    agent_plugin_ui_notify(level, LENT(text));
}

void agent_ui_progress(const char *text) {
    agent_plugin_ui_progress(LENT(text));
}

agent_result agent_ui_confirm(const char *question, bool *yes) {
    host_error error;
    *yes = false;
    return outcome(agent_plugin_ui_confirm(LENT(question), yes, &error), &error);
}

agent_result agent_ui_select(const char *question, const char *const *options, int *chosen) {
    host_error error;
    guest_list_string_t list = lend_all(options);
    guest_option_u32_t index = {0};
    bool succeeded = agent_plugin_ui_select(LENT(question), &list, &index, &error);
    *chosen = index.is_some ? (int)index.val : -1;
    return outcome(succeeded, &error);
}

agent_result agent_ui_input(const char *question, const char **answer) {
    host_error error;
    guest_option_string_t text = {0};
    bool succeeded = agent_plugin_ui_input(LENT(question), &text, &error);
    *answer = text.is_some ? agent_adopt_text(&text.val) : NULL;
    return outcome(succeeded, &error);
}

agent_result agent_ui_draft(const char *text) {
    host_error error;
    return outcome(agent_plugin_ui_draft(LENT(text), &error), &error);
}

agent_result agent_workspace_read(const char *path) {
    host_error error;
    guest_list_u8_t content;
    if (!agent_plugin_workspace_read(LENT(path), &content, &error)) {
        return failure(&error);
    }
    return output(content.ptr, content.len);
}

agent_result agent_workspace_write(const char *path, const void *content, size_t length) {
    host_error error;
    guest_list_u8_t bytes = {(uint8_t *)content, length};
    return outcome(agent_plugin_workspace_write(LENT(path), &bytes, &error), &error);
}

agent_result agent_workspace_list(const char *folder, const char ***names) {
    host_error error;
    guest_list_string_t list = {0};
    bool succeeded = agent_plugin_workspace_list(LENT(folder), &list, &error);
    *names = adopt_all(&list);
    return outcome(succeeded, &error);
}

agent_result agent_exec(agent_program program, agent_exit *ended) {
    host_error error;
    guest_list_string_t arguments = lend_all(program.arguments);
    guest_string_t *folder = program.folder ? LENT(program.folder) : NULL;
    guest_string_t text = agent_lend(program.input ? program.input : "");
    guest_list_u8_t input = {text.ptr, text.len};
    agent_plugin_exec_output_t left;
    if (!agent_plugin_exec_run(&arguments, folder, &input, &left, &error)) {
        return failure(&error);
    }
    *ended = (agent_exit){left.code, agent_adopt(left.stderr_.ptr, left.stderr_.len)};
    return output(left.stdout_.ptr, left.stdout_.len);
}

agent_result agent_model_complete(const char *system, const char *prompt) {
    host_error error;
    guest_string_t reply;
    if (!agent_plugin_model_complete(LENT(system), LENT(prompt), &reply, &error)) {
        return failure(&error);
    }
    return output(reply.ptr, reply.len);
}

agent_result agent_subagent_run(const char *task, const char *options) {
    host_error error;
    guest_string_t answer;
    const char *given = options ? options : "{}";
    if (!agent_plugin_subagent_run(LENT(task), LENT(given), &answer, &error)) {
        return failure(&error);
    }
    return output(answer.ptr, answer.len);
}

agent_result agent_reply(const char *piece) {
    host_error error;
    return outcome(agent_plugin_reply_send(LENT(piece), &error), &error);
}

agent_result agent_session_messages(const agent_json **messages) {
    host_error error;
    guest_string_t json;
    bool succeeded = agent_plugin_session_messages(&json, &error);
    *messages = succeeded ? agent_json_parse(agent_adopt_text(&json)) : NULL;
    return outcome(succeeded, &error);
}

agent_result agent_session_send_prompt(const char *text) {
    host_error error;
    return outcome(agent_plugin_session_send_prompt(LENT(text), &error), &error);
}

agent_result agent_session_set_model(const char *model) {
    host_error error;
    return outcome(agent_plugin_session_set_model(LENT(model), &error), &error);
}

agent_result agent_session_set_tools(const char *const *names) {
    host_error error;
    guest_list_string_t list = lend_all(names);
    return outcome(agent_plugin_session_set_tools(names ? &list : NULL, &error), &error);
}

agent_result agent_session_set_title(const char *title) {
    host_error error;
    return outcome(agent_plugin_session_set_title(LENT(title), &error), &error);
}

agent_result agent_session_compact(const char *focus) {
    host_error error;
    return outcome(agent_plugin_session_compact(LENT(focus), &error), &error);
}

agent_result agent_session_start_anew(void) {
    host_error error;
    return outcome(agent_plugin_session_start_anew(&error), &error);
}
