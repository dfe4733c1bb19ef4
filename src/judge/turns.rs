//! Decides whose work a free worker takes next.
//!
//! Clients share the workers equally: the next turn goes to the one that has the fewest at work, and of those to the one
//! that has had the least of their time. A client's requests take turns, and a request's work keeps its order.

use std::collections::VecDeque;
use std::time::Duration;

/// Whose work it is. All the work of a command has the default owner, and so is done in order.
#[derive(Clone, Default)]
pub struct Owner {
    pub client: String,
    pub request: u64,
}

pub struct Turns<Work> {
    /// The clients that have work waiting or running, the latest to arrive last.
    clients: Vec<Client<Work>>,
}

struct Client<Work> {
    name: String,
    /// Work that has given way to another client. It goes first, so that little is ever half done.
    interrupted: VecDeque<Work>,
    requests: VecDeque<(u64, VecDeque<Work>)>,
    running: usize,
    spent: Duration,
}

impl<Work> Default for Turns<Work> {
    fn default() -> Self {
        Self {
            clients: Vec::new(),
        }
    }
}

impl<Work> Turns<Work> {
    pub fn push(&mut self, owner: &Owner, work: Work) {
        let requests = &mut self.client(&owner.client).requests;
        match requests.iter_mut().rfind(|(id, _)| *id == owner.request) {
            Some((_, waiting)) => waiting.push_back(work),
            None => requests.push_back((owner.request, [work].into())),
        }
    }

    pub fn push_interrupted(&mut self, client: &str, work: Work) {
        self.client(client).interrupted.push_back(work);
    }

    /// The next work, with its client's name. [`Turns::finish`] must follow.
    pub fn take(&mut self) -> Option<(String, Work)> {
        let waiting = self
            .clients
            .iter_mut()
            .rev()
            .filter(|client| client.is_waiting());
        let client = waiting.min_by_key(|client| (client.running, client.spent))?;
        let work = client.take()?;
        client.running += 1;
        Some((client.name.clone(), work))
    }

    pub fn finish(&mut self, client: &str, took: Duration) {
        let client = self.client(client);
        client.running -= 1;
        client.spent += took;
        self.forget_idle_clients();
    }

    pub fn is_empty(&self) -> bool {
        !self.clients.iter().any(Client::is_waiting)
    }

    pub fn is_another_waiting(&self, client: &str) -> bool {
        self.clients
            .iter()
            .any(|other| other.name != client && other.is_waiting())
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Work) -> bool) {
        for client in &mut self.clients {
            client.interrupted.retain(&is_kept);
            client.requests.retain_mut(|(_, waiting)| {
                waiting.retain(&is_kept);
                !waiting.is_empty()
            });
        }
        self.forget_idle_clients();
    }

    /// A newcomer starts level with the others, and is owed nothing for the time before it came.
    fn client(&mut self, name: &str) -> &mut Client<Work> {
        if let Some(index) = self.clients.iter().position(|client| client.name == name) {
            return &mut self.clients[index];
        }
        let least_spent = self.clients.iter().map(|client| client.spent).min();
        self.clients.push_mut(Client {
            name: name.to_owned(),
            interrupted: VecDeque::new(),
            requests: VecDeque::new(),
            running: 0,
            spent: least_spent.unwrap_or_default(),
        })
    }

    fn forget_idle_clients(&mut self) {
        self.clients
            .retain(|client| client.running > 0 || client.is_waiting());
    }
}

impl<Work> Client<Work> {
    fn is_waiting(&self) -> bool {
        !self.interrupted.is_empty() || !self.requests.is_empty()
    }

    fn take(&mut self) -> Option<Work> {
        if let Some(work) = self.interrupted.pop_front() {
            return Some(work);
        }
        let (id, mut waiting) = self.requests.pop_front()?;
        let work = waiting.pop_front();
        if !waiting.is_empty() {
            self.requests.push_back((id, waiting));
        }
        work
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is one piece of work. A capital one takes three times as long.
    fn order_on_one_worker(requests: &[(&str, &str)]) -> String {
        let mut turns = Turns::default();
        for (request, (client, letters)) in (0..).zip(requests) {
            let client = client.to_string();
            let owner = Owner { client, request };
            letters
                .chars()
                .for_each(|letter| turns.push(&owner, letter));
        }
        let mut order = String::new();
        while let Some((client, letter)) = turns.take() {
            order.push(letter);
            turns.finish(
                &client,
                Duration::from_secs(if letter.is_uppercase() { 3 } else { 1 }),
            );
        }
        assert!(turns.clients.is_empty());
        order
    }

    #[test]
    fn requests_take_turns_and_clients_get_equal_time() {
        assert_eq!(
            order_on_one_worker(&[("one", "abcd"), ("one", "xy")]),
            "axbycd"
        );
        assert_eq!(
            order_on_one_worker(&[("one", "ABC"), ("two", "uvwxyz")]),
            "uAvwxByzC"
        );
    }

    #[test]
    fn a_client_with_no_worker_goes_before_one_that_has_some() {
        let mut turns = Turns::default();
        for client in ["one", "two"] {
            let owner = Owner {
                client: client.to_owned(),
                request: 0,
            };
            (0..9).for_each(|_| turns.push(&owner, ()));
        }
        let taken = [(); 4].map(|()| turns.take().unwrap().0);
        assert_eq!(taken, ["two", "one", "two", "one"]);
    }
}
