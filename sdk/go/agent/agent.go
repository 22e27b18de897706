// Package agent is for writing plugins for `agent` in Go.
//
// A plugin adds things from an init function, since main never runs: see [AddTool], [AddCommand],
// [OnToolCall] and the other hooks, [AddTheme], [AddWidget], [AddCompaction] and [AddProvider].
// The host asks for their names once for each build, with no settings and no capability.
//
// Memory is only a cache, since the host makes and drops instances as it likes. What must last
// goes in a [Store].
package agent

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_types"
	_ "agent/internal/wit/wit_exports" // The functions that the host calls.
)

// registry holds the things of one kind, each with what the host is told of it.
type registry[T any] struct {
	entries []wit.Entry
	items   []T
}

// add leaves names to the host, which reports one that is not valid or is there twice.
func (r *registry[T]) add(name, description string, details any, item T) {
	encoded, err := encode(details)
	if err != nil {
		panic(err)
	}
	entry := wit.Entry{Name: valid(name), Description: valid(description), Details: encoded}
	r.entries, r.items = append(r.entries, entry), append(r.items, item)
}

func (r *registry[T]) list() []wit.Entry { return r.entries }

// answer runs work on the thing with this name. A panic that got past here would trap the instance.
func answer[T, R any](
	r *registry[T], name string, work func(T) (R, error),
) (result types.Result[R, string]) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n%s", cause, debug.Stack())
			result = types.Err[R](valid(fmt.Sprintf("%spanic: %v", placeOfPanic(), cause)))
		}
	}()
	for index, entry := range r.entries {
		if entry.Name != name {
			continue
		}
		value, err := work(r.items[index])
		if err != nil {
			return types.Err[R](valid(err.Error()))
		}
		return types.Ok[R, string](value)
	}
	return types.Err[R](fmt.Sprintf("this plugin has no `%s`", name))
}

// placeOfPanic is the last file and line in the plugin's own module, followed by ": ".
func placeOfPanic() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if file, ok := strings.CutPrefix(frame.File, build.Main.Path+"/"); ok {
			return fmt.Sprintf("%s:%d: ", file, frame.Line)
		}
	}
	return ""
}
