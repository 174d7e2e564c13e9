//! Android's lifecycle.
//!
//! winit keeps the activity's end to itself, and Android then waits in vain for the game to return.
//! An activity always loses its surface first, so from then on we listen in winit's place.

use std::fmt::Display;

use winit::event_loop::EventLoop;
use winit::platform::android::EventLoopExtAndroid;
use winit::platform::android::activity::{AndroidApp, MainEvent, PollEvent};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};

use super::Game;
use super::app::App;
use crate::Error;

/// What ends a time without a surface.
enum Turn {
    /// The activity is on its way back, and winit has to hear the rest.
    Started,
    /// It never left, and has a new surface.
    Resurfaced,
    Destroyed,
}

pub(super) fn run<E: From<Error> + Display>(
    mut events: EventLoop<()>,
    app: &mut App<impl Game<E>, E>,
) {
    let (activity, mut is_returning) = (events.android_app().clone(), false);
    while let PumpStatus::Continue = events.pump_app_events(None, app) {
        is_returning &= app.suspended;
        if app.suspended && !is_returning {
            match wait(&activity) {
                Turn::Started => is_returning = true,
                Turn::Resurfaced => app.wake(),
                Turn::Destroyed => return app.finish(),
            }
        }
    }
}

fn wait(activity: &AndroidApp) -> Turn {
    loop {
        let mut turn = None;
        activity.poll_events(None, |event| match event {
            PollEvent::Main(MainEvent::Start) => turn = Some(Turn::Started),
            PollEvent::Main(MainEvent::InitWindow { .. }) => turn = Some(Turn::Resurfaced),
            PollEvent::Main(MainEvent::Destroy) => turn = Some(Turn::Destroyed),
            _ => {}
        });
        if let Some(turn) = turn {
            return turn;
        }
    }
}
