//! `quarrel doctor --benchmark`, with no time to spend, so that it draws only the smallest scenes.

use std::process::{Command, Output};

use quarrel::wgpu::{Adapter, Features};

use crate::support::{Outcome, Suite};

pub fn add(suite: &mut Suite) {
    suite.on_each_adapter("the benchmark checks and times every path", every_path);
    suite.anywhere("the benchmark times the CPU with no adapter", no_adapter);
    suite.anywhere("the benchmark refuses options that make no sense", bad_options);
}

/// Runs in an empty folder, as an installed program does.
fn doctor(adapter: Option<&Adapter>, arguments: &str) -> std::io::Result<Output> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quarrel"));
    match adapter.map(Adapter::get_info) {
        Some(it) => {
            command.env("WGPU_ADAPTER_NAME", it.name).env("WGPU_BACKEND", it.backend.to_str())
        }
        None => command.env("WGPU_ADAPTER_NAME", "there is no such adapter"),
    };
    let folder = tempfile::tempdir()?;
    command.arg("doctor").args(arguments.split(' ')).current_dir(&folder).output()
}

fn report(adapter: Option<&Adapter>) -> std::io::Result<String> {
    let output = doctor(adapter, "--benchmark --duration 0")?;
    let report = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    Ok(report)
}

/// Of a table's row, after an empty one.
fn cells(line: &str) -> Vec<&str> {
    line.split('|').map(str::trim).collect()
}

/// Asserts that `path` drew that many scenes exactly, timed each, and skipped the larger ones.
fn assert_drew(report: &str, path: &str, scenes: usize) {
    let rows = report.lines().map(cells);
    let (drawn, others): (Vec<_>, Vec<_>) =
        rows.filter(|cells| cells.get(2) == Some(&path)).partition(|cells| cells[3] == "exact");
    assert_eq!(drawn.len(), scenes, "{path} in {report}");
    assert!(drawn.iter().all(|cells| cells[4].parse::<f64>().is_ok()), "{report}");
    assert!(others.iter().all(|cells| cells[3] == "skipped: too slow"), "{report}");
    assert!(others.iter().any(|cells| cells[1].starts_with("1,000,000 opaque")), "{report}");
}

fn every_path(adapter: &Adapter) -> Outcome {
    let (report, info) = (report(Some(adapter))?, adapter.get_info());
    assert!(report.contains(&format!("\n### {} ({})\n", info.name, info.backend)), "{report}");
    assert!(report.contains("The doctor: every check passed"), "{report}");
    assert_drew(&report, "quads", 2);
    assert_drew(&report, "fragment tiles", 5);
    if adapter.limits().max_compute_invocations_per_workgroup > 0 {
        assert_drew(&report, "tiles", 5);
        let row = report.lines().find(|line| line.contains("| tiles |")).unwrap_or_default();
        let has_gpu_time = cells(row)[6].parse::<f64>().is_ok();
        assert_eq!(has_gpu_time, adapter.features().contains(Features::TIMESTAMP_QUERY), "{row}");
    }
    Ok(())
}

fn no_adapter() -> Outcome {
    let report = report(None)?;
    assert_drew(&report, "cpu", 5);
    assert!(report.contains("There is no GPU adapter"), "{report}");
    Ok(())
}

fn bad_options() -> Outcome {
    for (arguments, named) in [
        ("--benchmark --json", "--json"),
        ("--duration 5", "--benchmark"),
        ("--benchmark --duration soon", "soon"),
    ] {
        let output = doctor(None, arguments)?;
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8(output.stderr)?.contains(named));
    }
    Ok(())
}
