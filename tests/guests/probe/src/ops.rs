//! The ops that combine others, and those that misbehave.

use std::{
    hint::black_box,
    iter,
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::Duration,
};

use agent_plugin::{Result, log};
use serde_json::{Value, json};

use crate::imports;

/// The value of an op that has nothing to give.
pub(crate) const OK: &str = "ok";

static COUNT: AtomicU64 = AtomicU64::new(0);

pub(crate) fn text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One call from the host.
pub(crate) struct Call<'a> {
    payload: &'a str,
    pub(crate) images: Vec<(String, Vec<u8>)>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(payload: &'a str) -> Self {
        Self {
            payload,
            images: Vec::new(),
        }
    }

    pub(crate) fn run(&mut self, op: &Value) -> Result<Value, String> {
        let mut op = op.clone();
        for key in ["text", "value", "body", "stdin"] {
            if op[key]["op"].is_string() {
                op[key] = self.run(&op[key])?;
            }
        }
        self.dispatch(&op).map_err(|error| error.to_string())
    }

    fn dispatch(&mut self, op: &Value) -> Result<Value> {
        let number = |key: &str| op[key].as_u64().map(|number| number as usize);
        let text_or = |default: &str| op.get("text").map_or(default.to_owned(), text);
        match op["op"].as_str().ok_or("give an object with `op`")? {
            "echo" => return Ok(text_or(self.payload).into()),
            "reply" => return Ok(op["value"].clone()),
            "fail" => return Err(text_or("failed as asked").into()),
            "count" => return Ok((COUNT.fetch_add(1, Ordering::Relaxed) + 1).into()),
            "seq" => return self.each(op, items(&op["ops"]).iter()),
            "repeat" => {
                return self.each(op, iter::repeat_n(&op["do"], number("times").unwrap_or(1)));
            }
            "try" => return Ok(self.run(&op["do"]).unwrap_or_else(Value::from)),
            "if" => return self.choose(op),
            "huge" => return Ok(huge(&text_or("x"), number("bytes").unwrap_or(1 << 25)).into()),
            "record" => log::write(self.payload),
            "loop" => loop {
                black_box(());
            },
            "sleep" => thread::sleep(Duration::from_millis(
                op["ms"].as_u64().unwrap_or(3_600_000),
            )),
            "hog" => (0..number("mb").unwrap_or(usize::MAX)).for_each(|_| hog()),
            "recurse" => return Ok(recurse(0).into()),
            "panic" => panic!("{}", text_or("panicked as asked")),
            "exit" => std::process::exit(1),
            "print" if op["stderr"] == true => eprintln!("{}", text_or("")),
            "print" => println!("{}", text_or("")),
            "image" => {
                let mut png = include_bytes!("pixel.png").to_vec();
                png.resize(number("bytes").unwrap_or(png.len()), 0);
                let media_type = op["media_type"].as_str().unwrap_or("image/png");
                self.images.push((media_type.to_owned(), png));
            }
            name => return imports::run(name, op),
        }
        Ok(json!(OK))
    }

    fn each<'o>(&mut self, op: &Value, ops: impl Iterator<Item = &'o Value>) -> Result<Value> {
        let (mut last, mut all) = (json!(OK), Vec::new());
        for step in ops {
            last = self.run(step)?;
            if op["all"] == true {
                all.push(last.take());
            }
        }
        Ok(if op["all"] == true { all.into() } else { last })
    }

    fn choose(&mut self, op: &Value) -> Result<Value> {
        let holds = self.payload.contains(&text(&op["contains"]));
        match op.get(if holds { "then" } else { "else" }) {
            Some(op) => Ok(self.run(op)?),
            None => Ok(json!(OK)),
        }
    }
}

fn huge(unit: &str, bytes: usize) -> String {
    let mut text = unit.repeat(bytes.div_ceil(unit.len().max(1)));
    text.truncate(text.floor_char_boundary(bytes));
    text
}

fn hog() {
    black_box(vec![1_u8; 1 << 20].leak());
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX {
        return 0;
    }
    black_box(recurse(depth + 1)) + 1
}
