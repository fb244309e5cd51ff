//! Keeps the JSON schema of `fencepost.toml` in step with the codes and the languages.

use serde_json::{Value, json};

use super::parse::SEVERITIES;
use crate::languages::{LANGUAGES, Language};
use crate::model::Code;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/fencepost.schema.json");

fn schema() -> Value {
    let globs = |description: &str| json!({ "description": description, "type": "array", "items": { "type": "string" } });
    let severity = |code: &Code| {
        let choice = json!([{ "$ref": "#/definitions/severity" }]);
        (code.name(), json!({ "description": code.summary(), "allOf": choice }))
    };
    let languages =
        LANGUAGES.iter().flat_map(|it| it.names().into_iter().map(|name| (name, tests(*it))));
    let mut schema = table(
        "The settings of Fencepost",
        json!({
            "include": globs("Check only the files and folders that match one of these globs"),
            "exclude": globs("Leave out the files and folders that match one of these globs"),
            "severity": table("The severity of each code", Code::ALL.iter().map(severity).collect()),
            "tests": table("How tests are written, by language", languages.collect()),
        }),
    );
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["definitions"] = json!({ "severity": { "enum": SEVERITIES.map(|(name, _)| name) } });
    schema
}

fn tests(language: &dyn Language) -> Value {
    let properties = json!({
        "runner": { "description": "The test runner", "enum": language.runners() },
        "folder": { "description": "Where new test files go", "type": "string" },
    });
    table(&format!("Tests for {} functions", language.name()), properties)
}

fn table(description: &str, properties: Value) -> Value {
    json!({
        "description": description,
        "type": "object",
        "additionalProperties": false,
        "properties": properties,
    })
}

#[test]
fn the_published_schema_is_current() {
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(PATH, format!("{:#}\n", schema())).unwrap();
    }
    let published: Value = serde_json::from_slice(&std::fs::read(PATH).unwrap()).unwrap();
    assert!(published == schema(), "run `UPDATE_SCHEMA=1 cargo test schema`");
}
