// A plugin that uses the parts of the C SDK that the conformance suite leaves out.

#include <string.h>

#include "agent.h"

static const char anything[] = "{\"type\": \"object\"}";

static const char *joined(const char **texts) {
    const char *all = "";
    for (; *texts; texts++) {
        all = agent_format("%s[%s]", all, *texts);
    }
    return all;
}

// Parses `text`, and writes each item's key and value.
static agent_result parse(const agent_json *input) {
    const agent_json *value = agent_json_parse(agent_json_text(input, "text"));
    if (!value) {
        return agent_fail("not JSON");
    }
    const char *all = "";
    for (const agent_json *item = value->first; item; item = item->next) {
        const char *shown = item->text ? agent_json_quote(item->text) : agent_json_write(item);
        all = agent_format("%s%s=%s;", all, item->key ? item->key : "", shown);
    }
    return agent_ok("%s", all);
}

static agent_result look(const agent_json *input) {
    (void)input;
    const char **names, **keys;
    const agent_json *value, *messages;
    agent_workspace_list(".", &names);
    agent_store_set(AGENT_USER, "half", "0.5");
    agent_store_get(AGENT_USER, "half", &value);
    agent_store_keys(AGENT_USER, &keys);
    agent_session_messages(&messages);
    return agent_ok("%s %s %g %s %s", joined(names), joined(keys), value->number,
                    agent_json_write(messages), agent_get_context().mode);
}

static agent_result run(const agent_json *input) {
    const char *arguments[] = {agent_json_text(input, "program"), NULL};
    agent_exit ended;
    agent_result output = agent_exec((agent_program){arguments, .input = "fed"}, &ended);
    return output.error ? output : agent_ok("%d %s", ended.code, output.text);
}

static agent_result post(const agent_json *input) {
    const agent_json *body = agent_json_get(input, "body");
    const char *headers[] = {"x-from", "c", NULL};
    agent_request request = {agent_json_text(input, "url"), "POST", headers, body->text,
                             body->length};
    agent_response response;
    agent_result reply = agent_http(request, &response);
    if (reply.error) {
        return agent_fail("%s%s", reply.error == AGENT_REFUSED ? "refusal: " : "", reply.text);
    }
    const char *tail = reply.text + strspn(reply.text, "x");
    return agent_ok("%d %s %zu %s", response.status, joined(response.headers), reply.length, tail);
}

static agent_result pick(const char *arguments) {
    const char *options[] = {"tea", "coffee", NULL};
    int chosen;
    agent_result asked = agent_ui_select(arguments, options, &chosen);
    return asked.error ? asked : agent_ok("Picked %s.", options[chosen]);
}

static agent_result offer(const char *typed) {
    return agent_ok("%sfirst\n%ssecond", typed, typed);
}

static agent_result render(void) {
    agent_draw("drawn ", (agent_style){.color = "accent", .bold = true});
    agent_draw("in C\nand below", (agent_style){0});
    return AGENT_DONE;
}

static agent_result compact(const agent_json *request) {
    return agent_ok("[%s]", agent_json_write(agent_json_get(request, "messages")->first));
}

static agent_result parrot(const agent_json *request) {
    const char *model = agent_json_quote(agent_json_text(request, "model"));
    return agent_reply(agent_format("{\"type\": \"text\", \"text\": %s}", model));
}

static agent_result delegate(const agent_json *input) {
    return agent_subagent_run(agent_json_text(input, "task"), NULL);
}

void agent_plugin(void) {
    agent_add_tool("delegate", "Run a subagent.", anything, delegate);
    agent_add_tool("parse", "Parse JSON.", anything, parse);
    agent_add_tool("look", "Look around.", anything, look);
    agent_add_tool("run", "Run a program.", anything, run);
    agent_add_tool("post", "Send a request.", anything, post);
    agent_add_command("pick", "Pick a drink.", (agent_command){pick, offer, "alt+t"});
    agent_add_theme("sea", "Greens.", "{\"colors\": {\"accent\": \"#3fae9c\"}}");
    agent_add_widget("sign", "A sign.", "{\"slot\": \"above-prompt\"}", render);
    agent_add_compaction("first", "Keeps the first message.", compact);
    agent_add_provider("parrot", "Says its model.", "{}", parrot);
}
