// A plugin that greets people.
package main

import "agent"

type greeting struct {
	Name string `json:"name" description:"Who to greet."`
}

func init() {
	agent.AddTool("greet", "Greet someone by name.", func(input greeting) (string, error) {
		return "Hello, " + input.Name + "!", nil
	})
}

// The host calls what init added, and never this.
func main() {}
