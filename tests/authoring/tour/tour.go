// Uses all of the SDK that the guide's samples leave out. tour.py does the same.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"agent"
)

type nothing struct{}

func init() {
	agent.AddTool("crash", "Crash.", crash)
	agent.AddTool("dice", "Roll.", func(nothing) (string, error) {
		return fmt.Sprint(rand.Uint64()), nil
	})
	agent.AddTool("files", "Write a file and list its folder.", files)
	agent.AddTool("churn", "Read more in all than fits in memory.", churn)
	agent.AddTool("run", "Run a program.", run)
	agent.AddTool("stores", "Set and remove keys.", stores)
	agent.AddTool("where", "Give the context.", where)
	agent.AddTool("post", "Send a long body.", post)
	agent.AddTool("consult", "Ask the model.", func(nothing) (string, error) {
		return agent.Complete("Be brief.", "Well?")
	})
	agent.AddTool("delegate", "Run a subagent.", func(nothing) (string, error) {
		reader := agent.Subagent{System: "Be brief.", Tools: []string{"read"}, Role: "cheap"}
		return reader.Run("Look.")
	})
	agent.AddTool("picture", "Show a picture.", picture)
	agent.AddTool("ship", "Ship boxes.", ship)
	agent.AddCommand("size", "Measure the conversation.", agent.Command{Run: size})
	agent.AddCommand("steer", "Control the session.", agent.Command{Run: steer})
	agent.AddCommand("squeeze", "Compact.", agent.Command{Run: func(focus string) (string, error) {
		return "", agent.Compact(focus)
	}})
	agent.AddCommand("anew", "Start again.", agent.Command{Run: func(string) (string, error) {
		return "", errors.Join(agent.StartAnew(), agent.SendPrompt("A fresh start."))
	}})
	agent.AddCommand("ask", "Ask three questions.", agent.Command{Run: ask})
}

func crash(nothing) (string, error) {
	fmt.Println("printed wörds")
	agent.Log("logged words")
	return strings.Fields("only")[1], nil // The crash.
}

func files(input struct {
	Path string `json:"path"`
}) (string, error) {
	if err := agent.WriteFile(input.Path, []byte("één")); errors.Is(err, agent.ErrRefused) {
		return "caught " + err.Error(), nil
	}
	content, readErr := agent.ReadFile(input.Path)
	names, listErr := agent.ReadDir("out")
	return fmt.Sprintf("%s in %s", content, names[0]), errors.Join(readErr, listErr)
}

// churn keeps the collector busy while the host is writing into the guest.
func churn(nothing) (string, error) {
	sizes := make(chan int)
	for range 4 {
		go func() {
			for range 25 {
				content, _ := agent.ReadFile("large.txt")
				sizes <- bytes.LastIndexByte(content, 'x') + 1
			}
		}()
	}
	total := 0
	for range 100 {
		total += <-sizes
	}
	return fmt.Sprint(total), nil
}

func run(input struct {
	Arguments []string `json:"arguments"`
}) (string, error) {
	return agent.Program{Args: input.Arguments, Dir: "out", Stdin: []byte("piped ")}.Output()
}

func stores(nothing) (string, error) {
	store := agent.SessionStore
	setErr := errors.Join(store.Set("a", []int{1}), store.Set("b", 2), store.Set("b", nil))
	keys, keysErr := store.Keys()
	var present []int
	var absent int
	_, presentErr := store.Get("a", &present)
	_, absentErr := agent.ProjectStore.Get("a", &absent)
	text := fmt.Sprintf("%s %v %d", strings.Join(keys, " "), present, absent)
	return text, errors.Join(setErr, keysErr, presentErr, absentErr)
}

func where(nothing) (string, error) {
	agent.Progress("looking")
	agent.Notify(agent.LevelWarning, "a notice")
	branch, _ := agent.Branch()
	model, _ := agent.Model()
	text, err := json.Marshal([]any{
		agent.Folder(), agent.Workspace(), branch, agent.SessionID(), model, agent.Mode(),
		agent.Attended(), 0 < agent.TokensUsed() && agent.TokensUsed() < agent.Window(),
	})
	return string(text), err
}

func post(input struct {
	URL string `json:"url"`
}) (string, error) {
	response, err := agent.Request{
		Method: "POST",
		URL:    input.URL,
		Header: map[string]string{"X-Mark": "sent"},
		Body:   fmt.Appendf(nil, "%q", strings.Repeat("x", 100_000)),
	}.Send()
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("%d %s %d", response.Status, response.Header["x-mark"], len(response.Body))
	return text, response.Err()
}

func picture(nothing) ([]agent.Part, error) {
	pixel, err := agent.ReadFile("pixel.png")
	return []agent.Part{agent.Text("A pixel."), {MediaType: "image/png", Data: pixel}}, err
}

func size(string) (string, error) {
	history, err := agent.History()
	return fmt.Sprint(len(history), len(agent.Rounds(history)), agent.Tokens(history)), err
}

func steer(string) (string, error) {
	return "", errors.Join(
		agent.SetTitle("Steered"),
		agent.SetModel("openai:other"),
		agent.SetTools([]string{"read"}),
		agent.SendPrompt("Sent by the plugin."),
	)
}

func ask(string) (string, error) {
	sure, confirmErr := agent.Confirm("Sure?")
	which, _, selectErr := agent.Select("Which?", []string{"a", "b"})
	who, _, inputErr := agent.Input("Who?")
	draftErr := agent.Draft(fmt.Sprintf("%t %d %s", sure, which, who))
	return "", errors.Join(confirmErr, selectErr, inputErr, draftErr)
}

func init() {
	agent.OnSessionStart(func(event agent.SessionStart) (agent.ContextReply, error) {
		return agent.ContextReply{Context: fmt.Sprint("resumed=", event.Resumed)}, nil
	})
	agent.OnUserPrompt(func(event agent.UserPrompt) (agent.UserPromptReply, error) {
		return agent.UserPromptReply{Text: new(strings.ReplaceAll(event.Text, "teh", "the"))}, nil
	})
	agent.OnSystemPrompt(func(event agent.SystemPrompt) (agent.SystemPromptReply, error) {
		return agent.SystemPromptReply{Text: new(event.Text + " Be kind.")}, nil
	})
	agent.OnMessages(func(event agent.Messages) (agent.MessagesReply, error) {
		first := []agent.Message{agent.Note("tour", "For this request.")}
		return agent.MessagesReply{Messages: append(first, event.Messages...)}, nil
	})
	agent.OnToolResult(func(event agent.ToolResult) (agent.ToolResultReply, error) {
		return agent.ToolResultReply{Output: new(event.Tool + " changed " + event.Changed[0])}, nil
	}, "write")
	agent.OnTurnEnd(func(event agent.TurnEnd) (reply agent.TurnEndReply, err error) {
		if event.Text == "Halfway." {
			reply.Continue = "Go on."
		}
		return reply, nil
	})
	agent.OnBeforeCompaction(beforeCompaction)
	agent.OnAfterCompaction(func(event agent.AfterCompaction) (agent.ContextReply, error) {
		return agent.ContextReply{Context: fmt.Sprint("counted=", event.TokensBefore > 0)}, nil
	})
	agent.OnSessionEnd(func(agent.SessionEnd) error {
		_, err := fmt.Print("the session ended")
		return err
	})
}

func beforeCompaction(event agent.BeforeCompaction) (reply agent.BeforeCompactionReply, err error) {
	if event.Focus == "never" {
		reply.Block = "Not a " + event.Reason + " one."
	}
	return reply, nil
}

// The rest is Go's alone.

type box struct {
	Weight float64 `json:"weight"`
	Inner  *box    `json:"inner"`
}

type route struct {
	From string `json:"from" enum:"north, south" description:"The depot."`
}

type shipment struct {
	route
	Boxes  []box           `json:"boxes"`
	Labels map[string]bool `json:"labels,omitempty"`
	Due    time.Time       `json:"due,omitzero"`
	Days   *uint
	Hidden string `json:"-"`
}

// ship ends with a byte that is not UTF-8.
func ship(input shipment) (string, error) {
	return "", fmt.Errorf("%s %v %d \xff", input.From, input.Boxes[0].Weight, input.Due.Year())
}
