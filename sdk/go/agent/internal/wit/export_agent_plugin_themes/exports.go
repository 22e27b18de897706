// Package export_agent_plugin_themes is where the bindings look for these exports.
// Package agent fills them in.
package export_agent_plugin_themes

import (
	wit "agent/internal/wit/agent_plugin_themes"
)

var (
	List func() []wit.Entry
)
