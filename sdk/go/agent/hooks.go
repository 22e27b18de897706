// Hooks into the agent's work. A plugin has at most one for each event, and lists that event under
// "hooks" in its manifest.
//
// A zero reply changes nothing. A field that the event has too replaces its value, also for later
// hooks. Context is text for the model. Block and Ask give a reason.

package agent

import (
	"agent/internal/abi/types"
	exports "agent/internal/wit/export_agent_plugin_hooks"
)

type hook = func(payload string) (string, error)

var hooks registry[hook]

func init() {
	exports.List = hooks.list
	exports.Handle = func(event, payload string) types.Result[string, string] {
		return answer(&hooks, event, func(handle hook) (string, error) { return handle(payload) })
	}
}

func addHook[E, R any](event string, handle func(E) (R, error), tools ...string) {
	details := struct {
		Tools []string `json:"tools,omitempty"`
	}{tools}
	hooks.add(event, "", details, overJSON(handle))
}

// ContextReply can give the model some text.
type ContextReply struct {
	Context string `json:"context,omitempty"`
}

// SessionStart is the event session_start.
type SessionStart struct {
	Resumed bool
}

// OnSessionStart runs when a session begins, or is resumed.
func OnSessionStart(handle func(SessionStart) (ContextReply, error)) {
	addHook("session_start", handle)
}

// SessionEnd is the event session_end.
type SessionEnd struct{}

// OnSessionEnd runs when a session ends.
func OnSessionEnd(handle func(SessionEnd) error) {
	addHook("session_end", func(event SessionEnd) (struct{}, error) {
		return struct{}{}, handle(event)
	})
}

// UserPrompt is the event user_prompt.
type UserPrompt struct {
	Text string
}

// UserPromptReply answers [UserPrompt].
type UserPromptReply struct {
	Text    *string `json:"text,omitempty"`
	Context string  `json:"context,omitempty"`
	Block   string  `json:"block,omitempty"`
}

// OnUserPrompt runs when the user has sent a prompt.
func OnUserPrompt(handle func(UserPrompt) (UserPromptReply, error)) {
	addHook("user_prompt", handle)
}

// SystemPrompt is the event system_prompt.
type SystemPrompt struct {
	Text string
}

// SystemPromptReply answers [SystemPrompt].
type SystemPromptReply struct {
	Text *string `json:"text,omitempty"`
}

// OnSystemPrompt runs before the system prompt is used.
func OnSystemPrompt(handle func(SystemPrompt) (SystemPromptReply, error)) {
	addHook("system_prompt", handle)
}

// Messages is the event messages.
type Messages struct {
	Messages []Message
}

// MessagesReply answers [Messages]. It changes one request, and not the history.
type MessagesReply struct {
	Messages []Message `json:"messages,omitzero"`
}

// OnMessages runs before each request to the model.
func OnMessages(handle func(Messages) (MessagesReply, error)) {
	addHook("messages", handle)
}

// ToolCall is the event tool_call.
type ToolCall struct {
	Tool  string
	Input map[string]any
	// Final marks the second look at a rewritten call, which cannot be rewritten again.
	Final bool
}

// ToolCallReply answers [ToolCall].
type ToolCallReply struct {
	Block string `json:"block,omitempty"`
	Ask   string `json:"ask,omitempty"`
	// Input takes tool_call:rewrite in the manifest.
	Input map[string]any `json:"input,omitzero"`
}

// OnToolCall runs before the named tools, which may have *, or else before all. If it fails, the
// call is blocked.
func OnToolCall(handle func(ToolCall) (ToolCallReply, error), tools ...string) {
	addHook("tool_call", handle, tools...)
}

// ToolResult is the event tool_result.
type ToolResult struct {
	Tool    string
	Input   map[string]any
	Output  string
	IsError bool `json:"is_error"`
	// Changed has the files that write or edit changed, from the current directory.
	Changed []string
}

// ToolResultReply answers [ToolResult].
type ToolResultReply struct {
	Output  *string `json:"output,omitempty"`
	IsError *bool   `json:"is_error,omitempty"`
}

// OnToolResult runs after the named tools, which may have *, or else after all.
func OnToolResult(handle func(ToolResult) (ToolResultReply, error), tools ...string) {
	addHook("tool_result", handle, tools...)
}

// TurnEnd is the event turn_end.
type TurnEnd struct {
	Text       string
	StopReason string `json:"stop_reason"`
}

// TurnEndReply answers [TurnEnd].
type TurnEndReply struct {
	// Continue is a message that makes the model go on.
	Continue string `json:"continue,omitempty"`
}

// OnTurnEnd runs when the model has finished.
func OnTurnEnd(handle func(TurnEnd) (TurnEndReply, error)) {
	addHook("turn_end", handle)
}

// BeforeCompaction is the event before_compaction.
type BeforeCompaction struct {
	Reason string
	Focus  string
	Tokens int
}

// BeforeCompactionReply answers [BeforeCompaction].
type BeforeCompactionReply struct {
	Focus *string `json:"focus,omitempty"`
	Block string  `json:"block,omitempty"`
}

// OnBeforeCompaction runs before the conversation is shortened.
func OnBeforeCompaction(handle func(BeforeCompaction) (BeforeCompactionReply, error)) {
	addHook("before_compaction", handle)
}

// AfterCompaction is the event after_compaction.
type AfterCompaction struct {
	TokensBefore int `json:"tokens_before"`
	TokensAfter  int `json:"tokens_after"`
}

// OnAfterCompaction runs after the conversation has been shortened.
func OnAfterCompaction(handle func(AfterCompaction) (ContextReply, error)) {
	addHook("after_compaction", handle)
}
