//! Effects as a game holds them: shared code, and the values that one draw gives it.

#[cfg(feature = "effects")]
mod shelf;
mod slot;
mod values;

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "effects")]
pub use shelf::Shelf;
pub(crate) use slot::reloads;
use slot::{Slot, Version};
pub use values::EffectValue;
#[cfg(feature = "scene-file")]
pub(crate) use values::Number;

use crate::effect::Code;
use crate::math::quantize;
use crate::{Error, Frame, Result, limits};

/// A WGSL function that makes a frame's texels, with values for its parameters. It gives the same
/// bytes on every GPU and on the CPU. `docs/effects.md` describes the language.
///
/// A clone shares the code and follows its reloads, and has parameters of its own. Each draw takes
/// them as they are at that moment.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let tree = atlas.add_frame(&Image::from_fn([8, 8], |_| Color::WHITE)?.into(), 0.0)?;
/// # let mut scene = Scene::new(&atlas, [320, 180])?;
/// let wgsl = "
///     struct Params { sway: f32 }
///     fn effect(texel: Texel, params: Params) -> vec4f {
///         return source(texel.at + vec2(sin(texel.time + texel.at.y * 0.3) * params.sway, 0.0));
///     }";
/// let mut wind = Effect::new("wind", wgsl)?.margin(2)?;
/// wind.set("sway", 1.5)?;
/// scene.draw_with(&wind, Sprite::new(tree).at([40.0, 60.0]))?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone)]
pub struct Effect {
    /// In the order in which they run. There is at least one.
    stages: Vec<Stage>,
}

/// One effect of a chain.
#[derive(Clone)]
pub(crate) struct Stage {
    slot: Arc<Slot>,
    /// The version that `words` are laid out for. The slot may have a later one.
    version: Arc<Version>,
    words: Vec<u32>,
    pub extras: Vec<Frame>,
    pub margin: u32,
    /// Whether it is a further pass of the stage before it, so that users see the two as one effect.
    is_further_pass: bool,
    /// Seconds, in place of the atlas's clock.
    pub time: Option<f64>,
}

#[cfg(feature = "effects")]
impl Effect {
    /// Reads WGSL. A mistake is an error that gives `name`, the line and the name at fault.
    /// Every parameter starts at zero.
    pub fn new(name: &str, wgsl: &str) -> Result<Self> {
        Ok(Self::from_slot(Arc::new(Slot::new(Code::new(name, wgsl)?.into()))))
    }

    /// Reads a file of WGSL. [`Streamer::effect`](crate::Streamer::effect) also reloads it.
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::new(&path.display().to_string(), &read_text(path)?).map_err(named_by(path))
    }

    /// Gives it and all its clones new code, also in pools and targets. Parameters keep their values
    /// by name. In a chain, the last effect gets it.
    ///
    /// After an error the old code stays. It is one if the new code lacks a parameter that has
    /// been set, or changes its type, since the game would go on to set it.
    pub fn replace(&self, wgsl: &str) -> Result {
        self.last().slot.replace(wgsl)
    }

    fn from_slot(slot: Arc<Slot>) -> Self {
        let version = slot.version();
        let words = vec![0; version.code.parameter_words()];
        let (extras, is_further_pass) = (Vec::new(), false);
        let stage = Stage { slot, version, words, extras, margin: 0, is_further_pass, time: None };
        Self { stages: vec![stage] }
    }

    /// One effect that runs this and then `pass`.
    fn with_pass(self, pass: &Self) -> Result<Self> {
        let mut both = self.then(pass)?;
        both.last_mut().is_further_pass = true;
        Ok(both)
    }
}

#[cfg(feature = "effects")]
fn read_text(path: &std::path::Path) -> Result<String> {
    super::files::read_with(path, |bytes| super::files::text(bytes).map(Into::into))
}

/// A mistake lies within its effect's name. This puts it in the effect's file instead.
#[cfg(feature = "effects")]
fn named_by(path: &std::path::Path) -> impl Fn(Error) -> Error {
    |error| match error {
        Error::Within { cause, .. } => cause.in_file(path),
        error => error.in_file(path),
    }
}

#[cfg(feature = "effects")]
impl crate::Streamer {
    /// Reads an effect now, and again in [`update`](Self::update) whenever its file is reloaded, as
    /// [`Effect::replace`] does. A mistake is among the update's failures, and the old effect stays.
    pub fn effect(&self, path: impl AsRef<std::path::Path>) -> Result<Effect> {
        let name = path.as_ref().display().to_string();
        // The slot holds the reloader, so the reloader holds the slot only until it is handed over.
        let first = Arc::new(std::sync::Mutex::new(None));
        let (handed, mut known) = (first.clone(), std::sync::Weak::<Slot>::new());
        let reloader = self.open(path, move |_, path| {
            let wgsl = read_text(&path)?;
            if let Some(slot) = known.upgrade() {
                return slot.replace(&wgsl).map_err(named_by(&path));
            }
            let slot =
                Arc::new(Slot::new(Code::new(&name, &wgsl).map_err(named_by(&path))?.into()));
            known = Arc::downgrade(&slot);
            *slot::locked(&handed) = Some(slot);
            Ok(())
        })?;
        let slot = slot::locked(&first).take();
        let slot = slot.ok_or_else(|| Error::invalid("the effect was not read"))?;
        slot.keep(reloader);
        Ok(Effect::from_slot(slot))
    }
}

impl Effect {
    /// Gives a member of `Params` a value. In a chain, each effect that has that member takes it.
    /// It allocates nothing, so it may come before every draw. After an error nothing has changed.
    pub fn set(&mut self, name: &str, value: impl EffectValue) -> Result {
        self.stages.iter_mut().for_each(Stage::catch_up);
        let mut found = false;
        for Stage { version, .. } in &self.stages {
            if let Some((_, parameter)) = version.parameter(name) {
                let checked = values::write(parameter, &value, |_, _| {});
                checked.map_err(|error| error.within(&version.code.name))?;
                found = true;
            }
        }
        if !found {
            let known: Vec<_> = self.parameters().collect();
            let error = Error::unknown_name("parameter", name, known.iter().map(String::as_str));
            return Err(error.within(&self.last().version.code.name));
        }
        for Stage { version, words, .. } in &mut self.stages {
            if let Some((index, parameter)) = version.parameter(name) {
                version.note_set(index);
                let words = &mut words[parameter.offset as usize..][..parameter.words.len()];
                let given = values::write(parameter, &value, |place, word| words[place] = word)?;
                if given < words.len() {
                    words[given..].fill(0);
                }
            }
        }
        Ok(())
    }

    /// [`set`](Self::set), for building an effect in one expression.
    pub fn with(mut self, name: &str, value: impl EffectValue) -> Result<Self> {
        self.set(name, value).map(|()| self)
    }

    /// The names of the members of `Params`, in the latest code.
    pub fn parameters(&self) -> impl Iterator<Item = String> {
        self.stages.iter().flat_map(|stage| {
            let latest = stage.slot.version();
            Vec::from_iter(latest.code.compiled.parameters.iter().map(|it| it.name.clone()))
        })
    }

    /// Lets it draw this many texels outside the frame, on every side. That moves nothing.
    /// In a chain, this is the last effect's.
    pub fn margin(mut self, texels: u32) -> Result<Self> {
        if texels > limits::EFFECT_MARGIN {
            let allowed = format_args!("at most {}", limits::EFFECT_MARGIN);
            return Err(Error::out_of_range("an effect's margin", texels, allowed));
        }
        // Later passes cover all that the first one drew.
        let first_pass = self.stages.iter().rposition(|stage| !stage.is_further_pass);
        self.stages[first_pass.unwrap_or(0)].margin = texels;
        Ok(self)
    }

    /// The frames that `extra` reads, by their index. In a chain, these are the last effect's.
    pub fn extras(mut self, frames: impl IntoIterator<Item = Frame>) -> Result<Self> {
        let frames: Vec<_> = frames.into_iter().take(limits::EFFECT_EXTRAS + 1).collect();
        check_count("the number of an effect's extra frames", frames.len(), limits::EFFECT_EXTRAS)?;
        self.last_mut().extras = frames;
        Ok(self)
    }

    /// Gives it a time of its own, such as the seconds since a hit. With `None` it follows
    /// [`Atlas::set_time`](crate::Atlas::set_time), as it does at first.
    pub fn set_time(&mut self, seconds: impl Into<Option<f64>>) -> Result {
        let seconds = seconds.into();
        seconds.map(|time| quantize::within("an effect's time", time, limits::TIME)).transpose()?;
        self.stages.iter_mut().for_each(|stage| stage.time = seconds);
        Ok(())
    }

    /// A chain that runs this effect, and then `next` on what that gives.
    pub fn then(mut self, next: &Self) -> Result<Self> {
        let count = self.stages.len() + next.stages.len();
        check_count("the number of effects in a chain", count, limits::EFFECT_CHAIN)?;
        self.stages.extend_from_slice(&next.stages);
        Ok(self)
    }

    pub(crate) fn stages(&self) -> &[Stage] {
        &self.stages
    }

    fn last(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }

    fn last_mut(&mut self) -> &mut Stage {
        let last = self.stages.len() - 1;
        &mut self.stages[last]
    }
}

fn check_count(what: &str, count: usize, most: usize) -> Result {
    if count > most {
        return Err(Error::out_of_range(what, count, format_args!("at most {most}")));
    }
    Ok(())
}

impl Stage {
    /// Gives `work` the latest code, and the parameters as that lays them out.
    #[inline(always)]
    pub fn with_latest<T>(&self, work: impl FnOnce(&Arc<Code>, &[u32]) -> T) -> T {
        let newer = (!self.slot.holds(&self.version)).then(|| self.caught_up());
        let (words, version) =
            newer.as_ref().map_or((&self.words, &self.version), |it| (&it.0, &it.1));
        work(&version.code, words)
    }

    /// Whether its texels may change with the atlas's clock.
    pub fn follows_the_clock(&self) -> bool {
        self.time.is_none() && self.with_latest(|code, _| code.compiled.reads_time)
    }

    #[inline]
    fn catch_up(&mut self) {
        if !self.slot.holds(&self.version) {
            (self.words, self.version) = self.caught_up();
        }
    }

    /// Its words as the latest version lays them out, and that version.
    #[cold]
    fn caught_up(&self) -> (Vec<u32>, Arc<Version>) {
        let latest = self.slot.version();
        (latest.words_from(&self.version, &self.words), latest)
    }
}

impl fmt::Debug for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.stages.iter().map(|it| it.version.code.name.as_str()).collect();
        write!(f, "Effect({})", names.join(", then "))
    }
}
