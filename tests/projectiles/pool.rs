//! Slots, handles, clones and limits.

use crate::*;

#[test]
fn a_handle_names_nothing_once_its_slot_is_reused() {
    let (mut pool, dot) = dots(1);
    let old = pool.spawn(0.0, dot.life(1.0)).unwrap();
    let new = pool.spawn(1.0, dot).unwrap();
    assert_eq!(old.slot(), new.slot());
    assert!(pool.state(old, 0.5).is_none() && pool.state(old, 1.5).is_none() && !pool.remove(old));
    refused(pool.redirect(old, 1.5, [1.0, 0.0], [0.0, 0.0]), &["gone"]);
    refused(pool.set_tint(old, Color::BLACK), &["gone"]);

    let (mut other, own) = dots(1);
    refused(other.spawn(0.0, dot), &["another pool"]);
    let twin = other.spawn(0.0, own).unwrap();
    assert!(other.state(old, 0.5).is_none() && pool.state(twin, 1.5).is_none());

    assert!(pool.remove(new) && !pool.remove(new));
    let cleared = pool.spawn(2.0, dot).unwrap();
    pool.clear();
    pool.spawn(2.0, dot).unwrap();
    assert!(pool.state(cleared, 2.0).is_none());
}

#[test]
fn the_lowest_dead_slot_is_reused_whichever_way_time_goes() {
    const CAPACITY: usize = 700;
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(4), dots(CAPACITY));
    let mut model: Vec<Option<(ShotId, f64)>> = vec![None; CAPACITY];
    let (mut now, mut refusals) = (-20.0, 0);
    for _ in 0..40_000 {
        if rng.u32(..40) == 0 {
            now += f64::from(rng.i32(-3..6)) / 4.0;
        }
        let is_free = |slot: &Option<(ShotId, f64)>| slot.is_none_or(|(_, death)| death <= now);
        let (life, chosen) = (f64::from(rng.u32(1..60)) / 4.0, rng.usize(..CAPACITY));
        match (rng.u32(..12), model[chosen]) {
            (0, Some((id, _))) => assert!(pool.remove(id) && model[chosen].take().is_some()),
            (1, Some((id, _))) if pool.set_life(id, now, life).is_ok() => {
                model[chosen] = Some((id, now + life));
            }
            (2, _) => {
                assert_eq!(pool.room(now).unwrap(), model.iter().filter(|s| is_free(s)).count());
                pool.room(now + 100.0).unwrap();
            }
            _ => {
                let id = pool.spawn(now, dot.life(life)).ok();
                assert_eq!(id.map(ShotId::slot), model.iter().position(is_free));
                match id {
                    Some(id) => model[id.slot()] = Some((id, now + life)),
                    None => refusals += 1,
                }
            }
        }
    }
    assert!((100..30_000).contains(&refusals), "{refusals}");
}

#[test]
fn many_shots_are_spawned_together_or_not_at_all() {
    let (mut pool, dot) = dots(10);
    pool.spawn_all(0.0, dot.life(1.0).ring(4)).unwrap();
    refused(pool.spawn_all(0.5, dot.ring(7)), &["11", "capacity of 10"]);
    refused(pool.spawn_all(0.5, std::iter::repeat(dot)), &["capacity of 10"]);
    refused(pool.spawn_all(0.5, [dot, dot.life(-1.0)]), &["life", "-1"]);
    assert_eq!((pool.shots(0.5).count(), pool.room(0.5).unwrap()), (4, 6));
    assert_eq!(pool.spawn_all(1.0, dot.ring(10)).unwrap().len(), 10);
}

#[test]
fn a_clone_replays_to_the_same_shots_and_ids() {
    let (mut pool, dot) = dots(600);
    let play = |pool: &mut Pool, updates: std::ops::Range<u32>| {
        for update in updates {
            let (now, mut rng) = (f64::from(update) * STEP, Rng::with_seed(update.into()));
            let shot = dot.velocity(point(&mut rng, 40.0)).life(rng.f64());
            let ids = pool.spawn_all(now, shot.ring(9)).unwrap();
            pool.remove(ids[0]);
        }
    };
    let shots = |pool: &Pool, time: f64| pool.shots(time).collect::<Vec<_>>();
    play(&mut pool, 0..60);
    let (mut saved, then) = (pool.clone(), shots(&pool, 1.0));
    play(&mut pool, 60..120);
    assert_eq!(shots(&saved, 1.0), then);
    play(&mut saved, 60..120);
    assert!(shots(&pool, 2.0).len() > 100);
    assert_eq!(shots(&saved, 2.0), shots(&pool, 2.0));
}

#[test]
fn any_time_can_be_drawn_and_a_scene_keeps_what_it_drew() {
    let (mut pool, dot) = dots(9);
    pool.spawn_all(0.0, dot.velocity([5.0, 1.0]).life(2.0).ring(9)).unwrap();
    let times = [0.1, 0.5083, 1.9];
    let forwards = times.map(|time| picture(&pool, time, DVec2::ZERO));
    assert!(forwards[0] != forwards[1] && pool.room(50.0).unwrap() == 9);
    for (time, want) in times.iter().zip(&forwards).rev() {
        assert_eq!(&picture(&pool, *time, DVec2::ZERO), want);
    }
    let mut scene = Scene::new(pool.atlas(), [32, 32]).unwrap();
    scene.set_camera(Camera::at([-16.0, -16.0])).unwrap();
    scene.draw_pool(&pool, 1.9, 0).unwrap();
    pool.clear();
    assert_eq!(render(&scene), forwards[2]);
}

#[test]
fn errors_name_the_value_and_the_limit() {
    let (mut pool, dot) = dots(1);
    refused(Pool::new(pool.atlas(), 5_000_000), &["5000000", "4194304"]);
    for (shot, words) in [
        (dot.at([9e6, 0.0]), ["position", "9000000", "8388607"]),
        (dot.velocity([0.0, -3e5]), ["velocity", "-300000", "250000"]),
        (dot.velocity([f64::NAN, 0.0]), ["velocity", "NaN", "250000"]),
        (dot.acceleration([4e4, 0.0]), ["acceleration", "40000", "32000"]),
        (dot.spin(4000.0), ["spin", "4000", "3000"]),
        (dot.life(3601.0), ["life", "3601", "3600"]),
        (dot.acceleration([0.0, 1e4]).life(60.0), ["60", "25.0 seconds", "250000"]),
        (dot.delay(f64::INFINITY), ["birth", "inf", "130000000"]),
    ] {
        refused(pool.spawn(0.0, shot), &words);
    }
    refused(pool.spawn(2e8, dot), &["time", "200000000", "130000000"]);
    let id = pool.spawn(0.0, dot.life(1.0)).unwrap();
    refused(pool.spawn(0.0, dot), &["2", "capacity of 1"]);
    refused(pool.redirect(id, 0.5, [3e5, 0.0], [0.0, 0.0]), &["300000", "250000"]);
    refused(pool.redirect(id, 1.0, [0.0, 0.0], [0.0, 0.0]), &["not alive"]);
    assert_eq!(pool.state(id, 0.25).unwrap().life, 0.75);
    refused(Scene::new(&Atlas::new(), [1, 1]).unwrap().draw_pool(&pool, 0.0, 0), &["atlases"]);
}

#[test]
fn a_full_pool_can_replace_the_shot_that_was_spawned_first() {
    let mut rng = Rng::with_seed(5);
    for capacity in [1, 7, 256, 700] {
        let (pool, dot) = dots(capacity);
        let (mut pool, mut now, mut replaced) = (pool.when_full(WhenFull::ReplaceOldest), 0.0, 0);
        // For each slot, its shot's place in the order of spawning, its id and its time of death.
        let mut model: Vec<Option<(u32, ShotId, f64)>> = vec![None; capacity];
        for order in 0..12_000 {
            now += if rng.usize(..capacity) == 0 { f64::from(rng.i32(-1..3)) / 4.0 } else { 0.0 };
            match (rng.u32(..12), model[rng.usize(..capacity)]) {
                (0, Some((_, id, _))) => {
                    assert!(pool.remove(id) && model[id.slot()].take().is_some())
                }
                (1, Some((_, id, _))) => drop(pool.redirect(id, now, [1.0, 0.0], [0.0, 0.0])),
                (2, _) => pool = pool.clone(),
                (3, _) if rng.u32(..400) == 0 => {
                    pool.clear();
                    model.fill(None);
                }
                _ => {
                    let life = f64::from(rng.u32(1..40)) / 4.0;
                    let free = model.iter().position(|slot| slot.is_none_or(|it| it.2 <= now));
                    let oldest = || (0..capacity).min_by_key(|&slot| model[slot].map(|it| it.0));
                    let id = pool.spawn(now, dot.life(life)).unwrap();
                    assert_eq!(Some(id.slot()), free.or_else(oldest));
                    replaced += usize::from(free.is_none());
                    let old = model[id.slot()].replace((order, id, now + life));
                    assert!(old.is_none_or(|(_, old, _)| !pool.remove(old)));
                }
            }
        }
        assert!(replaced > 1000, "{replaced}");
        let ids = pool.spawn_all(now, dot.ring(capacity)).unwrap();
        assert!(ids.iter().all(|&id| pool.state(id, now).is_some()));
        refused(pool.spawn_all(now, dot.ring(capacity + 1)), &["capacity"]);
        assert_eq!(pool.emit(now, std::iter::repeat(dot)).unwrap(), capacity);
    }
    let (none, dot) = dots(0);
    refused(none.when_full(WhenFull::ReplaceOldest).spawn(0.0, dot), &["capacity of 0"]);
}

#[test]
fn emitting_fires_what_fits_or_after_an_error_nothing() {
    let (mut pool, dot) = dots(10);
    assert_eq!(pool.emit(0.0, dot.life(1.0).ring(6)).unwrap(), 6);
    refused(pool.emit(0.0, [dot, dot.drag(-1.0)]), &["drag", "-1"]);
    assert_eq!([0.5, 0.5, 1.0].map(|now| pool.emit(now, dot.ring(7)).unwrap()), [4, 0, 6]);
}

#[test]
fn scenes_lists_and_clones_keep_their_shots_while_the_pool_reuses_its_memory() {
    let (mut rng, (pool, dot)) = (Rng::with_seed(6), dots(20_000));
    let mut pool = pool.when_full(WhenFull::ReplaceOldest);
    let mut scene = Scene::new(pool.atlas(), [64, 64]).unwrap();
    let mut renderer = Renderer::new(Mode::Cpu).unwrap();
    let mut kept: Vec<(Pool, DrawList, Image)> = Vec::new();
    for seed in 0..120 {
        let shots = dot.at([32.0, 32.0]).scatter(1 << rng.u32(..14), seed).in_box([200.0, 200.0]);
        pool.emit(0.0, shots.tint(Color::BLACK, Color::hex(rng.u32(..)))).unwrap();
        scene.clear();
        scene.draw_pool(&pool, 0.0, 0).unwrap();
        kept.push((pool.clone(), scene.list(), renderer.render(&scene).unwrap()));
        while kept.len() > rng.usize(..14) {
            let (clone, list, image) = kept.swap_remove(rng.usize(..kept.len()));
            assert_eq!(renderer.render_list(&list).unwrap(), image);
            scene.clear();
            scene.draw_pool(&clone, 0.0, 0).unwrap();
            assert_eq!(renderer.render(&scene).unwrap(), image);
            match rng.u8(..30) {
                0 => pool = clone,
                1 => pool.clear(),
                _ => {}
            }
        }
    }
}

#[test]
fn a_steady_pool_allocates_nothing_in_any_order_of_calls() {
    let mut rng = Rng::with_seed(7);
    for round in 0..36 {
        let (pool, dot) = dots(if round % 3 == 0 { 1500 } else { 50_000 });
        let mut pool = pool.when_full(WhenFull::ReplaceOldest);
        let (dot, mut calls) = (dot.drag(f64::from(round % 2)), [0, 1, 2, 3, 4, 5]);
        rng.shuffle(&mut calls);
        let mut scene = Scene::new(pool.atlas(), [32, 32]).unwrap();
        // A list is held for two more frames, as by a thread that draws.
        let mut lists = [None, None];
        let mut play = |update: u32| {
            let now = f64::from(update) * STEP;
            for call in calls {
                match call {
                    0 => drop(pool.emit(now, dot.scatter(60, update.into()).life(0.2..1.0))),
                    1 => {
                        let id = pool.spawn(now, dot.life(0.5)).unwrap();
                        pool.rest(id, now).unwrap();
                    }
                    2 => scene.clear(),
                    3 => scene.draw_pool(&pool, now, 0).unwrap(),
                    4 => lists[update as usize % 2] = Some(scene.list()),
                    _ if round % 4 == 3 && update.is_multiple_of(20) => pool.clear(),
                    _ => {}
                }
            }
        };
        (0..400).for_each(&mut play);
        let counted = allocation_counter::measure(|| (400..600).for_each(play));
        assert_eq!(counted.count_total, 0, "{round}: {calls:?}");
    }
}
