//! Drivers that crash, hang, or lose the device.

use std::process::{Command, ExitCode};
use std::time::Duration;

use quarrel::Doctor;
use quarrel::doctor::{Finding, Outcome, Report, Shader};
use quarrel::wgpu::{Adapter, Backend, PollType};

use crate::damage::FaultyDriver;
use crate::faults::small_device;
use crate::support::{self, Suite};

/// Makes this program the doctor's child, on the first adapter that the environment allows.
const CHILD: &str = "QUARREL_TEST_CHILD";

pub fn add(suite: &mut Suite) {
    suite.on_each_adapter("the rest run after a crash, a hang and a refusal", rest_still_run);
    suite.on_each_adapter("a lost device is asked nothing more", lost_device);
    // OpenGL may do its work inside the submission, where no wait can time out.
    for adapter in
        quarrel::adapters().into_iter().filter(|one| one.get_info().backend != Backend::Gl)
    {
        let name = format!("a hung device is asked nothing more on {}", adapter.get_info().name);
        suite.anywhere(&name, move || hung_device(&adapter));
    }
}

/// Plays a driver that cannot cope with three variants of the real shaders.
pub fn serve_if_child() -> Option<ExitCode> {
    std::env::var_os(CHILD)?;
    let _driver = FaultyDriver::compiling(|source| {
        let uses = |construct| source.contains("ENCODES") && source.contains(construct);
        println!("a driver that chatters");
        if uses("select(") {
            eprintln!("the compiler gives up");
            std::process::abort();
        }
        while uses("unpack4x8unorm(") {
            std::thread::park();
        }
        naga::front::wgsl::parse_str(if uses("corners[") { "" } else { source }).unwrap()
    });
    Doctor::serve(&quarrel::adapters()[0]).unwrap();
    Some(ExitCode::SUCCESS)
}

fn failures(report: &Report) -> Vec<String> {
    let describe = |finding: &Finding| format!("{} {}", finding.name(), finding.outcome().name());
    report.failed().map(describe).collect()
}

fn rest_still_run(adapter: &Adapter) -> support::Outcome {
    let (info, mut command) = (adapter.get_info(), Command::new(std::env::current_exe()?));
    command.env(CHILD, "1").env("WGPU_BACKEND", info.backend.to_str());
    command.env("WGPU_ADAPTER_NAME", info.name);
    let doctor = Doctor::new().only(Shader::Present).patience(Duration::from_secs(10));
    let report = doctor.examine_apart(adapter, command)?;
    let expected = [
        "present: choice=select crashed",
        "present: unpacking=builtin hung",
        "present: corners=table refused",
    ];
    assert_eq!(failures(&report), expected, "{report}");
    assert!(report.findings().iter().all(|finding| *finding.outcome() != Outcome::Skipped));
    assert_eq!(report.findings().last().map(Finding::outcome), Some(&Outcome::Exact));
    let table = report.to_string();
    for words in ["CRASHED", "HUNG", "REFUSED", "the compiler gives up", "the ternary operator"] {
        assert!(table.contains(words), "{words} is not in\n{table}");
    }
    Ok(())
}

fn skipped_after_the_first(report: &Report) {
    let rest = &report.findings()[1..];
    assert!(rest.len() > 100 && rest.iter().all(|finding| *finding.outcome() == Outcome::Skipped));
    assert!(!report.exact());
}

fn lost_device(adapter: &Adapter) -> support::Outcome {
    let (device, queue) = small_device(adapter);
    device.destroy();
    let report = pollster::block_on(Doctor::new().examine(&device, &queue));
    assert!(matches!(report.findings()[0].outcome(), Outcome::Crashed(_)), "{report}");
    skipped_after_the_first(&report);
    Ok(())
}

fn hung_device(adapter: &Adapter) -> support::Outcome {
    // Slow enough to outlast no patience at all, and no slower: this device does come back.
    let _driver = FaultyDriver::compiling(|source| {
        let slow = "var x = a; for (var i = 0u; i < 60000u; i++) { x = x * x + b; } return x;";
        naga::front::wgsl::parse_str(&source.replace("return a;", slow)).unwrap()
    });
    let (device, queue) = small_device(adapter);
    let report =
        pollster::block_on(Doctor::new().patience(Duration::ZERO).examine(&device, &queue));
    device.poll(PollType::wait_indefinitely())?;
    assert_eq!(report.findings()[0].outcome(), &Outcome::Hung);
    skipped_after_the_first(&report);
    Ok(())
}
