//! Getting a GPU's picture without blocking, as a browser demands.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use quarrel::*;

/// Work that each frame moves along. Outside a browser it is done at the first try.
pub struct Job<T>(Option<Pin<Box<dyn Future<Output = T>>>>);

impl<T> Job<T> {
    pub fn new(work: impl Future<Output = T> + 'static) -> Self {
        Self(Some(Box::pin(work)))
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// It gives its result only once.
    pub fn poll(&mut self) -> Option<T> {
        let context = &mut Context::from_waker(Waker::noop());
        let Poll::Ready(result) = self.0.as_mut()?.as_mut().poll(context) else { return None };
        self.0 = None;
        Some(result)
    }
}

/// A canvas to draw on, or one whose picture is on its way back.
#[derive(Default)]
pub struct ReadBack {
    canvas: Canvas,
    reading: Option<Job<(Canvas, Result<Image>)>>,
}

impl ReadBack {
    pub fn is_busy(&self) -> bool {
        self.reading.is_some()
    }

    /// Draws `scene`, and gives the GPU path that drew it. It is an error if the CPU stood in.
    pub fn start(&mut self, gpu: &mut Renderer, scene: &Scene) -> Result<Mode> {
        let stats = gpu.draw(scene, &mut self.canvas)?;
        if !matches!(stats.renderer, Mode::Quads | Mode::Tiles) {
            return Err(Error::device(&stats.reason));
        }
        let mut canvas = std::mem::take(&mut self.canvas);
        self.reading = Some(Job::new(async move {
            let picture = canvas.screenshot(canvas.size()).await;
            (canvas, picture)
        }));
        Ok(stats.renderer)
    }

    /// The canvas's bytes, once they have arrived.
    pub fn poll(&mut self) -> Option<Result<Image>> {
        let (canvas, picture) = self.reading.as_mut()?.poll()?;
        (self.canvas, self.reading) = (canvas, None);
        Some(picture)
    }
}

/// The renderer that defines the right answer.
pub struct Reference {
    renderer: Renderer,
    canvas: Canvas,
}

impl Reference {
    pub fn new() -> Result<Self> {
        Ok(Self { renderer: Renderer::new(Mode::Reference)?, canvas: Canvas::new() })
    }

    /// The bytes that every GPU must give for `scene`.
    pub fn picture(&mut self, scene: &Scene) -> Result<Image> {
        self.renderer.draw(scene, &mut self.canvas)?;
        self.canvas.read()
    }
}
