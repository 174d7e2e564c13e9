//! The recipes of docs/particles.md, as they are written there.

use std::f64::consts::TAU;

use crate::*;

#[test]
fn the_page_holds_no_code_that_is_not_run_here() {
    let words = |text: &str| text.split_whitespace().collect::<String>();
    let (page, here) = (include_str!("../../docs/particles.md"), words(include_str!("recipes.rs")));
    let recipes: Vec<_> =
        page.split("```rust").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert_eq!(recipes.len(), 5);
    recipes.iter().for_each(|recipe| assert!(here.contains(&words(recipe)), "{recipe}"));
}

#[test]
fn the_recipes_make_a_burst_sparks_smoke_and_rain() -> Result {
    let atlas = Atlas::new();
    let [dash, puff] = [[3, 1], [5, 5]].map(|size| block(&atlas, size, Color::WHITE));
    let [blast, point, chimney] = [[60.0, 60.0], [300.0, 90.0], [160.0, 170.0]].map(DVec2::from);
    let normal = DVec2::NEG_X;
    let mut pool = Pool::new(&atlas, 10_000)?.when_full(WhenFull::ReplaceOldest);
    let fire = [0xffffff, 0xffc040, 0xe04020].map(Color::hex);
    let spark = Particle::new(Sprite::new(dash).blend(Blend::Add)).tint(fire).opacity([1.0, 0.0]);
    let smoke = Particle::new(puff).opacity([(0.0, 0.0), (0.1, 0.6), (1.0, 0.0)]).scale([0.5, 3.0]);
    let spark = Shot::new(pool.add_look(spark)?);
    let smoke = Shot::new(pool.add_look(smoke)?);
    let rain = Shot::new(pool.add_look(dash)?).tint(Color::hex(0x80b0e0));
    for update in 0..120 {
        let now = update as f64 * STEP;
        if update == 108 {
            let burst = spark.at(blast).drag(6.0).scatter(80, update);
            pool.emit(now, burst.spread(TAU).speed(40.0..240.0).life(0.3..0.8))?;
            let sparks =
                spark.at(point).velocity(normal).acceleration([0.0, 300.0]).scatter(8, update);
            pool.emit(now, sparks.spread(2.0).speed(50.0..150.0).life(0.2..0.5))?;
        }
        let puffs = smoke.at(chimney).velocity([0.0, -40.0]).acceleration([12.0, -8.0]).drag(1.0);
        pool.emit(now, puffs.scatter(1, update).spread(0.5).spin(-1.0..1.0).life(1.5..2.5))?;
        let drops = rain.at([160.0, -8.0]).velocity([-40.0, 300.0]).life(0.7).scatter(5, update);
        pool.emit(now, drops.in_box([400.0, 0.0]).delay(0.0..STEP))?;
    }

    // The states at two seconds of the shots that look like this one.
    let like = |shot: Shot| -> Result<Vec<ShotState>> {
        let mut trial = pool.clone();
        let id = trial.spawn(2.0, shot)?;
        let look = trial.state(id, 2.0).unwrap().look;
        Ok(pool.shots(2.0).map(|(_, state)| state).filter(|state| state.look == look).collect())
    };
    let (burst, sparks): (Vec<_>, Vec<_>) =
        like(spark)?.into_iter().partition(|it| it.position.x < 160.0);
    assert_eq!((burst.len(), sparks.len()), (80, 8));
    assert!(burst.iter().all(|it| it.position.distance(blast) < 40.0 && it.tint.a < 200));
    assert!(sparks.iter().all(|it| it.position.x < point.x));
    let (puffs, drops) = (like(smoke)?, like(rain)?);
    assert!(puffs.len() > 90 && puffs.iter().all(|it| it.position.y < chimney.y));
    assert!(puffs.iter().any(|it| it.scale > 2.5 && it.position.x > chimney.x + 10.0));
    assert!((205..=215).contains(&drops.len()) && drops.iter().any(|it| it.position.y > 180.0));
    Ok(())
}
