// Package export_agent_plugin_widgets is where the bindings look for these exports.
// Package agent fills them in.
package export_agent_plugin_widgets

import (
	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_widgets"
)

var (
	List   func() []wit.Entry
	Render func(name string) types.Result[[][]wit.Span, string]
)
