// JSON Schema for what encoding/json reads into a type.

package agent

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

type schema = map[string]any

// schemaOf leaves a type open if it is among outer, which are the types that hold it.
func schemaOf(t reflect.Type, outer []reflect.Type) schema {
	pointer := reflect.PointerTo(t)
	switch {
	case pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return schema{"type": "string"}
	case pointer.Implements(reflect.TypeFor[json.Unmarshaler]()), slices.Contains(outer, t):
		return schema{}
	}
	outer = append(outer, t)
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), outer)
	case reflect.Interface:
		return schema{}
	case reflect.String:
		return schema{"type": "string"}
	case reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return schema{"type": "integer"}
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return schema{"type": "integer", "minimum": 0}
	case reflect.Float32, reflect.Float64:
		return schema{"type": "number"}
	case reflect.Slice, reflect.Array:
		return schema{"type": "array", "items": schemaOf(t.Elem(), outer)}
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": schemaOf(t.Elem(), outer)}
	case reflect.Struct:
		properties := schema{}
		required := addFields(properties, t, outer)
		return schema{"type": "object", "properties": properties, "required": required}
	default:
		panic(fmt.Sprintf("a tool's input holds a %s, which has no JSON form", t))
	}
}

// addFields returns the names of the required ones.
func addFields(properties schema, t reflect.Type, outer []reflect.Type) []string {
	required := []string{}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct {
			required = append(required, addFields(properties, field.Type, outer)...)
			continue
		}
		if !field.IsExported() || field.Tag.Get("json") == "-" {
			continue
		}
		if name == "" {
			name = field.Name
		}
		properties[name] = schemaOfField(field, outer)
		if field.Type.Kind() != reflect.Pointer && !strings.Contains(options, "omit") {
			required = append(required, name)
		}
	}
	slices.Sort(required)
	return slices.Compact(required)
}

func schemaOfField(field reflect.StructField, outer []reflect.Type) schema {
	property := schemaOf(field.Type, outer)
	if description, ok := field.Tag.Lookup("description"); ok {
		property["description"] = description
	}
	if values, ok := field.Tag.Lookup("enum"); ok {
		if property["type"] != "string" {
			panic(fmt.Sprintf("%s has the tag enum, which is only for strings", field.Name))
		}
		property["enum"] = each(strings.Split(values, ","), strings.TrimSpace)
	}
	return property
}
