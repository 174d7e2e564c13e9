//! An XML element or a JSON object. Tiled's two forms use the same names for nearly everything.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::str::FromStr;

use glam::DVec2;
use serde_json::value::RawValue;

use crate::art::files;
use crate::formats::kind::FileKind;
use crate::formats::{unreadable, xml};
use crate::{Color, Error, Result};

/// JSON is parsed one level at a time, so that a layer's numbers never become a tree.
#[derive(Clone)]
pub(crate) enum Node<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    Json(BTreeMap<String, &'a RawValue>),
}

/// Hands the root of a file to `read`. `kind` is what it must be: a map, a tileset, a template or a world.
pub(crate) fn parse<T>(
    bytes: &[u8],
    kind: &str,
    read: impl FnOnce(&Node<'_>) -> Result<T>,
) -> Result<T> {
    if let Some(other) = FileKind::of_binary(bytes) {
        return Err(other.is_not(&format!("a Tiled {kind}")));
    }
    let text = files::text(bytes)?;
    let document;
    let root = match text.trim_start().chars().next() {
        Some('<') => {
            document = xml::parse(&text)?;
            Node::Xml(document.root_element())
        }
        Some('{' | '/') => Node::Json(
            serde_json::from_str(&text)
                .map_err(|error| unreadable("the JSON is damaged or cut off", error))?,
        ),
        _ => return Err(Error::damaged(format!("this is not a Tiled {kind} in XML or JSON"))),
    };
    match root.kind().filter(|found| found != kind) {
        Some(found) => Err(Error::damaged(format!("this is a {found:?}, not a Tiled {kind}"))),
        None => read(&root),
    }
}

/// A JSON string's contents, or the spelling of any other value.
pub(crate) fn json_text(raw: &RawValue) -> Cow<'_, str> {
    serde_json::from_str(raw.get()).map_or(Cow::Borrowed(raw.get()), Cow::Owned)
}

/// `expected` completes the phrase "it must be …".
pub(crate) fn wrong(key: &str, value: &str, expected: &str) -> Error {
    let value: String = value.chars().take(60).collect();
    Error::damaged(format!("{key} is {value:?}, but it must be {expected}"))
}

/// Tiled writes alpha first, and not always a `#`.
pub(crate) fn color(key: &str, text: &str) -> Result<Color> {
    let digits = text.trim().trim_start_matches('#');
    let (alpha, rgb) = digits.split_at_checked(digits.len().saturating_sub(6)).unwrap_or_default();
    format!("#{rgb}{alpha}").parse().map_err(|_| wrong(key, text, "#rrggbb or #aarrggbb"))
}

pub(crate) fn flag(key: &str, text: &str) -> Result<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err(wrong(key, text, "0, 1, true or false")),
    }
}

impl<'a> Node<'a> {
    pub fn json(key: &str, raw: &'a RawValue) -> Result<Self> {
        let object = serde_json::from_str(raw.get());
        object.map(Self::Json).map_err(|_| wrong(key, raw.get(), "an object in braces"))
    }

    /// An element's name, or an object's `type`.
    pub fn kind(&self) -> Option<Cow<'a, str>> {
        match self {
            Self::Xml(node) => Some(node.tag_name().name().into()),
            Self::Json(_) => self.text("type"),
        }
    }

    /// An object's value, unless it is null.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        let Self::Json(object) = self else { return None };
        object.get(key).copied().filter(|raw| raw.get() != "null")
    }

    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        match self {
            Self::Xml(node) => node.attribute(key).map(Cow::Borrowed),
            Self::Json(_) => self.raw(key).map(json_text),
        }
    }

    /// Like [`text`](Self::text), but an empty value counts as none.
    pub fn filled(&self, key: &str) -> Option<Cow<'a, str>> {
        self.text(key).filter(|text| !text.is_empty())
    }

    /// The text inside an element.
    pub fn inner_text(&self) -> Cow<'a, str> {
        let Self::Xml(node) = self else { return Cow::default() };
        let parts = node.children().filter(|child| child.is_text()).filter_map(|part| part.text());
        parts.fold(Cow::default(), |all, part| all + part)
    }

    /// Different releases of Tiled call it `class` and `type`.
    pub fn class(&self) -> Option<String> {
        self.filled("class").or_else(|| self.filled("type")).map(Cow::into_owned)
    }

    pub fn whole<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let parse = |text: Cow<'_, str>| {
            // Some tools write every number with a fraction.
            let digits = text.trim().trim_end_matches(".0");
            digits.parse().map_err(|_| wrong(key, &text, "a whole number that is in range"))
        };
        self.filled(key).map(parse).transpose()
    }

    pub fn require<T: FromStr>(&self, key: &str) -> Result<T> {
        self.whole(key)?.ok_or_else(|| Error::damaged(format!("{key} is missing")))
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        let parse = |text: Cow<'_, str>| {
            let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| wrong(key, &text, "a number"))
        };
        self.filled(key).map(parse).transpose()
    }

    pub fn pair(&self, [x, y]: [&str; 2], default: DVec2) -> Result<DVec2> {
        Ok(DVec2::new(self.number(x)?.unwrap_or(default.x), self.number(y)?.unwrap_or(default.y)))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.filled(key).map(|text| flag(key, &text)).transpose()
    }

    pub fn color(&self, key: &str) -> Result<Option<Color>> {
        self.filled(key).map(|text| color(key, &text)).transpose()
    }

    /// The meaning of one of several words. The first is the default.
    pub fn word<T: Copy>(&self, key: &str, words: &[(&str, T)]) -> Result<T> {
        let Some(text) = self.filled(key) else { return Ok(words[0].1) };
        let found = words.iter().find(|word| word.0.eq_ignore_ascii_case(text.trim()));
        found.map(|word| word.1).ok_or_else(|| {
            let words: Vec<_> = words.iter().map(|word| word.0).collect();
            // A later Tiled may know more words.
            Error::unsupported(wrong(key, &text, &words.join(" or ")))
        })
    }

    pub fn child(&self, name: &str) -> Result<Option<Self>> {
        match self {
            Self::Xml(node) => {
                Ok(node.children().find(|child| child.has_tag_name(name)).map(Self::Xml))
            }
            Self::Json(_) => self.raw(name).map(|raw| Self::json(name, raw)).transpose(),
        }
    }

    /// The elements with any of these `tags`, or the objects in the list at `key`.
    pub fn children(&self, tags: &[&str], key: &str) -> Result<Vec<Self>> {
        if let Self::Xml(node) = self {
            let wanted = node.children().filter(|child| tags.contains(&child.tag_name().name()));
            return Ok(wanted.map(Self::Xml).collect());
        }
        let Some(raw) = self.raw(key) else { return Ok(Vec::new()) };
        let list: Vec<_> =
            serde_json::from_str(raw.get()).map_err(|_| wrong(key, raw.get(), "a list"))?;
        list.into_iter().map(|raw| Self::json(key, raw)).collect()
    }

    /// Like [`children`](Self::children), for a list that XML wraps in an element named `key`.
    pub fn wrapped(&self, tag: &str, key: &str) -> Result<Vec<Self>> {
        match self {
            Self::Xml(_) => {
                self.child(key)?.map_or(Ok(Vec::new()), |all| all.children(&[tag], key))
            }
            Self::Json(_) => self.children(&[], key),
        }
    }

    /// The members of the JSON object at `key`. Old files have one where new ones have a list.
    pub fn dictionary(&self, key: &str) -> Option<BTreeMap<String, &'a RawValue>> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }
}
