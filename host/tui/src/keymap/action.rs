//! What a key can be bound to, with each action's name in the settings and its default keys.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Drafting(DraftingAction),
    Reading(ReadingAction),
    Interrupt,
    /// Interrupt the turn, or else clear the draft, or else quit.
    BackOut,
    QuitIfEmpty,
    CycleMode,
    Palette,
    Sidebar,
    Suspend,
    Repaint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DraftingAction {
    Submit,
    NewLine,
    SearchHistory,
    OpenEditor,
    PasteImage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReadingAction {
    Scroll(Scroll),
    Expand,
    Search,
    CopyReply,
}

/// Negative counts go up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scroll {
    Rows(isize),
    Pages(isize),
    Top,
    Bottom,
}

impl Scroll {
    /// How many rows this is in a view of that height. Pages overlap, to keep the reader's place.
    pub(crate) fn rows(self, height: usize) -> isize {
        match self {
            Self::Rows(rows) => rows,
            Self::Pages(pages) => pages * height.saturating_sub(2).max(1).cast_signed(),
            Self::Top => isize::MIN,
            Self::Bottom => isize::MAX,
        }
    }
}

pub(crate) struct ActionSpec {
    pub(crate) action: Action,
    pub(crate) description: &'static str,
    pub(crate) name: &'static str,
    /// Separated by spaces. Hints name the first.
    pub(super) keys: &'static str,
}

const fn spec(
    name: &'static str,
    keys: &'static str,
    action: Action,
    description: &'static str,
) -> ActionSpec {
    ActionSpec {
        action,
        description,
        name,
        keys,
    }
}

/// In the order that the help lists them.
#[rustfmt::skip]
pub(crate) const ACTIONS: &[ActionSpec] = {
    use self::{Action::*, DraftingAction::*, ReadingAction::*, Scroll::*};
    &[
        spec("send", "enter", Drafting(Submit), "Send the draft"),
        spec("new_line", "alt+enter shift+enter ctrl+j", Drafting(NewLine), "Add a line"),
        spec("interrupt", "esc", Interrupt, "Interrupt all that runs"),
        spec("back_out", "ctrl+c", BackOut, "Interrupt, or clear, or quit"),
        spec("palette", "ctrl+p", Palette, "Find any command or action"),
        spec("cycle_mode", "shift+tab", CycleMode, "Go to the next mode"),
        spec("search_history", "ctrl+r", Drafting(SearchHistory), "Search earlier prompts"),
        spec("open_editor", "ctrl+g", Drafting(OpenEditor), "Write the draft in $EDITOR"),
        spec("paste_image", "ctrl+v", Drafting(PasteImage), "Attach the clipboard's image"),
        spec("expand", "ctrl+o", Reading(Expand), "Expand or fold output"),
        spec("search", "ctrl+s", Reading(Search), "Search the transcript"),
        spec("copy_reply", "", Reading(CopyReply), "Copy the last reply"),
        spec("sidebar", "ctrl+b", Sidebar, "Show or hide the sidebar"),
        spec("page_up", "pageup", Reading(Scroll(Pages(-1))), "Scroll up a page"),
        spec("page_down", "pagedown", Reading(Scroll(Pages(1))), "Scroll down a page"),
        spec("line_up", "ctrl+up", Reading(Scroll(Rows(-1))), "Scroll up a line"),
        spec("line_down", "ctrl+down", Reading(Scroll(Rows(1))), "Scroll down a line"),
        spec("top", "ctrl+home", Reading(Scroll(Top)), "Scroll to the start"),
        spec("bottom", "ctrl+end", Reading(Scroll(Bottom)), "Scroll to the end"),
        spec("repaint", "ctrl+l", Repaint, "Draw the screen again"),
        spec("suspend", "ctrl+z", Suspend, "Suspend to the shell"),
        spec("quit", "ctrl+d", QuitIfEmpty, "Quit, if the draft is empty"),
    ]
};
