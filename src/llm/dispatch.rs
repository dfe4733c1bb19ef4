//! Asks one model many prompts at once, and decides what each failure means for the rest.
//!
//! Where a failure may be one prompt's or the server's, other prompts are tried to find out.

use anyhow::{Result, ensure};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tracing::warn;

use super::client::Session;
use super::queue::{MOST_FAULTS_IN_A_ROW, PendingRequest, Queue};
use super::{Client, Conversation, Delivery, Fault, ReplyOrFault};
use crate::io::http;

/// How many other prompts are tried, one at a time, to learn whether a failure is the server's or one prompt's.
const MOST_PROBES: usize = 4;

impl Client {
    /// Asks each prompt once, and hands each result to `done` as it arrives. All of it happens on this thread.
    pub fn ask_all<Tag>(
        &self,
        prompts: impl Iterator<Item = (Tag, impl Into<Conversation>)>,
        mut done: impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let mut queue = Queue::new(prompts.map(|(tag, prompt)| PendingRequest {
            tag,
            prompt: prompt.into(),
        }));
        if let Some(cause) = self.why_out_of_budget(Delivery::Ordinary) {
            return leave_unasked(queue, &cause, &mut done);
        }
        let Some(first) = queue.take_next() else {
            return Ok(());
        };
        let session = self.session()?;
        http::runtime()?.block_on(async {
            self.start(&session, first, &mut queue, &mut done).await?;
            while !queue.is_empty() {
                if let Some(cause) = self.why_out_of_budget(Delivery::Ordinary) {
                    return leave_unasked(queue, &cause, &mut done);
                }
                self.ask_concurrently(&session, &mut queue, &mut done)
                    .await?;
                if queue.server_seems_down() && !self.probe(&session, &mut queue, &mut done).await?
                {
                    return self.abandon(queue, &mut done);
                }
            }
            Ok(())
        })
    }

    /// Asks only until one prompt has a reply, to learn what the server refuses before many requests are sent at once.
    pub fn ask_one_of<Tag>(
        &self,
        prompts: impl Iterator<Item = (Tag, Conversation)>,
        mut done: impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let mut queue = Queue::new(prompts.map(|(tag, prompt)| PendingRequest { tag, prompt }));
        let Some(first) = queue.take_next() else {
            return Ok(());
        };
        let session = self.session()?;
        http::runtime()?.block_on(async {
            self.start(&session, first, &mut queue, &mut done).await?;
            if !queue.has_answered_any() {
                self.probe(&session, &mut queue, &mut done).await?;
            }
            ensure!(self.has_replied(), "{}", queue.last_cause());
            Ok(())
        })
    }

    /// The first prompt goes alone, so that a bad key or name costs one request. If the server rejects it, and every
    /// other prompt that is tried, the settings are at fault.
    async fn start<Tag>(
        &self,
        session: &Session,
        first: PendingRequest<Tag>,
        queue: &mut Queue<Tag>,
        done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let result = self.ask(session, &first.prompt).await?;
        let unexplained = match &result {
            Err(fault) if fault.is_rejection && fault.block.is_none() => Some(fault.cause.clone()),
            _ => None,
        };
        queue.record(&first.prompt, &result, self.has_replied());
        done(first.tag, result)?;

        if let Some(cause) = unexplained
            && !self.has_replied()
        {
            self.probe(session, queue, done).await?;
            ensure!(self.has_replied(), cause);
        }
        Ok(())
    }

    /// Tries a few prompts that have not failed yet, one at a time, and says whether one of them got a reply.
    async fn probe<Tag>(
        &self,
        session: &Session,
        queue: &mut Queue<Tag>,
        done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<bool> {
        for _ in 0..MOST_PROBES {
            if self.room(Delivery::Ordinary) == 0 {
                break;
            }
            let Some(pending) = queue.take_most_promising() else {
                break;
            };
            let result = self.ask(session, &pending.prompt).await?;
            let got_reply = result.is_ok();
            queue.record(&pending.prompt, &result, self.has_replied());
            done(pending.tag, result)?;
            if got_reply {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives up on a server that answers nothing. If it once did, the rest become faults, so that the run can be
    /// finished with the replies that it has.
    fn abandon<Tag>(
        &self,
        queue: Queue<Tag>,
        done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let cause = format!(
            "{MOST_FAULTS_IN_A_ROW} requests in a row got no reply; the last: {}",
            queue.last_cause()
        );
        ensure!(self.has_replied(), cause);
        leave_unasked(queue, &cause, done)
    }

    /// Works through the queue until it is empty, the budget is used up, or the server seems to be down. After an error,
    /// the requests that are under way are still awaited and handed over, since they are paid for.
    async fn ask_concurrently<Tag>(
        &self,
        session: &Session,
        queue: &mut Queue<Tag>,
        done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let mut under_way = FuturesUnordered::new();
        let mut first_error = None;
        loop {
            while under_way.len() < self.transport.concurrency.max(1)
                && under_way.len() < self.room(Delivery::Ordinary)
                && first_error.is_none()
                && !queue.server_seems_down()
                && let Some(pending) = queue.take_next()
            {
                let known_fault = queue.known_fault(&pending.prompt);
                under_way.push(async move {
                    let was_sent = known_fault.is_none();
                    let result = match known_fault {
                        Some(fault) => Ok(Err(fault)),
                        None => self.ask(session, &pending.prompt).await,
                    };
                    (pending, was_sent, result)
                });
            }
            let Some((pending, was_sent, result)) = under_way.next().await else {
                return first_error.map_or(Ok(()), Err);
            };
            if was_sent && let Ok(result) = &result {
                queue.record(&pending.prompt, result, self.has_replied());
            }
            if let Err(error) = result.and_then(|result| done(pending.tag, result)) {
                session.stop();
                first_error.get_or_insert(error);
            }
        }
    }
}

/// Makes a fault of each request that is left.
fn leave_unasked<Tag>(
    mut queue: Queue<Tag>,
    cause: &str,
    done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
) -> Result<()> {
    if !queue.is_empty() {
        warn!("no more is asked, because {cause}");
    }
    while let Some(pending) = queue.take_next() {
        done(pending.tag, Err(Fault::not_asked(cause)))?;
    }
    Ok(())
}
