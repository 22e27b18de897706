//! A scripted model on a loopback socket, which speaks every protocol.

mod api;
mod reply;
mod request;

use std::{
    io::{self, BufReader},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

pub(crate) use api::Step;
pub(crate) use reply::Reply;
pub(crate) use request::Request;

use reply::Ending;

pub(crate) struct Server {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

type Script = Box<dyn FnMut(&Request) -> Reply + Send>;

struct State {
    script: Script,
    routes: Vec<(String, Script)>,
    requests: Vec<Request>,
    sockets: Vec<TcpStream>,
    stopped: bool,
}

impl Server {
    /// Gives these replies in order, and then errors.
    pub(crate) fn new(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut replies = Vec::from_iter(replies).into_iter();
        let ran_out = || Reply::error(400, "the script has no more replies");
        Self::scripted(move |_| replies.next().unwrap_or_else(ran_out))
    }

    /// Asks `script` for each reply. It sees only the requests that a real provider would accept.
    pub(crate) fn scripted(script: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let state = Arc::new(Mutex::new(State {
            script: Box::new(script),
            routes: Vec::new(),
            requests: Vec::new(),
            sockets: Vec::new(),
            stopped: false,
        }));
        let shared = state.clone();
        thread::spawn(move || accept(&listener, &shared));
        Self { address, state }
    }

    /// Answers at `path`, whatever the query. Such requests are not recorded.
    pub(crate) fn route(&self, path: &str, script: impl FnMut(&Request) -> Reply + Send + 'static) {
        let mut state = self.state.lock().unwrap();
        state.routes.push((path.to_owned(), Box::new(script)));
    }

    /// Without `/v1`.
    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }

    #[track_caller]
    pub(crate) fn last_request(&self) -> Request {
        let last = self.state.lock().unwrap().requests.last().cloned();
        last.expect("the server got no request")
    }

    /// How many connections clients have opened.
    pub(crate) fn connections(&self) -> usize {
        self.state.lock().unwrap().sockets.len()
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Reply {
        let path = request.path.split('?').next().unwrap_or_default();
        if let Some((_, script)) = self.routes.iter_mut().rfind(|(known, _)| known == path) {
            return script(request);
        }
        if !request.is_inquiry() {
            self.requests.push(request.clone());
        }
        match request.check() {
            Ok(()) => (self.script)(request),
            Err((status, fault)) => Reply::error(status, fault),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Ok(mut state) = self.state.lock() {
            state.stopped = true;
            for socket in &state.sockets {
                socket.shutdown(Shutdown::Both).ok();
            }
        }
        // Wakes the thread that accepts, so that it sees the flag.
        TcpStream::connect(self.address).ok();
    }
}

fn accept(listener: &TcpListener, shared: &Arc<Mutex<State>>) {
    for socket in listener.incoming().flatten() {
        let Ok(mut state) = shared.lock() else { return };
        if state.stopped {
            return;
        }
        state.sockets.push(socket.try_clone().unwrap());
        let shared = shared.clone();
        // A client may leave at any moment, so an error here is no fault.
        thread::spawn(move || serve(&socket, &shared).ok());
    }
}

fn serve(socket: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut reader = BufReader::new(socket);
    while let Some(request) = Request::read(&mut reader)? {
        let (reply, serial) = {
            let mut state = state.lock().unwrap();
            (state.answer(&request), state.requests.len())
        };
        match reply.send(&request, serial, socket)? {
            Ending::Whole => {}
            Ending::Cut => return socket.shutdown(Shutdown::Both),
            // The handle in `State` keeps the socket open.
            Ending::Hang => break,
        }
    }
    Ok(())
}
