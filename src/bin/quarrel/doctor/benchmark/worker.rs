//! Runs the timing in a child process, so that a driver that crashes or hangs costs only its rows.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use quarrel::{Error, Result};

use super::timing::{MARKER, Reply, Request};

pub struct Worker {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
}

impl Worker {
    /// `command` must start a program that calls [`serve`](super::timing::serve).
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, output) = pipes.ok_or_else(|| Error::device("the child has no pipes"))?;
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(io::Result::ok) {
                if let Some((_, reply)) = String::from_utf8_lossy(&line).split_once(MARKER) {
                    _ = sender.send(reply.to_owned());
                }
            }
        });
        Ok(Self { child, requests, replies })
    }

    /// The error says how the child crashed or hung. It is of no more use then.
    pub fn ask(&mut self, request: &Request, patience: Duration) -> Result<Reply> {
        let line = serde_json::to_string(request).map_err(Error::invalid)?;
        // If the child has died, its closed output says so below.
        _ = writeln!(self.requests, "{line}");
        let wait = patience + request.duration;
        match self.replies.recv_timeout(wait) {
            Ok(reply) => serde_json::from_str(&reply).map_err(Error::device),
            Err(RecvTimeoutError::Timeout) => {
                Err(Error::device(format!("no answer in {} s", wait.as_secs())))
            }
            Err(RecvTimeoutError::Disconnected) => {
                Err(Error::device(format!("the process ended with {}", self.child.wait()?)))
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
