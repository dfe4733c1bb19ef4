//! How a finished run is shown.

use std::collections::BTreeMap;

use anyhow::Result;
use tracing::warn;

use super::Done;
use super::output::{self, say};
use crate::judge::Verdict;
use crate::problem::ItemId;
use crate::run::{Doubt, Finished, NotGraded, Summary};
use crate::score::model_label;
use crate::text::{counted, dollars, some_of};

/// Fails if no sample could be judged. Faults among judged samples, and refused answers, make the command partly done.
pub fn print(finished: &Finished, json: bool) -> Result<Done> {
    let summary = &finished.summary;
    warn_of_doubts(finished);
    if json {
        output::json(summary)?;
    } else {
        print_totals(summary)?;
        print_not_graded(summary)?;
        if let Some(count) = summary.totals.verdicts_differing {
            say!(
                "{count} of the verdicts differ from the file's own; differences.jsonl lists them"
            );
        }
        say!("run: {}", finished.folder.display());
    }
    let totals = &summary.totals;
    anyhow::ensure!(
        totals.pass_at_1.is_some() || totals.samples == 0,
        "no sample could be judged"
    );
    let refused = summary.not_graded.contradicted.len();
    Ok(Done::with_failures(
        totals.count_of(Verdict::Fault) + refused,
    ))
}

/// Warns of whatever may have lowered the score through no fault of the model.
fn warn_of_doubts(Finished { summary, folder }: &Finished) {
    let totals = &summary.totals;
    for doubt in &summary.doubts {
        warn!("{doubt}");
    }
    let contradicted = &summary.not_graded.contradicted;
    if let Some((id, cause)) = contradicted.first_key_value() {
        warn!(
            "the answers for {} contradict {} and are refused, such as those for {id}: {cause}",
            counted(contradicted.len(), noun_for_items(summary)),
            summary.conditions.release
        );
    }
    if totals.count_of(Verdict::Fault) > 0 {
        let retried = if summary.identity.asking.is_some() {
            format!(
                ", and tried again by the same command with --out {}",
                folder.display()
            )
        } else {
            String::new()
        };
        warn!(
            "{} not scored{retried}: {}",
            counted(totals.count_of(Verdict::Fault), "fault"),
            some_of(&totals.faults)
        );
    }
}

/// `missing` has the number of programs that failed for each header.
pub fn warn_of_missing_headers(missing: &BTreeMap<String, usize>) {
    if let Some(doubt) = Doubt::of_missing_headers(missing) {
        warn!("{doubt}");
    }
}

fn noun_for_items(summary: &Summary) -> &'static str {
    if summary.identity.scenario.asks_for_programs() {
        "problem"
    } else {
        "item"
    }
}

fn print_totals(summary: &Summary) -> Result<()> {
    let Summary {
        identity,
        conditions,
        totals,
        generator,
        ..
    } = summary;
    let noun = noun_for_items(summary);
    say!(
        "{}, {} on {}",
        model_label(
            &identity.model,
            generator.as_ref().map(|by| by.model.as_str())
        ),
        identity.scenario,
        conditions.release
    );
    let repaired = totals
        .repair_rate
        .map(|rate| format!("; repair rate {rate:.1}"))
        .unwrap_or_default();
    say!(
        "pass@1 {} over {}{repaired}",
        output::or_dash(totals.pass_at_1.map(|score| format!("{score:.1}"))),
        counted(totals.items, noun)
    );
    if totals.count_of(Verdict::Fault) > 0 {
        say!("the faults are left out of that, so `score` gives a range and no rank");
    }
    if let Some(missing @ 1..) = summary.missing {
        say!(
            "the run lacks {} of those selected, so `score` ranks it only in a window without them",
            counted(missing, noun)
        );
    }
    say!(
        "{}: {}",
        counted(totals.samples, "sample"),
        output::counts(&totals.verdicts)
    );
    if identity.asking.is_some() {
        print_usage(summary)?;
    }
    if totals.asked_again > 0 {
        say!(
            "{} asked again with a higher cap",
            counted(totals.asked_again, "cut-off sample")
        );
    }
    if totals.filtered + totals.refused > 0 {
        say!(
            "{} filtered and {} refused by the provider; these are among the faults",
            totals.filtered,
            totals.refused
        );
    }
    if totals.checker_crashes > 0 {
        say!(
            "{} made a checker crash that accepts the expected output; each counts as wrong",
            counted(totals.checker_crashes, "answer")
        );
    }
    if totals.weak_tests > 0 {
        say!(
            "{} with weak tests, which may raise the score",
            counted(totals.weak_tests, noun)
        );
    }
    if totals.model_tests > 0 {
        say!(
            "{} with tests from model-written references alone (see --exclude-model-tests)",
            counted(totals.model_tests, noun)
        );
    }
    Ok(())
}

fn print_usage(summary: &Summary) -> Result<()> {
    let tokens = summary.totals.tokens;
    say!(
        "{} cut off; {} input and {} output tokens ({} of the input cached, {} of the output reasoning)",
        summary.totals.cut_off,
        tokens.input,
        tokens.output,
        tokens.cached,
        tokens.reasoning
    );
    match (summary.cost.map(dollars), summary.spent.map(dollars)) {
        (Some(cost), Some(spent)) if cost != spent => {
            say!("cost {cost}; {spent} with the replies that are not used");
        }
        (Some(cost), _) => say!("cost {cost}"),
        (None, _) if summary.price.is_some() && summary.totals.items > 0 => {
            say!("the cost is not known, because the server's counts of tokens are missing");
        }
        (None, _) => {}
    }
    Ok(())
}

fn print_not_graded(summary: &Summary) -> Result<()> {
    let NotGraded {
        answers_without_problem,
        answers_outside_selection,
        problems_without_answer,
        prompts_without_problem,
        problems_without_prompt,
        examples_only,
        weak_tests,
        other_language,
        contradicted,
    } = &summary.not_graded;
    let noun = noun_for_items(summary);
    print_ids(
        answers_without_problem,
        "answer",
        "had no problem in the release",
    )?;
    print_ids(
        answers_outside_selection,
        "answer",
        "had a problem that is not selected",
    )?;
    print_ids(problems_without_answer, noun, "had no answer")?;
    print_ids(
        prompts_without_problem,
        "prompt",
        "had no problem in the release",
    )?;
    print_ids(problems_without_prompt, noun, "had no messages in the file")?;
    let refused: Vec<ItemId> = contradicted.keys().cloned().collect();
    print_ids(&refused, noun, "had answers that contradict the release")?;
    print_ids(
        examples_only,
        noun,
        "with no hidden tests left out (see --include-examples-only)",
    )?;
    print_ids(
        weak_tests,
        noun,
        "with weak tests left out (see --include-weak-tests)",
    )?;
    let reason = match summary.languages() {
        [only] => only.why_no_function(),
        _ => "the languages of their answers have no form for them".to_owned(),
    };
    print_ids(
        other_language,
        "function problem",
        &format!("left out, because {reason}"),
    )
}

fn print_ids(ids: &[ItemId], noun: &str, what: &str) -> Result<()> {
    if !ids.is_empty() {
        say!("{} {what}: {}", counted(ids.len(), noun), some_of(ids));
    }
    Ok(())
}
