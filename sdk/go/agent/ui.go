// Speaks to the user. A question gives ErrRefused when nobody is there to answer.

package agent

import (
	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_ui"
)

// Level is how much a notice matters.
type Level struct {
	level wit.Level
}

// The levels.
var (
	LevelInfo    = Level{wit.LevelInfo}
	LevelWarning = Level{wit.LevelWarning}
	LevelError   = Level{wit.LevelError}
)

// Notify shows a notice.
func Notify(level Level, text string) { wit.Notify(level.level, valid(text)) }

// Progress shows how far a tool has come, in place of the last such text.
func Progress(text string) { wit.Progress(valid(text)) }

// Confirm asks for a yes or a no.
func Confirm(question string) (bool, error) {
	return fetch(func() result[bool] { return wit.Confirm(valid(question)) })
}

// Select gives the index of the chosen option, unless the user declined.
func Select(question string, options []string) (index int, ok bool, err error) {
	choice, err := fetch(func() result[types.Option[uint32]] {
		return wit.Select(valid(question), allValid(options))
	})
	chosen, ok := choice.Get()
	return int(chosen), ok, err
}

// Input gives a line of text, unless the user declined.
func Input(question string) (line string, ok bool, err error) {
	reply, err := fetch(func() result[types.Option[string]] { return wit.Input(valid(question)) })
	line, ok = reply.Get()
	return line, ok, err
}

// Draft, in a command, puts text in the prompt for the user to edit and send.
func Draft(text string) error {
	return do(func() done { return wit.Draft(valid(text)) })
}
