//! Puts the engine's questions to an editor's user, in the best way that the editor has.

use agent_client_protocol::{
    Error,
    v1::schema::{
        self as acp, ElicitationContentValue as Value, PermissionOptionKind as Kind, SessionUpdate,
        ToolCallStatus, ToolCallUpdateFields as Fields,
    },
};
use agent_protocol::{
    Answer, Approval, Asker, Choice, Choices, Expected, Inquiry, Level, Question,
    text::{headline, printable, spelled_out},
};
use futures::{
    FutureExt,
    future::{BoxFuture, ready},
};

use super::{
    calls,
    editor::{Editor, literal},
    transcript::Transcript,
};

const NO: Answer = Answer::No { reason: None };

pub(super) enum Response {
    Given(Answer),
    /// The user stopped the turn.
    Cancelled,
    /// The user's next message is the answer.
    ToBeTyped,
}

/// Dropping it withdraws the question from the editor.
pub(super) type Pending = BoxFuture<'static, Result<Response, Error>>;

/// The tool call that carries a question.
pub(super) struct Card {
    id: acp::ToolCallId,
    /// Or else it goes on as the call that was approved.
    ends_with_question: bool,
}

impl Card {
    pub(super) fn close(self, is_accepted: bool) -> Option<SessionUpdate> {
        let status = match (self.ends_with_question, is_accepted) {
            (true, true) => ToolCallStatus::Completed,
            (true, false) => ToolCallStatus::Failed,
            (false, true) => ToolCallStatus::InProgress,
            (false, false) => return None,
        };
        Some(calls::update(self.id, Fields::new().status(status)))
    }
}

struct Button(acp::PermissionOption, Response);

fn button(id: impl Into<String>, label: &str, kind: Kind, answer: Answer) -> Button {
    let id: String = id.into();
    let option = acp::PermissionOption::new(id, spelled_out(label), kind);
    Button(option, Response::Given(answer))
}

fn choice_buttons(labels: impl Iterator<Item = String>) -> Vec<Button> {
    let buttons = labels.enumerate().map(|(index, label)| {
        button(
            index.to_string(),
            &label,
            Kind::AllowOnce,
            Answer::Choice { index },
        )
    });
    buttons.collect()
}

pub(super) fn ask(question: Question, view: &mut Transcript) -> (Pending, Option<Card>) {
    let inquiry = match question {
        Question::Approval(approval) => {
            let (call, fields) = view.calls.to_approve(&approval);
            return with_buttons(view, call, fields, approval_buttons(&approval));
        }
        Question::Inquiry(inquiry) => inquiry,
    };
    let (editor, wording) = (&mut view.editor, wording(&inquiry));
    let is_plan = inquiry.asker == Asker::Plan;
    let buttons = match &inquiry.expected {
        // The protocol forbids asking for one in a form, and a message would be stored.
        Expected::Secret => {
            let advice = "That needs a secret, which an editor cannot take. Do it in a terminal.";
            editor.notify(Level::Warning, advice);
            return (ready(Ok(Response::Given(NO))).boxed(), None);
        }
        expected if editor.abilities.forms && !is_plan => {
            return (with_form(editor, wording, expected.clone()), None);
        }
        Expected::Text => {
            editor.say(&wording);
            return (ready(Ok(Response::ToBeTyped)).boxed(), None);
        }
        Expected::Yes => vec![
            button("yes", "Yes", Kind::AllowOnce, Answer::Yes),
            button("no", "No", Kind::RejectOnce, NO),
        ],
        Expected::Choice(choices) => inquiry_buttons(choices, is_plan),
        _ => Vec::new(),
    };
    let kind = match is_plan {
        true => acp::ToolKind::SwitchMode,
        false => acp::ToolKind::Other,
    };
    let fields = Fields::new()
        .title(headline(&wording))
        .kind(kind)
        .content(vec![acp::ToolCallContent::from(literal(&wording))]);
    with_buttons(view, None, fields, buttons)
}

fn wording(inquiry: &Inquiry) -> String {
    let asker = match &inquiry.asker {
        Asker::Model => "The model asks: ".to_owned(),
        Asker::Plugin(name) => format!("The plugin `{name}` asks: "),
        Asker::Server(name) => format!("The MCP server `{name}` asks: "),
        _ => String::new(),
    };
    spelled_out(&(asker + &inquiry.text))
}

fn approval_buttons(approval: &Approval) -> Vec<Button> {
    let mut buttons = choice_buttons(approval.choices.iter().cloned());
    if buttons.is_empty() {
        buttons.push(button("yes", "Allow", Kind::AllowOnce, Answer::Yes));
    }
    if !approval.rules.is_empty() {
        let label = format!("Always allow {}", approval.rules.join(", "));
        buttons.push(button("always", &label, Kind::AllowAlways, Answer::Always));
    }
    buttons.push(button("no", "Reject", Kind::RejectOnce, NO));
    buttons
}

fn inquiry_buttons(choices: &Choices, is_plan: bool) -> Vec<Button> {
    let mut buttons = choice_buttons(choices.options.iter().map(label));
    if is_plan {
        // The last one declines, and a change to the plan is a message like any other.
        if let Some(Button(option, _)) = buttons.last_mut() {
            option.kind = Kind::RejectOnce;
        }
        return buttons;
    }
    if choices.or_text {
        let option = acp::PermissionOption::new("type", "Type an answer", Kind::AllowOnce);
        buttons.push(Button(option, Response::ToBeTyped));
    }
    buttons.push(button("no", "Cancel", Kind::RejectOnce, NO));
    buttons
}

fn label(choice: &Choice) -> String {
    printable(&match choice.detail.as_str() {
        "" => choice.label.clone(),
        detail => format!("{} ({detail})", choice.label),
    })
}

fn with_buttons(
    view: &mut Transcript,
    call: Option<acp::ToolCallId>,
    fields: Fields,
    buttons: Vec<Button>,
) -> (Pending, Option<Card>) {
    let ends_with_question = call.is_none();
    let id = call.unwrap_or_else(|| {
        let (id, title) = (
            view.calls.new_id(),
            fields.title.clone().unwrap_or_default(),
        );
        let card = acp::ToolCall::new(id.clone(), title);
        view.editor.send(SessionUpdate::ToolCall(card));
        id.into()
    });
    let call = acp::ToolCallUpdate::new(id.clone(), fields.status(ToolCallStatus::Pending));
    let options = Vec::from_iter(buttons.iter().map(|it| it.0.clone()));
    let request = acp::RequestPermissionRequest::new(view.editor.session.clone(), call, options);
    let sent = view.editor.connection.send_request(request);
    let pending = async move {
        let pressed = match sent.block_task().await?.outcome {
            acp::RequestPermissionOutcome::Selected(selected) => buttons
                .into_iter()
                .find(|it| it.0.option_id == selected.option_id),
            _ => return Ok(Response::Cancelled),
        };
        Ok::<_, Error>(pressed.map_or(Response::Given(NO), |it| it.1))
    };
    let card = Card {
        id,
        ends_with_question,
    };
    (pending.boxed(), Some(card))
}

fn with_form(editor: &Editor, message: String, expected: Expected) -> Pending {
    let scope = acp::ElicitationSessionScope::new(editor.session.clone());
    let mode = acp::ElicitationFormMode::new(scope, form(&expected));
    let request = acp::CreateElicitationRequest::new(mode, message);
    let sent = editor.connection.send_request(request);
    let pending = async move {
        let answer = match sent.block_task().await?.action {
            acp::ElicitationAction::Accept(filled) => read_form(filled, &expected),
            _ => None,
        };
        Ok::<_, Error>(Response::Given(answer.unwrap_or(NO)))
    };
    pending.boxed()
}

/// A choice is known by its index, since labels may repeat.
fn form(expected: &Expected) -> acp::ElicitationSchema {
    let mut form = acp::ElicitationSchema::new();
    let text = |title: &str| acp::StringPropertySchema::new().title(title);
    let choices = match expected {
        Expected::Choice(choices) => choices,
        Expected::Text => return form.property("text", text("Answer"), true),
        _ => return form,
    };
    let options = choices.options.iter().enumerate();
    let options = options.map(|(index, it)| acp::EnumOption::new(index.to_string(), label(it)));
    let (options, is_required) = (Vec::from_iter(options), !choices.or_text);
    if choices.several {
        let list = acp::MultiSelectPropertySchema::titled(options).title("Choose any");
        form = form.property("choice", list, is_required);
    } else if !options.is_empty() {
        let current = choices.current.map(|index| index.to_string());
        let list = text("Choose one").one_of(options).default_value(current);
        form = form.property("choice", list, is_required);
    }
    match choices.or_text {
        true => form.property("text", text("Or type an answer"), false),
        false => form,
    }
}

fn read_form(filled: acp::ElicitationAcceptAction, expected: &Expected) -> Option<Answer> {
    let mut fields = filled.content.unwrap_or_default();
    let count = match expected {
        Expected::Yes => return Some(Answer::Yes),
        Expected::Choice(choices) => choices.options.len(),
        _ => 0,
    };
    let index = |value: &String| value.parse::<usize>().ok().filter(|&index| index < count);
    Some(match (fields.remove("text"), fields.remove("choice")) {
        (Some(Value::String(text)), _) if !text.trim().is_empty() => Answer::Text { text },
        (_, Some(Value::String(value))) => Answer::Choice {
            index: index(&value)?,
        },
        (_, Some(Value::StringArray(values))) => Answer::Choices {
            indices: values.iter().map(index).collect::<Option<_>>()?,
        },
        _ => return None,
    })
}
