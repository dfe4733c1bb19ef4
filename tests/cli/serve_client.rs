//! Starts `serve`, and talks to it over plain sockets, so that a test decides each header and when to hang up.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::common::*;

pub const JSON: &str = "Content-Type: application/json";

/// A running `serve`, which is killed when this is dropped.
pub struct Service {
    pub process: Child,
    pub address: String,
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: Value,
}

impl Service {
    pub fn start(bench: &Bench, flags: &str) -> Self {
        Self::start_with(bench.command(&format!("serve --listen 127.0.0.1:0 {flags}")))
    }

    pub fn start_with(mut command: Command) -> Self {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line
            .trim()
            .strip_prefix("listening on http://")
            .unwrap()
            .to_owned();
        Self { process, address }
    }

    /// Sends a request and leaves its response unread.
    pub fn send(&self, route: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut head = format!(
            "{route} HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n",
            body.len()
        );
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: {}\r\n", self.address);
        }
        headers
            .iter()
            .for_each(|header| head += &format!("{header}\r\n"));
        let mut connection = TcpStream::connect(&self.address).unwrap();
        connection
            .write_all(format!("{head}\r\n{body}").as_bytes())
            .unwrap();
        connection
    }

    pub fn get(&self, path: &str) -> Response {
        Response::read(self.send(&format!("GET {path}"), &[], ""))
    }

    pub fn start_post(&self, path: &str, body: &Value) -> TcpStream {
        self.send(&format!("POST {path}"), &[JSON], &body.to_string())
    }

    pub fn post(&self, path: &str, body: &Value) -> Response {
        Response::read(self.start_post(path, body))
    }

    pub fn wait_until_it_holds(&self, programs: usize) {
        wait_for(|| (self.get("/health").body["queued"] == programs).then_some(()));
    }

    pub fn terminate(&self) {
        Output::of(Command::new("sh").args(["-c", &format!("kill -TERM {}", self.process.id())]))
            .exits(0);
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}

impl Response {
    pub fn read(mut connection: TcpStream) -> Self {
        let mut whole = String::new();
        connection.read_to_string(&mut whole).unwrap();
        let (head, body) = whole.split_once("\r\n\r\n").unwrap();
        Self {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.to_lowercase(),
            body: serde_json::from_str(body).unwrap(),
        }
    }

    /// The body, which must fit the schema of this name in the OpenAPI description.
    #[track_caller]
    pub fn fits(self, status: u16, name: &str) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        let mut schema: Value =
            serde_json::from_str(&read(in_repository("schema/openapi.json"))).unwrap();
        schema["$ref"] = json!(format!("#/components/schemas/{name}"));
        jsonschema::validate(&schema, &self.body).unwrap();
        self.body
    }

    #[track_caller]
    pub fn refuses(self, status: u16, cause: &str) {
        assert_eq!(
            self.head.contains("retry-after"),
            matches!(status, 503 | 504)
        );
        let body = self.fits(status, "Refusal");
        assert!(text(&body["error"]).contains(cause), "{body}");
    }
}
