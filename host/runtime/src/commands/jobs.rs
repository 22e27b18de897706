//! `/jobs`.

use super::Run;
use crate::Error;

impl Run<'_> {
    pub(super) async fn jobs(&self, arguments: &str) -> Result<String, Error> {
        let usage = || Error::Usage("write `/jobs`, or `/jobs stop ID`".to_owned());
        let id = match Vec::from_iter(arguments.split_whitespace())[..] {
            [] => return Ok(agent_tools::list_jobs(self.session)),
            [verb, id] if verb.eq_ignore_ascii_case("stop") => id.parse().map_err(|_| usage())?,
            _ => return Err(usage()),
        };
        let job = self.session.background_job(id).map_err(Error::Usage)?;
        if job.ending().is_some() {
            return Ok(format!("Job {id} has already ended."));
        }
        job.stop().await;
        self.session.report_job(&job);
        Ok(format!("Stopped job {id}: {}", job.title))
    }

    pub(super) fn job_orders(&self) -> Vec<String> {
        let jobs = self.session.background_jobs().into_iter();
        let running = jobs.filter(|job| job.ending().is_none());
        running.map(|job| format!("stop {}", job.id)).collect()
    }
}
