//! Golden-image tests that need no GPU and have no tolerance.

use std::path::Path;

use crate::{Difference, Error, Image, Mode, Renderer, Result, Scene};

/// Draws `scene` on the CPU and fails unless the picture is the PNG at `path`, byte for byte.
/// Every GPU draws those same bytes.
///
/// A failure leaves the new picture and a map of the difference beside the golden, as `NAME.new.png`
/// and `NAME.diff.png`. With `QUARREL_UPDATE_GOLDENS=1` in the environment it writes the golden instead.
///
/// ```no_run
/// # let scene = quarrel::Scene::new(&quarrel::Atlas::new(), [8, 8])?;
/// quarrel::check_golden(&scene, "tests/goldens/title.png")?;
/// # Ok::<(), quarrel::Error>(())
/// ```
pub fn check_golden(scene: &Scene, path: impl AsRef<Path>) -> Result {
    check(&Renderer::new(Mode::Cpu)?.render(scene)?, path.as_ref())
}

/// Like [`check_golden`], for what a window of `size` pixels shows under [`Fill::Whole`](crate::Fill::Whole),
/// with a gliding camera's fractions of a pixel and any effects on the screen. For another fill, use
/// [`Player::check_window_golden`](crate::Player::check_window_golden).
///
/// ```no_run
/// # let scene = quarrel::Scene::new(&quarrel::Atlas::new(), [320, 180])?;
/// quarrel::check_window_golden(&scene, [1280, 720], "tests/goldens/chase.png")?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[cfg(feature = "window")]
pub fn check_window_golden(
    scene: &Scene,
    size: impl Into<glam::UVec2>,
    path: impl AsRef<Path>,
) -> Result {
    check(&scene.window_picture(crate::Fill::Whole, size.into())?, path.as_ref())
}

pub(crate) fn check(got: &Image, path: &Path) -> Result {
    let [new, diff] = ["new.png", "diff.png"].map(|extension| path.with_extension(extension));
    let want = Image::open(path);
    if !want.as_ref().is_ok_and(|want| want == got) {
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
            .map_err(|error| Error::from(error).in_file(path))?;
        if std::env::var_os("QUARREL_UPDATE_GOLDENS").is_none_or(|value| value != "1") {
            got.save(&new)?;
            let problem = match want
                .map(|want| (Difference::between(got, &want), Difference::picture(got, &want)))
            {
                Ok((Some(difference), picture)) => {
                    picture.save(&diff)?;
                    format!("{}: {difference}, as {} shows", path.display(), diff.display())
                }
                other => other.err().map(|error| error.to_string()).unwrap_or_default(),
            };
            let advice = "if it is right, run again with QUARREL_UPDATE_GOLDENS=1";
            return Err(Error::invalid(format!("{problem}. Look at {}: {advice}", new.display())));
        }
        got.save(path)?;
    }
    // What an earlier failure left would now mislead.
    let _ = [new, diff].map(std::fs::remove_file);
    Ok(())
}
