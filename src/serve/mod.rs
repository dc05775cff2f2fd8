//! The HTTP side of `casebook serve`. It listens on loopback only, and shows drafts and unpublished
//! messages, so it answers only requests that are addressed to this machine by name.

mod live;
mod panel;

use std::convert::Infallible;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result, bail};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use tokio::sync::watch;

use self::live::{HttpAnswer, Served};
use crate::workspace::Snapshot;

const DEFAULT_PORT: u16 = 4100;
const PORTS_TRIED: u16 = 100;

/// A port that is listening. Requests wait until the server starts.
pub struct Listener {
    socket: TcpListener,
    pub url: String,
}

pub struct Server {
    versions: watch::Sender<Served>,
    rebuilds: u64,
}

impl Listener {
    /// With no port given, takes the first free one from the default on.
    pub fn bind(port: Option<u16>) -> Result<Self> {
        for candidate in port.map_or(DEFAULT_PORT..=DEFAULT_PORT + PORTS_TRIED, |port| port..=port) {
            match TcpListener::bind((Ipv4Addr::LOCALHOST, candidate)) {
                Ok(socket) => return Ok(Self { url: format!("http://{}/", socket.local_addr()?), socket }),
                Err(error) if error.kind() == ErrorKind::AddrInUse => {}
                // Windows sets ranges of ports aside, and refuses them as if for want of a right.
                Err(error) if error.kind() == ErrorKind::PermissionDenied && port.is_none() => {}
                Err(error) => {
                    return Err(error).with_context(|| format!("cannot listen on port {candidate}"));
                }
            }
        }
        match port {
            Some(port) => bail!(
                "port {port} is in use; choose another, or leave out `--port` to take the next free one"
            ),
            None => bail!(
                "the ports from {DEFAULT_PORT} to {} are in use; choose one with `--port`",
                DEFAULT_PORT + PORTS_TRIED
            ),
        }
    }

    /// Serves on a thread of its own, until the process ends.
    pub fn start(self) -> Result<Server> {
        let (versions, receiver) = watch::channel(Served::default());
        let app = axum::Router::new()
            .route("/__casebook/events", get(events))
            .route("/__casebook/reload.js", get(async || typed(".js", include_str!("reload.js"))))
            .route("/__casebook/reload.css", get(async || typed(".css", include_str!("reload.css"))))
            .fallback(file)
            .layer(middleware::from_fn(guard))
            .with_state(receiver);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        self.socket.set_nonblocking(true)?;
        let socket = runtime.block_on(async { tokio::net::TcpListener::from_std(self.socket) })?;
        std::thread::spawn(move || runtime.block_on(axum::serve(socket, app).into_future()));
        Ok(Server { versions, rebuilds: 0 })
    }
}

impl Server {
    /// Serves this snapshot from now on. If it has errors, they are shown over the last site that had none.
    pub fn update(&mut self, snapshot: &Snapshot) {
        self.rebuilds += 1;
        let next = self.versions.borrow().next(format!("{}-{}", std::process::id(), self.rebuilds), snapshot);
        self.versions.send_replace(next);
    }
}

/// Refuses requests from other sites. One of those can point its own domain at loopback, but cannot forge
/// `Host`.
async fn guard(request: Request, next: Next) -> Response {
    let host = request
        .headers()
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .unwrap_or_default()
        .to_ascii_lowercase();
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host.as_str(), |(name, _)| name);
    let is_foreign_script = request.headers().get("sec-fetch-site").is_some_and(|site| site == "cross-site")
        && request.headers().get("sec-fetch-mode").is_some_and(|mode| mode != "navigate");
    if !["localhost", "127.0.0.1", "[::1]"].contains(&name) || is_foreign_script {
        return (StatusCode::FORBIDDEN, "casebook serves only localhost\n").into_response();
    }
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return StatusCode::METHOD_NOT_ALLOWED.into_response();
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// Sends the current version, and then each new one.
async fn events(State(mut versions): State<watch::Receiver<Served>>) -> impl IntoResponse {
    versions.mark_changed();
    Sse::new(futures_util::stream::unfold(versions, async |mut versions| {
        versions.changed().await.ok()?;
        let event = Event::default().data(&versions.borrow_and_update().version);
        Some((Ok::<_, Infallible>(event), versions))
    }))
}

async fn file(State(mut versions): State<watch::Receiver<Served>>, uri: Uri) -> Response {
    let first_built =
        versions.wait_for(|served| !served.version.is_empty()).await.map(|served| served.clone());
    let Ok(served) = first_built else { return StatusCode::SERVICE_UNAVAILABLE.into_response() };
    let address = percent_encoding::percent_decode_str(uri.path().strip_prefix('/').unwrap_or_default())
        .decode_utf8_lossy()
        .into_owned();
    let path = crate::archive::route::file(&address);
    if let Some(page) = address.strip_prefix("__casebook/state/").map(str::to_owned) {
        return match tokio::task::spawn_blocking(move || served.state(&page)).await {
            Ok(state) => typed(".json", crate::base::json::to_string(&state)),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        };
    }
    match tokio::task::spawn_blocking(move || served.answer(&address)).await {
        Ok(HttpAnswer::File(content)) => typed(&path, content),
        Ok(HttpAnswer::AddSlash) => Redirect::temporary(&format!(
            "{}/{}",
            uri.path(),
            uri.query().map(|query| format!("?{query}")).unwrap_or_default()
        ))
        .into_response(),
        Ok(HttpAnswer::Missing(page)) => (StatusCode::NOT_FOUND, typed(".html", page)).into_response(),
        Ok(HttpAnswer::Broken(page)) => {
            (StatusCode::INTERNAL_SERVER_ERROR, typed(".html", page)).into_response()
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

fn typed(path: &str, content: impl IntoResponse) -> Response {
    let mime = mime_guess::from_path(format!("x{path}")).first_or_octet_stream();
    let charset = if mime.type_() == "text" { "; charset=utf-8" } else { "" };
    ([(header::CONTENT_TYPE, format!("{mime}{charset}"))], content).into_response()
}
