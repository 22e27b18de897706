// The conformance plugin, in Go.
package main

import (
	"errors"
	"strconv"
	"strings"

	"agent"
)

func init() {
	agent.AddTool("greet", "Greet someone.", greet)
	agent.AddTool("fail", "Fail with a message.", fail)
	agent.AddTool("copy", "Copy a file.", copyFile)
	agent.AddTool("count", "Count the calls.", count)
	agent.AddCommand("hello", "Say hello.", agent.Command{Run: hello})
	agent.OnToolCall(noForce, "bash")
}

func greet(input struct {
	Name string `json:"name"`
}) (string, error) {
	var settings struct{ Greeting string }
	err := agent.Settings(&settings)
	return settings.Greeting + ", " + input.Name + "!", err
}

func fail(input struct {
	Message string `json:"message"`
}) (string, error) {
	return "", errors.New(input.Message)
}

func copyFile(input struct {
	From string `json:"from"`
	To   string `json:"to"`
}) (string, error) {
	content, err := agent.ReadFile(input.From)
	if err != nil {
		return "", err
	}
	return "Copied.", agent.WriteFile(input.To, content)
}

func count(struct{}) (string, error) {
	var total int
	if _, err := agent.ProjectStore.Get("count", &total); err != nil {
		return "", err
	}
	total++
	return strconv.Itoa(total), agent.ProjectStore.Set("count", total)
}

func hello(arguments string) (string, error) {
	return "Hello, " + arguments, nil
}

func noForce(call agent.ToolCall) (reply agent.ToolCallReply, err error) {
	if command, _ := call.Input["command"].(string); strings.Contains(command, "--force") {
		reply.Block = "No force pushes."
	}
	return reply, nil
}

func main() {}
