//! Pairs frames with the normal maps and glow maps that lighting reads.

use crate::{Atlas, Error, Frame, Result};

impl Atlas {
    /// Gives each of `frames` the normal map at the same place in `maps`. With no maps at all, it
    /// takes theirs away. After an error nothing has changed.
    ///
    /// A map has green up, and its frame's size. It turns and flips with its frame, wherever that is
    /// drawn: as a sprite, a tile, a shot or a part of a figure. Either may be replaced or reloaded.
    ///
    /// ```no_run
    /// # let atlas = quarrel::Atlas::new();
    /// let (hero, normals) = (atlas.load("hero.aseprite")?, atlas.load("hero-normals.aseprite")?);
    /// atlas.set_normals(hero.frames(), normals.frames())?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn set_normals(&self, frames: &[Frame], maps: &[Frame]) -> Result {
        self.set_maps((0, "normal"), frames, maps)
    }

    /// Like [`set_normals`](Self::set_normals), for maps of the texels that glow. Under a texel of the
    /// map that is not black, the frame keeps its colour in the dark, as far as that texel is opaque.
    pub fn set_glow(&self, frames: &[Frame], maps: &[Frame]) -> Result {
        self.set_maps((1, "glow"), frames, maps)
    }

    fn set_maps(&self, (kind, name): (usize, &str), frames: &[Frame], maps: &[Frame]) -> Result {
        if !maps.is_empty() && maps.len() != frames.len() {
            let (frames, maps) = (frames.len(), maps.len());
            return Err(Error::invalid(format!("{frames} frames cannot have {maps} {name} maps")));
        }
        for (index, (&frame, &map)) in frames.iter().zip(maps).enumerate() {
            let (own, other) = (self.size(frame)?, self.size(map)?);
            if own != other {
                return Err(Error::invalid(format!(
                    "frame {index} has a size of {own}, but its {name} map has {other}"
                )));
            }
        }
        let mut store = self.store();
        frames.iter().try_for_each(|frame| store.slot(frame.0).map(drop))?;
        for (index, frame) in frames.iter().enumerate() {
            store.slot(frame.0)?.maps[kind] = maps.get(index).map(|map| map.0);
        }
        self.note_replacement();
        Ok(())
    }
}
