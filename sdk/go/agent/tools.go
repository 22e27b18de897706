// Tools that the model can call.

package agent

import (
	"fmt"
	"reflect"

	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_tools"
	exports "agent/internal/wit/export_agent_plugin_tools"
)

// Part is a piece of a tool's result.
type Part struct {
	// MediaType is text/plain, image/png, image/jpeg, image/gif or image/webp.
	MediaType string
	Data      []byte
}

// Text makes a [Part] of text.
func Text(text string) Part { return Part{"text/plain", []byte(text)} }

type tool func(input string) ([]Part, error)

var tools registry[tool]

// AddTool adds a tool. The model reads its error, so say in that what to do next.
//
// The input is a struct, whose fields give the schema. One is optional if it is a pointer, or if
// its json tag has omitempty or omitzero. The tag description describes it, and on a string the tag
// enum lists its values, with commas between them.
func AddTool[I any, O string | []Part](name, description string, run func(I) (O, error)) {
	input := reflect.TypeFor[I]()
	if input.Kind() != reflect.Struct {
		panic(fmt.Sprintf("the input of the tool %s is a %s. Make it a struct", name, input))
	}
	details := schema{"parameters": schemaOf(input, nil)}
	tools.add(name, description, details, func(arguments string) ([]Part, error) {
		input, err := decode[I](arguments)
		if err != nil {
			return nil, err
		}
		output, err := run(input)
		if text, ok := any(output).(string); ok {
			return []Part{Text(text)}, err
		}
		return any(output).([]Part), err
	})
}

func init() {
	exports.List = tools.list
	exports.Call = func(name, input string) types.Result[[]wit.Part, string] {
		return answer(&tools, name, func(run tool) ([]wit.Part, error) {
			parts, err := run(input)
			return each(parts, func(part Part) wit.Part {
				return wit.Part{MediaType: valid(part.MediaType), Data: part.Data}
			}), err
		})
	}
}
