//! The prompt's side of the interface: what keys, pastes and events do to the draft.

mod draw;
mod sending;
mod state;
#[cfg(test)]
mod tests;

use std::io;

use agent_protocol::{Event, Level, Part, Request};
use crossterm::event::{KeyCode, KeyEvent};

pub(super) use self::state::Drafting;
use self::state::{Arrival, Early, Kind};
use super::{App, Effect};
use crate::{
    editor::{cleaned, vertical},
    keymap::{Action, DraftingAction},
    menu::Menu,
    prompt::search::Search,
};

impl App {
    /// Sees every event, after the status and the activity have followed it.
    pub(super) fn drafting_event(&mut self, event: &Event) {
        match event {
            Event::Completions {
                name,
                typed,
                options,
            } => {
                self.drafting.menu.offer_arguments(name, typed, options);
                self.replay_early_key();
            }
            Event::Files { query, paths } => {
                self.drafting.menu.offer_files(query, paths);
                self.replay_early_key();
            }
            Event::Draft { text } => self.arrive(Arrival::Suggested(text.clone())),
            Event::Dequeued { id, sent } => {
                if let Some(draft) = self.drafting.queue.remove(*id)
                    && !sent
                {
                    self.arrive(Arrival::Returned(draft));
                }
            }
            _ => {}
        }
        if let Some(failure) = self.drafting.history.failure() {
            self.notice(Level::Warning, failure);
        }
    }

    fn arrive(&mut self, arrival: Arrival) {
        self.drafting.arrivals.push(arrival);
        self.follow_draft();
    }

    fn replay_early_key(&mut self) {
        match self.drafting.early.take() {
            Some(Early::Tab) => self.complete_draft(),
            // A draft with a mention is a message, and sending one has no effect.
            Some(Early::Enter) => _ = self.finish_or_submit(),
            None => {}
        }
    }

    /// For when the commands on offer, or their keys, have changed.
    pub(super) fn refresh_menu(&mut self) {
        if !self.drafting.menu.is_about_files() {
            self.drafting.menu = Menu::default();
            self.follow_draft();
        }
    }

    pub(super) fn drafting_action(&mut self, action: DraftingAction) -> Option<Effect> {
        let drafting = &mut self.drafting;
        drafting.begin_input();
        match (action, &mut drafting.search) {
            (DraftingAction::Submit, Some(_)) => self.accept_found(),
            (DraftingAction::SearchHistory, Some(search)) => search.step(1),
            (_, Some(_)) => {}
            (DraftingAction::Submit, None) => return self.finish_or_submit(),
            (DraftingAction::NewLine, None) => self.type_in_draft(KeyCode::Enter.into()),
            (DraftingAction::SearchHistory, None) => {
                drafting.search = Some(Search::new(&drafting.history));
            }
            (DraftingAction::OpenEditor, None) => return Some(Effect::Edit(drafting.entry().text)),
            (DraftingAction::PasteImage, None) => return Some(Effect::ReadClipboard),
        }
        None
    }

    /// Is offered keys before the keymap, while no dialog is open. Returns whether it took the key.
    pub(super) fn drafting_intercepts(&mut self, key: KeyEvent) -> bool {
        let is_esc = key.code == KeyCode::Esc;
        let backs_out = is_esc || self.keymap.action(key) == Some(Action::BackOut);
        if backs_out && self.drafting.search.take().is_some() {
            return true;
        }
        if !is_esc {
            return false;
        }
        self.drafting.begin_input();
        let only_closes_menu = self.menu_is_open() && self.activity.is_busy();
        self.drafting.menu.dismiss();
        only_closes_menu
    }

    /// A key that is bound to nothing.
    pub(super) fn drafting_key(&mut self, key: KeyEvent) {
        let drafting = &mut self.drafting;
        drafting.begin_input();
        let is_tab = key.code == KeyCode::Tab;
        match (&mut drafting.search, vertical(key)) {
            (Some(search), Some(rows)) => search.step(rows),
            (Some(_), None) if is_tab => self.accept_found(),
            (Some(search), None) => {
                search.query.on_key(key);
                search.refresh(&drafting.history);
            }
            (None, Some(rows)) if drafting.menu.is_open() => drafting.menu.step(rows),
            (None, Some(rows)) => self.step_draft(rows),
            (None, None) if is_tab && drafting.menu.is_following() => self.complete_draft(),
            (None, None) => self.type_in_draft(key),
        }
    }

    fn type_in_draft(&mut self, key: KeyEvent) {
        let editor = &mut self.drafting.editor;
        let before = editor.revision();
        editor.on_key(key);
        let is_typing = editor.revision() != before;
        self.follow_change(is_typing);
    }

    fn complete_draft(&mut self) {
        let Drafting {
            editor,
            menu,
            early,
            ..
        } = &mut self.drafting;
        if menu.is_unsettled() {
            *early = Some(Early::Tab);
        } else if let Some((bytes, text)) = menu.best(editor.as_str()) {
            editor.splice(bytes, &text);
            self.follow_change(true);
        }
    }

    fn finish_or_submit(&mut self) -> Option<Effect> {
        let menu = &self.drafting.menu;
        if menu.is_about_files() && menu.is_open() && menu.is_unsettled() {
            self.drafting.early = Some(Early::Enter);
        } else if menu.has_path_to_finish() {
            self.complete_draft();
        } else {
            return self.submit();
        }
        None
    }

    /// Up and Down: through the draft's rows, and past them to the queue or the history.
    fn step_draft(&mut self, rows: isize) {
        let drafting = &mut self.drafting;
        if rows < 0 && drafting.editor.is_empty() && !drafting.queue.is_empty() {
            if let Some(id) = drafting.queue.want_back() {
                self.send(Request::TakeBack { id });
            }
            return;
        }
        let editor = &mut drafting.editor;
        let is_recalled = drafting.recalled == Some(editor.revision());
        if !is_recalled {
            // An entry that was edited is the draft now, which no arrow may lose.
            drafting.history.end_visit();
        }
        let is_browsing = is_recalled && editor.caret() == editor.as_str().len();
        if is_browsing || !editor.step(rows) {
            let entry = match rows < 0 {
                true => drafting.history.older(drafting.entry()),
                false => drafting.history.newer(),
            };
            entry.inspect(|entry| drafting.recall(entry));
        }
        self.follow_draft();
        // It would take the next arrow.
        self.drafting.menu.dismiss();
    }

    fn accept_found(&mut self) {
        let drafting = &mut self.drafting;
        let found = drafting.search.as_ref().and_then(Search::selected);
        if let Some(entry) = found.cloned() {
            drafting.search = None;
            self.set_aside();
            self.drafting
                .editor
                .replace(&self.drafting.tags.fold(&entry));
            self.follow_draft();
            self.drafting.menu.dismiss();
        }
    }

    pub(super) fn drafting_paste(&mut self, text: &str) {
        let drafting = &mut self.drafting;
        drafting.begin_input();
        if let Some(search) = &mut drafting.search {
            search.query.paste(text);
            return search.refresh(&drafting.history);
        }
        drafting.paste(&cleaned(text));
        self.follow_draft();
    }

    pub(super) fn draft_is_empty(&self) -> bool {
        self.drafting.editor.is_empty() && self.drafting.search.is_none()
    }

    pub(super) fn clear_draft(&mut self) {
        self.set_draft("");
    }

    pub(super) fn set_draft(&mut self, text: &str) {
        self.drafting.search = None;
        self.set_aside();
        self.drafting.editor.replace(text);
        self.follow_draft();
    }

    /// Keeps a draft that is about to be replaced where Up finds it.
    fn set_aside(&mut self) {
        let entry = self.drafting.entry();
        self.drafting.history.remember(entry);
    }

    /// Plugins' widgets make way for it.
    pub(super) fn menu_is_open(&self) -> bool {
        self.drafting.menu.is_open() || self.drafting.search.is_some()
    }

    /// What came of [`Effect::Edit`].
    pub(crate) fn edited(&mut self, result: io::Result<String>) {
        let Drafting { editor, tags, .. } = &mut self.drafting;
        match result {
            Ok(text) => editor.replace(&tags.refold(editor.as_str(), cleaned(&text))),
            Err(error) => self.hint = Some(error.to_string()),
        }
        self.follow_draft();
    }

    /// What came of [`Effect::ReadClipboard`].
    pub(crate) fn clipboard_image(&mut self, result: Result<Part, String>) {
        let Drafting { editor, tags, .. } = &mut self.drafting;
        match result {
            Ok(image) => editor.paste(&format!("{} ", tags.of_image(image))),
            Err(problem) => self.hint = Some(problem),
        }
        self.follow_draft();
    }

    /// Follows whatever may have changed the draft, other than typing.
    fn follow_draft(&mut self) {
        self.drafting.early = None;
        self.follow_change(false);
    }

    fn follow_change(&mut self, is_typing: bool) {
        let drafting = &mut self.drafting;
        drafting.editor.set_tags(drafting.tags.labels());
        drafting.admit_arrivals();
        let may_mention = is_typing && drafting.kind() == Kind::Message;
        let typed_at = may_mention.then(|| drafting.editor.caret());
        let draft = drafting.editor.as_str();
        if let Some(request) = drafting.menu.follow(draft, typed_at, &self.commands) {
            self.send(request);
        }
    }
}
