//! Claude's thinking, which may send nothing but pings for a long time.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;
use crate::server::reply;

/// Each reply thinks for ten pings a second, and then answers. Gives the flags that reach it, and its count of requests.
fn silent_thinker(pings: usize) -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let requests = Arc::<AtomicUsize>::default();
    let counter = requests.clone();
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            counter.fetch_add(1, Ordering::SeqCst);
            std::thread::spawn(move || think_and_answer(socket.unwrap(), pings));
        }
    });
    (
        format!("--model anthropic/m --base-url http://{address}"),
        requests,
    )
}

fn think_and_answer(mut socket: TcpStream, pings: usize) -> std::io::Result<()> {
    BufReader::new(&socket).read_line(&mut String::new())?;
    write!(socket, "HTTP/1.1 200 OK\r\n\r\n")?;
    let mut send = |event: Value| write!(socket, "data: {event}\n\n");
    send(
        json!({ "type": "message_start", "message": { "usage": { "input_tokens": 7, "output_tokens": 1 } } }),
    )?;
    send(
        json!({ "type": "content_block_start", "content_block": { "type": "thinking", "thinking": "" } }),
    )?;
    for _ in 0..pings {
        std::thread::sleep(Duration::from_millis(100));
        send(json!({ "type": "ping" }))?;
    }
    send(
        json!({ "type": "content_block_start", "content_block": { "type": "text", "text": "" } }),
    )?;
    send(
        json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": ECHO } }),
    )?;
    send(
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 5 } }),
    )?;
    send(json!({ "type": "message_stop" }))?;
    socket.shutdown(std::net::Shutdown::Write)?;
    socket.read_to_end(&mut Vec::new()).map(drop)
}

#[test]
fn a_long_thought_is_no_stall() {
    let (model, requests) = silent_thinker(25);
    Bench::of_echoes(1)
        .ok(&format!("eval --release v1 --n 1 --timeout 1 {model}"))
        .says("1 accepted");
    assert_eq!(requests.load(Ordering::SeqCst), 1);
}

#[test]
fn an_endless_thought_is_asked_for_once_and_counts_towards_the_limit_on_cost() {
    let (model, requests) = silent_thinker(usize::MAX);
    let bench = Bench::of_echoes(3);
    bench.write(
        "home/models.toml",
        "['anthropic/m']\nprice = { input = 0, output = 1000 }",
    );
    // A reply that runs to this cap costs two dollars.
    let eval = format!(
        "eval --release v1 --n 1 --timeout 1 --max-tokens 2000 --max-cost 1 --out run {model}"
    );
    bench.run(&eval).exits(1).says("thought for 8s");
    bench.run(&eval).exits(1).says("--max-cost");
    assert_eq!(requests.load(Ordering::SeqCst), 1);
}

#[test]
fn claude_is_asked_to_show_its_thinking_unless_it_refuses_that() {
    let mut bench = Bench::of_echoes(2);
    let model = bench.model(
        |request, _| match body(request)["thinking"].get("display") {
            Some(_) => reply(
                400,
                "thinking.adaptive.display: Extra inputs are not permitted",
            ),
            None => says(request, ECHO),
        },
    );
    bench.ok(&format!(
        "eval --release v1 --n 1 --reasoning-effort high {}",
        model.flags("anthropic")
    ));
    let asked = model
        .requests()
        .into_iter()
        .map(|request| body(&request)["thinking"]["display"].clone());
    assert_eq!(Value::from_iter(asked), json!(["summarized", null, null]));
}
