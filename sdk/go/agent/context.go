// Where the plugin is running, its settings and its log.

package agent

import (
	"encoding/json"

	context "agent/internal/wit/agent_plugin_context"
	log "agent/internal/wit/agent_plugin_log"
	settings "agent/internal/wit/agent_plugin_settings"
)

// Folder is the current directory, as an absolute path.
func Folder() string { return call(context.Folder) }

// Workspace is the workspace's root, as an absolute path.
func Workspace() string { return call(context.Workspace) }

// Branch is the git branch, if one is checked out.
func Branch() (name string, ok bool) { return call(context.Branch).Get() }

// SessionID is as `agent --session` takes it.
func SessionID() string { return call(context.SessionId) }

// Model is "provider:model", if one is configured.
func Model() (name string, ok bool) { return call(context.Model).Get() }

// Mode is the permission mode, such as "ask", "edit" or "plan".
func Mode() string { return call(context.Mode) }

// TokensUsed is about how many tokens the next request would have.
func TokensUsed() int { return int(context.TokensUsed()) }

// Window is how many tokens the model's window holds.
func Window() int { return int(context.Window()) }

// Attended is whether a person is there to see widgets and answer questions.
func Attended() bool { return context.Attended() }

// Settings reads the manifest's settings, with the user's values over them, as [json.Unmarshal]
// does.
func Settings(into any) error { return json.Unmarshal([]byte(call(settings.Get)), into) }

// Log writes a line for `agent plugin logs`. Standard output and error go there too.
func Log(line string) { log.Write(valid(line)) }
