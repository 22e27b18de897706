#include "agent.h"

static agent_result delegate(const agent_json *input) {
    return agent_subagent_run(agent_json_text(input, "task"), NULL);
}

void agent_plugin(void) {
    agent_add_tool("delegate", "Give a task to a subagent.", "{\"type\": \"object\"}", delegate);
}
