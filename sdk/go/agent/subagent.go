// Nested agents. They take "agent" in the manifest, with the names of the tools that they may call.

package agent

import (
	wit "agent/internal/wit/agent_plugin_subagent"
	"encoding/json"
)

// Subagent does a task with an empty history. The zero value has the session's model, and all the
// tools that the manifest names.
type Subagent struct {
	// System is added to the system prompt.
	System string `json:"system"`
	// Tools narrows the tools, unless it is nil.
	Tools []string `json:"tools"`
	// Role is "cheap", "medium" or "high", which the user's settings map to a model.
	Role string `json:"role,omitempty"`
}

// Run gives the answer. Each of its tool calls passes the user's hooks, rules and approvals.
func (s Subagent) Run(task string) (string, error) {
	options, err := json.Marshal(s)
	if err != nil {
		return "", err
	}
	return fetch(func() result[string] { return wit.Run(valid(task), string(options)) })
}
