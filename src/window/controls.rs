//! What a game can read of its window, and ask of it.

use glam::UVec2;

use crate::draw::fill::Placement;
use crate::{Error, Fill, Image, Rect, Result, limits};

/// What the mouse shows over the window.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Cursor {
    /// The system's usual one.
    #[default]
    Arrow,
    /// Nothing, for a game that draws its own.
    Hidden,
    /// The system's pointing hand.
    Hand,
    /// The system's crosshair.
    Crosshair,
    /// The system's caret.
    Text,
    /// A picture, enlarged as the canvas is, and its pixel that points.
    Picture(Image, UVec2),
}

/// All that a game has asked of its window.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Wishes {
    pub title: String,
    pub icon: Option<Image>,
    pub cursor: Cursor,
    pub fullscreen: bool,
    pub tears: bool,
    pub typing: Option<Rect>,
}

/// The window, as [`Host::window`](crate::Host::window) gives it. Changes take effect with the next
/// frame. With no window they are only remembered.
#[derive(Clone, Debug)]
pub struct WindowControls {
    pub(super) wishes: Wishes,
    /// A size that has yet to be asked of the system.
    pub(super) wanted_size: Option<UVec2>,
    /// `None` with no window.
    pub(super) size: Option<UVec2>,
    pub(super) scale_factor: f64,
    /// As the last [`Event::Resized`](crate::Event::Resized) gave it, so that a replay has the same.
    pub(super) canvas: UVec2,
    fill: Fill,
    /// Text that has yet to be put on the clipboard.
    pub(super) copied: Option<String>,
    pub(super) wants_paste: bool,
}

impl WindowControls {
    pub(super) fn new(size: UVec2) -> Self {
        Self {
            wishes: Wishes::default(),
            wanted_size: None,
            size: None,
            scale_factor: 1.0,
            canvas: size,
            fill: Fill::Whole,
            copied: None,
            wants_paste: false,
        }
    }

    pub(super) fn placement(&self) -> Placement {
        self.fill.place(self.canvas, self.size())
    }

    /// Its inner size in screen pixels. With no window it is the last that was asked for, or else the
    /// canvas's.
    pub fn size(&self) -> UVec2 {
        self.size.or(self.wanted_size).unwrap_or(self.canvas)
    }

    /// Its size, unless it has none: with no window, or while it is minimised.
    pub(super) fn screen(&self) -> Option<UVec2> {
        self.size.or(self.wanted_size).filter(|size| size.min_element() > 0)
    }

    /// Screen pixels for each of the system's points, such as 2 on a Retina display.
    pub fn scale_factor(&self) -> f64 {
        self.scale_factor
    }

    /// Screen pixels for each of the canvas's.
    pub fn enlargement(&self) -> f64 {
        self.placement().scale().min_element()
    }

    /// How the canvas fills it.
    pub fn fill(&self) -> Fill {
        self.fill
    }

    /// Fills it in another way.
    pub fn set_fill(&mut self, fill: Fill) {
        self.fill = fill;
    }

    /// Asks for an inner size in screen pixels. The system may give another, and a page decides
    /// for itself. It waits until the window no longer fills a monitor.
    pub fn set_size(&mut self, size: impl Into<UVec2>) -> Result {
        self.wanted_size = Some(checked_size(size.into())?);
        Ok(())
    }

    /// Whether it fills a monitor, or has just been asked to. The player may change that too,
    /// though X11 does not tell of it.
    pub fn is_fullscreen(&self) -> bool {
        self.wishes.fullscreen
    }

    /// Fills the monitor that it is on, with no border and no change of video mode. A browser
    /// allows that only just after a key or a click.
    pub fn set_fullscreen(&mut self, on: bool) {
        self.wishes.fullscreen = on;
    }

    /// Changes the title. A page keeps its own.
    pub fn set_title(&mut self, title: impl Into<String>) {
        self.wishes.title = title.into();
    }

    /// Changes the icon, on Windows and X11. Elsewhere it comes from the application's package.
    pub fn set_icon(&mut self, icon: impl Into<Option<Image>>) -> Result {
        let icon = icon.into();
        icon.iter().try_for_each(|icon| check_picture("an icon's side", icon))?;
        self.wishes.icon = icon;
        Ok(())
    }

    /// Changes what the mouse shows.
    pub fn set_cursor(&mut self, cursor: Cursor) -> Result {
        if let Cursor::Picture(image, point) = &cursor {
            check_picture("a cursor's side", image)?;
            if point.cmpge(image.size()).any() {
                return Err(Error::out_of_range("a cursor's point", point, "within its picture"));
            }
        }
        self.wishes.cursor = cursor;
        Ok(())
    }

    /// Whether frames wait for the monitor.
    pub fn vsync(&self) -> bool {
        !self.wishes.tears
    }

    /// Without vsync, frames come as fast as they can be drawn, and may tear. Updates keep their rate.
    /// Browsers, and OpenGL outside Windows, always wait.
    pub fn set_vsync(&mut self, on: bool) {
        self.wishes.tears = !on;
    }

    /// Says that the player types in this field of the canvas, or with `None`, in none. That turns on
    /// the system's input method, which shows its candidates by the field, and a phone's keyboard. On
    /// macOS and in a browser, dead keys need it too.
    pub fn set_typing(&mut self, field: impl Into<Option<Rect>>) {
        self.wishes.typing = field.into();
    }

    /// Puts text on the clipboard. A browser allows that only just after a key or a click, and
    /// Android has none.
    pub fn copy(&mut self, text: impl Into<String>) {
        self.copied = Some(text.into());
    }

    /// Does what the system's shortcut for pasting does: any text on the clipboard soon arrives as
    /// [`Input::pasted`](crate::Input::pasted). A browser asks the player first.
    pub fn paste(&mut self) {
        self.wants_paste = true;
    }
}

fn checked_size(size: UVec2) -> Result<UVec2> {
    /// Wayland must still be left a whole point at any scale.
    const LEAST: u32 = 16;
    if size.min_element() < LEAST || size.max_element() > limits::CANVAS_SIDE {
        let allowed = format_args!("from {LEAST} to {} a side", limits::CANVAS_SIDE);
        return Err(Error::out_of_range("the window's size", size, allowed));
    }
    Ok(size)
}

fn check_picture(what: &str, image: &Image) -> Result {
    let mut sides = image.size().to_array().into_iter();
    match sides.find(|side| !(1..=limits::ICON_SIDE).contains(side)) {
        None => Ok(()),
        Some(side) => {
            Err(Error::out_of_range(what, side, format_args!("from 1 to {}", limits::ICON_SIDE)))
        }
    }
}
