//! A loopback server whose answers a test writes to the socket itself.

use std::{
    io::{self, BufRead, BufReader},
    net::{TcpListener, TcpStream},
    sync::Arc,
    thread,
};

/// An HTTP request as it came.
pub(crate) struct Visit {
    /// The first line and the headers, a line feed between each two.
    pub(crate) head: String,
    pub(crate) body: Vec<u8>,
}

impl Visit {
    /// The next one on a connection, or none if the client has closed it.
    pub(super) fn read(reader: &mut impl BufRead) -> io::Result<Option<Self>> {
        let lines = reader.by_ref().lines();
        let lines = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
        let head = lines.collect::<io::Result<Vec<_>>>()?.join("\n");
        let mut visit = Self {
            head,
            body: Vec::new(),
        };
        let length = visit.header("content-length");
        visit.body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut visit.body)?;
        Ok((!visit.head.is_empty()).then_some(visit))
    }

    pub(crate) fn method(&self) -> &str {
        self.head.split(' ').next().unwrap_or_default()
    }

    pub(crate) fn path(&self) -> &str {
        self.head.split(' ').nth(1).unwrap_or_default()
    }

    /// With their names in lower case.
    pub(crate) fn headers(&self) -> impl Iterator<Item = (String, &str)> {
        let pairs = self
            .head
            .lines()
            .skip(1)
            .filter_map(|it| it.split_once(':'));
        pairs.map(|(name, value)| (name.to_lowercase(), value.trim()))
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers().find(|it| it.0 == name).map(|it| it.1)
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

/// Has `answer` take the first request of each connection, on a thread of its own. Returns the
/// address, as `host:port`.
pub(crate) fn listen(
    answer: impl Fn(Visit, TcpStream) -> io::Result<()> + Send + Sync + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, answer) = (listener.local_addr().unwrap(), Arc::new(answer));
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let answer = answer.clone();
            // A client may leave at any moment, so an error here is no fault.
            thread::spawn(move || {
                let visit = Visit::read(&mut BufReader::new(&socket))?;
                visit.map_or(Ok(()), |visit| answer(visit, socket))
            });
        }
    });
    address.to_string()
}
