//! What clients send that the protocol's types would refuse, although its meaning is plain.

use serde_json::{Value, json};

/// The message is an object with a method.
pub fn amend(message: &mut Value) {
    let mut params = message["params"].take();
    match message["method"].as_str() {
        // One incomplete capability must not cost the session, so all pass as free-form data.
        Some("initialize") if params.is_object() => {
            params["capabilities"] = json!({ "experimental": params["capabilities"].take() });
        }
        Some("initialized") => params = json!({}),
        Some("shutdown") => params = Value::Null,
        _ => clamp_positions(&mut params),
    }
    message["params"] = params;
}

/// A change whose range is out of bounds would else be taken for the whole document.
fn clamp_positions(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(clamp_positions),
        Value::Object(fields) => {
            for (name, value) in fields {
                match (name.as_str(), value.as_f64()) {
                    ("line" | "character", Some(number)) => *value = json!(number as u32),
                    _ => clamp_positions(value),
                }
            }
        }
        _ => {}
    }
}
