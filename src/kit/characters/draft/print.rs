//! Writes a manifest as a person would: a line for each option, and no key that says nothing.

use serde_json::Value;

use crate::formats::wardrobe::Manifest;
use crate::{Error, Result};

pub(super) fn print(manifest: &Manifest) -> Result<String> {
    let whole = serde_json::to_value(manifest)
        .map_err(|error| Error::invalid(&error).with_source(error))?;
    let lines: Vec<_> = members(&whole, "  ").collect();
    Ok(format!("{{\n  {}\n}}\n", lines.join(",\n  ")))
}

fn members(object: &Value, indent: &str) -> impl Iterator<Item = String> {
    let given = object.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    given.map(move |(key, value)| match value {
        Value::Array(all) if key != "sheets" && all.first().is_some_and(Value::is_object) => {
            let inner = format!("{indent}  ");
            let lines: Vec<_> = all.iter().map(|one| text(one, &inner)).collect();
            format!("\"{key}\": [\n{inner}{}\n{indent}]", lines.join(&format!(",\n{inner}")))
        }
        _ => format!("\"{key}\": {}", text(value, indent)),
    })
}

fn text(value: &Value, indent: &str) -> String {
    match value {
        Value::Object(_) => format!("{{{}}}", Vec::from_iter(members(value, indent)).join(", ")),
        Value::Array(all) => {
            format!("[{}]", Vec::from_iter(all.iter().map(|one| text(one, indent))).join(", "))
        }
        // Without the `.0` of a whole number.
        _ => value.as_f64().map_or_else(|| value.to_string(), |number| number.to_string()),
    }
}
