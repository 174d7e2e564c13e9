use fearless_simd::Level;

use super::{Cpu, reference};
use crate::scene::order::Order;
use crate::scene::raster::Layout;

#[path = "../../tests/support/random.rs"]
mod random;

/// Every level that this machine can run.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[allow(unused_mut, reason = "only x86 has levels in between")]
    let mut levels = vec![Level::fallback(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ]
        .into_iter()
        .flatten(),
    );
    levels
}

#[test]
fn every_simd_level_and_thread_count_gives_the_reference() {
    let pools = [1, 2, 3, 7, 64]
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut renderers: Vec<Cpu> =
        levels().into_iter().map(|level| Cpu { level, ..Cpu::default() }).collect();
    for seed in 100..120 {
        let scene = random::scene(seed, seed % 4 < 2).unwrap();
        let (store, mut order, mut layout) =
            (scene.atlas().read(), Order::default(), Layout::default());
        let list = order.arrange(&scene, &store, true).unwrap();
        layout.copy_from(&list);
        let mut words = vec![0; layout.words()];
        reference::draw(&list, &list.planes[0], &mut words, layout.stride());
        let want = layout.image(&words, layout.size).unwrap();
        for (cpu, pool) in renderers.iter_mut().zip(pools.iter().cycle().skip(seed as usize)) {
            words.fill(0xdead_beef);
            pool.install(|| {
                cpu.draw(
                    &list,
                    &list.planes[0],
                    (&mut words, layout.stride()),
                    pool.current_num_threads(),
                )
            });
            let difference =
                crate::Difference::between(&layout.image(&words, layout.size).unwrap(), &want);
            assert_eq!(
                difference,
                None,
                "seed {seed}, {:?}, {} threads",
                cpu.level,
                pool.current_num_threads()
            );
        }
    }
}
