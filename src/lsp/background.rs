//! The one thread for work that reads every transcript. On the common pool, it would hold up a keystroke.

use std::sync::mpsc::{self, Sender};

use anyhow::Result;

use super::ServerEvent;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Clone)]
pub struct Background {
    jobs: Sender<Job>,
    events: Sender<ServerEvent>,
}

impl Background {
    pub fn start(events: Sender<ServerEvent>) -> Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let own_pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        let background = Self { jobs, events: events.clone() };
        std::thread::spawn(move || {
            for job in queue {
                own_pool.install(job);
                let _ = events.send(ServerEvent::News);
            }
        });
        Ok(background)
    }

    /// Runs `job` after the earlier ones, and then wakes the server.
    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        let _ = self.jobs.send(Box::new(job));
    }

    pub fn wake_server(&self) {
        let _ = self.events.send(ServerEvent::News);
    }
}
