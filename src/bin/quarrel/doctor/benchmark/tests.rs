//! Shell scripts play the child process, so that it can be slow, wrong, dead or hung.

use quarrel::Color;

use super::timing::{MARKER, Reply};
use super::*;

const SECOND: Duration = Duration::from_secs(1);

/// The rows and the table of a child that runs `script`, and whose every picture is one black pixel.
fn play(script: &str, duration: Duration, patience: Duration) -> Result<(Vec<Row>, String)> {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    let mut benchmark = Benchmark::new(command, duration, patience)?;
    let pixel = Image::from_fn([1, 1], |_| Color::BLACK)?;
    pixel.save(&benchmark.picture)?;
    // Only the first workload gets its real reference, so only that one is drawn wrongly.
    benchmark.references.extend((1..WORKLOADS.len()).map(|index| (index, pixel.clone())));
    let rows = benchmark.on_the_cpu()?;
    let table = markdown::cpu(&rows);
    Ok((rows, table))
}

fn always(reply: &Reply) -> Result<(Vec<Row>, String)> {
    let reply = serde_json::to_string(reply).unwrap();
    let script = format!("while read -r _; do printf 'noise\\n%s\\n' '{MARKER}{reply}'; done");
    play(&script, SECOND, 600 * SECOND)
}

#[test]
fn a_wrong_picture_is_a_fault_and_only_a_fast_path_draws_a_million() -> Result {
    for (milliseconds, skipped) in [(100, 0), (101, 4)] {
        let median = Duration::from_millis(milliseconds);
        let (rows, table) = always(&Ok(Times { median, ..Times::default() }))?;
        assert_eq!(table.matches("skipped: too slow").count(), skipped, "{table}");
        assert_eq!(table.contains("1,000,000 opaque shots, 1920x1080 | cpu | exact"), skipped == 0);
        assert!(table.contains("10,000 opaque sprites, 640x360 | cpu | **WRONG**"), "{table}");
        assert_eq!(rows.iter().filter(|row| row.is_fault()).count(), 1);
    }
    Ok(())
}

#[test]
fn a_refusal_is_no_fault_and_stays_in_its_cell() -> Result {
    let (rows, table) = always(&Err("a | b\n  is wrong".into()))?;
    assert!(table.contains("| cpu | refused: a \\| b is wrong |"), "{table}");
    assert!(!rows.iter().any(Row::is_fault));
    Ok(())
}

#[test]
fn a_crash_or_a_hang_ends_only_its_path() -> Result {
    for (script, patience, words) in [
        ("exit 3", 600 * SECOND, "exit status: 3"),
        ("exec sleep 600", Duration::ZERO, "no answer"),
    ] {
        let (rows, table) = play(script, Duration::ZERO, patience)?;
        assert!(rows[0].is_fault() && table.contains(words), "{table}");
        assert_eq!(table.matches("this path has failed").count(), WORKLOADS.len() - 1);
    }
    Ok(())
}
