// Package export_agent_plugin_compaction is where the bindings look for these exports.
// Package agent fills them in.
package export_agent_plugin_compaction

import (
	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_compaction"
)

var (
	List    func() []wit.Entry
	Compact func(name, request string) types.Result[string, string]
)
