// Package export_agent_plugin_providers is where the bindings look for these exports.
// Package agent fills them in.
package export_agent_plugin_providers

import (
	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_providers"
)

var (
	List     func() []wit.Entry
	Complete func(name, request string) types.Result[types.Unit, string]
)
