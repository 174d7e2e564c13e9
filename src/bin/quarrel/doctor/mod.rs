//! `quarrel doctor`

mod benchmark;
mod sheet;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use quarrel::doctor::{Finding, Outcome, Report};
use quarrel::{Doctor, Error, Result};
use serde_json::{Value, json};

use crate::{say, warn};
use benchmark::{Benchmark, Row, markdown};

#[derive(clap::Args)]
pub struct Options {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also check and time whole frames on every path, and print it all as Markdown
    #[arg(long, conflicts_with = "json")]
    benchmark: bool,
    /// How long the benchmark times each scene. It skips the large ones whose frame would take longer
    #[arg(long, default_value_t = 1000, requires = "benchmark", value_name = "MILLISECONDS", value_parser = clap::value_parser!(u64).range(0..=600_000))]
    duration: u64,
    /// Write a labelled grid of every variant's picture, with its wrong pixels marked
    #[arg(long, value_name = "OUT.png")]
    sheet: Option<PathBuf>,
    /// How long one check may take before it counts as hung
    #[arg(long, default_value_t = Doctor::PATIENCE.as_secs(), value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    patience: u64,
    /// Be the child process that runs checks on the adapter of this index
    #[arg(long, hide = true)]
    serve: Option<usize>,
    /// Be the child process that times frames, and saves their pictures in this file
    #[arg(long, hide = true)]
    serve_benchmark: Option<PathBuf>,
}

/// Says whether every adapter has an exact GPU path, and the benchmark, if it ran, saw no fault.
pub fn run(options: &Options) -> Result<bool> {
    options.sheet.iter().try_for_each(|path| crate::check_image_output(path, &[]))?;
    if let Some(picture) = &options.serve_benchmark {
        return benchmark::serve(picture).map(|()| true);
    }
    let adapters = quarrel::adapters();
    if let Some(index) = options.serve {
        let missing = || Error::Device(format!("there is no adapter {index}"));
        return Doctor::serve(adapters.get(index).ok_or_else(missing)?).map(|()| true);
    }

    let patience = Duration::from_secs(options.patience);
    let (mut benchmark, mut reports, mut rows) = (None, Vec::new(), Vec::new());
    if options.benchmark {
        warn("This takes a few minutes for each adapter. Leave the machine idle meanwhile.");
        say(markdown::heading())?;
        let duration = Duration::from_millis(options.duration);
        let started = Benchmark::new(child(&["--serve-benchmark"])?, duration, patience)?;
        rows = benchmark.insert(started).on_the_cpu()?;
        say(markdown::cpu(&rows))?;
    }
    for (index, adapter) in adapters.iter().enumerate() {
        let command = child(&["--serve", &index.to_string()])?;
        let report = Doctor::new().patience(patience).examine_apart(adapter, command)?;
        if let Some(benchmark) = &mut benchmark {
            let timed = benchmark.on_adapter(index, &report)?;
            say(markdown::adapter(&report, &timed))?;
            rows.extend(timed);
        } else if !options.json {
            say(format_args!("{}{report}", if index == 0 { "" } else { "\n" }))?;
        }
        reports.push(report);
    }
    if options.json {
        say(format_args!(
            "{:#}",
            json!({ "adapters": Value::from_iter(reports.iter().map(to_json)) })
        ))?;
    } else if reports.is_empty() {
        say(format_args!("{}{NO_ADAPTER}", if options.benchmark { "\n" } else { "" }))?;
    }
    if let Some(path) = &options.sheet {
        sheet::draw(&reports)?.save(path)?;
    }
    Ok(reports.iter().all(Report::exact) && !rows.iter().any(Row::is_fault))
}

/// This program again, as `quarrel doctor` with these arguments.
fn child(arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("doctor").args(arguments);
    Ok(command)
}

const NO_ADAPTER: &str = "There is no GPU adapter, so Quarrel draws on the CPU.";

fn to_json(report: &Report) -> Value {
    let adapter = report.adapter();
    let diagnoses = report.diagnoses().into_iter().map(|diagnosis| {
        json!({
            "construct": diagnosis.construct,
            "check": check(&diagnosis.finding),
            "wgsl": diagnosis.wgsl,
        })
    });
    let cures = report
        .cures()
        .map(|(shader, cure)| (shader.name(), cure.ok().map(|cure| cure.to_string())));
    json!({
        "name": adapter.name,
        "backend": adapter.backend.to_str(),
        "driver": format!("{} {}", adapter.driver, adapter.driver_info).trim(),
        "failed": Value::from_iter(report.failed().map(Finding::name)),
        "exact": report.exact(),
        "hardware_alpha": report.hardware_alpha().map(Outcome::name),
        "cures": Value::from_iter(cures),
        "diagnoses": Value::from_iter(diagnoses),
        "checks": Value::from_iter(report.findings().iter().map(check)),
    })
}

fn check(finding: &Finding) -> Value {
    let mut check = json!({ "name": finding.name(), "outcome": finding.outcome().name() });
    match finding.outcome() {
        Outcome::Wrong(difference) => {
            check["wrong_pixels"] = difference.count.into();
            check["first"] = json!(difference.first.to_array());
            check["got"] = difference.got.map(|color| color.to_string()).into();
            check["want"] = difference.want.map(|color| color.to_string()).into();
        }
        Outcome::Refused(message) | Outcome::Crashed(message) => {
            check["message"] = message.as_str().into();
        }
        _ => {}
    }
    check
}
