// Package export_agent_plugin_hooks is where the bindings look for these exports.
// Package agent fills them in.
package export_agent_plugin_hooks

import (
	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_hooks"
)

var (
	List   func() []wit.Entry
	Handle func(event, payload string) types.Result[string, string]
)
