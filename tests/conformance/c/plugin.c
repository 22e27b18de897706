// The conformance plugin, in C.

#include <string.h>

#include "agent.h"

// The schema of an object whose keys are all required strings.
#define TEXT(key) "\"" key "\": {\"type\": \"string\"}"
#define OBJECT(properties, required)                                                               \
    "{\"type\": \"object\", \"properties\": {" properties "}, \"required\": [" required "]}"

static agent_result greet(const agent_json *input) {
    const char *greeting = agent_json_text(agent_settings(), "greeting");
    return agent_ok("%s, %s!", greeting, agent_json_text(input, "name"));
}

static agent_result fail(const agent_json *input) {
    return agent_fail("%s", agent_json_text(input, "message"));
}

static agent_result copy(const agent_json *input) {
    agent_result file = agent_workspace_read(agent_json_text(input, "from"));
    if (file.error) {
        return file;
    }
    const char *path = agent_json_text(input, "to");
    agent_result written = agent_workspace_write(path, file.text, file.length);
    return written.error ? written : agent_ok("Copied.");
}

static agent_result count(const agent_json *input) {
    (void)input;
    const agent_json *last;
    agent_result stored = agent_store_get(AGENT_PROJECT, "count", &last);
    if (stored.error) {
        return stored;
    }
    agent_result sum = agent_ok("%.0f", last ? last->number + 1 : 1);
    stored = agent_store_set(AGENT_PROJECT, "count", sum.text);
    return stored.error ? stored : sum;
}

static agent_result hello(const char *arguments) {
    return agent_ok("Hello, %s", arguments);
}

static agent_result screen(const agent_json *call) {
    const char *command = agent_json_text(agent_json_get(call, "input"), "command");
    return strstr(command, "--force") ? agent_ok("{\"block\": \"No force pushes.\"}") : AGENT_DONE;
}

void agent_plugin(void) {
    agent_add_tool("greet", "Greet someone.", OBJECT(TEXT("name"), "\"name\""), greet);
    agent_add_tool("fail", "Fail.", OBJECT(TEXT("message"), "\"message\""), fail);
    agent_add_tool("copy", "Copy a file.", OBJECT(TEXT("from") "," TEXT("to"), "\"from\", \"to\""),
                   copy);
    agent_add_tool("count", "Count the calls.", OBJECT("", ""), count);
    agent_add_command("hello", "Say hello.", (agent_command){.run = hello});
    agent_add_hook("tool_call", "[\"bash\"]", screen);
}
