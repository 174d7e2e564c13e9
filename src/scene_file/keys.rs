//! A JSON object whose keys are taken one by one, so that every error names its key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::DVec2;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Color, Error, Rect, Result};

pub(super) struct Keys<'a>(BTreeMap<String, &'a RawValue>);

/// As a map would be read, except that a repeated key is refused, not lost.
impl<'a> Deserialize<'a> for Keys<'a> {
    fn deserialize<D: Deserializer<'a>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self(BTreeMap::new()))
    }
}

impl<'a> Visitor<'a> for Keys<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object in braces")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = object.next_entry::<String, _>()? {
            if self.0.contains_key(&key) {
                return Err(serde::de::Error::custom(format_args!("{key:?} is given twice")));
            }
            self.0.insert(key, value);
        }
        Ok(self)
    }
}

impl<'a> Keys<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        serde_json::from_str(json).map_err(|error| Error::damaged(&error).with_source(error))
    }

    /// An object within the file, where the parser's lines and columns would mislead.
    fn inner(raw: &'a RawValue) -> Result<Self> {
        serde_json::from_str(raw.get()).map_err(|error| match raw.get().starts_with('{') {
            true => Error::damaged(error.to_string().split(" at line ").next().unwrap_or_default()),
            false => wrong("it", raw, "an object in braces"),
        })
    }

    /// A `null` counts as left out, and is taken.
    pub fn has(&mut self, key: &str) -> bool {
        if self.0.get(key).is_some_and(|raw| raw.get() == "null") {
            self.0.remove(key);
        }
        self.0.contains_key(key)
    }

    /// `expected` completes the phrase "it must be …".
    pub fn take<T: Deserialize<'a>>(&mut self, key: &str, expected: &str) -> Result<Option<T>> {
        let Some(raw) = self.0.remove(key) else { return Ok(None) };
        let rounded = |_| Option::deserialize(whole(serde_json::from_str(raw.get())?));
        serde_json::from_str(raw.get())
            .or_else(rounded)
            .map_err(|_| wrong(&format!("{key:?}"), raw, expected))
    }

    pub fn require<T: Deserialize<'a>>(&mut self, key: &str, expected: &str) -> Result<T> {
        self.take(key, expected)?
            .ok_or_else(|| Error::damaged(format!("\"{key}\" is missing: it must be {expected}")))
    }

    /// A path from `folder`, with either kind of slash.
    pub fn require_path(&mut self, key: &str, folder: &Path) -> Result<PathBuf> {
        Ok(folder.join(self.require::<String>(key, "a file's name")?.replace('\\', "/")))
    }

    pub fn number(&mut self, key: &str) -> Result<Option<f64>> {
        self.take(key, "a number")
    }

    pub fn flag(&mut self, key: &str) -> Result<Option<bool>> {
        self.take(key, "true or false")
    }

    pub fn point(&mut self, key: &str) -> Result<Option<DVec2>> {
        Ok(self.take::<[f64; 2]>(key, "two numbers, [x, y]")?.map(DVec2::from))
    }

    pub fn rect(&mut self, key: &str) -> Result<Option<Rect>> {
        let numbers = self.take(key, "four whole numbers, [x, y, width, height]")?;
        Ok(numbers.map(|(x, y, width, height)| Rect::new(x, y, width, height)))
    }

    /// Two numbers, or one for both.
    pub fn factors(&mut self, key: &str) -> Result<Option<DVec2>> {
        match self.0.get(key).is_some_and(|raw| raw.get().starts_with('[')) {
            true => self.point(key),
            false => Ok(self.take(key, "a number, or two as [x, y]")?.map(DVec2::splat)),
        }
    }

    pub fn color(&mut self, key: &str) -> Result<Option<Color>> {
        let text: Option<String> = self.take(key, "a colour such as \"#ff8000\"")?;
        text.map(|text| {
            text.parse().map_err(|error: Error| error.within(format_args!("\"{key}\"")))
        })
        .transpose()
    }

    /// One of several words, in any letter case.
    pub fn word<T: Copy>(&mut self, key: &str, words: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.take::<String>(key, "a word in quotes")? else { return Ok(None) };
        match words.iter().find(|(word, _)| word.eq_ignore_ascii_case(&text)) {
            Some(&(_, value)) => Ok(Some(value)),
            None => {
                let words: Vec<_> = words.iter().map(|(word, _)| word).collect();
                Err(Error::damaged(format!(
                    "\"{key}\" is {text:?}, but it must be one of {words:?}"
                )))
            }
        }
    }

    /// Reads each named object under `key` with `read`.
    pub fn each<T>(
        &mut self,
        key: &str,
        mut read: impl FnMut(&str, &mut Keys<'a>) -> Result<T>,
    ) -> Result<Vec<(String, T)>> {
        let Some(raw) = self.take(key, "an object")? else { return Ok(Vec::new()) };
        let Self(objects) =
            Self::inner(raw).map_err(|error: Error| error.within(format_args!("\"{key}\"")))?;
        let entries = objects.into_iter().map(|(name, raw)| {
            let value = Self::read(raw, |keys| read(&name, keys));
            let value = value
                .map_err(|error: Error| error.within(format_args!("{name:?} in \"{key}\"")))?;
            Ok((name, value))
        });
        entries.collect()
    }

    /// Reads the object under `key` with `read`, if there is one.
    pub fn object<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = self.take(key, "an object")?.map(|raw| Self::read(raw, read)).transpose();
        value.map_err(|error| error.within(format_args!("\"{key}\"")))
    }

    /// Whether the value of `key` is an object.
    pub fn has_object(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|raw| raw.get().starts_with('{'))
    }

    /// Reads one object with `read`, which must take every key.
    pub fn read<T>(raw: &'a RawValue, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut keys = Self::inner(raw)?;
        let value = read(&mut keys)?;
        keys.finish().map(|()| value)
    }

    pub fn finish(&self) -> Result {
        self.0
            .keys()
            .next()
            .map_or(Ok(()), |key| Err(Error::damaged(format!("unknown key {key:?}"))))
    }

    /// The keys that have not been taken.
    pub fn names(&self) -> Vec<&String> {
        self.0.keys().collect()
    }
}

/// Scripts write 160.0 where they mean 160.
fn whole(value: Value) -> Value {
    match (value.as_f64(), value) {
        (Some(number), _) if number == number as i64 as f64 => (number as i64).into(),
        (_, Value::Array(items)) => items.into_iter().map(whole).collect(),
        (_, value) => value,
    }
}

fn wrong(what: &str, raw: &RawValue, expected: &str) -> Error {
    let value: String = raw.get().chars().take(60).collect();
    Error::damaged(format!("{what} is {value}, but it must be {expected}"))
}
