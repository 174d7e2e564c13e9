//! The frames of one art file, by index, name and tag.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Animation, Art, Error, Frame, Result, Slice};

/// Finds the frames that one piece of [`Art`] put in an atlas. It is cheap to clone.
///
/// A `Sheet<usize>`, from [`Streamer::contents`](crate::Streamer::contents), finds their indices.
#[derive(Clone, Debug)]
pub struct Sheet<T = Frame>(Arc<Contents<T>>);

#[derive(Debug)]
struct Contents<T> {
    frames: Vec<T>,
    names: HashMap<String, usize>,
    /// `None` for a tag whose frames are not known.
    animations: HashMap<String, Option<Animation<T>>>,
    slices: Vec<Slice>,
}

impl<T: Copy> Sheet<T> {
    pub(crate) fn new(art: &Art, frames: &[T]) -> Result<Self> {
        // In reverse, so that the first of two namesakes wins.
        let names = art.frames.iter().enumerate().rev();
        let names = names.filter_map(|(index, frame)| Some((frame.name.clone()?, index))).collect();
        let animations = art.tags.iter().rev().map(|tag| {
            let animation = (!tag.frames.is_empty()).then(|| art.animation(tag)).transpose()?;
            Ok((tag.name.clone(), animation.map(|it| it.map(|index| frames[index]))))
        });
        let (animations, slices) = (animations.collect::<Result<_>>()?, art.slices.clone());
        Ok(Self(Arc::new(Contents { frames: frames.to_vec(), names, animations, slices })))
    }

    /// The same names, tags and slices over other frames.
    pub(crate) fn map<U>(&self, convert: impl Fn(T) -> U) -> Sheet<U> {
        let Contents { frames, names, animations, slices } = &*self.0;
        let animations = animations
            .iter()
            .map(|(tag, old)| (tag.clone(), old.as_ref().map(|old| old.map(&convert))));
        let (frames, animations) =
            (frames.iter().copied().map(&convert).collect(), animations.collect());
        Sheet(Arc::new(Contents {
            frames,
            names: names.clone(),
            animations,
            slices: slices.clone(),
        }))
    }

    /// Every frame, in the file's order.
    pub fn frames(&self) -> &[T] {
        &self.0.frames
    }

    /// The frame at an index.
    pub fn frame(&self, index: usize) -> Result<T> {
        self.frames().get(index).copied().ok_or_else(|| no_such_frame(index, self.frames().len()))
    }

    /// The frame that the file gives this name.
    pub fn named(&self, name: &str) -> Result<T> {
        self.frame(*look_up("frame", &self.0.names, name)?)
    }

    /// The animation that the file tags with this name. A GIF, or any other art that has durations
    /// and no tags, plays as [`Tag::ALL`](crate::Tag::ALL).
    pub fn animation(&self, tag: &str) -> Result<&Animation<T>> {
        look_up("tag", &self.0.animations, tag)?.as_ref().ok_or_else(|| has_no_frames(tag))
    }

    /// The slice of this name as it is in the frame at `index`, if there is one.
    pub fn slice(&self, name: &str, index: usize) -> Option<&Slice> {
        let keys = self.0.slices.iter().filter(|key| key.name == name && key.from_frame <= index);
        keys.max_by_key(|key| key.from_frame)
    }
}

impl Art {
    /// A tag's animation, over indices into [`frames`](Self::frames).
    pub fn animation(&self, tag: &crate::Tag) -> Result<Animation<usize>> {
        if tag.frames.is_empty() {
            return Err(has_no_frames(&tag.name));
        }
        let step = |&index: &usize| match self.frames.get(index) {
            Some(frame) => Ok((index, frame.duration)),
            None => Err(no_such_frame(index, self.frames.len())),
        };
        let steps: Result<Vec<_>> = tag.frames.iter().map(step).collect();
        let animation = steps.and_then(|steps| Animation::new(steps, tag.direction, tag.repeat));
        animation.map_err(|error| error.within(format_args!("tag {:?}", tag.name)))
    }
}

fn has_no_frames(tag: &str) -> Error {
    Error::invalid(format!(
        "the art does not tell which frames the tag {tag:?} has: if it is from Aseprite, export it \
         with \"Split Tags\" and the default item filename"
    ))
}

pub(crate) fn no_such_frame(index: usize, count: usize) -> Error {
    Error::not_found(format!("there is no frame {index}: the sheet has {count}, counted from 0"))
}

/// The value of a name, or an error that lists some of the names there are.
pub(crate) fn look_up<'a, T>(
    what: &str,
    values: &'a HashMap<String, T>,
    name: &str,
) -> Result<&'a T> {
    values.get(name).ok_or_else(|| {
        let mut known: Vec<_> = values.keys().map(String::as_str).collect();
        known.sort();
        Error::unknown_name(what, name, known)
    })
}
