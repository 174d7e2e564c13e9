use fearless_simd::Level;

use super::{Below, Cpu, Flattened, reference};
use crate::draw::compose::stride;
use crate::draw::page::Page;

#[path = "../../tests/support/random.rs"]
mod random;
#[path = "../../tests/support/random_lights.rs"]
mod random_lights;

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
    // Each level with no room to flatten in, with too little, and with enough.
    let with_rooms = |level| {
        [0, 2000, 1 << 20].map(|room| Cpu {
            level,
            flattened: Flattened::with_room(room),
            ..Cpu::default()
        })
    };
    let mut renderers: Vec<Cpu> = levels().into_iter().flat_map(with_rooms).collect();
    for seed in 100..128 {
        let scene = if seed < 120 { random::scene } else { random_lights::scene };
        let pass = scene(seed, seed % 4 < 2).unwrap().pass();
        let pass = reference::with_blocks_made(&pass);
        let (page, stride) = (Page::flat(&pass), stride(pass.size));
        let mut want = vec![0; stride * pass.size.y as usize];
        reference::draw(&page, &mut want);
        for (cpu, pool) in renderers.iter_mut().zip(pools.iter().cycle().skip(seed as usize)) {
            let (mut got, threads) = (vec![0xdead_beef; want.len()], pool.current_num_threads());
            pool.install(|| cpu.draw_on(threads, &page, &mut got, Below::Background));
            let index = |at: &glam::IVec2| at.y as usize * stride + at.x as usize;
            let wrong = page.area.pixels().find(|at| got[index(at)] != want[index(at)]);
            assert_eq!(wrong, None, "seed {seed}, {:?}, {threads} threads", cpu.level);
        }
    }
}
