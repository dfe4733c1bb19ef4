//! Finds the values of the input that a fact of the story may be about.
//!
//! A [`Series`] is a list, or one column of a table. "No two towers have the same height" names none, but another
//! sentence has "height" beside `H_i`, and that *ties* the word to the series.

use crate::spec::read::cursor::Cursor;
use crate::spec::read::draft::{Draft, Role};
use crate::spec::read::indices::{own_index, row_index};
use crate::spec::read::names::Names;
use crate::spec::read::phrases::{contains, match_at, tokens_after};
use crate::spec::read::sentences::Sentence;
use crate::spec::read::tokens::{Class, Token};
use crate::spec::syntax::{Expr, Kind, Place, VariableId};

/// Words that any sentence may have, and which tie to nothing.
const COMMON: &str = "(the|an|is|are|was|were|be|has|have|there|of|in|on|at|to|for|from|with|by|and|or|as|th|it|its \
    |them|they|their|this|that|these|those|which|each|every|all|any|no|not|none|one|two|exactly|least|most|only \
    |same|given|you|line|contains|first|second|next|where|can|always|distinct|different|unique|pairwise|order)";
/// Nouns that could be said of the items of any list.
const ANY_VALUE: &str = "(number|numbers|value|values|integer|integers|element|elements)";

/// The items of a list, or a lone number.
#[derive(Clone, PartialEq)]
pub struct Series {
    pub variable: VariableId,
    /// Which value of each row, if the variable is a function's table.
    column: Option<Expr>,
}

impl Series {
    /// Every series of the input. A table whose columns have names counts as those columns.
    pub fn all(names: &Names) -> Vec<Self> {
        let mut all = Vec::new();
        for variable in 0..names.spec.variables.len() {
            let is_tag = names.spec.queries().iter().any(|(tag, _)| *tag == variable);
            if is_tag || names.spec.case_count == Some(variable) {
                continue;
            }
            let places = names
                .aliases
                .iter()
                .filter_map(|alias| alias.meaning.place());
            let mut own: Vec<Self> = places
                .filter(|place| place.variable == variable)
                .map(Self::of)
                .filter(|series| series.column.is_some())
                .collect();
            own.dedup();
            if own.is_empty() {
                own.push(Self::of(&Place::whole(variable)));
            }
            all.extend(own);
        }
        all
    }

    pub fn of(place: &Place) -> Self {
        let column = place
            .subscripts
            .get(1)
            .filter(|column| matches!(column, Expr::Integer(_)));
        Self {
            variable: place.variable,
            column: column.cloned(),
        }
    }

    /// Whether the expression uses the series.
    pub fn is_in(&self, expr: &Expr) -> bool {
        let places = expr.parts().into_iter().filter_map(|part| match part {
            Expr::Place(place) => Some(Self::of(place)),
            _ => None,
        });
        places.into_iter().any(|other| self.overlaps(&other))
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.variable == other.variable
            && (self.column == other.column || self.column.is_none() || other.column.is_none())
    }

    /// How many subscripts name one of its numbers or characters.
    pub fn depth(&self, names: &Names) -> usize {
        names.spec.variables[self.variable].depth() - usize::from(self.column.is_some())
    }

    pub fn is_text(&self, names: &Names) -> bool {
        names.spec.variables[self.variable].kind.is_text()
    }

    pub fn is_integer(&self, names: &Names) -> bool {
        names.spec.variables[self.variable].kind == Kind::Integer
    }

    /// Its item in the row that [`row_index`] stands for. A lone number is its own item.
    pub fn item(&self, names: &Names) -> Place {
        let whole = Place::whole(self.variable);
        if self.depth(names) == 0 {
            return whole;
        }
        let row = whole.item(Expr::Index(row_index()));
        match &self.column {
            Some(column) => row.item(column.clone()),
            None => row,
        }
    }

    /// Its numbers or characters, with an index that runs over all of them for each subscript.
    pub fn cell(&self, names: &Names) -> Expr {
        let mut place = self.item(names);
        while !names.spec.is_cell(&place) {
            place = place.item(Expr::Index(own_index(
                place.subscripts.len() as u32 + FIRST_OWN_INDEX,
            )));
        }
        Expr::Place(place).with_index(row_index(), &Expr::Index(own_index(FIRST_OWN_INDEX)))
    }

    /// Whether both have one item for each of the same things.
    pub fn is_beside(&self, other: &Self, names: &Names) -> bool {
        let rows = |series: &Self| {
            (series.depth(names) > 0).then(|| names.spec.span_of(&Place::whole(series.variable)))
        };
        rows(self) == rows(other) && (rows(self).is_some() || names.lists().is_empty())
    }
}

/// Far beyond the indices that a cursor makes up for one sentence.
const FIRST_OWN_INDEX: u32 = 1000;

/// A part of a statement's sentence, with the series that it names.
struct Mention {
    tokens: Vec<Token>,
    series: Vec<Series>,
}

/// What the statement's words are tied to.
pub struct Ties<'a> {
    names: &'a Names,
    all: Vec<Series>,
    mentions: Vec<Mention>,
    /// The story's sentences and the passages on the input.
    sentences: Vec<&'a [Token]>,
}

impl<'a> Ties<'a> {
    pub fn new(draft: &'a Draft, story: &'a [Sentence]) -> Self {
        let mut ties = Self {
            names: &draft.names,
            all: Series::all(&draft.names),
            mentions: Vec::new(),
            sentences: story.iter().map(|sentence| &sentence.tokens[..]).collect(),
        };
        for passage in &draft.passages {
            ties.sentences.push(&passage.tokens);
            if let Role::Description(variables) = &passage.role {
                let mut series = ties.all.clone();
                series.retain(|series| variables.contains(&series.variable));
                let tokens = passage.tokens.clone();
                ties.mentions.push(Mention { tokens, series });
            }
        }
        for sentence in ties.sentences.clone() {
            ties.add_sentence(sentence);
        }
        ties
    }

    /// "Tower i has the height H_i and the colour C_i" ties each noun to its own series. Where the parts do not each
    /// have words and a name, as in "the height and colour are H_i and C_i", all words are tied to all names.
    fn add_sentence(&mut self, sentence: &[Token]) {
        let mention = |tokens: &[Token]| Mention {
            tokens: tokens.to_vec(),
            series: self.named_in(tokens),
        };
        let parts: Vec<Mention> = sentence
            .split(|token| token.is("and"))
            .map(mention)
            .collect();
        let stands_alone =
            |part: &Mention| !part.series.is_empty() && !key_words(&part.tokens).is_empty();
        if parts.iter().all(stands_alone) && !contains("respectively", sentence) {
            self.mentions.extend(parts);
        } else {
            let whole = mention(sentence);
            self.mentions.push(whole);
        }
    }

    pub fn all(&self) -> &[Series] {
        &self.all
    }

    pub fn named_in(&self, tokens: &[Token]) -> Vec<Series> {
        let mut named = Vec::new();
        for start in 0..tokens.len() {
            if let Ok(Expr::Place(place)) = Cursor::new(self.names, &tokens[start..]).named() {
                named.push(Series::of(&place));
            }
        }
        self.those(|series| named.iter().any(|other| series.overlaps(other)))
    }

    fn those(&self, is_wanted: impl Fn(&Series) -> bool) -> Vec<Series> {
        self.all
            .iter()
            .filter(|series| is_wanted(series))
            .cloned()
            .collect()
    }

    /// The series that one of the words is tied to, or is a part of the name of.
    fn tied_to(&self, words: &[String]) -> Vec<Series> {
        self.those(|series| {
            let name = self.names.spec.variables[series.variable]
                .name
                .to_lowercase();
            let is_in_name = words
                .iter()
                .any(|word| word.len() > 2 && name.contains(word));
            is_in_name
                || self.mentions.iter().any(|mention| {
                    mention.series.contains(series)
                        && key_words(&mention.tokens)
                            .iter()
                            .any(|word| words.contains(word))
                })
        })
    }

    /// Whether "the number of" counts something other than a list's items, as in "the number of lit lamps".
    pub fn counts_only_some(&self, tokens: &[Token]) -> bool {
        let Some(counted) = tokens_after("number of [the]", tokens) else {
            return false;
        };
        let (noun, rest) = counted.split_at(counted.len().min(1));
        let is_bare = rest
            .first()
            .is_none_or(|next| next.is_any(&["is", "in", "on"]));
        let names_items = contains(ANY_VALUE, noun) || !self.tied_to(&key_words(noun)).is_empty();
        !(is_bare && names_items)
    }

    /// Whether any of the words is tied to a series or to a value.
    pub fn has_tie_in(&self, tokens: &[Token]) -> bool {
        !self.tied_to(&key_words(tokens)).is_empty() || !self.values_called(tokens).is_empty()
    }

    /// The lists that are tied to the property which the clause speaks of, such as the height in "the same height",
    /// "in order of height" and "the heights are even".
    pub fn of_property(&self, tokens: &[Token]) -> Vec<Series> {
        const BEFORE_PROPERTY: &str = "(same|equal|distinct|different|unique|even|odd|total|order of|sorted by \
            |ordered by|sum of) [the|their]";
        let as_subject = || match match_at("(the|all [the]|their)", tokens, 0) {
            Some(start) => Some(&tokens[start..]),
            None => match_at("are", tokens, 1).map(|_| tokens),
        };
        let noun = tokens_after(BEFORE_PROPERTY, tokens)
            .filter(|rest| !key_words(&rest[..rest.len().min(1)]).is_empty())
            .or_else(as_subject);
        let Some(noun) =
            noun.filter(|noun| match_at(ANY_VALUE, noun, 0).is_none() && !contains("or", tokens))
        else {
            return Vec::new();
        };
        let mut tied = self.tied_to(&key_words(&noun[..noun.len().min(1)]));
        tied.retain(|series| series.depth(self.names) > 0);
        tied
    }

    /// The groups of series that the clause may be about, from the surest to all that there are. `is_wanted` says which
    /// series could have the restriction at all.
    pub fn meant_by(
        &self,
        tokens: &[Token],
        is_wanted: impl Fn(&Series) -> bool,
    ) -> Vec<Vec<Series>> {
        let by_any_word = self.tied_to(&key_words(tokens));
        let with_those_beside = self.those(|series| {
            by_any_word
                .iter()
                .any(|tied| tied == series || tied.is_beside(series, self.names))
        });
        let mut groups = vec![
            self.named_in(tokens),
            self.of_property(tokens),
            with_those_beside,
            self.all.clone(),
        ];
        for group in &mut groups {
            group.retain(&is_wanted);
        }
        groups
    }

    /// The characters and numbers that other sentences explain with the clause's words, as in "`K` is the king".
    pub fn values_called(&self, tokens: &[Token]) -> Vec<Expr> {
        let words = key_words(tokens);
        let mut values = Vec::new();
        for sentence in &self.sentences {
            if !key_words(sentence).iter().any(|word| words.contains(word)) {
                continue;
            }
            for (position, token) in sentence.iter().enumerate() {
                let is_explained = position > 0
                    && sentence[position - 1].is_any(&["=", "is", "as"])
                    || match_at(
                        "(if|means|denotes|represents|indicates|stands|for|marks)",
                        sentence,
                        position + 1,
                    )
                    .is_some();
                let value = match token.class {
                    Class::Literal if token.text.chars().count() == 1 => {
                        Expr::Text(token.text.clone())
                    }
                    Class::Number
                        if is_explained && let Ok(number) = token.text.parse::<i128>() =>
                    {
                        let is_negative = position > 0 && sentence[position - 1].is("-");
                        Expr::Integer(if is_negative { -number } else { number })
                    }
                    _ => continue,
                };
                if !values.contains(&value) {
                    values.push(value);
                }
            }
        }
        values
    }
}

/// The words that say what a text is about, in lower case and without the plural's ending.
fn key_words(tokens: &[Token]) -> Vec<String> {
    let mut words = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        let is_common =
            match_at(COMMON, tokens, position).or(match_at("number of", tokens, position));
        if token.is_prose() && is_common.is_none() {
            let word = token.text.to_lowercase();
            words.push(word.trim_end_matches(['s', 'e', 'i', 'y']).to_owned());
        }
    }
    words
}
