// Data that is private to the plugin, and that survives its reloads and upgrades.

package agent

import (
	"encoding/json"

	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_store"
)

// Store holds JSON values by key, up to 1 MB in all.
type Store struct {
	scope wit.Scope
}

var (
	// UserStore is shared by all of the user's projects.
	UserStore = Store{wit.ScopeUser}
	// ProjectStore is for this repository.
	ProjectStore = Store{wit.ScopeProject}
	// SessionStore follows the conversation wherever that is resumed.
	SessionStore = Store{wit.ScopeSession}
)

// Get reads a value as [json.Unmarshal] does. If there is none, it leaves into as it is.
func (s Store) Get(key string, into any) (found bool, err error) {
	stored, err := fetch(func() result[types.Option[string]] {
		return wit.Get(s.scope, valid(key))
	})
	value, found := stored.Get()
	if !found {
		return false, err
	}
	return true, json.Unmarshal([]byte(value), into)
}

// Set stores a value. A nil removes the key.
func (s Store) Set(key string, value any) error {
	encoded, err := encode(value)
	if err != nil {
		return err
	}
	return do(func() done { return wit.Set(s.scope, valid(key), encoded) })
}

// Keys gives them in order.
func (s Store) Keys() ([]string, error) {
	return fetch(func() result[[]string] { return wit.Keys(s.scope) })
}
