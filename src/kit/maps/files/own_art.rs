//! The art that a map's files add to the atlas. When they are read again, each tile keeps its
//! frame, so that whatever was made from the old map shows the new art.

use std::collections::HashMap;

use crate::{Art, ArtFrame, Atlas, Frame, FrameOwner, Result};

/// What an image belongs to, such as a tileset, and how many namesakes come before it.
type Label = (String, u32);

/// Shared by every reading of one map. A tile that the files no longer have keeps its art.
pub(super) struct OwnArt {
    pub atlas: Atlas,
    pub owner: FrameOwner,
    frames: HashMap<Label, Vec<Frame>>,
}

/// One reading's art. It changes no frame that is in use before [`OwnArt::commit_then`].
pub(super) struct NewArt {
    /// Holds all of the new art in frames of its own until then, which proves that it fits.
    trial: FrameOwner,
    /// How often each name has been used so far.
    namesakes: HashMap<String, u32>,
    frames: HashMap<Label, Vec<Frame>>,
    added: Vec<Frame>,
    /// Frames of earlier readings, each with its new art and the trial's frame for that.
    replaced: HashMap<Frame, (ArtFrame, Frame)>,
}

impl OwnArt {
    pub fn new(atlas: &Atlas) -> Self {
        Self { atlas: atlas.clone(), owner: FrameOwner::new(atlas), frames: HashMap::new() }
    }

    pub fn begin(&self) -> NewArt {
        let (namesakes, frames, added, replaced) = Default::default();
        NewArt { trial: FrameOwner::new(&self.atlas), namesakes, frames, added, replaced }
    }

    /// Puts the new art in its frames and then runs `finish`. If that fails, the old art is put back.
    pub fn commit_then(&mut self, new: NewArt, finish: impl FnOnce() -> Result) -> Result {
        let (atlas, mut old_art) = (&self.atlas, Vec::new());
        let replaced = new.replaced.iter().try_for_each(|(&frame, (art, _))| {
            let pivot = Some(atlas.pivot(frame)?);
            old_art.push((frame, ArtFrame { pivot, ..atlas.image(frame)?.into() }));
            atlas.replace(frame, art, 0.0)
        });
        replaced.and_then(|()| finish()).inspect_err(|_| {
            old_art.iter().for_each(|(frame, art)| _ = atlas.replace(*frame, art, 0.0));
        })?;
        self.owner.adopt(&new.added)?;
        new.trial.disown();
        self.frames.extend(new.frames);
        new.replaced.values().try_for_each(|&(_, trial)| self.atlas.remove(trial))
    }
}

impl NewArt {
    /// The frames that will show `art`: those that it had under this name before, or else new ones.
    pub fn add(&mut self, earlier: &OwnArt, name: String, art: &Art) -> Result<Vec<Frame>> {
        let mut frames = self.trial.add(art)?.frames().to_vec();
        let count = self.namesakes.entry(name.clone()).or_default();
        let label = (name, std::mem::replace(count, *count + 1));
        let olds = earlier.frames.get(&label).map_or(&[][..], Vec::as_slice);
        for (index, (frame, art)) in frames.iter_mut().zip(&art.frames).enumerate() {
            // The game may have taken the old one over, and removed it.
            match olds.get(index).filter(|&&old| earlier.atlas.size(old).is_ok()) {
                Some(&old) => {
                    self.replaced.insert(old, (art.clone(), std::mem::replace(frame, old)));
                }
                None => self.added.push(*frame),
            }
        }
        self.frames.insert(label, [&frames, olds.get(frames.len()..).unwrap_or_default()].concat());
        Ok(frames)
    }

    /// The size that a frame will have.
    pub fn size(&self, atlas: &Atlas, frame: Frame) -> Result<glam::UVec2> {
        atlas.size(self.replaced.get(&frame).map_or(frame, |&(_, trial)| trial))
    }
}
