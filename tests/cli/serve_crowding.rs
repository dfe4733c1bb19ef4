//! The service among clients that stall, do not read, or send much at once.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;

use crate::common::*;
use crate::serve_client::{JSON, Response, Service};

fn stalled(service: &Service, start: &str) -> TcpStream {
    let mut connection = TcpStream::connect(&service.address).unwrap();
    connection.write_all(start.as_bytes()).unwrap();
    connection
}

fn open_sockets(service: &Service) -> usize {
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", service.process.id())).unwrap();
    let targets = descriptors.filter_map(|entry| std::fs::read_link(entry.ok()?.path()).ok());
    targets
        .filter(|target| target.to_string_lossy().starts_with("socket:"))
        .count()
}

#[test]
fn a_client_that_stalls_at_any_stage_is_dismissed() {
    let bench = Bench::new();
    let service = Service::start(&bench, "--jobs 1");
    let large_output = json!({ "language": "python", "code": "print('x' * 30_000_000)" });
    assert_eq!(service.post("/run_code", &large_output).status, 200);
    let at_rest = open_sockets(&service);

    let body_begun = format!(
        "POST /v1/grade HTTP/1.1\r\nHost: localhost\r\n{JSON}\r\nContent-Length: 9\r\n\r\n{{"
    );
    let _stalled =
        ["", "GET /health HTTP/1.1\r\nHo", &body_begun].map(|start| stalled(&service, start));
    let mut not_reading = service.start_post("/run_code", &large_output);
    not_reading.read_exact(&mut [0]).unwrap();
    assert!(open_sockets(&service) > at_rest);
    wait_for(|| (open_sockets(&service) <= at_rest).then_some(()));
    assert!(not_reading.read_to_end(&mut Vec::new()).is_err());
}

#[test]
fn idle_connections_take_no_room_from_a_client_or_a_jail() {
    let bench = Bench::new();
    let mut command = bench.program("sh");
    command.args([
        "-c",
        "ulimit -n 256 && exec $0 serve --listen 127.0.0.1:0 --jobs 1",
        BINARY,
    ]);
    let service = Service::start_with(command);
    let _idle = Vec::from_iter((0..300).map(|_| stalled(&service, "GET /")));
    service.get("/health").fits(200, "Health");
    assert!(open_sockets(&service) < 100);
    let request = json!({ "language": "cpp", "code": "int main() {}" });
    assert_eq!(
        service.post("/run_code", &request).body["status"],
        "Success"
    );
}

#[test]
fn unread_responses_have_a_bound_and_give_way_to_a_client_that_reads() {
    let bench = Bench::new();
    let service = Service::start(&bench, "--jobs 1");
    let request = json!({ "language": "python", "code": "print('x' * 50_000_000)" });
    let begun = |_| {
        let mut connection = service.start_post("/run_code", &request);
        connection.read_exact(&mut [0]).unwrap();
        connection
    };
    let [mut oldest, _newer] = [0, 1].map(begun);
    std::thread::sleep(Duration::from_millis(2500));
    assert_eq!(service.post("/run_code", &request).status, 200);
    assert!(oldest.read_to_end(&mut Vec::new()).is_err());
}

#[test]
fn a_language_works_again_once_descriptors_are_to_be_had() {
    let bench = Bench::new();
    let service = Service::start(&bench, "--jobs 1");
    let body = json!({ "language": "cpp", "code": "int main() {}" }).to_string();
    let head = format!(
        "POST /run_code HTTP/1.1\r\nHost: localhost\r\n{JSON}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    let mut connection = stalled(&service, &head);
    // Connections are accepted in order, so that one has its descriptor by now.
    service.get("/health");

    let process = Pid::from_raw(service.process.id() as i32);
    let usual = rustix::process::getrlimit(Resource::Nofile);
    let usual = prlimit(
        process,
        Resource::Nofile,
        Rlimit {
            current: Some(3),
            ..usual
        },
    )
    .unwrap();
    connection.write_all(body.as_bytes()).unwrap();
    Response::read(connection).refuses(504, "Too many open files");
    prlimit(process, Resource::Nofile, usual).unwrap();
    let again = Response::read(service.send("POST /run_code", &[JSON], &body));
    assert_eq!(again.body["status"], "Success");
}

#[test]
fn a_large_batch_or_a_long_program_shuts_no_other_client_out() {
    let bench = Bench::new();
    let service = Service::start(&bench, "--jobs 1 --queue 2000");
    let sleeper = |tests| json!({ "code": "import time\ntime.sleep(0.2)", "tests": vec![json!({ "input": "", "output": "" }); tests] });
    for (programs, tests) in [(2000, 1), (1, 2000)] {
        let batch = service.start_post(
            "/v1/grade",
            &json!({ "submissions": vec![sleeper(tests); programs] }),
        );
        service.wait_until_it_holds(programs);
        for _ in 0..3 {
            let response = service.post(
                "/run_code",
                &json!({ "language": "python", "code": "print(7)" }),
            );
            assert_eq!(response.body["status"], "Success", "{}", response.body);
        }
        drop(batch);
        service.wait_until_it_holds(0);
    }
}
