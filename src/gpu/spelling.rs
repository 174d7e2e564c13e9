//! Spellings: other ways to write the same shaders, for drivers that get one way wrong.
//!
//! The shaders call a few small functions, and each file in `shaders/spellings` defines one axis's
//! share of them. A shader is its source followed by one file for each axis, so the construct that a
//! driver fears is not even present.

use std::fmt;
use std::str::FromStr;

use super::shaders::Shader::{self, Effects, Lists, Present, Quads, Tiles};
use crate::Error;

/// One way to write one construct.
#[derive(Debug)]
pub(crate) struct Form {
    pub name: &'static str,
    /// The construct in plain words.
    pub construct: &'static str,
    pub source: &'static str,
}

/// Something that can be written in several ways. The first is the default.
#[derive(Debug)]
pub(crate) struct Axis {
    pub name: &'static str,
    pub shaders: &'static [Shader],
    pub forms: &'static [Form],
}

impl Axis {
    /// One of its forms, as a spelling's text has it.
    pub fn label(&self, form: usize) -> String {
        format!("{}={}", self.name, self.forms[form].name)
    }
}

macro_rules! axes {
    ($($axis:literal in $shaders:expr => { $($name:literal: $construct:literal,)* })*) => {
        [$(Axis {
            name: $axis,
            shaders: $shaders,
            forms: &[$(Form {
                name: $name,
                construct: $construct,
                source: include_str!(concat!("../../shaders/spellings/", $axis, "-", $name, ".wgsl")),
            }),*],
        }),*]
    };
}

const EVERY: &[Shader] = &Shader::ALL;
const RASTERISING: &[Shader] = &[Quads, Lists, Present, Effects];

pub(crate) const AXES: [Axis; 10] = axes! {
    "choice" in EVERY => {
        "if": "choosing a value with `if`",
        "select": "choosing a value with `select`, the ternary operator",
        "mask": "choosing a value with a bit mask made from a boolean",
    }
    "shifts" in EVERY => {
        "unsigned": "unsigned right shifts",
        "signed": "signed right shifts",
    }
    "bounds" in &[Quads, Tiles, Lists, Effects] => {
        "unsigned": "a bounds test by unsigned comparison",
        "chain": "a bounds test by a chain of signed comparisons",
        "vector": "a bounds test by `all` of a vector comparison",
    }
    "lanes" in &[Quads, Tiles, Lists, Present] => {
        "scalar": "colour arithmetic on two channels in one integer",
        "vector": "colour arithmetic on integer vectors",
    }
    "unpacking" in RASTERISING => {
        "masks": "converting colours by shifts and masks",
        "builtin": "converting colours by `unpack4x8unorm` and `pack4xU8`",
    }
    "corners" in RASTERISING => {
        "bits": "quad corners from the bits of the vertex index",
        "table": "quad corners from an array indexed by vertex",
    }
    "position" in RASTERISING => {
        "builtin": "the pixel's position from `@builtin(position)`",
        "varying": "the pixel's position from an interpolated varying",
    }
    "varyings" in &[Quads, Effects] => {
        "integers": "flat integer varyings",
        "floats": "flat float varyings that hold small integers",
    }
    "void" in &[Quads] => {
        "alpha": "leaving void pixels to the blend unit",
        "discard": "leaving void pixels by `discard`",
    }
    "floats" in &[Effects] => {
        "fenced": "sums and products of floats, each rounded to the nearest",
        "integers": "float arithmetic done in integers",
    }
};

/// A choice of how the shaders are written. Every spelling draws the same bytes on a healthy driver.
///
/// As text it lists the axes that differ from the default, or is `default`.
///
/// ```
/// let spelling: quarrel::Spelling = "choice=select,shifts=signed".parse()?;
/// assert_eq!(spelling.to_string(), "choice=select,shifts=signed");
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Spelling([u8; AXES.len()]);

impl Spelling {
    /// The default, and then each spelling that differs from it on one axis.
    pub fn variants() -> impl Iterator<Item = Self> {
        let others = |axis: usize| {
            (1..AXES[axis].forms.len()).map(move |form| Self::default().with(axis, form))
        };
        std::iter::once(Self::default()).chain((0..AXES.len()).flat_map(others))
    }

    pub(crate) fn with(mut self, axis: usize, form: usize) -> Self {
        self.0[axis] = form as u8;
        self
    }

    /// The same, with floats done in integers.
    pub(crate) fn without_floats(self) -> Self {
        let floats = AXES.iter().position(|axis| axis.name == "floats");
        floats.map_or(self, |axis| self.with(axis, 1))
    }

    pub(crate) fn form(self, axis: usize) -> usize {
        self.0[axis].into()
    }

    /// Each axis with the form that is chosen for it.
    pub(crate) fn forms(self) -> impl Iterator<Item = (&'static Axis, &'static Form)> {
        AXES.iter().zip(self.0).map(|(axis, form)| (axis, &axis.forms[usize::from(form)]))
    }

    /// Without the choices that make no difference to `shader`.
    pub fn within(self, shader: Shader) -> Self {
        Self(std::array::from_fn(|axis| {
            if AXES[axis].shaders.contains(&shader) { self.0[axis] } else { 0 }
        }))
    }
}

impl FromStr for Spelling {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut spelling = Self::default();
        for choice in
            text.split(',').map(str::trim).filter(|choice| !choice.eq_ignore_ascii_case("default"))
        {
            let (name, form) = choice.split_once('=').unwrap_or((choice, ""));
            let is = |name: &str, text: &str| name.eq_ignore_ascii_case(text.trim());
            let found = AXES.iter().position(|axis| is(axis.name, name)).and_then(|axis| {
                Some((axis, AXES[axis].forms.iter().position(|known| is(known.name, form))?))
            });
            let Some((axis, form)) = found else {
                let forms = |axis: &Axis| {
                    axis.forms.iter().map(|form| form.name).collect::<Vec<_>>().join("|")
                };
                let known =
                    AXES.each_ref().map(|axis| format!("{}={}", axis.name, forms(axis))).join(", ");
                return Err(Error::invalid(format!(
                    "{choice:?} is not a spelling: there are {known}"
                )));
            };
            spelling = spelling.with(axis, form);
        }
        Ok(spelling)
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changed = (0..AXES.len()).filter(|&axis| self.form(axis) != 0);
        let changed: Vec<_> = changed.map(|axis| AXES[axis].label(self.form(axis))).collect();
        f.pad(&if changed.is_empty() { "default".to_owned() } else { changed.join(",") })
    }
}

impl fmt::Debug for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
