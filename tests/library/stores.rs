//! Sessions in the caller's store, and in the user's.

use std::{
    collections::HashMap,
    io::{self, Cursor, Read},
    sync::{Arc, Mutex},
    time::SystemTime,
};

use agent_runtime::{Error, Journal, SessionChoice, SessionStore};
use tokio::{runtime::Handle, task::block_in_place};

use super::builder;
use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

#[derive(Default)]
struct Row {
    lines: String,
    title: Option<String>,
    is_open: bool,
    /// The method that fails.
    broken: &'static str,
}

#[derive(Clone, Default)]
struct Table(Arc<Mutex<HashMap<String, Row>>>);

impl Table {
    fn row<T>(&self, id: &str, with: impl FnOnce(&mut Row) -> T) -> Option<T> {
        // As the trait's documentation advises, for a client that is async.
        let query = async { self.0.lock().unwrap().get_mut(id).map(with) };
        block_in_place(|| Handle::current().block_on(query))
    }

    fn reach(&self, id: &str, method: &str) -> io::Result<()> {
        match self.row(id, |row| row.broken == method) {
            Some(true) => Err(io::Error::other("the database is down")),
            _ => Ok(()),
        }
    }
}

impl SessionStore for Table {
    fn list(&self) -> io::Result<Vec<(String, SystemTime)>> {
        let rows = self.0.lock().unwrap();
        let ids = rows.keys().cloned();
        Ok(ids.map(|id| (id, SystemTime::now())).collect())
    }

    fn read(&self, id: &str) -> io::Result<Option<Box<dyn Read>>> {
        self.reach(id, "read")?;
        Ok(self.row(id, |row| Box::new(Cursor::new(row.lines.clone())) as _))
    }

    fn title(&self, id: &str) -> io::Result<Option<String>> {
        self.reach(id, "title")?;
        Ok(self.row(id, |row| row.title.clone()).flatten())
    }

    fn open(&self, id: &str) -> io::Result<Box<dyn Journal>> {
        let mut rows = self.0.lock().unwrap();
        let row = rows.entry(id.to_owned()).or_default();
        if std::mem::replace(&mut row.is_open, true) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        Ok(Box::new(Lease(self.clone(), id.to_owned())))
    }

    fn delete(&self, id: &str) -> io::Result<()> {
        self.0.lock().unwrap().remove(id);
        Ok(())
    }
}

struct Lease(Table, String);

impl Journal for Lease {
    fn append(&mut self, line: &str) -> io::Result<()> {
        self.0.row(&self.1, |row| row.lines.extend([line, "\n"]));
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn set_title(&mut self, title: &str) -> io::Result<()> {
        self.0
            .row(&self.1, |row| row.title = Some(title.to_owned()));
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.row(&self.1, |row| row.is_open = false);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_agents_share_the_callers_store_and_take_turns_with_a_session() {
    let (project, table) = (Project::new(), Table::default());
    let server = Server::scripted(|_| Reply::text("Noted."));
    let builder = builder(&project, &server).store(Arc::new(table.clone()));
    let (one, other) = (builder.clone().build().unwrap(), builder.build().unwrap());

    let mut session = one.open(SessionChoice::New).await.unwrap();
    session.prompt("The word is plum.").outcome().await;
    let id = session.id().to_owned();
    let same = SessionChoice::Id(id.clone());
    assert!(matches!(
        other.open(same.clone()).await,
        Err(Error::Busy(_))
    ));
    assert!(matches!(other.delete(&id), Err(Error::Busy(_))));
    session.close().await;

    assert_eq!(other.sessions().unwrap()[0].title, "The word is plum.");
    let mut session = other.open(same).await.unwrap();
    session.prompt("What was it?").outcome().await;
    assert_contains!(server.last_request().text(), "plum");
    session.close().await;
    one.delete(&id).unwrap();
    assert!(table.0.lock().unwrap().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_store_that_fails_does_not_pass_for_an_empty_one() {
    let (project, table) = (Project::new(), Table::default());
    let server = Server::scripted(|_| Reply::text("Noted."));
    let agent = builder(&project, &server).store(Arc::new(table.clone()));
    let agent = agent.build().unwrap();
    let mut session = agent.open(SessionChoice::Id("a".into())).await.unwrap();
    session.prompt("Hello.").outcome().await;
    session.close().await;

    for method in ["read", "title"] {
        table.row("a", |row| row.broken = method);
        assert_contains!(agent.sessions().unwrap_err().to_string(), "is down");
        let latest = agent.open(SessionChoice::Latest).await;
        assert_contains!(latest.unwrap_err().to_string(), "is down");
    }
}

#[tokio::test]
async fn the_command_resumes_a_session_that_an_application_kept_in_its_home() {
    let (project, server) = (Project::new(), Server::scripted(|_| Reply::text("Noted.")));
    let agent = builder(&project, &server).home(&project.home);
    let mut session = super::open(agent).await;
    session.prompt("The word is plum.").outcome().await;
    let id = session.id().to_owned();
    session.close().await;

    project.turn(&server, &["-s", &id]).success();
    assert_contains!(server.last_request().text(), "plum");
}
