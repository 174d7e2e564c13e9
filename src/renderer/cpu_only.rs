//! The renderer of a build without the `gpu` feature.

use crate::draw::pass::Pass;
use crate::{Canvas, Renderer, Result};

impl Renderer {
    fn choose(&mut self) -> Result {
        Self::fall_back(self.mode, &mut self.stats, "Quarrel was built without its `gpu` feature")
    }

    pub(super) fn opened(mut self) -> Result<Self> {
        self.choose().map(|()| self)
    }

    pub(super) fn warm_up(&mut self, _: &Pass) -> Result {
        self.choose()
    }

    pub(super) fn draw_and_wait(
        &mut self,
        pass: &Pass,
        canvas: &mut Canvas,
        _wait: bool,
    ) -> Result {
        self.choose().map(|()| self.draw_on_cpu(pass, canvas))
    }
}
