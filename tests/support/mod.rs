//! Tests that run once on each adapter.

use libtest_mimic::{Arguments, Failed, Trial};
use quarrel::wgpu::Adapter;

pub type Outcome = Result<(), Failed>;

/// Repeats `done` until it holds, so that nothing depends on the machine's speed.
#[allow(dead_code, reason = "not every suite has work on other threads")]
#[track_caller]
pub fn eventually(mut done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !done() {
        assert!(start.elapsed().as_secs() < 300, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

pub struct Suite {
    adapters: Vec<Adapter>,
    trials: Vec<Trial>,
}

impl Suite {
    pub fn new() -> Self {
        Self { adapters: quarrel::adapters(), trials: Vec::new() }
    }

    #[allow(dead_code, reason = "not every suite has tests that need no GPU")]
    pub fn anywhere(&mut self, name: &str, test: impl FnOnce() -> Outcome + Send + 'static) {
        self.trials.push(Trial::test(name, test));
    }

    /// With no adapter the test shows as ignored, and in CI it fails.
    pub fn on_each_adapter(
        &mut self,
        name: &str,
        test: impl Fn(&Adapter) -> Outcome + Clone + Send + 'static,
    ) {
        if self.adapters.is_empty() {
            let trial = Trial::test(name, || Err("there is no GPU adapter".into()))
                .with_kind("no GPU adapter");
            self.trials.push(trial.with_ignored_flag(std::env::var_os("CI").is_none()));
        }
        for adapter in self.adapters.clone() {
            let (info, test) = (adapter.get_info(), test.clone());
            self.trials.push(Trial::test(
                format!("{name} on {} {}", info.backend, info.name),
                move || test(&adapter),
            ));
        }
    }

    pub fn run(self) -> std::process::ExitCode {
        // All of an OpenGL adapter's devices share one context, and wgpu panics if it waits long for it.
        let mut arguments = Arguments::from_args();
        arguments.test_threads.get_or_insert(1);
        libtest_mimic::run(&arguments, self.trials).exit_code()
    }
}
