// The user's files, as far as the manifest's "read" and "write" globs reach.

package agent

import wit "agent/internal/wit/agent_plugin_workspace"

// ReadFile gives the whole of a file of up to 16 MB.
func ReadFile(path string) ([]byte, error) {
	return fetch(func() result[[]byte] { return wit.Read(valid(path)) })
}

// WriteFile creates or replaces a file in one step, and any folders above it.
func WriteFile(path string, content []byte) error {
	return do(func() done { return wit.Write(valid(path), content) })
}

// ReadDir gives the names in a folder, in order, with "/" after those of folders.
func ReadDir(folder string) ([]string, error) {
	return fetch(func() result[[]string] { return wit.List(valid(folder)) })
}
