//! The scene file's effects, and the keys with which a draw or an entry of `post` takes them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::keys::Keys;
use crate::art::effect::Number;
use crate::art::sheet::look_up;
use crate::{Color, Effect, EffectValue, Error, Frame, Result, Shelf};

pub(super) struct Effects(HashMap<String, Effect>);

/// What a draw says of its effect. Equal ones give equal effects.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Usage {
    names: Vec<String>,
    params: serde_json::Map<String, Value>,
    extras: Option<Vec<Frame>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Names {
    One(String),
    Chain(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum FrameName {
    Index(usize),
    Name(String),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Extra {
    Sheet(String),
    Frame(String, FrameName),
}

/// One number, truth or colour of a parameter.
enum Leaf {
    Number(f64),
    Truth(bool),
    Color(Color),
}

impl EffectValue for Leaf {
    fn each_number(&self, take: &mut dyn FnMut(Number)) {
        match self {
            Self::Number(number) => number.each_number(take),
            Self::Truth(truth) => truth.each_number(take),
            Self::Color(color) => color.each_number(take),
        }
    }
}

fn add_leaves(value: &Value, leaves: &mut Vec<Leaf>) -> Result {
    match value {
        Value::Number(number) => leaves.extend(number.as_f64().map(Leaf::Number)),
        Value::Bool(truth) => leaves.push(Leaf::Truth(*truth)),
        Value::String(color) => leaves.push(Leaf::Color(color.parse()?)),
        Value::Array(items) => items.iter().try_for_each(|item| add_leaves(item, leaves))?,
        _ => return Err(Error::invalid("it must be a number, true, false, a colour or a list")),
    }
    Ok(())
}

impl Usage {
    /// `None` if the keys name no effect. `frame` finds a frame of a sheet.
    pub fn read(
        keys: &mut Keys<'_>,
        mut frame: impl FnMut(&str, FrameName) -> Result<Frame>,
    ) -> Result<Option<Self>> {
        let names = match keys.take("effect", "an effect's name, or a list of them")? {
            Some(Names::One(name)) => vec![name],
            Some(Names::Chain(names)) => names,
            None if keys.has("params") || keys.has("extras") => {
                return Err(Error::invalid("\"params\" and \"extras\" need an \"effect\""));
            }
            None => return Ok(None),
        };
        let params = keys.take("params", "an object")?.unwrap_or_default();
        let expected = "a list, each item a sheet's name or [sheet, frame]";
        let extras = keys.take::<Vec<Extra>>("extras", expected)?.map(|extras| {
            let frames = extras.into_iter().map(|extra| match extra {
                Extra::Sheet(sheet) => frame(&sheet, FrameName::Index(0)),
                Extra::Frame(sheet, name) => frame(&sheet, name),
            });
            frames.collect::<Result<_>>()
        });
        Ok(Some(Self { names, params, extras: extras.transpose()? }))
    }
}

impl Effects {
    pub fn read(folder: &Path, sources: &mut Vec<PathBuf>, keys: &mut Keys<'_>) -> Result<Self> {
        let shelf: Vec<_> = Shelf::ALL.iter().map(|&ready| (ready.name(), ready)).collect();
        let effects = keys.each("effects", |_, keys| {
            let effect = match (keys.has("path"), keys.word("shelf", &shelf)?) {
                (false, Some(ready)) => ready.effect()?,
                (true, None) => {
                    let path = keys.require_path("path", folder)?;
                    sources.push(path.clone());
                    Effect::open(path)?
                }
                _ => return Err(Error::invalid("an effect needs either \"path\" or \"shelf\"")),
            };
            match keys.take("margin", "a whole number")? {
                Some(margin) => effect.margin(margin),
                None => Ok(effect),
            }
        })?;
        Ok(Self(effects.into_iter().collect()))
    }

    pub fn effect(&self, Usage { names, params, extras }: &Usage) -> Result<Effect> {
        let mut chain = names.iter().map(|name| look_up("effect", &self.0, name));
        let first = chain.next().ok_or_else(|| Error::invalid("\"effect\" is an empty list"))??;
        let mut effect = chain.try_fold(first.clone(), |effect, next| effect.then(next?))?;
        for (name, value) in params {
            let mut leaves = Vec::new();
            let read = add_leaves(value, &mut leaves);
            read.map_err(|error| error.within(format_args!("{name:?} in \"params\"")))?;
            effect.set(name, leaves)?;
        }
        match extras {
            Some(extras) => effect.extras(extras.iter().copied()),
            None => Ok(effect),
        }
    }
}
