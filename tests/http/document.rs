//! Holds the OpenAPI document to the routes and to their real replies.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use super::{PNG, Response, Served, id_of, model, saying, serve, writing};
use crate::support::{Project, repository};

const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

/// Makes requests of one thread, and checks each reply.
struct Tour<'a> {
    served: &'a Served,
    document: Value,
    thread: String,
    question: Value,
    visited: BTreeSet<String>,
}

impl Tour<'_> {
    fn send(&mut self, operation: &str, body: &[u8]) -> Response {
        self.visited.insert(operation.to_owned());
        let request = operation.replace("{id}", id_of(&self.thread));
        let request = request.replace("{question}", &self.question.to_string());
        self.served.send(&request, &[], body)
    }

    #[track_caller]
    fn visit(&mut self, operation: &str, body: Value) {
        let (method, path) = operation.split_once(' ').unwrap();
        let path = path.split('?').next().unwrap();
        let described = self.document["paths"][path][method.to_lowercase()].clone();
        let mut bytes = String::new();
        if !body.is_null() {
            self.check(&described["requestBody"], "application/json", &body);
            bytes = body.to_string();
        }
        let response = self.send(operation, bytes.as_bytes());
        let status = response.status;
        let described = &described["responses"][status.to_string()];
        assert!(
            described.is_object(),
            "{operation}: {}",
            response.text(status)
        );
        if response.head.contains("text/event-stream") {
            response.for_each(|(_, event)| self.check(described, "text/event-stream", &event));
        } else if status != 204 {
            self.check(described, "application/json", &response.json(status));
        }
    }

    #[track_caller]
    fn check(&self, described: &Value, media_type: &str, value: &Value) {
        let mut schema = described["content"][media_type]["schema"].clone();
        assert!(schema.is_object(), "no {media_type} in {described}");
        schema["components"] = self.document["components"].clone();
        let validator = jsonschema::validator_for(&schema).unwrap();
        let verdict = validator.validate(value).map_err(|error| error.to_string());
        assert_eq!(verdict, Ok(()), "{value}");
    }
}

fn operations(document: &Value) -> BTreeSet<String> {
    let paths = document["paths"].as_object().unwrap().iter();
    let operations = paths.flat_map(|(path, item)| {
        let methods = METHODS.iter().filter(|method| item.get(**method).is_some());
        methods.map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    operations.collect()
}

#[test]
fn the_document_has_every_route_and_method_and_no_other() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let source = repository().join("host/server/src/http/routes/mod.rs");
    let source = project.read(source);
    let mut routed = BTreeSet::new();
    for found in Regex::new(r#"\.route\(\s*"(.+?)""#)
        .unwrap()
        .captures_iter(&source)
    {
        for method in METHODS {
            let operation = format!("{} {}", method.to_uppercase(), &found[1]);
            let request = operation.replace(['{', '}'], "");
            let anonymous = served.send(&request, &[("Authorization", "")], b"");
            anonymous.refused(401, "unauthorized");
            if served.call(&request, Value::Null).status != 405 {
                routed.insert(operation);
            }
        }
    }
    assert_eq!(routed, operations(&served.get("/openapi.json")));
}

#[test]
fn every_operation_replies_as_the_document_says() {
    let (project, model) = (Project::new(), model());
    project.share_compiled_code();
    let served = serve(&project, &model, &[]);
    let mut tour = Tour {
        served: &served,
        document: served.get("/openapi.json"),
        thread: served.thread(),
        question: Value::Null,
        visited: BTreeSet::new(),
    };
    let events = tour.send("GET /threads/{id}/events", b"");
    tour.question = served.stream(&tour.thread, writing("a")).until("question")["id"].take();
    for (operation, body) in [
        ("GET /health", Value::Null),
        ("GET /openapi.json", Value::Null),
        ("GET /plugins", Value::Null),
        ("POST /threads", json!({ "title": "Another" })),
        ("GET /threads", Value::Null),
        ("GET /threads/{id}", Value::Null),
        ("POST /threads/{id}/interject", saying("Also")),
        (
            "POST /threads/{id}/approvals/{question}",
            json!({ "kind": "yes" }),
        ),
        ("GET /threads/{id}/run/stream", Value::Null),
        ("PATCH /threads/{id}/title", json!({ "title": "Tour" })),
        ("PATCH /threads/{id}/mode", json!({ "mode": "edit" })),
        ("POST /threads/{id}/messages", saying("Hello")),
        ("POST /threads/{id}/run", Value::Null),
        (
            "POST /threads/{id}/run/stream",
            json!({ "command": "/context" }),
        ),
        ("POST /threads/{id}/compact", json!({ "focus": "files" })),
        ("POST /threads/{id}/cancel", Value::Null),
        ("GET /threads/{id}/messages", Value::Null),
        ("GET /threads/{id}/export?format=json", Value::Null),
    ] {
        tour.visit(operation, body);
    }
    let upload = tour.send("POST /threads/{id}/images", PNG).json(201);
    let images = &tour.document["paths"]["/threads/{id}/images"]["post"];
    tour.check(&images["responses"]["201"], "application/json", &upload);
    tour.visit("DELETE /threads/{id}", Value::Null);
    let following = &tour.document["paths"]["/threads/{id}/events"]["get"]["responses"]["200"];
    events.for_each(|(_, event)| tour.check(following, "text/event-stream", &event));
    let error = served.call(&format!("GET {}", tour.thread), Value::Null);
    let described = &tour.document["components"]["responses"]["Error"];
    tour.check(described, "application/json", &error.json(404));
    let visited = tour.visited.iter().map(|it| it.replace("?format=json", ""));
    assert_eq!(BTreeSet::from_iter(visited), operations(&tour.document));
}
