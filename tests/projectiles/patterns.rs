//! Rings, fans, spirals and bursts.

use std::f64::consts::{FRAC_PI_2, PI};

use quarrel::ballistics::Aim;

use crate::*;

/// Where the pattern's shots are after one second, to the nearest pixel.
fn places<I: Iterator<Item = Shot>>(pattern: impl Fn(Shot) -> I) -> Vec<[f64; 2]> {
    let (mut pool, dot) = dots(9);
    pool.spawn_all(0.0, pattern(dot.velocity([8.0, 0.0]))).unwrap();
    pool.shots(1.0).map(|(_, shot)| shot.position.round().to_array()).collect()
}

#[test]
fn patterns_turn_and_delay_their_shots() {
    assert_eq!(places(|shot| shot.ring(4)), [[8.0, 0.0], [0.0, 8.0], [-8.0, 0.0], [0.0, -8.0]]);
    assert_eq!(places(|shot| shot.fan(3, PI)), [[0.0, -8.0], [8.0, 0.0], [0.0, 8.0]]);
    assert_eq!(places(|shot| shot.fan(1, PI)), [[8.0, 0.0]]);
    assert_eq!(
        places(|shot| shot.spiral(3, FRAC_PI_2, 0.25)),
        [[8.0, 0.0], [0.0, 6.0], [-4.0, 0.0]]
    );
    assert_eq!(places(|shot| shot.acceleration([0.0, 2.0]).ring(2)), [[8.0, 1.0], [-8.0, 1.0]]);
    assert!(places(|shot| shot.ring(0).chain(shot.fan(0, 1.0))).is_empty());
    let aimed = Aim::new([0.0, 0.0], [30.0, 40.0]).low(10.0).unwrap();
    assert_eq!(
        places(|shot| shot.along(aimed).burst(3, 0.5)),
        [[6.0, 8.0], [3.0, 4.0], [0.0, 0.0]]
    );
}
