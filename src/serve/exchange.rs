//! Accepts connections, and carries each one's request to the routes and its response back.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use rustix::net::sockopt::set_socket_linger;
use tokio::net::{TcpListener, TcpStream};

use super::connections::{Connection, Connections, Stage};
use super::{RUN_CODE, Refusal};

/// What a connection may buffer each way, and so the most that its headers may hold.
const BUFFER_BYTES: usize = 32 << 10;
/// How soon accepting is tried again when there is no room or no descriptor.
const WAIT_FOR_ROOM: Duration = Duration::from_millis(20);

/// Who has sent a request, as far as sharing the workers goes: an address, and the route that it calls.
#[derive(Clone)]
pub struct Client(pub String);

/// Never returns.
pub async fn accept_all(listener: TcpListener, connections: Arc<Connections>, routes: Router) {
    loop {
        let Ok((socket, peer)) = listener.accept().await else {
            tokio::time::sleep(WAIT_FOR_ROOM).await;
            continue;
        };
        let connection = loop {
            match connections.admit() {
                Some(connection) => break connection,
                None => tokio::time::sleep(WAIT_FOR_ROOM).await,
            }
        };
        tokio::spawn(carry(
            socket,
            peer.ip(),
            Arc::new(connection),
            routes.clone(),
        ));
        // A connection that has lost its place to this one must get to close its descriptor.
        tokio::task::yield_now().await;
    }
}

async fn carry(mut socket: TcpStream, peer: IpAddr, connection: Arc<Connection>, routes: Router) {
    drop(socket.set_nodelay(true));
    let answering = service_fn(|request| answer(request, peer, connection.clone(), routes.clone()));
    let exchange = http1::Builder::new()
        .keep_alive(false)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(&mut socket), answering);
    let is_dismissed = tokio::select! {
        _ = exchange => false,
        () = connection.dismissed() => true,
    };
    // The system would otherwise keep what the client has not read.
    if is_dismissed {
        let _ = set_socket_linger(&socket, Some(Duration::ZERO));
    }
}

async fn answer(
    request: Request<Incoming>,
    peer: IpAddr,
    connection: Arc<Connection>,
    routes: Router,
) -> Result<Response, Infallible> {
    let route = request.uri().path().to_owned();
    let mut request = request.map(|body| watched(body, connection.clone()));
    request
        .extensions_mut()
        .insert(Client(format!("{peer} {route}")));
    let response = TowerToHyperService::new(routes).call(request).await?;

    connection.moved(Stage::Response);
    let length = response.body().size_hint().lower() as usize;
    if !connection.hold_response(length) {
        let refusal =
            Refusal::try_again("the service holds as many unread responses as its memory allows");
        let refusal = if route == RUN_CODE {
            refusal.for_verl()
        } else {
            refusal
        };
        return Ok(refusal.into_response());
    }
    let mut response = response.map(|body| in_pieces(body, connection));
    response
        .headers_mut()
        .entry(CONTENT_LENGTH)
        .or_insert(length.into());
    Ok(response)
}

/// The request's body, which tells the connection as it arrives.
fn watched(body: Incoming, connection: Arc<Connection>) -> Body {
    connection.moved(if body.is_end_stream() {
        Stage::Work
    } else {
        Stage::Body
    });
    let mut chunks = Body::new(body).into_data_stream();
    Body::from_stream(stream::poll_fn(move |context| {
        let next = chunks.poll_next_unpin(context);
        match next {
            Poll::Ready(Some(_)) => connection.moved(Stage::Body),
            Poll::Ready(None) => connection.moved(Stage::Work),
            Poll::Pending => {}
        }
        next
    }))
}

/// The response's body, in pieces that are asked for only as the client reads, which tells the connection that it does.
fn in_pieces(body: Body, connection: Arc<Connection>) -> Body {
    let pieces = body.into_data_stream().flat_map(|whole| {
        let whole = whole.unwrap_or_default();
        let starts = (0..whole.len()).step_by(BUFFER_BYTES);
        stream::iter(
            starts.map(move |start| whole.slice(start..whole.len().min(start + BUFFER_BYTES))),
        )
    });
    Body::from_stream(pieces.map(move |piece| {
        connection.moved(Stage::Response);
        Ok::<_, Infallible>(piece)
    }))
}
