//! How many looks a pool takes, and which frame an animated one shows.

use std::time::Duration;

use crate::*;

/// Frames of one pixel, whose blue is their index.
fn numbered(atlas: &Atlas, count: u32) -> Vec<Frame> {
    (0..count).map(|index| block(atlas, [1, 1], Color::hex(index))).collect()
}

fn frame_shown(pool: &Pool, time: f64, frames: &[Frame]) -> Frame {
    let mut scene = Scene::new(pool.atlas(), [1, 1]).unwrap();
    scene.draw_pool(pool, time, 0).unwrap();
    frames[usize::from(render(&scene).get([0, 0]).unwrap().b)]
}

#[test]
fn both_limits_on_looks_can_be_reached_with_outlined_animations() {
    let atlas = Atlas::new();
    let frames = numbered(&atlas, (limits::LOOK_STEPS / limits::LOOKS) as u32);
    let steps = frames.iter().map(|&frame| (frame, Duration::from_millis(83)));
    let animation = Animation::new(steps, Direction::Forward, Some(999)).unwrap();
    let outlined = Sprite::new(frames[0]).outline(Color::WHITE);
    let mut pool = Pool::new(&atlas, 1).unwrap();
    for _ in 1..limits::LOOKS {
        pool.add_animated_look(outlined, &animation).unwrap();
    }
    let one_too_long = Particle::new(outlined).animation(&animation).scale([1.0]);
    refused(pool.add_look(one_too_long), &["frames and keys", "4194305", "4194304"]);
    let last = pool.add_animated_look(outlined, &animation).unwrap();
    refused(pool.add_look(frames[0]), &["looks", "65537", "65536"]);

    let id = pool.spawn(0.0, Shot::new(last)).unwrap();
    pool.redirect(id, 1.0, [0.0, 0.0], [0.0, 0.0]).unwrap();
    assert_eq!(pool.state(id, 2.0).unwrap().look, last);
    assert_eq!(frame_shown(&pool, 2.0, &frames), animation.at(2.0));
}

#[test]
fn an_animated_look_shows_what_its_animation_gives_at_every_tick() {
    use Direction::*;
    let (mut rng, atlas, mut changes) = (Rng::with_seed(1), Atlas::new(), 0);
    let frames = numbered(&atlas, 9);
    for round in 0..400 {
        let most_bits = [3, 17, 24, 36, 63][round % 5];
        let steps: Vec<_> = (frames[..rng.usize(1..=9)].iter())
            .map(|&frame| (frame, Duration::from_micros(rng.u64(..1 << most_bits) >> rng.u32(..4))))
            .collect();
        let direction = [Forward, Reverse, PingPong, PingPongReverse][rng.usize(..4)];
        let repeat = rng.bool().then(|| rng.u32(..) >> rng.u32(..32));
        let animation = Animation::new(steps, direction, repeat).unwrap();
        let mut pool = Pool::new(&atlas, 1).unwrap();
        let look = pool.add_animated_look(frames[0], &animation).unwrap();
        let born = [0.0, -WEEK, limits::TIME - 1e6][round % 3];
        let id = pool.spawn(born, Shot::new(look)).unwrap();

        let (seconds, mut start) = (|ticks: u64| ticks as f64 * Pool::TICK, 0);
        for _ in 0..8 {
            // Halving finds a tick at which the frame changes, if the two ends differ.
            let end = start + (rng.u64(..3599 << 20) >> (4 * rng.u32(..5))) + 1;
            let (mut low, mut high) = (start, end);
            while high - low > 1 {
                let middle = low.midpoint(high);
                match animation.at(seconds(middle)) == animation.at(seconds(low)) {
                    true => low = middle,
                    false => high = middle,
                }
            }
            changes += usize::from(animation.at(seconds(low)) != animation.at(seconds(high)));
            for age in [start, low, high, end].map(seconds) {
                let shown = frame_shown(&pool, born + age, &frames);
                assert_eq!(shown, animation.at(age), "{animation:?} at {age}");
            }
            start = end;
            pool.redirect(id, born + seconds(start), [0.0, 0.0], [0.0, 0.0]).unwrap();
            pool.set_life(id, born + seconds(start), limits::LIFE).unwrap();
        }
    }
    assert!(changes > 500, "{changes}");
}

#[test]
fn a_look_costs_memory_by_its_frames_and_not_by_its_length() {
    let atlas = Atlas::new();
    let frames = numbered(&atlas, 4);
    let bytes = |millis: [u64; 4], repeat: Option<u32>| {
        let steps = frames.iter().copied().zip(millis.map(Duration::from_millis));
        let animation = Animation::new(steps, Direction::Forward, repeat).unwrap();
        let mut pool = Pool::new(&atlas, 1).unwrap();
        let add = || assert!(pool.add_animated_look(frames[0], &animation).is_ok());
        allocation_counter::measure(add).bytes_total
    };
    assert_eq!(bytes([1, 83, 117, 65_535], Some(65_535)), bytes([100; 4], None));
}
