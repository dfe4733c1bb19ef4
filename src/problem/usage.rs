//! How many tokens a model reads and writes, and what they cost.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Prices are given for so many tokens.
const PRICED_TOKENS: f64 = 1e6;

/// As the provider counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    /// The part of the input that came from the provider's cache.
    #[serde(default)]
    pub cached: u64,
    /// The part of the output that the provider reports as reasoning.
    #[serde(default)]
    pub reasoning: u64,
}

/// How a reply was got, which decides its price.
#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Ordinary,
    Batch,
}

/// The tokens of some replies.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    ordinary: Tokens,
    batched: Tokens,
    pub replies: usize,
    /// A whole reply came with no count of its tokens.
    pub lacks_a_count: bool,
}

/// In US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    /// For input that comes from the provider's cache. Without it, all input costs the same.
    pub cached: Option<f64>,
    /// Reasoning is a part of the output.
    pub output: f64,
    /// What a reply from a batch costs, as a share of the ordinary price.
    #[serde(default = "usual_batch_share")]
    pub batch_share: f64,
}

fn usual_batch_share() -> f64 {
    0.5
}

impl Price {
    pub fn check(&self) -> Result<()> {
        let amounts = [self.input, self.output, self.cached.unwrap_or(0.0)];
        ensure!(
            amounts
                .iter()
                .all(|amount| amount.is_finite() && *amount >= 0.0),
            "a price must be a number, and not negative"
        );
        ensure!(
            (0.0..=1.0).contains(&self.batch_share),
            "batch_share must be from 0 to 1"
        );
        Ok(())
    }
}

impl Delivery {
    pub fn share_of(self, price: &Price) -> f64 {
        match self {
            Self::Ordinary => 1.0,
            Self::Batch => price.batch_share,
        }
    }
}

impl Tokens {
    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    /// The counts come from a server, so they may be of any size.
    pub fn add(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cached = self.cached.saturating_add(more.cached);
        self.reasoning = self.reasoning.saturating_add(more.reasoning);
    }

    /// In US dollars.
    pub fn cost(&self, price: &Price, delivery: Delivery) -> f64 {
        let cached = self.cached.min(self.input);
        let ordinary = (self.input - cached) as f64 * price.input
            + cached as f64 * price.cached.unwrap_or(price.input)
            + self.output as f64 * price.output;
        ordinary * delivery.share_of(price) / PRICED_TOKENS
    }
}

impl Usage {
    /// Adds a reply. One that broke off is not `is_whole`, and may well have no count.
    pub fn add(&mut self, tokens: Tokens, delivery: Delivery, is_whole: bool) {
        match delivery {
            Delivery::Ordinary => self.ordinary.add(tokens),
            Delivery::Batch => self.batched.add(tokens),
        }
        self.replies += 1;
        if is_whole && tokens.is_zero() {
            self.lacks_a_count = true;
        }
    }

    pub fn add_all(&mut self, more: &Self) {
        self.ordinary.add(more.ordinary);
        self.batched.add(more.batched);
        self.replies = self.replies.saturating_add(more.replies);
        self.lacks_a_count |= more.lacks_a_count;
    }

    /// There are replies, and a sum would leave none of them out.
    fn is_known(&self) -> bool {
        self.replies > 0 && !self.lacks_a_count
    }

    /// `None` unless the usage is known.
    pub fn total(&self) -> Option<Tokens> {
        if !self.is_known() {
            return None;
        }
        let mut total = self.ordinary;
        total.add(self.batched);
        Some(total)
    }

    /// In US dollars. `None` unless the usage is known.
    pub fn cost(&self, price: &Price) -> Option<f64> {
        if !self.is_known() {
            return None;
        }
        Some(self.counted_cost(price))
    }

    /// The cost of the tokens that were counted.
    pub fn counted_cost(&self, price: &Price) -> f64 {
        self.ordinary.cost(price, Delivery::Ordinary) + self.batched.cost(price, Delivery::Batch)
    }
}
