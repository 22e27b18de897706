// Package export_agent_plugin_commands is where the bindings look for these exports.
// Package agent fills them in.
package export_agent_plugin_commands

import (
	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_commands"
)

var (
	List     func() []wit.Entry
	Run      func(name, arguments string) types.Result[string, string]
	Complete func(name, typed string) []string
)
