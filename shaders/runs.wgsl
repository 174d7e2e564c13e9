// Finds an item from its place in a page's drawing order. src/gpu/runs.rs lays the rows out.

// The run's row, by binary search. A draw that has one run makes no turn of the loop.
fn run_at(place: u32) -> vec4<u32> {
    var first = view.first_run;
    var count = view.run_count;
    if count > 1u {
        // The turns are counted, so that the search ends even on a driver that halves wrongly.
        for (var turn = 0u; turn < 32u; turn++) {
            let half = shr(count, 1u);
            let later = row_at(first + half).x <= place;
            first += pick(later, half, 0u);
            count = pick(later, count - half, half);
            if count <= 1u {
                break;
            }
        }
    }
    return row_at(first);
}

// The pose of a sprite or a shot. It also fills in `setting`, which `place` reads.
fn pose_of_item(place: u32) -> Pose {
    let run = run_at(place);
    let first = row_at(run.z);
    let second = row_at(run.z + 1u);
    setting = Setting(first.x, first.y, vec2<i32>(first.zw), second.xy, second.zw, has(run.w, 1u), run.w);
    if SHOTS {
        let has_extra = PARTICLES & has(run.w, 2u);
        let shot = run.y + pick(has_extra, 4u, 3u) * place;
        let a = vec4<i32>(row_at(shot));
        let b = row_at(shot + 1u);
        let c = row_at(shot + 2u);
        var extra = Extra(0u, UNSCALED, 0u, 0u);
        if has_extra {
            let d = row_at(shot + 3u);
            extra = Extra(d.x, d.y, d.z, d.w);
        }
        return fly(Flight(a.xy, a.zw, vec2<i32>(b.xy), b.z, b.w, c.x, c.y, i32(c.z), c.w, extra));
    }
    let row = row_at(run.y + place);
    return pose_of(Instance(row.x, row.y, row.z, row.w));
}
