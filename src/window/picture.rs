//! What a window shows of a scene.

use glam::UVec2;

use crate::draw::fill::Placement;
use crate::{Canvas, Color, DrawList, Error, Fill, Image, Mode, Renderer, Result, Scene};

impl Scene {
    /// Its frame, with any effects on the screen, and where that lies in a window of this size.
    pub(super) fn list_for_window(&self, fill: Fill, size: UVec2) -> (DrawList, Placement) {
        let placement = fill.place(self.size(), size);
        (self.list_on(placement.enlarged(self.size())), placement)
    }

    /// All of such a window's pixels, bars included, as the CPU draws them.
    pub(crate) fn window_picture(&self, fill: Fill, size: UVec2) -> Result<Image> {
        let (mut canvas, mut words) = (Canvas::new(), vec![0; Image::checked_area(size)?]);
        if words.is_empty() {
            return Err(Error::out_of_range("the window's size", size, "at least 1 a side"));
        }
        let (list, placement) = self.list_for_window(fill, size);
        Renderer::new(Mode::Cpu)?.draw_list(&list, &mut canvas)?;
        // Premultiplied colours are already what they look like over black.
        canvas.blit(placement, &mut words, |word| word | Color::BLACK.word())?;
        Image::new(size, words.into_iter().map(Color::from_word).collect())
    }
}
