//! The browser's side of the test. Each function gives a line for each picture that was right.

use quarrel::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, js_sys::Promise};

type Result<T> = std::result::Result<T, JsError>;

#[wasm_bindgen]
extern "C" {
    /// The page's copy of a file in tests/goldens.
    fn golden(name: &str) -> Vec<u8>;
    #[wasm_bindgen(js_name = nextTurn)]
    fn next_turn() -> Promise;
}

fn cases() -> impl Iterator<Item = &'static crate::Case> {
    crate::sprites::CASES.iter().chain(crate::passes::CASES)
}

fn check(name: &str, picture: &Image, renderer: &Renderer) -> Result<String> {
    let line = format!("{name} {}", renderer.stats().renderer);
    match Difference::between(picture, &Image::decode(&golden(name))?) {
        Some(difference) => Err(JsError::new(&format!("{line}: {difference}"))),
        None => Ok(line),
    }
}

#[wasm_bindgen]
pub fn on_the_cpu() -> Result<Vec<String>> {
    console_error_panic_hook::set_once();
    assert!(fearless_simd::Level::new().as_wasm_simd128().is_some(), "built without SIMD");
    let mut renderer = Renderer::new(Mode::Cpu)?;
    let draw = |&(name, scene): &crate::Case| check(name, &renderer.render(&scene()?)?, &renderer);
    cases().map(draw).collect()
}

#[wasm_bindgen]
pub async fn on_the_gpu(backend: String, page: web_sys::HtmlCanvasElement) -> Result<Vec<String>> {
    console_error_panic_hook::set_once();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::from_comma_list(&backend),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    // WebGL2 has no adapter without a canvas.
    let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(page))?;
    let compatible_surface = Some(&surface);
    let options = wgpu::RequestAdapterOptions { compatible_surface, ..Default::default() };
    let adapter = instance.request_adapter(&options).await?;
    assert_eq!(adapter.get_info().backend.to_str(), backend);
    let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = adapter.request_device(&wanted).await?;

    let (mut renderer, mut canvas) =
        (Renderer::on_device(&device, &queue, Mode::Gpu), Canvas::new());
    let mut lines = Vec::new();
    for &(name, scene) in cases() {
        let scene = scene()?;
        for mode in [Mode::Quads, Mode::Tiles] {
            if name.starts_with("blends") && mode == Mode::Quads {
                continue;
            }
            renderer.set_mode(mode);
            if lines.is_empty() {
                // The self-check cannot have answered yet.
                lines.push(check(name, &renderer.render(&scene)?, &renderer)?);
            }
            while renderer.draw(&scene, &mut canvas)?.renderer == Mode::Cpu {
                JsFuture::from(next_turn()).await.map_err(|_| JsError::new("the timer failed"))?;
            }
            let picture = canvas.screenshot(scene.size()).await?.unpremultiplied();
            lines.push(check(name, &picture, &renderer)?);
        }
    }

    // A gliding frame has no golden here, so its planes are held against the CPU's.
    let scene = crate::passes::gliding()?;
    Renderer::new(Mode::Cpu)?.draw(&scene, &mut canvas)?;
    let want = canvas.screenshot(scene.size() * 3).await?;
    while renderer.draw(&scene, &mut canvas)?.renderer == Mode::Cpu {
        JsFuture::from(next_turn()).await.map_err(|_| JsError::new("the timer failed"))?;
    }
    assert_eq!(Difference::between(&canvas.screenshot(want.size()).await?, &want), None);
    let report = Doctor::new().only(doctor::Shader::Present).examine(&device, &queue).await;
    assert!(report.findings().iter().all(|finding| !finding.outcome().failed()), "{report}");
    lines.push(format!("gliding {}", renderer.stats().renderer));
    Ok(lines)
}
