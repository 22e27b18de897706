//! Keeps the front end's copy of each widget's view up to date.

use std::{
    convert::Infallible,
    future::pending,
    sync::{Arc, Mutex},
    time::Duration,
};

use agent_protocol::{Event, Slot, Span, View};
use async_trait::async_trait;
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use crate::{Session, lock};

/// However often a plugin runs, its widgets are drawn at most this often.
const MIN_GAP: Duration = Duration::from_millis(30);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WidgetSpec {
    pub name: String,
    pub slot: Slot,
    #[serde(default)]
    pub interval_ms: Option<u32>,
    #[serde(default)]
    pub lazy: bool,
}

#[async_trait]
pub trait Widget: Send + Sync {
    fn plugin(&self) -> &str;

    fn spec(&self) -> &WidgetSpec;

    /// Whether its plugin has stored anything in this session, which wakes a lazy widget.
    fn has_data(&self, session: &Session) -> bool;

    async fn render(&self, session: &Arc<Session>) -> Result<Vec<Vec<Span>>, String>;
}

/// Each widget has a loop of its own, so a slow one delays nothing else.
pub(crate) async fn keep_fresh(session: Arc<Session>) -> Infallible {
    if !session.attended() {
        return pending().await;
    }
    let views = &session.views;
    let mut setups = session.setups();
    loop {
        let widgets = setups.borrow_and_update().widgets.clone();
        let blank = widgets
            .iter()
            .map(|widget| carried_over(&**widget, &lock(views)))
            .collect();
        change(&session, views, |views| *views = blank);
        let loops = widgets
            .iter()
            .enumerate()
            .map(|(index, widget)| redraw(&session, &**widget, views, index));
        tokio::select! {
            _ = setups.changed() => {}
            _ = join_all(Vec::from_iter(loops)), if !widgets.is_empty() => {}
        }
    }
}

/// A reloaded widget shows its last view until it has drawn a new one.
fn carried_over(widget: &dyn Widget, views: &[View]) -> View {
    let WidgetSpec { name, slot, .. } = widget.spec().clone();
    let last = views
        .iter()
        .find(|view| view.plugin == widget.plugin() && view.name == name);
    let (lines, stale) = last
        .map(|view| (view.lines.clone(), view.stale))
        .unwrap_or_default();
    View {
        plugin: widget.plugin().to_owned(),
        name,
        slot,
        lines,
        stale,
    }
}

async fn redraw(
    session: &Arc<Session>,
    widget: &dyn Widget,
    views: &Mutex<Vec<View>>,
    index: usize,
) -> Infallible {
    let (plugin, spec) = (widget.plugin(), widget.spec());
    let mut activity = session.activity();
    if spec.lazy && !widget.has_data(session) {
        _ = activity
            .wait_for(|activity| activity.calls(plugin) > 0)
            .await;
    }
    loop {
        let drawn = activity.borrow().affecting(plugin);
        let rendered = widget.render(session).await;
        if let Err(error) = &rendered {
            // The status line has no room for the cause, and an error may differ each time.
            if !lock(views)[index].stale {
                session.warn(format!("The widget `{}` is stale. {error}", spec.name));
            }
        }
        change(session, views, |views| {
            views[index].stale = rendered.map(|lines| views[index].lines = lines).is_err();
        });
        let interval = Duration::from_millis(spec.interval_ms.unwrap_or_default().into());
        let due = tokio::time::sleep(interval);
        tokio::time::sleep(MIN_GAP).await;
        tokio::select! {
            _ = activity.wait_for(|activity| activity.affecting(plugin) != drawn) => {}
            () = due, if spec.interval_ms.is_some() => {}
        }
    }
}

fn change(session: &Session, views: &Mutex<Vec<View>>, edit: impl FnOnce(&mut Vec<View>)) {
    let mut views = lock(views);
    let before = views.clone();
    edit(&mut views);
    if *views != before {
        session.emit(Event::Widgets {
            views: views.clone(),
        });
    }
}
