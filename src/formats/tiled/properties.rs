//! Custom properties.

use serde_json::value::RawValue;

use super::deeper;
use super::node::{self, Node, json_text, wrong};
use crate::{Color, Properties, Property, Result};

pub(crate) fn read(owner: &Node<'_>) -> Result<Properties> {
    listed(owner, 0)
}

fn listed(owner: &Node<'_>, depth: u32) -> Result<Properties> {
    if let Some(values) = owner.dictionary("properties") {
        let types = owner.dictionary("propertytypes").unwrap_or_default();
        let typed = |(name, raw): (String, &RawValue)| {
            let value = match types.get(&name) {
                Some(kind) => scalar(&json_text(kind), &json_text(raw)),
                None => untyped(raw, depth),
            };
            named(name, value)
        };
        return values.into_iter().map(typed).collect();
    }
    let property = |node: &Node<'_>| {
        named(node.text("name").unwrap_or_default().into_owned(), value(node, depth))
    };
    owner.wrapped("property", "properties")?.iter().map(property).collect()
}

/// The properties that an old JSON tileset gives one tile.
pub(crate) fn members(raw: &RawValue, depth: u32) -> Result<Properties> {
    let Node::Json(members) = Node::json("a class", raw)? else { return Ok(Properties::new()) };
    members.into_iter().map(|(name, raw)| named(name, untyped(raw, depth))).collect()
}

fn named(name: String, value: Result<Property>) -> Result<(String, Property)> {
    let value = value.map_err(|error| error.within(format_args!("the property {name:?}")))?;
    Ok((name, value))
}

fn value(node: &Node<'_>, depth: u32) -> Result<Property> {
    match (node.text("type").as_deref(), node.raw("value")) {
        (Some("class") | None, Some(raw)) => untyped(raw, depth),
        (Some("class"), None) => listed(node, deeper(depth)?).map(Property::Class),
        (Some("list"), _) => {
            let (items, depth) = (node.children(&["item"], "value")?, deeper(depth)?);
            items.iter().map(|item| value(item, depth)).collect::<Result<_>>().map(Property::List)
        }
        // Text of several lines is inside the element.
        (kind, _) => scalar(
            kind.unwrap_or_default(),
            &node.text("value").unwrap_or_else(|| node.inner_text()),
        ),
    }
}

fn scalar(kind: &str, text: &str) -> Result<Property> {
    // Tiled takes an empty value for zero.
    let number = Some(text.trim()).filter(|number| !number.is_empty()).unwrap_or("0");
    let parsed = match kind {
        "bool" => Some(Property::Bool(node::flag("its value", number)?)),
        "int" => number.trim_end_matches(".0").parse().ok().map(Property::Int),
        "float" => number.parse().ok().map(Property::Float),
        "object" => number.parse().ok().map(Property::Object),
        "color" if text.is_empty() => Some(Property::Color(Color::TRANSPARENT)),
        "color" => Some(Property::Color(node::color("its value", text)?)),
        "file" => Some(Property::File(text.to_owned())),
        _ => Some(Property::String(text.to_owned())),
    };
    parsed.ok_or_else(|| wrong("its value", text, &format!("of the type {kind}")))
}

/// JSON gives the members of a class no types but its own.
fn untyped(raw: &RawValue, depth: u32) -> Result<Property> {
    let text = raw.get();
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text) {
        let items = items.into_iter().map(|item| untyped(item, deeper(depth)?));
        return items.collect::<Result<_>>().map(Property::List);
    }
    match text.as_bytes() {
        [b'{', ..] => members(raw, deeper(depth)?).map(Property::Class),
        [b'"' | b'n', ..] => Ok(Property::String(json_text(raw).into_owned())),
        [b't' | b'f', ..] => scalar("bool", text),
        _ => scalar("int", text).or_else(|_| scalar("float", text)),
    }
}
