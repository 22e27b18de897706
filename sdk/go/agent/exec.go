// Runs the programs that the manifest's "exec" names. There is no shell.

package agent

import (
	"bytes"
	"fmt"

	wit "agent/internal/wit/agent_plugin_exec"
)

// Program is a program to run.
type Program struct {
	// Args has its name, and then its arguments.
	Args []string
	// Dir, if set, is the folder of the workspace in which it starts.
	Dir   string
	Stdin []byte
}

// Exit is what a program left.
type Exit struct {
	// Code is the exit status; or 128 plus the signal that ended it.
	Code int
	// Stdout and Stderr each have the first 4 MB.
	Stdout, Stderr []byte
}

// Run waits for it to end. A status other than 0 is no error here.
func (p Program) Run() (Exit, error) {
	output, err := fetch(func() result[wit.Output] {
		return wit.Run(allValid(p.Args), unlessEmpty(p.Dir), p.Stdin)
	})
	return Exit{int(output.Code), output.Stdout, output.Stderr}, err
}

// Output runs it and gives what it printed. A status other than 0 is an error with its message.
func (p Program) Output() (string, error) {
	exit, err := p.Run()
	if err == nil && exit.Code != 0 {
		message := bytes.TrimSpace(exit.Stderr)
		err = fmt.Errorf("%s exited with status %d: %s", p.Args[0], exit.Code, message)
	}
	return string(exit.Stdout), err
}
