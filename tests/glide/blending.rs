//! Draws on an upper plane meet the planes below when the canvas is presented, and not before.

use quarrel::*;

use crate::{SIZE, frame, screenshot, stage};

/// The most that any channel differs between a gliding and an ordinary camera, when these draws lie
/// in front of a followed hero, and so on a plane above the ground's.
fn worst_difference(draws: &[(Blend, u8)]) -> Result<u8> {
    let [gliding, ordinary] = [true, false].map(|glide| {
        let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(4));
        let mut noise = |alpha: u8| {
            frame(&atlas, SIZE.into(), |_| Color::rgba(rng.u8(..), rng.u8(..), rng.u8(..), alpha))
        };
        // Too little to move anything by a screen pixel, and enough to need planes.
        let camera = Camera { glide, ..Camera::at([0.01, 0.0]) };
        let mut scene = stage(&atlas, camera)?;
        scene.draw(noise(255)?.layer(-1))?;
        scene.draw(frame(&atlas, [2, 2], |_| Color::WHITE)?.at([0.02, 0.0]).followed(true))?;
        for &(blend, alpha) in draws {
            scene.draw(noise(alpha)?.blend(blend).layer(1))?;
        }
        screenshot(&scene, SIZE * 2)
    });
    let channels = |picture: Image| bytemuck::cast_slice::<_, u8>(picture.pixels()).to_vec();
    let pairs = channels(gliding?).into_iter().zip(channels(ordinary?));
    Ok(pairs.map(|(a, b)| a.abs_diff(b)).max().unwrap_or(0))
}

#[test]
fn light_shade_and_opaque_art_give_the_same_bytes() -> Result {
    use Blend::{Add, Multiply, Normal};
    for draws in [
        &[(Add, 255)][..],
        &[(Add, 90), (Add, 200)],
        &[(Multiply, 255)],
        &[(Multiply, 90)],
        &[(Multiply, 200), (Add, 130)],
        &[(Add, 200), (Normal, 255)],
        &[(Normal, 255), (Add, 100), (Multiply, 100)],
    ] {
        assert_eq!(worst_difference(draws)?, 0, "{draws:?}");
    }
    Ok(())
}

/// The same sum is rounded in another order, so each draw may move a channel by one step.
#[test]
fn any_stack_of_blends_differs_only_by_its_rounding() -> Result {
    let mut rng = fastrand::Rng::with_seed(5);
    for round in 0..120 {
        let draw = |_| ([Blend::Normal, Blend::Add, Blend::Multiply][rng.usize(..3)], rng.u8(1..));
        let draws: Vec<_> = (0..1 + round % 4).map(draw).collect();
        let worst = worst_difference(&draws)?;
        assert!(usize::from(worst) <= draws.len(), "{draws:?} differ by {worst}");
    }
    Ok(())
}
