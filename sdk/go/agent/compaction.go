// Ways to shorten a conversation.

package agent

import (
	"agent/internal/abi/types"
	exports "agent/internal/wit/export_agent_plugin_compaction"
)

// CompactionRequest is what a strategy is asked to do.
type CompactionRequest struct {
	Messages []Message
	// KeepFrom is where the user wants messages kept from. It never parts a call from its result.
	KeepFrom int `json:"keep_from"`
	// Budget is how many [Tokens] the result should have at most.
	Budget int
	// Window is how many tokens one request to the model can have.
	Window int
	// Reason is "threshold", "overflow" or "manual".
	Reason string
	// Focus is what the user asked to keep in mind; perhaps empty.
	Focus string
}

type strategy = func(request string) (string, error)

var strategies registry[strategy]

// AddCompaction adds a strategy, which returns the messages to go on with. They must start with a
// user's message, and keep each call with its result.
func AddCompaction(name, description string, compact func(CompactionRequest) ([]Message, error)) {
	strategies.add(name, description, struct{}{}, overJSON(compact))
}

func init() {
	exports.List = strategies.list
	exports.Compact = func(name, request string) types.Result[string, string] {
		return answer(&strategies, name, func(compact strategy) (string, error) {
			return compact(request)
		})
	}
}
