//! Work that goes on beside the conversation, until it ends, is stopped, or the session closes.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use agent_protocol::{Level, Part, text::headline};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Session, lock};
use crate::{clip::clip, turn::until};

const STOPPED: &str = "It was stopped.";

/// What a job prints while it runs.
pub trait JobOutput: Send + Sync {
    /// What has come since the last call.
    fn take(&self) -> String;
}

/// For a job that prints nothing.
impl JobOutput for () {
    fn take(&self) -> String {
        String::new()
    }
}

#[derive(Clone, Debug)]
pub struct JobEnding {
    /// A sentence on how it ended, or its answer.
    pub result: Result<String, String>,
    pub took: Duration,
    pub was_stopped: bool,
}

pub struct BackgroundJob {
    pub id: u32,
    /// One line.
    pub title: String,
    pub output: Arc<dyn JobOutput>,
    started: Instant,
    /// It has receivers only while someone waits, who then needs no report.
    ending: watch::Sender<Option<JobEnding>>,
    stop: CancellationToken,
}

/// Dropping a job's guard stops it.
pub(super) type Background = Mutex<Vec<(Arc<BackgroundJob>, DropGuard)>>;

impl BackgroundJob {
    /// `None` while it runs.
    pub fn ending(&self) -> Option<JobEnding> {
        self.ending.borrow().clone()
    }

    /// Such as `running for 12 s`.
    pub fn state(&self) -> String {
        let (state, time) = match self.ending() {
            None => ("running for", self.started.elapsed()),
            Some(ending) if ending.was_stopped => ("stopped after", ending.took),
            Some(ending) if ending.result.is_ok() => ("done in", ending.took),
            Some(ending) => ("failed after", ending.took),
        };
        format!("{state} {} s", time.as_secs())
    }

    pub async fn wait(&self) {
        _ = self.ending.subscribe().wait_for(Option::is_some).await;
    }

    pub async fn stop(&self) {
        self.stop.cancel();
        self.wait().await;
    }

    fn end(&self, result: Option<Result<String, String>>) {
        self.ending.send_replace(Some(JobEnding {
            was_stopped: result.is_none(),
            result: result.unwrap_or_else(|| Ok(STOPPED.to_owned())),
            took: self.started.elapsed(),
        }));
    }
}

impl Session {
    /// Returns the job's id. Stopping it drops `work`.
    pub fn start_job(
        self: &Arc<Self>,
        title: String,
        output: Arc<dyn JobOutput>,
        work: impl Future<Output = Result<String, String>> + Send + 'static,
    ) -> u32 {
        let mut jobs = lock(&self.background);
        let id = jobs.last().map_or(1, |(last, _)| last.id + 1);
        let job = Arc::new(BackgroundJob {
            id,
            title: headline(&title),
            output,
            started: Instant::now(),
            ending: watch::Sender::new(None),
            stop: CancellationToken::new(),
        });
        jobs.push((job.clone(), job.stop.clone().drop_guard()));
        let session = Arc::downgrade(self);
        tokio::spawn(async move {
            let result = until(&job.stop, work).await;
            let is_news = result.is_some() && job.ending.receiver_count() == 0;
            job.end(result);
            if is_news && let Some(session) = session.upgrade() {
                session.report_job(&job);
                let notice = format!("Job {id} is over, {}: {}", job.state(), job.title);
                session.notify(Level::Info, notice);
            }
        });
        id
    }

    /// Those that have ended too, the oldest first.
    pub fn background_jobs(&self) -> Vec<Arc<BackgroundJob>> {
        let jobs = lock(&self.background);
        jobs.iter().map(|(job, _)| job.clone()).collect()
    }

    /// An error is a sentence that names the ids that there are.
    pub fn background_job(&self, id: u32) -> Result<Arc<BackgroundJob>, String> {
        let jobs = self.background_jobs();
        let found = jobs.iter().find(|job| job.id == id).cloned();
        found.ok_or_else(|| match jobs.len() {
            0 => format!("There is no job {id}: none was started since the session was opened."),
            last => format!("There is no job {id}. The last one is {last}."),
        })
    }

    /// Tells the model, with its next request, that a job has ended. The output waits for a call
    /// to `job`, so that it passes the gate.
    pub fn report_job(&self, job: &BackgroundJob) {
        let Some(JobEnding { result, .. }) = job.ending() else {
            return;
        };
        let (id, title, Ok(ending) | Err(ending)) = (job.id, &job.title, result);
        let mut report = vec![Part::text(format!(
            "Job {id} ({title}) has ended. `job` reads any output that you have not seen.\n{ending}"
        ))];
        let setup = self.setup();
        clip(&mut report, setup.max_result_bytes(), &*setup.spill);
        self.keep_for_next_request(vec![Part::Context {
            source: format!("job {id}"),
            text: Part::join(&report),
        }]);
    }

    pub(crate) async fn stop_background_jobs(&self) {
        for job in self.background_jobs() {
            if job.ending().is_none() {
                job.stop().await;
                let notice = format!("Job {} ended with its session: {}", job.id, job.title);
                self.notify(Level::Info, notice);
            }
        }
    }
}
