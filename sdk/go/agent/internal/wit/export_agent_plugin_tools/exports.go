// Package export_agent_plugin_tools is where the bindings look for these exports.
// Package agent fills them in.
package export_agent_plugin_tools

import (
	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_tools"
)

var (
	List func() []wit.Entry
	Call func(name, input string) types.Result[[]wit.Part, string]
)
