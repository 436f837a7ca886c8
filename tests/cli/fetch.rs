//! `fetch`, against a server of our own on the loopback interface.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::support::{Ran, Sandbox};

const CRAWL: &str = "CC-MAIN-2024-33";
const FILES: [&str; 3] = ["a.warc.wet.gz", "b.warc.wet.gz", "c.warc.wet.gz"];
const ERROR_PAGE: &[u8] = b"<?xml version=\"1.0\"?><Error><Code>NoSuchKey</Code></Error>";

#[derive(Clone, Copy)]
enum Fault {
    Status(u16),
    /// The connection closes half way through the announced length.
    BrokenOff,
    /// Half of the file, announced as all of it.
    Halved,
    /// An error page with status 200.
    ErrorPage,
}

struct Server {
    url: String,
    /// The file name and time of each request.
    requests: Arc<Mutex<Vec<(String, Instant)>>>,
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn content(path: &str) -> Option<Vec<u8>> {
    if path == "/collinfo.json" {
        return Some(format!(r#"[{{"id": "CC-MAIN-2012", "name": "old"}}, {{"id": "{CRAWL}"}}]"#).into());
    }
    Some(gzip(&match path.strip_prefix(&format!("/crawl-data/{CRAWL}/"))? {
        "wet.paths.gz" => FILES.map(|name| format!("crawl-data/{CRAWL}/{name}\n")).concat(),
        name => format!("WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 18\r\n\r\npage {name}\r\n\r\n"),
    }))
}

/// A response that announces `length` bytes.
fn response(status: u16, length: usize, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
    [head.as_bytes(), body].concat()
}

impl Server {
    /// Each of `faults` spoils one request for the file that it names.
    fn start(faults: &[(&'static str, Fault)]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, mut faults) = (server.requests.clone(), faults.to_vec());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                assert!(head.iter().any(|line| line.to_lowercase().starts_with("user-agent: suchas/")));
                let path = head[0].split(' ').nth(1).unwrap();
                let name = path.rsplit('/').next().unwrap();
                requests.lock().unwrap().push((name.to_owned(), Instant::now()));
                let fault = faults.iter().position(|fault| fault.0 == name).map(|at| faults.remove(at).1);
                let whole = content(path).unwrap_or_default();
                let half = &whole[..whole.len() / 2];
                let (status, length, body) = match fault.or(whole.is_empty().then_some(Fault::Status(404))) {
                    None => (200, whole.len(), &whole[..]),
                    Some(Fault::Status(status)) => (status, ERROR_PAGE.len(), ERROR_PAGE),
                    Some(Fault::BrokenOff) => (200, whole.len(), half),
                    Some(Fault::Halved) => (200, half.len(), half),
                    Some(Fault::ErrorPage) => (200, ERROR_PAGE.len(), ERROR_PAGE),
                };
                stream.write_all(&response(status, length, body)).unwrap();
            }
        });
        server
    }

    #[track_caller]
    fn fetch(&self, sandbox: &Sandbox, arguments: &[&str], status: i32, message: &str) -> Ran {
        let crawls = format!("{}/collinfo.json", self.url);
        let mut command = sandbox.command(&["fetch", "--data-url", &self.url, "--crawls-url", &crawls]);
        let ran = Ran::from(command.args(arguments).env("NO_PROXY", "127.0.0.1").output().unwrap());
        assert!(ran.status == status && ran.stderr.contains(message), "{ran:?}");
        ran
    }

    /// When WET files were asked for.
    fn downloads(&self) -> Vec<Instant> {
        let requests = self.requests.lock().unwrap();
        requests.iter().filter(|(name, _)| FILES.contains(&name.as_str())).map(|request| request.1).collect()
    }
}

fn on_disk(sandbox: &Sandbox) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path("corpus").join(CRAWL)).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_latest_crawl_is_fetched_once_and_can_be_indexed() {
    let (sandbox, server) = (Sandbox::new(), Server::start(&[]));
    server.fetch(&sandbox, &["latest", "--files", "2"], 0, CRAWL);
    assert_eq!(on_disk(&sandbox).len(), 2);
    let again = server.fetch(&sandbox, &[CRAWL, "--files", "5"], 0, "has 3");
    assert_eq!((again.stdout.matches("already there").count(), server.downloads().len()), (2, 3));
    sandbox.ok(&["index"]);
    assert!(sandbox.ok(&["count", "page"]).ends_with("page\t3\t3\n"));
}

#[test]
fn passing_faults_are_retried_a_second_apart() {
    let faults = [(FILES[0], Fault::Status(503)), (FILES[1], Fault::BrokenOff), (FILES[2], Fault::ErrorPage)];
    let (sandbox, server) = (Sandbox::new(), Server::start(&faults));
    let start = Instant::now();
    server.fetch(&sandbox, &[CRAWL, "--files", "3"], 0, "broke off");
    assert_eq!((on_disk(&sandbox), server.downloads().len()), (FILES.map(String::from).to_vec(), 6));
    for (earlier, retry) in (1..).zip(&server.downloads()[3..]) {
        assert!(*retry - start >= Duration::from_secs(earlier));
    }
    for name in FILES {
        let saved = fs::read(sandbox.path(&format!("corpus/{CRAWL}/{name}"))).ok();
        assert_eq!(saved, content(&format!("/crawl-data/{CRAWL}/{name}")));
    }
}

#[test]
fn a_bad_download_leaves_no_file_and_only_it_is_redone() {
    let (sandbox, server) =
        (Sandbox::new(), Server::start(&[(FILES[0], Fault::ErrorPage), (FILES[1], Fault::Halved)]));
    sandbox.write(
        &format!("corpus/{CRAWL}/{}.suchas.part", FILES[2]),
        "left by a run that was killed".repeat(99),
    );
    server.fetch(&sandbox, &[CRAWL, "--files", "3", "--retries", "0"], 1, "error page or a damaged file");
    assert_eq!(on_disk(&sandbox), [FILES[2]]);
    server.fetch(&sandbox, &[CRAWL, "--files", "3"], 0, "");
    assert_eq!((on_disk(&sandbox).len(), server.downloads().len()), (3, 5));
}

#[test]
fn what_is_missing_fails_at_once() {
    let (sandbox, server) = (Sandbox::new(), Server::start(&[(FILES[0], Fault::Status(404))]));
    server.fetch(&sandbox, &["cc-main-2024-33"], 2, "letter case matters");
    server.fetch(&sandbox, &[CRAWL, "--files", "3"], 1, "404");
    assert_eq!((on_disk(&sandbox).len(), server.requests.lock().unwrap().len()), (2, 5));
}

#[test]
fn a_block_or_a_lasting_refusal_stops_all_downloads() {
    for (status, retries, message) in
        [(403, "5", "too many requests"), (503, "0", "run the same command again")]
    {
        let (sandbox, server) =
            (Sandbox::new(), Server::start(&FILES.map(|name| (name, Fault::Status(status)))));
        server.fetch(
            &sandbox,
            &[CRAWL, "--files", "3", "--connections", "1", "--retries", retries],
            2,
            message,
        );
        assert_eq!((on_disk(&sandbox).len(), server.downloads().len()), (0, 1));
    }
}

#[test]
fn a_file_that_another_fetch_is_writing_is_left_alone() {
    let (sandbox, server) = (Sandbox::new(), Server::start(&[]));
    let partial = format!("corpus/{CRAWL}/{}.suchas.part", FILES[0]);
    sandbox.write(&partial, "so far");
    let held = fs::File::open(sandbox.path(&partial)).unwrap();
    held.lock().unwrap();
    server.fetch(&sandbox, &[CRAWL, "--files", "3", "--connections", "1"], 2, "another fetch");
    assert_eq!(fs::read(sandbox.path(&partial)).unwrap(), b"so far");
}

#[test]
fn bad_arguments_are_refused_before_any_request() {
    let (sandbox, server) = (Sandbox::new(), Server::start(&[]));
    server.fetch(&sandbox, &["../up"], 2, "not a crawl's id");
    server.fetch(&sandbox, &[CRAWL, "--files", "0"], 2, "at least one");
    server.fetch(&sandbox, &[CRAWL, "--connections", "11"], 2, "from 1 to 10");
    assert!(server.requests.lock().unwrap().is_empty());
}

/// Only on Linux does a variable stand in for the system's store.
#[cfg(target_os = "linux")]
#[test]
fn a_server_is_trusted_by_the_systems_roots() {
    let [trusted, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let key = rustls::pki_types::PrivateKeyDer::try_from(trusted.signing_key.serialize_der()).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![trusted.cert.der().clone()], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().map(Result::unwrap) {
            let mut stream =
                rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream);
            let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            if let Some(body) = head.first().and_then(|request| content(request.split(' ').nth(1)?)) {
                stream.write_all(&response(200, body.len(), &body)).unwrap();
            }
        }
    });
    let sandbox = Sandbox::new();
    for (root, status, message) in [(other, 2, "SSL_CERT_FILE"), (trusted, 0, "")] {
        sandbox.write("root.pem", root.cert.pem());
        let mut command = sandbox.command(&["fetch", CRAWL, "--data-url", &url]);
        command.env("NO_PROXY", "127.0.0.1").env("SSL_CERT_FILE", sandbox.path("root.pem"));
        let ran = Ran::from(command.output().unwrap());
        assert!(ran.status == status && ran.stderr.contains(message), "{ran:?}");
    }
    assert_eq!(on_disk(&sandbox).len(), 1);
}
