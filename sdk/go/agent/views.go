// Themes and widgets, for the terminal interface.

package agent

import (
	"time"

	"agent/internal/abi/types"
	wit "agent/internal/wit/agent_plugin_widgets"
	themeExports "agent/internal/wit/export_agent_plugin_themes"
	widgetExports "agent/internal/wit/export_agent_plugin_widgets"
)

// Theme is a look for the terminal interface.
type Theme struct {
	// Colors maps roles such as "accent" to "#rrggbb", or to names such as "bright-red".
	Colors map[string]string `json:"colors,omitempty"`
	// Logo has up to 8 lines of 60 characters, for the header.
	Logo []string `json:"logo,omitempty"`
}

// Slot is a place for widgets.
type Slot string

// The slots.
const (
	Sidebar     Slot = "sidebar"
	AbovePrompt Slot = "above-prompt"
	BelowPrompt Slot = "below-prompt"
	Status      Slot = "status"
)

// Widget is a small view.
type Widget struct {
	Slot Slot
	// Render returns lines of spans. No lines hide the widget.
	Render func() ([][]Span, error)
	// Every, if set, also redraws it on a timer, of at least 250 ms.
	Every time.Duration
	// Lazy leaves it undrawn until the plugin has run, or has data, in this session.
	Lazy bool
}

// Span is a run of text in one style.
type Span struct {
	Text string
	// Color, if set, is a theme's role or a colour.
	Color                            string
	Bold, Dim, Italic, Strikethrough bool
}

var (
	themes  registry[Theme]
	widgets registry[Widget]
)

// AddTheme adds a theme.
func AddTheme(name, description string, theme Theme) { themes.add(name, description, theme, theme) }

// AddWidget adds a widget.
func AddWidget(name, description string, widget Widget) {
	details := map[string]any{"slot": widget.Slot, "lazy": widget.Lazy}
	if widget.Every != 0 {
		details["intervalMs"] = widget.Every.Milliseconds()
	}
	widgets.add(name, description, details, widget)
}

func init() {
	themeExports.List = themes.list
	widgetExports.List = widgets.list
	widgetExports.Render = func(name string) types.Result[[][]wit.Span, string] {
		return answer(&widgets, name, func(widget Widget) ([][]wit.Span, error) {
			lines, err := widget.Render()
			return each(lines, func(line []Span) []wit.Span { return each(line, Span.lower) }), err
		})
	}
}

func (s Span) lower() wit.Span {
	return wit.Span{
		Text:          valid(s.Text),
		Color:         unlessEmpty(s.Color),
		Bold:          s.Bold,
		Dim:           s.Dim,
		Italic:        s.Italic,
		Strikethrough: s.Strikethrough,
	}
}
