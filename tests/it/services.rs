//! A loopback stand-in for SAbDab2, RCSB and the wwPDB, with faults on demand.
//!
//! The summary, the statistics and the annotations follow recorded replies. Batches of entries, the
//! list of removed entries and every fault follow the services' documentation.

mod archive;

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    process::Command,
    sync::{Arc, Mutex, MutexGuard, Weak, mpsc},
    thread,
};

pub use archive::{Archive, gzip};

use crate::support::{Printed, SERVICE_VARIABLES, Scratch, exits};

/// What to do in place of the right reply.
#[derive(Clone)]
pub enum Fault {
    /// Another status and body, and `Retry-After: 0`.
    Reply(u16, Vec<u8>),
    /// Half of the promised bytes.
    Hangup,
    /// A changed body, framed as if it were whole.
    Edit(fn(Vec<u8>) -> Vec<u8>),
    /// No reply, until the client goes away. The sender hears of the request.
    Stall(mpsc::Sender<()>),
}

impl Fault {
    pub fn reply(status: u16, body: impl AsRef<[u8]>) -> Self {
        Self::Reply(status, body.as_ref().to_vec())
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    /// The path, a space and the body.
    pub text: String,
    pub headers: Vec<String>,
    pub reply_bytes: usize,
}

struct Plan {
    pattern: String,
    /// Which of the matching requests it strikes, from 0.
    turns: std::ops::Range<usize>,
    seen: usize,
    fault: Fault,
}

pub struct State {
    pub archive: Archive,
    plans: Vec<Plan>,
    log: Vec<Request>,
}

pub struct Services {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl Services {
    pub fn start(archive: Archive) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let state = Arc::new(Mutex::new(State { archive, plans: vec![], log: vec![] }));
        let shared = Arc::downgrade(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || serve(stream, &shared));
            }
        });
        Self { address, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Strikes these turns among the requests that hold `pattern`, in place of any earlier plan.
    pub fn fail(&self, pattern: &str, turns: std::ops::Range<usize>, fault: Fault) {
        self.state().plans = vec![Plan { pattern: pattern.into(), turns, seen: 0, fault }];
    }

    pub fn mend(&self) {
        self.state().plans.clear();
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state().log)
    }

    /// The command, set to use these services without delay.
    pub fn command(&self, scratch: &Scratch, words: &str) -> Command {
        let mut command = scratch.command(words);
        let urls = ["/api", "/", "/download", "/pub/pdb"].map(|path| self.url() + path);
        command
            .envs(SERVICE_VARIABLES.into_iter().zip(urls))
            .env("ABAG_RATE", "100000")
            .env("ABAG_RETRIES", "0");
        command
    }

    #[track_caller]
    pub fn exits(&self, scratch: &Scratch, code: i32, words: &str) -> Printed {
        exits(code, self.command(scratch, words))
    }
}

fn serve(mut stream: TcpStream, state: &Weak<Mutex<State>>) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let headers: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length =
        headers.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    (&mut reader).take(length.unwrap_or(0)).read_to_string(&mut body)?;
    let (Some(target), Some(state)) =
        (headers.first().and_then(|line| line.split(' ').nth(1)), state.upgrade())
    else {
        return Ok(());
    };
    // A proxy is asked for the whole URL.
    let path = target
        .strip_prefix("http://")
        .and_then(|rest| Some(&rest[rest.find('/')?..]))
        .unwrap_or(target);
    let text = format!("{path} {body}");

    let mut state = state.lock().unwrap();
    let (status, reply) = state.archive.reply(path, &body);
    let fault =
        state.plans.iter_mut().filter(|plan| text.contains(&plan.pattern)).find_map(|plan| {
            plan.seen += 1;
            plan.turns.contains(&(plan.seen - 1)).then(|| plan.fault.clone())
        });
    state.log.push(Request { text, headers, reply_bytes: reply.len() });
    drop(state);

    let mut send = |status, promised: usize, bytes: &[u8]| {
        let head = format!(
            "HTTP/1.1 {status} X\r\ncontent-length: {promised}\r\nretry-after: 0\r\nconnection: close\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), bytes].concat())
    };
    match fault {
        None => send(status, reply.len(), &reply),
        Some(Fault::Reply(status, reply)) => send(status, reply.len(), &reply),
        Some(Fault::Hangup) => send(status, reply.len(), &reply[..reply.len() / 2]),
        Some(Fault::Edit(edit)) => {
            let reply = edit(reply);
            send(status, reply.len(), &reply)
        }
        Some(Fault::Stall(sender)) => {
            _ = sender.send(());
            reader.read(&mut [0]).map(drop)
        }
    }
}
