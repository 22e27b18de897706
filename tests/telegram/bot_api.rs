//! A Bot API server on a loopback socket, which holds a bot to the documented rules.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use serde_json::{Value, json};
use tokio::runtime::{self, Runtime};

pub(super) const TOKEN: &str = "4242:AAH-secret_of-the-test-bot0123456789";

type Shared = Arc<Mutex<World>>;
type Refusal = (u16, String);

pub(super) struct BotApi {
    pub(super) url: String,
    world: Shared,
    _runtime: Runtime,
}

#[derive(Default)]
pub(super) struct World {
    /// Those that the bot has not confirmed.
    pub(super) updates: Vec<Value>,
    pub(super) last_update: i64,
    /// Whether an offset confirms nothing, as when the bot dies before it sends one.
    pub(super) is_deaf: bool,
    pub(super) polls: usize,
    /// The bot's messages, as they stand now.
    pub(super) sent: Vec<Value>,
    /// The answers to presses, by the press's id.
    pub(super) receipts: BTreeMap<String, Value>,
    /// The statuses for the next calls of `sendMessage`. 0 takes the message and never answers.
    pub(super) failures: VecDeque<u16>,
    /// The rules that the bot has broken.
    pub(super) offences: Vec<String>,
    pub(super) files: BTreeMap<String, Vec<u8>>,
    flooded_until: Option<Instant>,
    last_message: i64,
}

impl BotApi {
    pub(super) fn start() -> Self {
        let world = Shared::default();
        let routes = Router::new()
            .route("/{bot}/{method}", post(call))
            .route("/file/{bot}/photos/{name}", get(file))
            .with_state(world.clone());
        let mut runtime = runtime::Builder::new_multi_thread();
        let runtime = runtime.worker_threads(1).enable_all().build().unwrap();
        let socket = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let url = format!("http://{}", socket.local_addr().unwrap());
        runtime.spawn(async {
            axum::serve(tokio::net::TcpListener::from_std(socket).unwrap(), routes).await
        });
        Self {
            url,
            world,
            _runtime: runtime,
        }
    }

    pub(super) fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }
}

impl World {
    /// A message in the user's private chat, unless `fields` name another.
    pub(super) fn write(&mut self, user: i64, fields: Value) {
        self.last_message += 1;
        let mut message = json!({
            "message_id": self.last_message,
            "date": 1_700_000_000,
            "from": { "id": user, "is_bot": false, "first_name": "Test" },
            "chat": { "id": user, "type": "private" },
        });
        let fields = fields.as_object().unwrap().clone();
        message.as_object_mut().unwrap().extend(fields);
        self.update("message", message);
    }

    /// Returns the press's id.
    pub(super) fn press(&mut self, user: i64, message: &Value, data: &Value) -> String {
        let id = format!("press-{}", self.last_update);
        let from = json!({ "id": user, "is_bot": false, "first_name": "Test" });
        let press = json!({ "id": id, "from": from, "message": message, "data": data });
        self.update("callback_query", press);
        id
    }

    fn update(&mut self, kind: &str, content: Value) {
        self.last_update += 1;
        let update = json!({ "update_id": self.last_update, kind: content });
        self.updates.push(update);
    }

    fn answer(&mut self, method: &str, body: &Value) -> Result<Value, Refusal> {
        match method {
            "getMe" => return Ok(json!({ "id": 4242, "is_bot": true, "username": "test_bot" })),
            "sendMessage" => return self.send(body),
            "getFile" if body["file_id"] == "out of reach" => {
                return Err((502, "Bad Gateway".to_owned()));
            }
            "getFile" => {
                let id = body["file_id"].as_str().unwrap();
                let found = json!({ "file_id": id, "file_path": format!("photos/{id}") });
                let missing = || (400, "Bad Request: invalid file_id".to_owned());
                let found = self.files.contains_key(id).then_some(found);
                return found.ok_or_else(missing);
            }
            "editMessageReplyMarkup" => {
                self.check(check_keyboard(body))?;
                let mut sent = self.sent.iter_mut();
                let found = sent.find(|it| {
                    it["message_id"] == body["message_id"] && it["chat_id"] == body["chat_id"]
                });
                let missing = || (400, "Bad Request: message to edit not found".to_owned());
                found.ok_or_else(missing)?["reply_markup"] = body["reply_markup"].clone();
            }
            "answerCallbackQuery" => {
                let id = body["callback_query_id"].as_str().unwrap();
                self.receipts.insert(id.to_owned(), body["text"].clone());
            }
            "sendChatAction" | "setMyCommands" => {}
            _ => self.check(Err("there is no such method"))?,
        }
        Ok(true.into())
    }

    fn send(&mut self, body: &Value) -> Result<Value, Refusal> {
        if self.flooded_until.is_some_and(|end| Instant::now() < end) {
            self.check(Err("it did not wait for retry_after"))?;
        }
        self.check(check_text(body).and(check_keyboard(body)))?;
        let failure = self.failures.pop_front();
        if failure == Some(429) {
            self.flooded_until = Some(Instant::now() + Duration::from_secs(2));
        }
        let mut message = body.clone();
        if matches!(failure, None | Some(0)) {
            self.last_message += 1;
            message["message_id"] = self.last_message.into();
            message["chat"] = json!({ "id": body["chat_id"], "type": "private" });
            self.sent.push(message.clone());
        }
        failure.map_or(Ok(message), |code| Err((code, "As scripted".to_owned())))
    }

    fn check(&mut self, verdict: Result<(), &str>) -> Result<(), Refusal> {
        verdict.map_err(|offence| {
            self.offences.push(offence.to_owned());
            (400, format!("Bad Request: {offence}"))
        })
    }
}

fn check_text(body: &Value) -> Result<(), &'static str> {
    let text = body["text"].as_str().unwrap_or_default();
    let units = Vec::from_iter(text.encode_utf16());
    let entities = body["entities"].as_array().cloned().unwrap_or_default();
    if text.trim().is_empty() || units.len() > 4096 || entities.len() > 100 {
        return Err("the message is empty or too long");
    }
    if body.get("parse_mode").is_some() {
        return Err("this server reads no markup");
    }
    let span = |entity: &Value| {
        let number = |key: &str| entity[key].as_u64().unwrap() as usize;
        (number("offset"), number("offset") + number("length"))
    };
    let is_code = |entity: &Value| entity["type"] == "code" || entity["type"] == "pre";
    for (index, entity) in entities.iter().enumerate() {
        let (start, end) = span(entity);
        let covered = units.get(start..end).filter(|it| !it.is_empty());
        if covered.is_none_or(|it| String::from_utf16(it).is_err()) {
            return Err("an entity is outside the text or cuts a character");
        }
        for other in &entities[..index] {
            let (from, to) = span(other);
            let nests = (from <= start && end <= to) || (start <= from && to <= end);
            if from < end && start < to && (!nests || is_code(entity) || is_code(other)) {
                return Err("entities overlap");
            }
        }
    }
    Ok(())
}

fn check_keyboard(body: &Value) -> Result<(), &'static str> {
    let fits = |button: &Value| {
        let data = button["callback_data"].as_str().unwrap_or_default();
        (1..=64).contains(&data.len()) && button["text"].as_str().is_some_and(|it| !it.is_empty())
    };
    let buttons = buttons(body);
    let is_valid = buttons.len() <= 100 && buttons.iter().all(fits);
    is_valid.then_some(()).ok_or("BUTTON_DATA_INVALID")
}

pub(super) fn buttons(message: &Value) -> Vec<Value> {
    let rows = message["reply_markup"]["inline_keyboard"].as_array();
    let rows = rows.into_iter().flatten();
    Vec::from_iter(rows.flat_map(|row| row.as_array().unwrap().clone()))
}

async fn call(
    State(world): State<Shared>,
    Path((bot, method)): Path<(String, String)>,
    Json(body): Json<Value>,
) -> (StatusCode, Json<Value>) {
    let result = if bot != format!("bot{TOKEN}") {
        Err((401, "Unauthorized".to_owned()))
    } else if method == "getUpdates" {
        poll(&world, &body).await
    } else {
        world.lock().unwrap().answer(&method, &body)
    };
    match result {
        Ok(result) => (
            StatusCode::OK,
            Json(json!({ "ok": true, "result": result })),
        ),
        Err((0, _)) => std::future::pending().await,
        Err((code, description)) => {
            let mut body = json!({ "ok": false, "error_code": code, "description": description });
            if code == 429 {
                body["parameters"] = json!({ "retry_after": 2 });
            }
            (StatusCode::from_u16(code).unwrap(), Json(body))
        }
    }
}

async fn poll(world: &Shared, body: &Value) -> Result<Value, Refusal> {
    let offset = body["offset"].as_i64().unwrap_or(0);
    let is_wanted = |update: &Value| update["update_id"].as_i64().unwrap() >= offset;
    let number = {
        let mut world = world.lock().unwrap();
        if !world.is_deaf {
            world.updates.retain(is_wanted);
        }
        world.polls += 1;
        world.polls
    };
    let end = Instant::now() + Duration::from_secs(body["timeout"].as_u64().unwrap_or(0));
    loop {
        {
            let world = world.lock().unwrap();
            if world.polls != number {
                let conflict = "Conflict: terminated by other getUpdates request";
                return Err((409, conflict.to_owned()));
            }
            let updates = world.updates.iter().filter(|update| is_wanted(update));
            let updates = Vec::from_iter(updates.take(100).cloned());
            if !updates.is_empty() || Instant::now() >= end {
                return Ok(updates.into());
            }
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

async fn file(
    State(world): State<Shared>,
    Path((bot, name)): Path<(String, String)>,
) -> Result<Vec<u8>, StatusCode> {
    let file = world.lock().unwrap().files.get(&name).cloned();
    let file = file.filter(|_| bot == format!("bot{TOKEN}"));
    file.ok_or(StatusCode::NOT_FOUND)
}
