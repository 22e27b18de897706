// What every call to the host goes through.

package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"agent/internal/abi/runtime"
	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_types"
)

// Errors from the host wrap one of these, unless the thing was allowed and went wrong.
var (
	// ErrRefused means that the manifest, the user's rules or the mode forbid it. The error's text
	// says what would allow it.
	ErrRefused = errors.New("refused")
	// ErrTooLarge means that it is over a limit: a file's size, a store's quota, a model's window.
	ErrTooLarge = errors.New("too large")
)

type (
	result[T any] = types.Result[T, wit.Error]
	done          = result[types.Unit]
)

// hostTurn keeps a goroutine from letting go of what another has yet to read from the host.
var hostTurn sync.Mutex

func call[T any](function func() T) T {
	hostTurn.Lock()
	defer hostTurn.Unlock()
	defer runtime.Unpin()
	return function()
}

func fetch[T any](function func() result[T]) (T, error) {
	result := call(function)
	if result.Failed {
		return result.Ok(), hostError(result.Err())
	}
	return result.Ok(), nil
}

func do(function func() done) error {
	_, err := fetch(function)
	return err
}

func hostError(cause wit.Error) error {
	switch cause.Tag() {
	case wit.ErrorRefused:
		return fmt.Errorf("%w: %s", ErrRefused, cause.Refused())
	case wit.ErrorTooLarge:
		return fmt.Errorf("%w: %s", ErrTooLarge, cause.TooLarge())
	default:
		return errors.New(cause.Failed())
	}
}

// valid makes text fit for the host, which traps on a string that is not UTF-8.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func allValid(texts []string) []string { return each(texts, valid) }

func each[A, B any](items []A, change func(A) B) []B {
	changed := make([]B, len(items))
	for index, item := range items {
		changed[index] = change(item)
	}
	return changed
}

// encode gives JSON as the host writes it, with no escapes for HTML.
func encode(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return valid(strings.TrimSuffix(text.String(), "\n")), err
}

func decode[T any](text string) (value T, err error) {
	err = json.Unmarshal([]byte(text), &value)
	return value, err
}

// overJSON makes a function take and give JSON.
func overJSON[I, O any](function func(I) (O, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		input, err := decode[I](text)
		if err != nil {
			return "", err
		}
		output, err := function(input)
		if err != nil {
			return "", err
		}
		return encode(output)
	}
}

func unlessEmpty(text string) types.Option[string] {
	if text == "" {
		return types.None[string]()
	}
	return types.Some(valid(text))
}
