//! Chooses the block of a reply that is the program.

use super::blocks::{Block, blocks};
use super::{drafts, quoted_fences, reasoning, tags};
use crate::language::Language;
use crate::text::regex;

/// The last block outside reasoning that is a whole program in the language, and so not a line of usage or a sample's output.
/// `function` is the name of the function that the program must define, if the problem has one.
pub fn program(whole_reply: &str, language: Language, function: Option<&str>) -> String {
    let wanted = WantedProgram { language, function };
    let reply = &quoted_fences::hidden(&reasoning::without_reasoning(whole_reply));
    let mut blocks = blocks(reply);
    blocks.extend(tags::blocks(reply));
    blocks.sort_by_key(|block| block.end);
    // Of equally good blocks, `max_by_key` gives the last.
    let best = blocks
        .iter()
        .filter(|block| wanted.is_in_language(block))
        .max_by_key(|block| {
            let completeness = wanted.completeness(&block.text);
            (
                completeness,
                !is_introduced_as_a_test(block),
                block.is_closed,
            )
        });
    if let Some(block) = best {
        if drafts::is_draft(reply, block.end) && !reasoning::is_marked(whole_reply) {
            return String::new();
        }
        return quoted_fences::restored(&block.text);
    }

    // A reply may be a bare program, which starts with an import, a definition, an assignment, a call or a loop.
    let code_start = regex!(
        r"^(?:(?:import|from|def|class) [A-Za-z_]|#|[A-Za-z_][A-Za-z0-9_, ]* = |[a-z_]+\(|for [a-z_]+ in |package main|use \w+::|fn main|public class |function \w+\(|const [\[{]|.use strict)"
    );
    let unfenced = reply.split("```").next().unwrap_or_default();
    if code_start.is_match(reply.trim_start())
        && wanted.completeness(unfenced) > Completeness::Fragment
    {
        return unfenced.to_owned();
    }
    String::new()
}

/// Whether the prose says that the block is there to try out or check the answer, as a brute-force program may be.
fn is_introduced_as_a_test(block: &Block) -> bool {
    let sentence = regex!(
        r"(?i)\b(?:(?:you can|to) (?:test|verify|try) (?:it|this)|for (?:testing|verification|comparison)|example usage|usage example|stress[- ]test|brute[- ]force check|against (?:this|a) (?:brute|naive|slow)|common (?:mistake|pitfall) is to|test (?:harness|script|driver)|test code\W*$|here(?:.s| is) an? (?:quick |simple |small |short |little |unit )*test\b|(?:quick|simple|sanity) (?:test|check)\W*$)"
    );
    // The answer itself may be introduced as the one that passed such a test.
    let answer = regex!(
        r"(?i)\b(?:final|corrected|fixed|revised|updated|improved|optimi[sz]ed|passes|here(?:.s| is) (?:the|my) (?:complete |full )?(?:solution|answer))\b"
    );
    sentence.is_match(&block.lead_in) && !answer.is_match(&block.lead_in)
}

struct WantedProgram<'a> {
    language: Language,
    function: Option<&'a str>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Completeness {
    Fragment,
    /// It reads the input or defines the function, but lacks its output or its class. It may be a quotation or a test.
    Partial,
    Whole,
}

impl WantedProgram<'_> {
    fn is_in_language(&self, block: &Block) -> bool {
        if !block.label.is_empty() {
            return self.language.has_fence_label(&block.label);
        }
        self.language.looks_like_code(&block.text)
            && Language::of_source(&block.text) == self.language
    }

    fn completeness(&self, code: &str) -> Completeness {
        let descriptor = self.language.descriptor();
        let is_whole = match (self.function, &descriptor.functions) {
            (None, _) if self.language.is_script(code) => {
                (descriptor.syntax.writes_output)(code) && !(descriptor.syntax.is_harness)(code)
            }
            (Some(name), Some(functions)) if (functions.defines)(code, name) => {
                (functions.is_self_contained)(code)
            }
            _ => return Completeness::Fragment,
        };
        if is_whole {
            Completeness::Whole
        } else {
            Completeness::Partial
        }
    }
}
