// Slash commands that the user can run.

package agent

import (
	"agent/internal/abi/types"
	exports "agent/internal/wit/export_agent_plugin_commands"
)

// Command is what a slash command does.
type Command struct {
	// Run returns text that only the user sees.
	Run func(arguments string) (string, error) `json:"-"`
	// Complete, if set, gives whole argument strings that could follow from what has been typed.
	Complete func(typed string) []string `json:"-"`
	// Key, if set, also runs it, such as "alt+t".
	Key string `json:"key,omitempty"`
}

var commands registry[Command]

// AddCommand adds a command, which the user runs as /name.
func AddCommand(name, description string, command Command) {
	commands.add(name, description, command, command)
}

func init() {
	exports.List = commands.list
	exports.Run = func(name, arguments string) types.Result[string, string] {
		return answer(&commands, name, func(command Command) (string, error) {
			reply, err := command.Run(arguments)
			return valid(reply), err
		})
	}
	exports.Complete = func(name, typed string) []string {
		return answer(&commands, name, func(command Command) ([]string, error) {
			if command.Complete == nil {
				return nil, nil
			}
			return allValid(command.Complete(typed)), nil
		}).Ok()
	}
}
