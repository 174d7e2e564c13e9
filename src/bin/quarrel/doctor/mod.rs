//! `quarrel doctor`

mod sheet;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use quarrel::doctor::{Finding, Outcome, Report};
use quarrel::{Doctor, Error, Result};
use serde_json::{Value, json};

use crate::say;

#[derive(clap::Args)]
pub struct Options {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Write a labelled grid of every variant's picture, with its wrong pixels marked
    #[arg(long, value_name = "OUT.png")]
    sheet: Option<PathBuf>,
    /// How long one check may take before it counts as hung
    #[arg(long, default_value_t = Doctor::PATIENCE.as_secs(), value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    patience: u64,
    /// Be the child process that runs checks on the adapter of this index
    #[arg(long, hide = true)]
    serve: Option<usize>,
}

/// Says whether every adapter has an exact GPU path.
pub fn run(options: &Options) -> Result<bool> {
    options.sheet.iter().try_for_each(|path| crate::check_image_output(path, &[]))?;
    let adapters = quarrel::adapters();
    if let Some(index) = options.serve {
        let missing = || Error::Device(format!("there is no adapter {index}"));
        return Doctor::serve(adapters.get(index).ok_or_else(missing)?).map(|()| true);
    }

    let doctor = Doctor::new().patience(Duration::from_secs(options.patience));
    let mut reports = Vec::new();
    for (index, adapter) in adapters.iter().enumerate() {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["doctor", "--serve", &index.to_string()]);
        let report = doctor.examine_apart(adapter, command)?;
        if !options.json {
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
        say(NO_ADAPTER)?;
    }
    if let Some(path) = &options.sheet {
        sheet::draw(&reports)?.save(path)?;
    }
    Ok(reports.iter().all(Report::exact))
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
