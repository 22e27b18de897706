// The conversation.

package agent

import (
	"bytes"
	"encoding/json"
)

const (
	bytesPerToken = 3
	frameTokens   = 10
	imageTokens   = 1500
)

// Message is plain JSON, so that keys that providers need pass through untouched. Its numbers are
// [json.Number]. The interface session in the WIT gives its form.
type Message map[string]any

// Note makes a message on the user's side, which is not shown as the user's own.
func Note(source, text string) Message {
	part := map[string]any{"type": "context", "source": source, "text": text}
	return Message{"role": "user", "content": []any{part}}
}

// Role is "user", "assistant" or "tool".
func (m Message) Role() string {
	role, _ := m["role"].(string)
	return role
}

// Content gives the message's parts, each with a "type". A change to one changes the message.
func (m Message) Content() []map[string]any {
	content, _ := m["content"].([]any)
	return each(content, func(item any) map[string]any {
		part, _ := item.(map[string]any)
		return part
	})
}

// UnmarshalJSON keeps every digit of a large number.
func (m *Message) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(m))
}

// Rounds gives the runs that must stay together: each message, with any results that follow it.
func Rounds(messages []Message) (rounds [][]Message) {
	for _, message := range messages {
		if last := len(rounds) - 1; last >= 0 && message.Role() == "tool" {
			rounds[last] = append(rounds[last], message)
		} else {
			rounds = append(rounds, []Message{message})
		}
	}
	return rounds
}

// Tokens is the size of the messages, as the host counts it against a compaction's budget.
func Tokens(messages []Message) (total int) {
	for _, message := range messages {
		total += frameTokens
		for _, part := range message.Content() {
			text, _ := part["text"].(string)
			switch part["type"] {
			case "image":
				total += imageTokens
			case "tool_call":
				total += frameTokens
				text, _ = encode(part["input"])
			}
			total += (len(text) + bytesPerToken - 1) / bytesPerToken
		}
	}
	return total
}
