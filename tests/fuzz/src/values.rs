//! Damages JSON values.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{mutate, pick};

pub(crate) fn mutant(samples: &[Value], rng: &mut Rng) -> Value {
    let mut input = pick(samples, rng).clone();
    for _ in 0..rng.u8(1..5) {
        let borrowed = part(&mut pick(samples, rng).clone(), rng).take();
        match (rng.u8(..4), part(&mut input, rng)) {
            (0, place) => *place = borrowed,
            (1, Value::Array(items)) => items.insert(rng.usize(..=items.len()), borrowed),
            (1, Value::Object(fields)) => {
                fields.extend(borrowed.as_object().cloned().unwrap_or_default())
            }
            (2, Value::Array(items)) => items.retain(|_| rng.u8(..4) > 0),
            (2, Value::Object(fields)) => fields.retain(|_, _| rng.u8(..4) > 0),
            (1 | 2, Value::String(text)) => {
                let damaged = mutate::mutant(&[text.as_bytes()], rng);
                *text = String::from_utf8_lossy(&damaged).into_owned();
            }
            (_, place) => *place = oddity(rng),
        }
    }
    input
}

/// Mostly a leaf.
fn part<'a>(value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let step = match &*value {
        _ if rng.u8(..6) == 0 => None,
        Value::Array(items) => rng.choice(0..items.len()).map(|index| index.to_string()),
        Value::Object(fields) => rng.choice(fields.keys()).map(|key| escaped(key)),
        _ => None,
    };
    match step {
        Some(step) => {
            let child = value.pointer_mut(&format!("/{step}"));
            part(child.expect("the step was chosen from this value"), rng)
        }
        None => value,
    }
}

/// As a step of a JSON pointer.
fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

fn oddity(rng: &mut Rng) -> Value {
    let numbers = [json!(0), json!(-1), json!(0.5), json!(1e300)];
    let ends = [
        json!(u32::MAX),
        json!(u64::MAX),
        json!(i64::MAX),
        json!(i64::MIN),
    ];
    let others = [json!(""), json!("語"), json!([]), json!({})];
    let constants = [json!(null), json!(true), json!(false), json!([null])];
    pick(&[numbers, ends, others, constants].concat(), rng).clone()
}
