//! How many more requests a limit on spending allows.

use std::time::Duration;

use super::Reply;
use crate::problem::{Delivery, Price, Tokens, Usage};
use crate::text::{Setting, dollars};

/// A sum of costs may be off by this many dollars through rounding.
const ROUNDING: f64 = 1e-9;
/// A batch cannot be stopped halfway. Under a limit, it holds at most this many requests for each reply that has been
/// seen, so that a few cheap replies do not vouch for thousands.
const MOST_REQUESTS_FOR_A_REPLY: usize = 10;

/// Statements hold many numbers and signs, so they need more tokens than prose, which has about four bytes to one.
pub const BYTES_FOR_A_TOKEN: usize = 3;
/// How fast a model is taken to think, where the server has not counted that.
const TOKENS_IN_A_SECOND: u64 = 100;
/// The most that a model is taken to write when it is sent no cap.
const HIGHEST_CAP: u64 = 128_000;

/// A try that broke off, and is billed although its tokens were never counted.
pub(super) struct BrokenTry<'a> {
    pub request_bytes: usize,
    pub arrived: &'a Reply,
    pub took: Duration,
    /// It lasted for the whole of the time-out, and the model may have gone on to its cap.
    pub was_given_up: bool,
    pub cap: Option<u64>,
}

impl BrokenTry<'_> {
    /// What it may have cost beyond what the server has counted.
    pub fn assumed_tokens(&self) -> Tokens {
        let Reply {
            text,
            reasoning,
            tokens,
            ..
        } = self.arrived;
        let mut output = self.cap.unwrap_or(HIGHEST_CAP);
        if !self.was_given_up {
            let written = ((text.len() + reasoning.len()) / BYTES_FOR_A_TOKEN) as u64;
            output = output.min(written.max(self.took.as_secs() * TOKENS_IN_A_SECOND));
        }
        if output <= tokens.output {
            return Tokens::default();
        }
        let input = (self.request_bytes / BYTES_FOR_A_TOKEN) as u64;
        Tokens {
            input: if tokens.input == 0 { input } else { 0 },
            output: output - tokens.output,
            ..Tokens::default()
        }
    }
}

/// A limit on what a run may cost, with what it has cost so far.
pub struct Budget {
    limit: f64,
    price: Price,
    usage: Usage,
    /// The cost of the dearest reply so far, at the ordinary price. Each further reply is expected to cost as much.
    dearest: f64,
}

impl Budget {
    pub fn new(limit: f64, price: Price) -> Self {
        Self {
            limit,
            price,
            usage: Usage::default(),
            dearest: 0.0,
        }
    }

    /// Takes the same arguments as [`Usage::add`].
    pub fn charge(&mut self, tokens: Tokens, delivery: Delivery, is_whole: bool) {
        // A request that failed before it cost anything says nothing of what the next will cost.
        if !is_whole && tokens.is_zero() {
            return;
        }
        self.usage.add(tokens, delivery, is_whole);
        self.dearest = self
            .dearest
            .max(tokens.cost(&self.price, Delivery::Ordinary));
    }

    /// How many requests may be under way at once.
    pub fn room(&self, delivery: Delivery) -> usize {
        let left = self.limit - self.usage.counted_cost(&self.price);
        if self.usage.lacks_a_count || left <= 0.0 {
            return 0;
        }
        let each = self.dearest * delivery.share_of(&self.price);
        // Where nothing is known of the cost, this division gives the largest number.
        let affordable = ((left + ROUNDING) / each) as usize;
        match delivery {
            Delivery::Ordinary => affordable,
            Delivery::Batch => {
                affordable.min(MOST_REQUESTS_FOR_A_REPLY * self.usage.replies.max(1))
            }
        }
    }

    /// Why there is no more room.
    pub fn why_used_up(&self) -> String {
        if self.usage.lacks_a_count {
            return format!(
                "the server does not count tokens, so {} cannot be kept to",
                Setting("max_cost")
            );
        }
        format!(
            "the run has cost {}, and another reply might pass {} {}; raise that to go on",
            dollars(self.usage.counted_cost(&self.price)),
            Setting("max_cost"),
            self.limit
        )
    }
}
