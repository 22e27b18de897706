// The conversation and its model. Complete takes "model": true in the manifest, History takes
// "session": "read", and the rest "session": "control".

package agent

import (
	"agent/internal/abi/types"
	model "agent/internal/wit/agent_plugin_model"
	wit "agent/internal/wit/agent_plugin_session"
)

// Complete asks the session's model once, with no tools, and gives the reply's text.
func Complete(system, prompt string) (string, error) {
	return fetch(func() result[string] { return model.Complete(valid(system), valid(prompt)) })
}

// History gives the messages that the model would be sent now.
func History() ([]Message, error) {
	messages, err := fetch(wit.Messages)
	if err != nil {
		return nil, err
	}
	return decode[[]Message](messages)
}

// SendPrompt starts a turn, after any that is running.
func SendPrompt(text string) error {
	return do(func() done { return wit.SendPrompt(valid(text)) })
}

// SetModel switches this session to "provider:model".
func SetModel(name string) error {
	return do(func() done { return wit.SetModel(valid(name)) })
}

// SetTools offers the model only these tools; or, given nil, all of them again.
func SetTools(names []string) error {
	offered := types.None[[]string]()
	if names != nil {
		offered = types.Some(allValid(names))
	}
	return do(func() done { return wit.SetTools(offered) })
}

// SetTitle names the session in lists.
func SetTitle(title string) error {
	return do(func() done { return wit.SetTitle(valid(title)) })
}

// Compact compacts the conversation, after any turn that is running.
func Compact(focus string) error {
	return do(func() done { return wit.Compact(valid(focus)) })
}

// StartAnew leaves this session for a new one, after any turn that is running.
func StartAnew() error { return do(wit.StartAnew) }
