//! A loopback server whose replies a test can change.

use std::sync::{Arc, Mutex};

use wiremock::{Mock, MockServer, Request, ResponseTemplate};

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    _running: (MockServer, tokio::runtime::Runtime),
}

impl Server {
    /// `reply` gets each request, and how many have come before it.
    pub fn start(
        reply: impl Fn(&Request, usize) -> ResponseTemplate + Send + Sync + 'static,
    ) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let server = runtime.block_on(MockServer::builder().start());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let respond = move |request: &Request| {
            let mut log = log.lock().unwrap();
            log.push(request.clone());
            reply(request, log.len() - 1)
        };
        runtime.block_on(
            Mock::given(wiremock::matchers::any())
                .respond_with(respond)
                .mount(&server),
        );
        Self {
            url: server.uri(),
            requests,
            _running: (server, runtime),
        }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// How many requests had this in their path.
    pub fn count(&self, part: &str) -> usize {
        self.requests()
            .iter()
            .filter(|request| request.url.path().contains(part))
            .count()
    }
}

pub fn reply(status: u16, body: impl Into<String>) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_string(body)
}
