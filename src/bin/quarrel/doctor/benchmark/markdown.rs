//! The parts of the report, ready to be pasted into an issue.

use std::env::consts::{ARCH, OS};
use std::fmt::Write;
use std::time::Duration;

use quarrel::doctor::Report;

use super::{Outcome, Row};

pub fn heading() -> String {
    let build = if cfg!(debug_assertions) { "debug" } else { "release" };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut text = format!(
        "## Quarrel {}, {build} build, {OS} {ARCH}, {threads} threads\n\n\
         Each picture is held against the reference renderer's. Times are in milliseconds. A frame \
         is recorded, drawn and waited for, and GPU is the device's own time, if it measures that.",
        env!("CARGO_PKG_VERSION")
    );
    if cfg!(debug_assertions) {
        text += "\n\n**A debug build is slow.** For times that count, build with `--release`.";
    }
    text
}

pub fn cpu(rows: &[Row]) -> String {
    format!("\n### CPU\n\n{}", table(rows))
}

pub fn adapter(report: &Report, rows: &[Row]) -> String {
    let adapter = report.adapter();
    let verdict = match (report.exact(), report.failed().count()) {
        (true, 0) => "every check passed".to_owned(),
        (true, failed) => format!("{failed} checks failed, but some path is exact"),
        (false, _) => "NO EXACT GPU PATH".to_owned(),
    };
    // Four backticks, because the doctor's text may hold a block of WGSL between three.
    format!(
        "\n### {} ({})\n\n{}\n\n<details><summary>The doctor: {verdict}</summary>\n\n\
         ````text\n{report}\n````\n\n</details>",
        adapter.name,
        adapter.backend,
        table(rows),
    )
}

fn table(rows: &[Row]) -> String {
    let mut table =
        "| Scene | Path | Picture | Median | Slowest | GPU | Frames | Dispatches |\n".to_owned();
    table += "|---|---|---|--:|--:|--:|--:|--:|";
    for Row { workload, path, outcome } in rows {
        let picture = match outcome {
            Outcome::Drawn(_, None) => "exact".to_owned(),
            Outcome::Drawn(_, Some(difference)) => format!("**WRONG**: {difference}"),
            Outcome::Refused(why) => format!("refused: {}", in_a_cell(why)),
            Outcome::Failed(why) => format!("**FAILED**: {}", in_a_cell(why)),
            Outcome::Skipped(why) => format!("skipped: {why}"),
        };
        let figures = match outcome {
            Outcome::Drawn(times, _) => [
                milliseconds(times.median),
                milliseconds(times.slowest),
                times.on_gpu.map(milliseconds).unwrap_or_default(),
                times.frames.to_string(),
                times.dispatches.to_string(),
            ],
            _ => Default::default(),
        };
        _ = write!(
            table,
            "\n| {workload} | {} | {picture} | {} |",
            path.name(),
            figures.join(" | ")
        );
    }
    table
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2}", time.as_secs_f64() * 1000.0)
}

fn in_a_cell(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}
