//! `serve` and `build --watch`, left running while their site is edited.

mod build;
mod random;
mod serve;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::site::Site;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// Whether the condition comes to hold.
fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    true
}

/// The binary, running until this is dropped.
struct Running {
    child: Child,
    /// Both of its streams.
    printed: Arc<Mutex<String>>,
}

impl Running {
    fn start(site: &Site, arguments: &[&str]) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = site
            .command(arguments)
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let printed = Arc::new(Mutex::new(String::new()));
        let shared = Arc::clone(&printed);
        std::thread::spawn(move || {
            for line in BufReader::new(reader).lines().map_while(Result::ok) {
                shared.lock().unwrap().push_str(&(line + "\n"));
            }
        });
        Self { child, printed }
    }

    fn printed(&self) -> String {
        self.printed.lock().unwrap().clone()
    }

    #[track_caller]
    fn until(&self, condition: impl FnMut() -> bool) {
        assert!(comes_true(condition), "gave up waiting; it printed:\n{}", self.printed());
    }

    #[track_caller]
    fn prints(&self, text: &str) {
        self.until(|| self.printed().contains(text));
    }

    /// Presses Ctrl-C, and gives the exit status.
    #[cfg(unix)]
    fn interrupt(&mut self) -> Option<i32> {
        let kill = format!("kill -INT {}", self.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(comes_true(|| self.child.try_wait().unwrap().is_some()));
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Server {
    process: Running,
    /// Such as `127.0.0.1:4100`.
    host: String,
}

struct Response {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Response {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

impl Server {
    fn start(site: &Site) -> Self {
        Self::with(site, &["serve", "--port", "0"])
    }

    fn with(site: &Site, arguments: &[&str]) -> Self {
        let process = Running::start(site, arguments);
        process.prints("Serving at http://");
        let printed = process.printed();
        let host = printed.split_once("Serving at http://").unwrap().1.split('/').next().unwrap().to_owned();
        Self { process, host }
    }

    /// `request` is a method and a path, which is sent as it is.
    fn ask(&self, request: &str, host: &str) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let request = format!("{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.split_off(memchr::memmem::find(&bytes, b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Response { status: head.split(' ').nth(1).unwrap().parse().unwrap(), head, body }
    }

    fn get(&self, address: &str) -> Response {
        self.ask(&format!("GET /{address}"), &self.host)
    }

    /// Waits until the page has this text.
    #[track_caller]
    fn shows(&self, address: &str, text: &str) {
        self.process.until(|| self.get(address).text().contains(text));
    }

    #[track_caller]
    fn loses(&self, address: &str) {
        self.process.until(|| self.get(address).status == 404);
    }
}

/// Saves as many editors do, by renaming a new file over the old one.
fn save(site: &Site, path: &str, content: impl AsRef<[u8]>) {
    let temporary = format!("{path}.tmp");
    site.write(&temporary, content);
    std::fs::rename(site.path(&temporary), site.path(path)).unwrap();
}
