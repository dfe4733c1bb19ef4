//! What a run would send, what it would leave out, and what it might cost.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::asking::{self, Unasked};
use super::batch_ledger::Ledger;
use super::evaluate::{open_with_judge, plan_samples};
use super::evaluation::{Evaluation, Source};
use super::folder::Folder;
use super::left_out::{self, LeftOut};
use super::replies::{self, ReplyKey};
use super::request::Request;
use super::{items, narrowing, resume, reuse};
use crate::config::Home;
use crate::io::progress::Observer;
use crate::llm::{self, BYTES_FOR_A_TOKEN};
use crate::problem::Tokens;
use crate::text::counted;

/// The length that is assumed of a reply until the run has one. A reasoning model may write several times as much.
const ASSUMED_OUTPUT_TOKENS: u64 = 4_000;

#[derive(Serialize)]
pub struct Preview {
    /// How many requests are still to be made.
    pub requests: usize,
    /// How many more are in batches that have been submitted and not yet collected.
    pub in_batches: usize,
    /// How many problems or derived items the run takes.
    pub items: usize,
    pub left_out: Vec<LeftOut>,
    pub first: Option<llm::Request>,
    pub estimate: Estimate,
}

/// For the requests that are still to be made.
#[derive(Serialize)]
pub struct Estimate {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Where the number of output tokens comes from.
    pub basis: String,
    /// In US dollars. Null without a price.
    pub cost: Option<f64>,
    /// The cost if every reply ran to the cap on tokens. Null without a price or a cap.
    pub cost_at_cap: Option<f64>,
}

/// Plans the run as [`super::evaluate`] would. Nothing is sent, and no run is written.
pub fn preview(home: &Home, request: &Request, observer: Observer) -> Result<Preview> {
    let (evaluation, judge) = open_with_judge(home, request)?;
    let mut plan = items::choose(&evaluation)?;
    items::check_tests(&evaluation, &plan.items)?;
    Folder::check(&evaluation.out, &evaluation.identity)?;
    narrowing::check_plan(&evaluation, &plan)?;
    resume::describe_saved_replies(&evaluation)?;
    plan_samples(&evaluation, &judge, &mut plan.items, observer)?;

    let ledger = Ledger::open(&evaluation.out)?;
    let in_batches: HashSet<_> = ledger.outstanding().collect();
    let mut unasked = asking::unasked_samples(&plan.items);
    let reused = reuse::replies_to_take(&evaluation, &plan.items)?;
    let reused: HashSet<_> = reused.iter().map(ReplyKey::of).collect();
    unasked.retain(|sample| !in_batches.contains(&sample.key) && !reused.contains(&sample.key));
    let first = match (&evaluation.source, unasked.first()) {
        (Source::Model { client, .. }, Some(sample)) => Some(client.preview(&sample.prompt)),
        _ => None,
    };
    Ok(Preview {
        requests: unasked.len(),
        in_batches: in_batches.len(),
        items: plan.items.len(),
        left_out: left_out::list(&evaluation, &plan)?,
        first,
        estimate: estimate(&evaluation, &unasked)?,
    })
}

fn estimate(evaluation: &Evaluation, unasked: &[Unasked]) -> Result<Estimate> {
    let asking = evaluation.identity.asking.as_ref();
    let cap = asking.and_then(|asking| asking.sampling.cap());
    let delivery = evaluation.request.delivery();

    let bytes: usize = unasked
        .iter()
        .map(|sample| sample.prompt.text().len())
        .sum();
    let with_replies_of = |length: u64| Tokens {
        input: bytes.div_ceil(BYTES_FOR_A_TOKEN) as u64,
        output: length.saturating_mul(unasked.len() as u64),
        ..Tokens::default()
    };
    let cost_of = |tokens: Tokens| evaluation.price.map(|price| tokens.cost(&price, delivery));

    let (length, basis) = expected_length(evaluation, cap)?;
    let expected = with_replies_of(length);
    Ok(Estimate {
        input_tokens: expected.input,
        output_tokens: expected.output,
        basis,
        cost: cost_of(expected),
        cost_at_cap: cap.and_then(|cap| cost_of(with_replies_of(cap))),
    })
}

/// The output tokens that a reply is expected to have, and the grounds for that in words.
fn expected_length(evaluation: &Evaluation, cap: Option<u64>) -> Result<(u64, String)> {
    let mut seen = Tokens::default();
    let mut count = 0;
    let reused = evaluation.reused.iter().map(|reused| reused.folder.path());
    for folder in reused.chain([evaluation.out.as_path()]) {
        replies::each(folder, |saved| {
            if saved.fault.is_none() && saved.reply.tokens.output > 0 {
                seen.add(saved.reply.tokens);
                count += 1;
            }
        })?;
    }
    if count == 0 {
        let length = cap.unwrap_or(u64::MAX).min(ASSUMED_OUTPUT_TOKENS);
        let basis = format!("a guess of {length} tokens for each reply, until the run has some");
        return Ok((length, basis));
    }
    let mean = seen.output / count as u64;
    let basis = format!(
        "{mean} tokens for each reply, the mean of {} so far",
        counted(count, "sample")
    );
    Ok((mean, basis))
}
