//! A list of the steps of a task, which the model keeps and the user sees.

use agent_plugin::{
    Plugin, Result,
    command::Command,
    store::Store,
    theme::Role,
    widget::{Line, Slot, Span, Widget},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const KEY: &str = "items";

#[derive(Deserialize, JsonSchema)]
struct Input {
    items: Vec<Item>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Item {
    text: String,
    status: Status,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Pending,
    Active,
    Done,
}

fn plugin() -> Plugin {
    let description = "Replace the todo list that the user sees. Use it for work of several \
        steps, and update it as you finish each.";
    let command = Command::new(run).complete(|typed| {
        Ok(Vec::from_iter(
            "clear".starts_with(typed).then(|| "clear".to_owned()),
        ))
    });
    Plugin::new()
        .tool("todo", description, replace)
        .command("todo", "Show the todo list, or clear it.", command)
        .widget(
            "todo",
            "The todo list.",
            Widget::new(Slot::Sidebar, render).lazy(),
        )
}

agent_plugin::export!(plugin);

fn replace(Input { mut items }: Input) -> Result<String> {
    for (number, item) in (1..).zip(&mut items) {
        item.text = Vec::from_iter(item.text.split_whitespace()).join(" ");
        if item.text.is_empty() {
            return Err(format!("Item {number} has no text. Send the whole list again.").into());
        }
    }
    if items.is_empty() {
        return clear();
    }
    Store::Session.set(KEY, &items)?;
    Ok(format!("Saved: {}.", tally(&items)))
}

fn clear() -> Result<String> {
    Store::Session.remove(KEY)?;
    Ok("The todo list is empty.".to_owned())
}

fn run(arguments: &str) -> Result<String> {
    match arguments.trim() {
        "" => {}
        "clear" => return clear(),
        other => return Err(format!("`{other}` is not known; use /todo or /todo clear").into()),
    }
    let lines = render()?;
    if lines.is_empty() {
        return Ok("The todo list is empty.".to_owned());
    }
    let text = |line: &Line| String::from_iter(line.iter().map(Span::text));
    Ok(Vec::from_iter(lines.iter().map(text)).join("\n"))
}

fn render() -> Result<Vec<Line>> {
    let Some(items) = Store::Session.get::<Vec<Item>>(KEY)? else {
        return Ok(Vec::new());
    };
    let title = vec![
        Span::new("Todo ").bold(),
        Span::new(tally(&items)).color(Role::Muted),
    ];
    Ok([title].into_iter().chain(items.iter().map(line)).collect())
}

fn line(item: &Item) -> Line {
    let text = Span::new(&item.text);
    match item.status {
        Status::Pending => vec![Span::new("○ ").color(Role::Muted), text],
        Status::Active => vec![Span::new("● ").color(Role::Accent), text.bold()],
        Status::Done => vec![
            Span::new("✓ ").color(Role::Success),
            text.color(Role::Muted).strikethrough(),
        ],
    }
}

fn tally(items: &[Item]) -> String {
    let done = items.iter().filter(|item| item.status == Status::Done);
    format!("{} of {} done", done.count(), items.len())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::plugin;

    fn save(items: &[(&str, &str)]) -> Result<String, String> {
        let items = items
            .iter()
            .map(|(text, status)| json!({ "text": text, "status": status }));
        let output = plugin().call_tool("todo", json!({ "items": Vec::from_iter(items) }))?;
        Ok(output.text())
    }

    #[test]
    fn each_call_replaces_the_whole_list() {
        save(&[("Old", "pending")]).unwrap();
        let saved = save(&[
            ("Read", "done"),
            ("Fix\r\nit", "active"),
            ("Test", "pending"),
        ]);
        assert_eq!(saved.unwrap(), "Saved: 1 of 3 done.");
        let shown = plugin().run_command("todo", "").unwrap();
        assert_eq!(shown, "Todo 1 of 3 done\n✓ Read\n● Fix it\n○ Test");
    }

    #[test]
    fn the_widget_is_hidden_while_the_list_is_empty() {
        let lines = || plugin().render_widget("todo").unwrap().len();
        assert_eq!(lines(), 0);
        save(&[("Read", "active")]).unwrap();
        assert_eq!(lines(), 2);
        save(&[]).unwrap();
        assert_eq!(lines(), 0);
        save(&[("Read", "active")]).unwrap();
        plugin().run_command("todo", "clear").unwrap();
        assert_eq!(lines(), 0);
    }

    #[test]
    fn a_blank_item_leaves_the_list_as_it_was() {
        save(&[("Read", "active")]).unwrap();
        let error = save(&[("Read", "done"), (" ", "active")]).unwrap_err();
        assert!(error.starts_with("Item 2 has no text"), "{error}");
        assert!(
            plugin()
                .run_command("todo", "")
                .unwrap()
                .ends_with("● Read")
        );
    }
}
