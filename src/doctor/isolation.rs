//! Asks a device in a child process, so that a driver that crashes or hangs takes only that with it.
//!
//! A request is one line: a question's number and a spelling. So is a reply, after a marker that
//! sets it apart from anything that the driver prints.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::check::{Answer, Outcome, Pictures, Question};
use super::constructs::OPERATIONS;
use super::examination::{stages, whole};
use super::search::{Clinic, Examiner};
use super::trial::Bench;
use crate::doctor::{Report, Shader};
use crate::gpu::pipelines::{Pipelines, computes};
use crate::gpu::spelling::AXES;
use crate::renderer::adapters;
use crate::{Color, Doctor, Error, Image, Result, Spelling};

const MARKER: &str = "quarrel-doctor ";

/// Every question of an examination, in an order that both processes know.
fn questions() -> impl Iterator<Item = Question> {
    let real = Shader::ALL.into_iter().flat_map(|shader| [vec![whole(shader)], stages(shader)]);
    real.flatten()
        .chain([Question::HardwareAlpha])
        .chain((0..AXES.len()).map(Question::Axis))
        .chain((0..OPERATIONS.len()).map(Question::Operation))
}

impl Doctor {
    /// Examines an adapter in child processes, so that after a crash or a hang the other checks
    /// still run. `command` must start a program that calls [`serve`](Self::serve) with that adapter.
    pub fn examine_apart(self, adapter: &wgpu::Adapter, command: Command) -> Result<Report> {
        let mut ward = Ward { command, patience: self.patience, patient: None };
        ward.patient = Some(Patient::start(&mut ward.command)?);
        let clinic = Clinic::new(ward, adapter.get_info());
        Ok(pollster::block_on(self.run(clinic, computes(&adapter.limits()))))
    }

    /// Answers [`examine_apart`](Self::examine_apart) on the standard streams, until the input ends.
    pub fn serve(adapter: &wgpu::Adapter) -> Result {
        // The parent keeps the time.
        let for_ever = Duration::from_secs(u32::MAX.into());
        let mut bench = pollster::block_on(adapters::open(adapter))
            .map(|(device, queue, _)| Bench::new(&Pipelines::new(&device, &queue), for_ever));
        for request in io::stdin().lines() {
            let request = request?;
            let asked = request.split_once(' ').and_then(|(number, spelling)| {
                Some((questions().nth(number.parse().ok()?)?, spelling.parse().ok()?))
            });
            let (question, spelling) = asked
                .ok_or_else(|| Error::invalid(format!("{request:?} is not a doctor's request")))?;
            let answer = match &mut bench {
                Ok(bench) => pollster::block_on(bench.ask(question, spelling)),
                Err(error) => Err(Outcome::refused(error)),
            };
            writeln!(io::stdout(), "{MARKER}{}", encode(&answer))?;
        }
        Ok(())
    }
}

fn encode(answer: &Answer) -> String {
    match answer {
        Ok(Pictures { got, want }) => {
            let mut reply = format!("drew {:x} {:x}", got.size().x, got.size().y);
            for pixel in got.pixels().iter().chain(want.pixels()) {
                let _ = write!(reply, " {:x}", pixel.word());
            }
            reply
        }
        Err(Outcome::Refused(message)) => format!("refused {message}"),
        Err(Outcome::Crashed(message)) => format!("crashed {message}"),
        Err(other) => format!("crashed {other}"),
    }
}

fn decode(reply: &str) -> Option<Answer> {
    Some(match reply.split_once(' ')? {
        ("drew", words) => {
            let words = words.split(' ').map(|word| u32::from_str_radix(word, 16).ok());
            let words = words.collect::<Option<Vec<_>>>()?;
            let (&size, pixels) = words.split_first_chunk::<2>()?;
            let (got, want) = pixels.split_at(pixels.len() / 2);
            let image = |words: &[u32]| {
                Image::new(size, words.iter().copied().map(Color::from_word).collect()).ok()
            };
            Ok(Pictures { got: image(got)?, want: image(want)? })
        }
        ("refused", message) => Err(Outcome::Refused(message.into())),
        (_, message) => Err(Outcome::Crashed(message.into())),
    })
}

/// Keeps one child going, and starts another when it is lost.
struct Ward {
    command: Command,
    patience: Duration,
    patient: Option<Patient>,
}

impl Examiner for Ward {
    async fn ask(&mut self, question: Question, spelling: Spelling) -> Answer {
        let patient = self.patient.take().map_or_else(|| Patient::start(&mut self.command), Ok);
        let mut patient = patient.map_err(|error| Outcome::Crashed(error.to_string()))?;
        let number = questions().position(|known| known == question).ok_or(Outcome::Skipped)?;
        // If the child has died, its closed output says so below.
        let _ = patient.requests.write_all(format!("{number} {spelling}\n").as_bytes());
        let answer = match patient.replies.recv_timeout(self.patience) {
            Ok(reply) => {
                decode(&reply).unwrap_or(Err(Outcome::Crashed("its reply was garbled".into())))
            }
            Err(RecvTimeoutError::Timeout) => Err(Outcome::Hung),
            Err(RecvTimeoutError::Disconnected) => Err(Outcome::Crashed(patient.last_words())),
        };
        if !matches!(answer, Err(Outcome::Hung | Outcome::Crashed(_))) {
            self.patient = Some(patient);
        }
        answer
    }
}

struct Patient {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
    errors: File,
}

impl Patient {
    fn start(command: &mut Command) -> Result<Self> {
        let errors = tempfile::tempfile()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let mut child = command
            .spawn()
            .map_err(|error| Error::from(error).in_file(command.get_program().as_ref()))?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, output) = pipes.ok_or_else(|| Error::device("the child has no pipes"))?;
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(io::Result::ok) {
                if let Some((_, reply)) = String::from_utf8_lossy(&line).split_once(MARKER) {
                    let _ = sender.send(reply.to_owned());
                }
            }
        });
        Ok(Self { child, requests, replies, errors })
    }

    /// How the process ended, and the end of what it wrote as errors.
    fn last_words(&mut self) -> String {
        let status =
            self.child.wait().map_or_else(|error| error.to_string(), |end| end.to_string());
        let _ = self.errors.rewind();
        let lines: Vec<_> =
            BufReader::new(&self.errors).lines().map_while(io::Result::ok).collect();
        match lines[lines.len().saturating_sub(3)..].join(" ").trim() {
            "" => status,
            words => format!("{status}, after writing {words:?}"),
        }
    }
}

impl Drop for Patient {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
