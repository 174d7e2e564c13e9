//! The system's window, kept as the game wishes it.

use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use web_time::Instant;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorIcon, CustomCursor, Icon, Window, WindowAttributes};

#[cfg(target_family = "wasm")]
use super::browser::{is_fullscreen, set_fullscreen};
use super::controls::{Cursor, WindowControls, Wishes};
use crate::draw::fill::Placement;
use crate::{Error, Image, Result, limits};

/// The time between frames on a monitor that does not tell its own.
const USUAL_REFRESH: Duration = Duration::from_nanos(16_666_667);
/// Pixels along a side. A browser shows its arrow in place of a larger cursor.
const LARGEST_CURSOR: u32 = if cfg!(target_family = "wasm") { 128 } else { limits::ICON_SIDE };
/// The time that the system gets to settle on a new window's scale, or to grant fullscreen.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Native {
    pub window: Arc<Window>,
    /// In screen pixels. Asking X11 costs a round trip, and panics once the window is destroyed.
    pub size: UVec2,
    occluded: bool,
    /// The monitor's time between frames, unless the window has moved since that was asked.
    refresh: Option<Duration>,
    /// What the window has been told, and where the canvas lay then.
    granted: Option<(Wishes, Placement)>,
    /// When it was opened, or last asked to fill a monitor or to stop.
    asked: Instant,
    /// The size that it opened at, until the system has told its scale.
    first_size: Option<UVec2>,
}

impl Native {
    pub fn open(events: &ActiveEventLoop, controls: &mut WindowControls) -> Result<Self> {
        let (attributes, first_size) =
            attributes(events, controls.wanted_size.take(), controls.canvas)?;
        Ok(Self { first_size, ..Self::new(events, attributes.with_title(&controls.wishes.title))? })
    }

    fn new(events: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self> {
        let window = Arc::new(events.create_window(attributes).map_err(super::refused)?);
        let (size, asked) = (size_of(&window), Instant::now());
        let (occluded, refresh, granted, first_size) = Default::default();
        Ok(Self { size, window, occluded, refresh, granted, asked, first_size })
    }

    /// Opens a window like this one in its place. The next [`follow`](Self::follow) does the rest.
    pub fn replace(&mut self, events: &ActiveEventLoop) -> Result {
        #[cfg(target_family = "wasm")]
        let attributes = {
            super::browser::remove_canvas(&self.window);
            super::browser::add_canvas()?
        };
        #[cfg(not(target_family = "wasm"))]
        let attributes = {
            let mut attributes = Window::default_attributes()
                .with_title(self.window.title())
                .with_inner_size(self.window.inner_size())
                .with_maximized(self.window.is_maximized());
            attributes.position = self.window.outer_position().ok().map(Into::into);
            attributes
        };
        // A page tells a new canvas its size only later.
        *self = Self { size: self.size, ..Self::new(events, attributes)? };
        Ok(())
    }

    /// A change of scale factor arrives as a change of size.
    pub fn notice(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::Resized(size) => {
                (self.size, self.refresh) = (UVec2::new(size.width, size.height), None);
            }
            WindowEvent::Moved(_) => self.refresh = None,
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            // Android does not report what changed while the activity was paused.
            WindowEvent::RedrawRequested if cfg!(target_os = "android") => {
                self.size = size_of(&self.window);
            }
            _ => {}
        }
    }

    pub fn can_be_seen(&self) -> bool {
        !self.occluded && self.window.is_minimized() != Some(true) && self.size.min_element() > 0
    }

    /// The time from one of the monitor's frames to the next.
    pub fn refresh(&mut self) -> Duration {
        // Wayland names the monitor only once the window has been shown.
        self.refresh = self.refresh.or_else(|| {
            let millihertz = self.window.current_monitor()?.refresh_rate_millihertz()?;
            // A virtual screen may claim any rate.
            let is_real = (20_000..=1_000_000).contains(&millihertz);
            Some(if is_real { Duration::from_secs(1000) / millihertz } else { USUAL_REFRESH })
        });
        self.refresh.unwrap_or(USUAL_REFRESH)
    }

    /// Tells the game how the window is now.
    pub fn report(&mut self, controls: &mut WindowControls) {
        let (factor, has_settled) = (self.window.scale_factor(), self.asked.elapsed() > PATIENCE);
        if let Some(size) =
            self.first_size.take_if(|_| has_settled || factor != controls.scale_factor)
        {
            controls.wanted_size = controls.wanted_size.or((!has_settled).then_some(size));
        }
        (controls.size, controls.scale_factor) = (Some(self.size), factor);
        if let Some((granted, _)) = self.granted.as_mut().filter(|_| has_settled) {
            granted.fullscreen = is_fullscreen(&self.window);
            controls.wishes.fullscreen = granted.fullscreen;
        }
    }

    /// Tells the system whatever the game has changed.
    pub fn follow(&mut self, events: &ActiveEventLoop, controls: &mut WindowControls) -> Result {
        let (window, new, placed) = (&self.window, &controls.wishes, controls.placement());
        if self.granted.as_ref().is_none_or(|(old, was_placed)| (old, *was_placed) != (new, placed))
        {
            let (old, was_placed) =
                self.granted.replace((new.clone(), placed)).unwrap_or((Wishes::default(), placed));
            if old.title != new.title {
                window.set_title(&new.title);
            }
            if old.icon != new.icon {
                window.set_window_icon(new.icon.as_ref().map(icon).transpose()?);
            }
            if old.fullscreen != new.fullscreen {
                self.asked = Instant::now();
                set_fullscreen(window, new.fullscreen);
            }
            if (&old.cursor, self.cursor_scale(was_placed))
                != (&new.cursor, self.cursor_scale(placed))
            {
                window.set_cursor(cursor(events, &new.cursor, self.cursor_scale(placed))?);
                window.set_cursor_visible(new.cursor != Cursor::Hidden);
            }
            if old.typing.is_some() != new.typing.is_some() {
                window.set_ime_allowed(new.typing.is_some());
            }
            if let Some(field) = new.typing {
                let [min, max] = [field.min, field.max].map(|it| placed.to_screen(it.as_dvec2()));
                let size = PhysicalSize::new(max.x - min.x, max.y - min.y);
                window.set_ime_cursor_area(PhysicalPosition::new(min.x, min.y), size);
            }
        }
        // A size waits until fullscreen has ended. Some systems drop it, and Windows shrinks the picture.
        let can_resize =
            || !(cfg!(target_family = "wasm") || new.fullscreen || is_fullscreen(window));
        if let Some(size) = controls.wanted_size.take_if(|_| can_resize())
            && let Some(size) = window.request_inner_size(PhysicalSize::new(size.x, size.y))
        {
            // A size that is granted at once may come with no event.
            self.notice(&WindowEvent::Resized(size));
        }
        Ok(())
    }

    /// What a cursor's picture is enlarged by. macOS and browsers enlarge it again by their scale.
    fn cursor_scale(&self, placed: Placement) -> u32 {
        let in_points = cfg!(any(target_os = "macos", target_family = "wasm"));
        (placed.scale().min_element() / if in_points { self.window.scale_factor() } else { 1.0 })
            .round() as u32
    }
}

fn size_of(window: &Window) -> UVec2 {
    <[u32; 2]>::from(window.inner_size()).into()
}

#[cfg(not(target_family = "wasm"))]
fn is_fullscreen(window: &Window) -> bool {
    window.fullscreen().is_some()
}

#[cfg(not(target_family = "wasm"))]
fn set_fullscreen(window: &Window, on: bool) {
    window.set_fullscreen(on.then_some(winit::window::Fullscreen::Borderless(None)));
}

fn icon(image: &Image) -> Result<Icon> {
    let bytes = bytemuck::cast_slice(image.straight().pixels()).to_vec();
    Icon::from_rgba(bytes, image.size().x, image.size().y).map_err(Error::invalid)
}

fn cursor(events: &ActiveEventLoop, cursor: &Cursor, scale: u32) -> Result<winit::window::Cursor> {
    Ok(match cursor {
        Cursor::Arrow | Cursor::Hidden => CursorIcon::Default.into(),
        Cursor::Hand => CursorIcon::Pointer.into(),
        Cursor::Crosshair => CursorIcon::Crosshair.into(),
        Cursor::Text => CursorIcon::Text.into(),
        Cursor::Picture(image, point) => {
            let scale = scale.min(LARGEST_CURSOR / image.size().max_element()).max(1);
            let image = image.straight();
            let width = image.size().x;
            let texel = |at: UVec2| image.pixels()[(at.y * width + at.x) as usize];
            let large = Image::from_fn(image.size() * scale, |at| texel(at.as_uvec2() / scale))?;
            let (size, point) = (large.size(), *point * scale + scale / 2);
            let [width, height, x, y] = [size.x, size.y, point.x, point.y].map(|it| it as u16);
            let bytes = bytemuck::cast_slice::<_, u8>(large.pixels());
            let source = CustomCursor::from_rgba(bytes, width, height, x, y);
            events.create_custom_cursor(source.map_err(Error::invalid)?).into()
        }
    })
}

/// With no `size`, the window is as large as a whole enlargement of the canvas comfortably fits.
/// It also gives the size, if that must be asked for again once the window's scale is known.
#[cfg(not(target_family = "wasm"))]
fn attributes(
    events: &ActiveEventLoop,
    size: Option<UVec2>,
    canvas: UVec2,
) -> Result<(WindowAttributes, Option<UVec2>)> {
    use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let room =
        monitor.as_ref().map(|monitor| UVec2::from(<[u32; 2]>::from(monitor.size())) * 4 / 5);
    let room = room.filter(|room| room.min_element() > 0).unwrap_or(UVec2::new(1280, 720));
    let size = size.unwrap_or(crate::Fill::Whole.place(canvas, room).bounds.size());
    let (attributes, pixels) = (Window::default_attributes(), PhysicalSize::new(size.x, size.y));
    let display = events.display_handle().map(|handle| handle.as_raw());
    if !matches!(display, Ok(RawDisplayHandle::Wayland(_))) {
        return Ok((attributes.with_inner_size(pixels), None));
    }
    // Wayland takes a new window's pixels for points, and rounds a monitor's scale up.
    let factor = monitor.map_or(1.0, |monitor| monitor.scale_factor());
    Ok((attributes.with_inner_size(pixels.to_logical::<f64>(factor)), Some(size)))
}

/// The page decides the size.
#[cfg(target_family = "wasm")]
fn attributes(
    _: &ActiveEventLoop,
    _: Option<UVec2>,
    _: UVec2,
) -> Result<(WindowAttributes, Option<UVec2>)> {
    Ok((super::browser::add_canvas()?, None))
}
