// A plugin for `agent`. See .agent-sdk/agent.h for all that it can add and use.

#include "agent.h"

static const char greet_parameters[] =
    "{\"type\": \"object\","
    " \"properties\": {\"name\": {\"type\": \"string\", \"description\": \"Who to greet.\"}},"
    " \"required\": [\"name\"]}";

static agent_result greet(const agent_json *input) {
    return agent_ok("Hello, %s!", agent_json_text(input, "name"));
}

void agent_plugin(void) {
    agent_add_tool("greet", "Greet someone by name.", greet_parameters, greet);
}
