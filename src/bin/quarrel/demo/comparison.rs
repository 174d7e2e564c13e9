//! The demo's third renderer: the difference between the GPU and the reference.

use quarrel::*;

pub struct Comparison {
    gpu: Renderer,
    reference: Renderer,
    wrong: usize,
}

impl Comparison {
    /// `None` with no GPU to compare, or in a browser, which cannot wait for one.
    pub fn new() -> Option<Self> {
        Some(Self {
            gpu: Renderer::new(Mode::Gpu).ok().filter(|gpu| gpu.device().is_some())?,
            reference: Renderer::new(Mode::Reference).ok()?,
            wrong: 0,
        })
    }

    /// Replaces the scene's draws by a dim picture of them, with any differing pixel in magenta.
    pub fn replace(&mut self, scene: &mut Scene) -> Result {
        let (got, want) = (self.gpu.render(scene)?, self.reference.render(scene)?);
        self.wrong = Difference::between(&got, &want).map_or(0, |difference| difference.count);
        scene.clear();
        let picture = scene.atlas().add_frame(&Difference::picture(&got, &want).into(), 0.0)?;
        scene.draw(Sprite::new(picture).pivot([0.0, 0.0]).layer(super::HUD))?;
        // The scene keeps it until it is cleared.
        scene.atlas().remove(picture)
    }

    pub fn summary(&self) -> String {
        format!(
            "{} against {}: {} pixels differ",
            self.gpu.stats().renderer,
            self.reference.mode(),
            self.wrong
        )
    }
}
