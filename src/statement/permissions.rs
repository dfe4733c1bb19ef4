//! Whether a statement says outright that more than one answer is accepted. Its sentences are in lower case, without markup.

use super::prose::{sentences_of, simplified};
use crate::problem::{Checker, Content};
use crate::text::regex;

/// Whether the sentence says so outright, as in "if there are several, print any".
pub fn allows_several(sentence: &str) -> bool {
    let found = regex!(
        r"(?x-u)
          \b(?:print|output|return|report)(?:ing)? \s (?:any|an\sarbitrary)\b
        | \b(?:multiple|several|many|more \s than \s one)\b (?u:.*) \b(?:any|either|whichever)\b (?u:.*)
            \b(?:accepted|acceptable|correct|allowed|fine|will \s do|may \s be \s (?:printed|returned|output))\b
        | \bif \s there \s (?:are|is|exist) \s (?:multiple|several|many|more \s than \s one)\b (?u:.*)
            \b(?:(?:choose|pick|find|give) \s any (?:\sone)? (?:\sof\sthem)? \.? $ | (?:print|output|return) \s one \s of \s them)
        | (?:^|,\s) any \s (?:valid|correct|such|optimal|output|answer|solution)\b (?u:.*) \b(?:accepted|considered \s correct)
        | \b(?:print|output|find) \s one \s (?:such|way|possible|valid|of \s the \s possible)\b
        | \b(?:answer|solution|output)s? \s (?:(?:is|are)\snot(?:\snecessarily|\salways)?|(?:may|might|need)\snot\sbe) \s unique
        | \bany \s (?:one|of\sthem|such\s[a-z]+|valid\s[a-z]+) \s (?:will\sdo|is\s(?:fine|accepted|acceptable))"
    )
    .find(sentence);
    let Some(found) = found else { return false };
    let is_negated = regex!(r"(?-u)(?:\bnot|n't|never|without)(?: need to| have to)? $")
        .is_match(&sentence[..found.start()]);
    // "In any case" and "any answer with an error of at most" are about how one answer is written.
    let about_form = regex!(
        r"(?x-u) \bany \s (?:case|order|letter|extra|number\sof|leading|trailing|of\syes)\b
        | \berror\sof | \b(?:absolute|relative)\serror"
    );
    // "If there are several, print any, in any order" is still about several answers.
    let announced = regex!(r"(?-u)\b(?:multiple|several|many|more than one)\b").is_match(sentence);
    let is_also_about_answers = announced && sentence.matches("any").count() > 1;
    !is_negated && (!about_form.is_match(sentence) || is_also_about_answers)
}

/// Whether a sentence on the output says so in its own words. In a story, the same words could be about a move.
pub fn leaves_the_choice(sentence: &str) -> bool {
    let leaves_it = regex!(
        r"(?x-u)
          \b(?:multiple|several|many|more\sthan\sone|a\sfew|different|ambiguous|ties?|(?:out\sof|among)\sall)\b (?u:.*)
            \b(?: any | either\sone | which\s?ever | arbitrar[a-z]+ | (?:just|only)\sone | one\sof\s(?:them|those|these)
                | (?:not|n't)\smatter | up\sto\syou | your\schoice | you\s(?:like|want|prefer|wish)
                | free\sto | freely | is\senough )\b
        | \b(?:any|each|every|all)\b (?u:.*)
            \b(?: (?:is|are|be)\s(?:equally\s)?(?:accepted|acceptable|correct|fine|a\s(?:valid|correct)\sanswer)
                | (?:considered|regarded|judged|counted|counts|deemed)\s(?:as\s|to\sbe\s)?(?:correct|valid)
                | will\s(?:do|pass) )\b
        | \baccepts? \s (?:any|each|every|all)\b
        | \b(?:accepted|(?:considered|judged)\s(?:as\s)?correct) \s (?:if|as\slong\sas|provided) \s it \s (?:satisfies|meets)
        | \b(?:both|either)\b (?u:.*) \b(?:is|are|be) \s (?:accepted|acceptable)\b
        | \b(?:may|can|might) \s (?:differ|be\sdifferent) \s from\b (?u:.*) \b(?:samples?|examples?|jury)
        | \bone \s of \s the \s possib[a-z]+ | \bshowing \s one \s way\b | \b(?:some|one) \s optimal\b
        | \bneed \s not \s be \s (?:the\s)? (?:optimal|minim[a-z]+|maxim[a-z]+|shortest|smallest)\b
        | (?:\bnot|n't) \s (?:have|need|required|obliged) \s to \s
            (?: (?:coincide|match|agree|be\s(?:the\ssame|equal|identical))\b (?u:.*) \b(?:samples?|examples?|jury|original)
              | be \s (?:the\s)? (?:optimal|minim[a-z]+|maxim[a-z]+|shortest|smallest) )\b
        | \b(?:multiple|several|many) \s (?:[a-z]+\s){1,2} (?:may|can|might) \s be \s (?:valid|correct)\b
        | \b(?:more\sthan\sone|(?:just|only)\sone\sof\sthe) \s (?:valid|correct|possible) \s (?:answer|output|solution)s?\b
        | \bspecial \s (?:judge|program|checker)\b"
    );
    // These are about how one answer is written, or about something else.
    let is_about_form = regex!(
        r"(?x-u) \b(?: any\s(?:letter\s)?(?:case|order) | (?:upper|lower)[-\s]?case | insensitive | yes | errors? | precision
            | within | multiple\sof | zeros | spaces? | number\sof\s(?:times|operations) )\b"
    );
    leaves_it.is_match(sentence) && !is_about_form.is_match(sentence)
}

/// AtCoder often says it only under an example: "Other outputs, such as this one, are also accepted."
pub fn notes_accept_another_answer(content: &Content) -> bool {
    // With these checkers, such a note is about digits or order.
    if matches!(
        content.checker,
        Checker::Float { .. } | Checker::Unordered { .. }
    ) {
        return false;
    }
    let accepts_another = regex!(
        r"(?x-u) \b(?:also|other|another)\b (?u:.*) \b(?:accepted|acceptable|(?:considered|judged)\s(?:as\s)?correct)\b
        | \b(?:also|another) \s (?:an?\s|be\san?\s)? (?:valid|correct) \s (?:answer|output)\b
        | \b(?:outputs?|answers?|printing)\b (?u:.*) \b(?:is|are|be) \s also \s (?:valid|correct)\b
        | \byour \s (?:output|answer) \s (?:is|will\sbe) \s (?:accepted|(?:considered|judged)\s(?:as\s)?correct) \s if\b"
    );
    let about_form =
        regex!(r"(?-u)\b(?:yes|insensitive|(?:upper|lower) ?case|error|zeros|spaces?)\b");
    let whole = simplified(&content.statement);
    sentences_of(&whole)
        .iter()
        .any(|sentence| accepts_another.is_match(sentence) && !about_form.is_match(sentence))
}
