// Providers of models.

package agent

import (
	"encoding/json"

	"agent/internal/abi/types"
	reply "agent/internal/wit/agent_plugin_reply"
	exports "agent/internal/wit/export_agent_plugin_providers"
)

// Provider gives replies for the models that the user selects as NAME:MODEL.
type Provider struct {
	// ModelFacts holds for each model of which Models says nothing else.
	ModelFacts
	// Models are those that lists offer, by id. Other ids can be selected too.
	Models map[string]ModelFacts `json:"models,omitempty"`
	// Complete gives one reply with [Reply], and returns once that is whole.
	Complete func(ProviderRequest) error `json:"-"`
}

// ModelFacts is what is known of a model. The user's settings override it.
type ModelFacts struct {
	ContextWindow   int `json:"contextWindow,omitempty"`
	MaxOutputTokens int `json:"maxOutputTokens,omitempty"`
	// Images points to false if it reads only text.
	Images *bool `json:"images,omitempty"`
	// Tier is "small" or "large".
	Tier string `json:"tier,omitempty"`
}

// ProviderRequest is what a provider is asked for.
type ProviderRequest struct {
	// Model is the id, without the provider's name.
	Model    string
	System   string
	Messages []Message
	Tools    []struct {
		Name, Description string
		Parameters        json.RawMessage
	}
	// MaxOutputTokens and Effort are zero unless someone has chosen them.
	MaxOutputTokens int `json:"max_output_tokens"`
	Effort          string
}

// Piece is a piece of a reply. The interface reply in the WIT gives its forms.
type Piece map[string]any

var providers registry[Provider]

// AddProvider adds a provider. The manifest lists its name under "providers".
func AddProvider(name, description string, provider Provider) {
	providers.add(name, description, provider, provider)
}

// Reply passes a piece to the host, which shows it at once and starts the time limit anew.
func Reply(piece Piece) error {
	encoded, err := encode(piece)
	if err != nil {
		return err
	}
	return do(func() done { return reply.Send(encoded) })
}

// ReplyText passes more of the answer to the host.
func ReplyText(text string) error {
	return Reply(Piece{"type": "text", "text": text})
}

func init() {
	exports.List = providers.list
	exports.Complete = func(name, request string) types.Result[types.Unit, string] {
		return answer(&providers, name, func(provider Provider) (types.Unit, error) {
			asked, err := decode[ProviderRequest](request)
			if err != nil {
				return types.Unit{}, err
			}
			return types.Unit{}, provider.Complete(asked)
		})
	}
}
