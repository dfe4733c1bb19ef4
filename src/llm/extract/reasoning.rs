//! Takes a model's reasoning out of its reply.
//!
//! A server that has no reasoning parser for its model passes the model's own markers on. The reply is split at them, and
//! only the parts outside reasoning are kept. The markers are those that vLLM's reasoning parsers know.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::regex;

const OPENING_MARKERS: [&str; 10] = [
    // DeepSeek, Qwen, GLM, Kimi and most others. Seed, MiniMax and K2 Horizon add a prefix, and Hunyuan a suffix.
    r"<(?:seed:|mm:|ifm\|)?(?:think|thinking|thought|reasoning)(?:_fast|_faster|:\w+)?>",
    // Mistral, and Kimi's vision models.
    r"\[THINK\]|◁think▷",
    // gpt-oss. With its special tokens stripped, the name of the channel runs into the first word.
    r"<\|channel\|>(?:analysis|commentary)|\Aanalysis(?:[a-z]|\s*[A-Z])",
    // Gemma.
    r"<\|channel>",
    // Cohere, and the models that were trained on OpenThoughts.
    r"<\|(?:START_THINKING|begin_of_thought)\|>",
    // Kimi K3.
    r"<\|open\|>\s*think\s*<\|sep\|>",
    // PLaMo.
    r"<\|plamo:begin_think:plamo\|>",
    // Muse.
    r"to=self<\|message\|>",
    // Inkling.
    r"<\|content_thinking\|>",
    // Granite.
    r"\A\s*Here(?:'s| is) my thought process:",
];

/// For the same models in the same order, but for Granite, which has [`CLOSING_WORDS`]. Some mark the start of the
/// answer, and not the end of the reasoning.
const CLOSING_MARKERS: [&str; 9] = [
    r"</(?:seed:|mm:|ifm\|)?(?:think|thinking|thought|reasoning)(?:_fast|_faster|:\w+)?>",
    r"\[/THINK\]|◁/think▷",
    r"<\|channel\|>final|assistantfinal",
    r"<channel\|>",
    r"<\|(?:END_THINKING|end_of_thought)\|>",
    r"<\|close\|>\s*think\s*<\|sep\|>",
    r"<\|plamo:end_think:plamo\|>",
    r"to=user<\|message\|>",
    r"<\|content_text\|>",
];

/// Granite ends its reasoning with ordinary words, which mean nothing in any other reply.
const CLOSING_WORDS: &str = r"Here(?:'s| is) my response:";

/// What some models put around an answer or a message. It is dropped, and what it encloses stays.
const WRAPPERS: [&str; 4] = [
    r"</?(?:answer|response)>|<turn\|>",
    r"<\|(?:open|close)\|>\s*\w+\s*<\|sep\|>",
    r"<\|start\|>assistant",
    r"<\|[\w:]+\|>",
];

static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r"(?<opening>{})|(?<closing>{})|(?<words>{CLOSING_WORDS})|(?<wrapper>{})|`{{3,}}",
        OPENING_MARKERS.join("|"),
        CLOSING_MARKERS.join("|"),
        WRAPPERS.join("|")
    );
    Regex::new(&pattern).expect("a valid pattern")
});

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Opening,
    Closing,
    ClosingWords,
    Wrapper,
    /// A fence with a language's name after it, which can only open a block.
    LabelledFence,
    BareFence,
}

struct Token {
    kind: Kind,
    start: usize,
    end: usize,
}

/// The reply without its reasoning. Reasoning that is never closed takes the rest of the reply with it.
pub fn without_reasoning(reply: &str) -> String {
    let reply = reply.replace("\r\n", "\n");
    let markers = markers(&reply);
    let mut answer = String::new();
    let mut has_seen_reasoning = false;
    let mut is_reasoning = false;
    let mut position = 0;
    for (index, marker) in markers.iter().enumerate() {
        if marker.kind == Kind::ClosingWords && !is_reasoning {
            continue;
        }
        if !is_reasoning {
            add_part(&mut answer, &reply[position..marker.start]);
        }
        position = marker.end;
        match marker.kind {
            Kind::Opening => is_reasoning = true,
            Kind::Closing | Kind::ClosingWords if is_reasoning => is_reasoning = false,
            Kind::Closing => {
                let next = markers[index + 1..]
                    .iter()
                    .find(|next| next.kind != Kind::Wrapper);
                let after = &reply[position..next.map_or(reply.len(), |next| next.start)];
                if !has_seen_reasoning || is_fresh_answer(&answer, after) {
                    answer.clear();
                }
            }
            _ => continue,
        }
        has_seen_reasoning = true;
    }
    if !is_reasoning {
        add_part(&mut answer, &reply[position..]);
    }
    answer
}

/// Whether the reply marks the start or the end of its reasoning.
pub(super) fn is_marked(reply: &str) -> bool {
    let markers = markers(reply);
    markers
        .iter()
        .any(|marker| matches!(marker.kind, Kind::Opening | Kind::Closing))
}

/// Parts are put on lines of their own, so that a fence at the start of one is not joined to the end of the last.
fn add_part(answer: &mut String, part: &str) {
    if !answer.is_empty() {
        answer.push('\n');
    }
    answer.push_str(part);
}

/// A second closing marker either ends more reasoning or is a stray. It is the first if an answer follows it.
fn is_fresh_answer(before: &str, after: &str) -> bool {
    after.contains("```") || (!before.contains("```") && !after.trim().is_empty())
}

/// The markers of a reply, in order, without those that its code or its prose merely quotes.
fn markers(reply: &str) -> Vec<Token> {
    let tokens: Vec<Token> = TOKENS
        .captures_iter(reply)
        .map(|found| token(reply, &found))
        .collect();
    let is_fence = |kind: Kind| matches!(kind, Kind::LabelledFence | Kind::BareFence);
    let fences: Vec<Kind> = tokens
        .iter()
        .map(|token| token.kind)
        .filter(|kind| is_fence(*kind))
        .collect();

    let mut markers = Vec::new();
    let mut fences_passed = 0;
    let mut is_in_block = false;
    for token in tokens {
        if is_fence(token.kind) {
            is_in_block = token.kind == Kind::LabelledFence || !is_in_block;
            fences_passed += 1;
            continue;
        }
        let before = &reply[..token.start];
        let after = &reply[token.end..];
        // A draft's block is often left open. A marker is code only if it is inside a line of a block that does close.
        let will_close = fences.get(fences_passed) == Some(&Kind::BareFence);
        let is_code = is_in_block && will_close && !before.ends_with('\n');
        let is_inline_code =
            before.ends_with('`') && after.starts_with('`') && !after.starts_with("```");
        let is_spoken_of = before.ends_with(' ') && after.starts_with(" tag");
        if !is_code && !is_inline_code && !is_spoken_of {
            is_in_block = false;
            markers.push(token);
        }
    }
    markers
}

fn token(reply: &str, found: &Captures) -> Token {
    let whole = found.get_match();
    let kind = if found.name("opening").is_some() {
        Kind::Opening
    } else if found.name("closing").is_some() {
        Kind::Closing
    } else if found.name("words").is_some() {
        Kind::ClosingWords
    } else if found.name("wrapper").is_some() {
        Kind::Wrapper
    } else if regex!(r"^[A-Za-z][\w+#-]*[ \t]*\n").is_match(&reply[whole.end()..]) {
        Kind::LabelledFence
    } else {
        Kind::BareFence
    };
    Token {
        kind,
        start: whole.start(),
        end: whole.end(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT: &str = "Try\n```python\nprint(-1)\n```";
    const ANSWER: &str = "```python\nprint(input())\n```";

    /// What comes before the reasoning, between it and the answer, and after the answer.
    const FORMATS: [[&str; 3]; 19] = [
        ["<think>", "</think>", ""],
        ["<think>\n", "\n</think>\n<answer>\n", "\n</answer>"],
        ["<think>", "</think><response>", "</response>"],
        ["<seed:think>", "</seed:think>", ""],
        ["<mm:think>", "</mm:think>", ""],
        ["<think:6124c78e>", "</think:6124c78e>", ""],
        ["<ifm|think_fast>", "</ifm|think_fast>", ""],
        ["[THINK]", "[/THINK]", ""],
        ["◁think▷", "◁/think▷", ""],
        [
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant<|channel|>final<|message|>",
            "<|return|>",
        ],
        ["analysis", "assistantfinal", ""],
        ["<|channel>thought\n", "<channel|>", "<turn|>"],
        [
            "<|START_THINKING|>",
            "<|END_THINKING|><|START_RESPONSE|>",
            "<|END_RESPONSE|>",
        ],
        [
            "<|begin_of_thought|>",
            "<|end_of_thought|><|begin_of_solution|>",
            "<|end_of_solution|>",
        ],
        [
            "<|open|>think<|sep|>",
            "<|close|>think<|sep|><|open|>response<|sep|>",
            "<|close|>response<|sep|>",
        ],
        [
            "<|plamo:begin_think:plamo|>",
            "<|plamo:end_think:plamo|>",
            "",
        ],
        [
            " to=self<|message|>",
            "<|eom|><|start|>assistant to=user<|message|>",
            "<|eot|>",
        ],
        [
            "<|content_thinking|>",
            "<|end_message|><|message_model|><|content_text|>",
            "<|end_message|>",
        ],
        [
            "Here is my thought process:\n",
            "\nHere is my response:\n",
            "",
        ],
    ];

    #[test]
    fn every_format_gives_its_answer_and_never_its_draft() {
        for [start, middle, end] in FORMATS {
            let whole = format!("{start}{DRAFT}{middle}{ANSWER}{end}");
            assert_eq!(without_reasoning(&whole).trim(), ANSWER, "{whole}");
            let value = format!("{start}Maybe 4{middle}5{end}");
            assert_eq!(without_reasoning(&value).trim(), "5", "{value}");
            let unfinished = format!("{start}{DRAFT}\nbut wait");
            assert_eq!(without_reasoning(&unfinished).trim(), "", "{unfinished}");
        }
    }

    #[test]
    fn unpaired_markers_do_not_cost_the_answer() {
        for reply in [
            format!("{DRAFT}</think>{ANSWER}"),
            format!("<think>```python\nprint(</think>{ANSWER}"),
            format!("<think>ok</think>{ANSWER}\n</think>"),
            format!("<think>ok</think>{DRAFT}</think>{ANSWER}"),
            format!("{ANSWER}<think>done</think>"),
            format!("{ANSWER}\n<think>{DRAFT}"),
        ] {
            assert_eq!(without_reasoning(&reply).trim(), ANSWER, "{reply}");
        }
    }

    #[test]
    fn a_quoted_marker_is_left_alone() {
        for reply in [
            "```python\n# drop any </think> marker\nprint('<think>', '<|end|>')\n```",
            "I use no `<think>` tag. Here is my response: 5",
            "analysis_result = 5",
            "analysis of the input shows 5",
        ] {
            assert_eq!(without_reasoning(reply), reply);
        }
    }
}
