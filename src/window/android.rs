//! Android's lifecycle.
//!
//! winit keeps the activity's end to itself, and Android then waits in vain for the game to return.
//! An activity always loses its surface first, so while it has none we listen in winit's place.

use std::fmt::Display;
use std::time::Duration;

use winit::event_loop::EventLoop;
use winit::platform::android::EventLoopExtAndroid;
use winit::platform::android::activity::{AndroidApp, MainEvent, PollEvent};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};

use super::Game;
use super::app::App;
use crate::Error;

pub(super) fn run<E: From<Error> + Display>(
    mut events: EventLoop<()>,
    app: &mut App<impl Game<E>, E>,
) {
    let activity = events.android_app().clone();
    while gets_a_surface(&activity) {
        app.wake();
        let mut patience = Some(Duration::ZERO);
        while !app.suspended {
            if let PumpStatus::Exit(_) = events.pump_app_events(patience.take(), app) {
                return;
            }
        }
    }
    app.finish();
}

/// Waits until the activity has a surface, or is destroyed.
fn gets_a_surface(activity: &AndroidApp) -> bool {
    let mut answer = None;
    while answer.is_none() {
        activity.poll_events(None, |event| match event {
            PollEvent::Main(MainEvent::InitWindow { .. }) => answer = Some(true),
            PollEvent::Main(MainEvent::Destroy) => answer = Some(false),
            _ => {}
        });
    }
    answer == Some(true)
}
