//! The syntax tree of a specification. `docs/specifications.md` describes the language.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. A [`Spec`] has variables, a *layout* that says on which lines of the input they stand, and
//! rules on their values.
//!
//! In the rule `for i in 1..n: a[i] <= 100`, `1..n` is a [`Span`], `i` is an *index*, and `i in 1..n` is a [`Range`].
//! What follows the colon is the [`Claim`], here a condition. `a[i]` is a [`Place`], which is a variable with its
//! subscripts. A place that names one number or character is a *cell*.
//!
//! A *query* is a line of input that has several *forms*, such as `1 x` or `2 l r`. Its first value, the *tag*, says
//! which form it has.

/// A position in [`Spec::variables`], which are in the order of their declaration.
pub type VariableId = usize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spec {
    pub variables: Vec<Variable>,
    /// The variable on the first line that says how many test cases follow. Everything else describes one case.
    pub case_count: Option<VariableId>,
    /// The lines of standard input. It is empty for a function, whose arguments are the variables.
    pub layout: Vec<Block>,
    pub rules: Vec<Rule>,
    /// The sentences of the problem's statement that no rule expresses. While there are any, an input that meets all
    /// the rules may still be invalid.
    pub unread: Vec<String>,
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    /// How many lines of declarations and rules come before it.
    pub after_lines: usize,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    /// One for each level of list, outermost first. The characters of a string are not among them.
    pub dimensions: Vec<Dimension>,
}

/// The type of a variable, apart from its dimensions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Integer,
    /// A number that is written with this many decimal places.
    Real(u32),
    Boolean,
    Character,
    /// A list of characters.
    String,
    /// LeetCode's linked list, as the list of its integers.
    ListNode,
    /// LeetCode's binary tree, as the list of its integers in level order.
    TreeNode,
}

/// One level of a list, and where its length comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Dimension {
    /// The variable has an item for each round of this loop of the layout.
    Loop(Range),
    /// The items stand side by side on one line.
    Line(Span),
    /// A JSON array, whose length only the rules decide.
    Array,
}

/// One part of the layout: a line of input, or a loop that repeats other blocks.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Line(Vec<VariableId>),
    /// One line that starts with the variable `tag`, whose value says what else is on it.
    Query {
        tag: VariableId,
        forms: Vec<Form>,
    },
    Loop {
        range: Range,
        body: Vec<Block>,
    },
}

/// One form of a query: the value of its tag, and the variables that follow the tag on the line.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// An integer or a text.
    pub tag: Expr,
    pub fields: Vec<VariableId>,
}

/// The integers from `first` to `last`, both included.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub first: Expr,
    pub last: Expr,
}

/// An index and the values that it takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub index: char,
    pub span: Span,
}

/// A claim that holds for every value of its indices.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The statement only hints at it. Generated inputs keep to it, and other inputs need not.
    pub is_assumed: bool,
    pub ranges: Vec<Range>,
    pub claim: Claim,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    Condition(Expr),
    /// The sum of a quantity over all test cases is at most `most`.
    Total {
        quantity: Expr,
        most: Expr,
    },
    Structure {
        structure: Structure,
        /// The values or the vertices, for a structure that takes them.
        span: Option<Span>,
        lists: Vec<Items>,
    },
}

/// A list that is written as a comprehension, such as `(x[i], y[i]) for i in 1..n if x[i] > 0`.
#[derive(Clone, Debug, PartialEq)]
pub struct Items {
    pub tuple: Vec<Expr>,
    pub ranges: Vec<Range>,
    pub filter: Option<Expr>,
}

/// A variable or a part of one, such as `n`, `grid[i]` or `grid[i][j]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub variable: VariableId,
    pub subscripts: Vec<Expr>,
}

/// A number or a condition. A condition has the value 1 where it holds, and 0 elsewhere.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Integer(i128),
    /// `digits` divided by ten to the power `places`.
    Decimal {
        digits: i128,
        places: u32,
    },
    Character(char),
    Text(String),
    Index(char),
    Place(Place),
    Length(Place),
    Negative(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
    Aggregate(Aggregate, Box<Items>),
    /// A chain such as `1 <= k < n`. There is one comparison fewer than there are terms.
    Compare(Vec<Expr>, Vec<Comparison>),
    In(Box<Expr>, Vec<Member>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    If(Box<Expr>, Box<Expr>),
}

/// One entry of a set. `{'a'..'z', '?'}` has a span and a single value.
#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    One(Expr),
    Span(Span),
}

/// Declares an enum together with the way that the language writes each of its variants.
macro_rules! named {
    ($(#[$attribute:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$note])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }
        }
    };
}

named!(Operator {
    Add = "+",
    Subtract = "-",
    Multiply = "*",
    /// Exact: `3 / 2` is one and a half.
    Divide = "/",
    Remainder = "%",
    Power = "^",
});

named!(Comparison {
    Less = "<",
    AtMost = "<=",
    Equal = "==",
    Unequal = "!=",
    AtLeast = ">=",
    Greater = ">",
});

named!(Function {
    Min = "min",
    Max = "max",
    Abs = "abs",
    Floor = "floor",
    Ceil = "ceil",
    Gcd = "gcd",
    Binomial = "binomial",
    /// How many decimal digits a number has.
    Digits = "digits",
    IsPrime = "is_prime",
    IsSquare = "is_square",
    /// Whether the first argument is a power of the second.
    IsPower = "is_power",
});

named!(Aggregate {
    Sum = "sum",
    Count = "count",
    Least = "least",
    Greatest = "greatest",
});

named!(Structure {
    Distinct = "distinct",
    Increasing = "increasing",
    NonDecreasing = "non_decreasing",
    Decreasing = "decreasing",
    NonIncreasing = "non_increasing",
    Permutation = "permutation",
    /// Every value of the span occurs equally often.
    Evenly = "evenly",
    /// Every value of the span occurs at least once.
    Covers = "covers",
    /// The second list is the first in some order.
    Rearrangement = "rearrangement",
    /// The second list is the first with some items left out.
    Subsequence = "subsequence",
    Brackets = "brackets",
    /// The items are rows of one length.
    Grid = "grid",
    NoThreeCollinear = "no_three_collinear",
    Tree = "tree",
    /// Each edge leads from a parent to its child.
    RootedTree = "rooted_tree",
    Connected = "connected",
    /// No edge is a loop, and no two join the same vertices in either direction.
    Simple = "simple",
    /// The edges form no cycle, whichever way each is followed.
    Forest = "forest",
    Dag = "dag",
    /// Directed edges lead from the first vertex to the last.
    Path = "path",
});

impl Structure {
    pub fn is_graph(self) -> bool {
        matches!(
            self,
            Self::Tree
                | Self::RootedTree
                | Self::Connected
                | Self::Simple
                | Self::Forest
                | Self::Dag
                | Self::Path
        )
    }

    pub fn takes_span(self) -> bool {
        self.is_graph() || matches!(self, Self::Permutation | Self::Evenly | Self::Covers)
    }

    /// How each item compares with the next, if this is an order.
    pub fn order(self) -> Option<Comparison> {
        match self {
            Self::Increasing => Some(Comparison::Less),
            Self::NonDecreasing => Some(Comparison::AtMost),
            Self::Decreasing => Some(Comparison::Greater),
            Self::NonIncreasing => Some(Comparison::AtLeast),
            _ => None,
        }
    }
}

impl Comparison {
    pub fn holds(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Equal => ordering.is_eq(),
            Self::Unequal => ordering.is_ne(),
            Self::AtLeast => ordering.is_ge(),
            Self::Greater => ordering.is_gt(),
        }
    }

    /// The comparison that says the same with its sides swapped.
    pub fn reversed(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            Self::Equal | Self::Unequal => self,
        }
    }
}

impl Kind {
    /// Whether one value of this kind takes a subscript.
    pub fn is_list(self) -> bool {
        matches!(self, Self::String | Self::ListNode | Self::TreeNode)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::String | Self::Character)
    }

    /// A real is held as an integer, which is its value times this.
    pub fn scale(self) -> i128 {
        match self {
            Self::Real(places) => 10i128.pow(places),
            _ => 1,
        }
    }
}

impl Variable {
    /// How many subscripts name one of its numbers or characters.
    pub fn depth(&self) -> usize {
        self.dimensions.len() + usize::from(self.kind.is_list())
    }
}

impl Dimension {
    pub fn span(&self) -> Option<&Span> {
        match self {
            Self::Loop(range) => Some(&range.span),
            Self::Line(span) => Some(span),
            Self::Array => None,
        }
    }
}

impl Spec {
    /// Whether the input is the arguments of a function, one JSON value on each line, instead of standard input.
    pub fn is_function(&self) -> bool {
        self.layout.is_empty()
    }

    /// The subscript of the first character of a string, and of the first item of a JSON array.
    pub fn origin(&self) -> i128 {
        if self.is_function() { 0 } else { 1 }
    }

    pub fn variable_named(&self, name: &str) -> Option<VariableId> {
        self.variables
            .iter()
            .position(|variable| variable.name == name)
    }

    /// Whether the place is one number or character, and not a list.
    pub fn is_cell(&self, place: &Place) -> bool {
        place.subscripts.len() == self.variables[place.variable].depth()
    }

    /// Every query of the layout, as its tag and its forms.
    pub fn queries(&self) -> Vec<(VariableId, &[Form])> {
        let mut found = Vec::new();
        let mut waiting: Vec<&Block> = self.layout.iter().rev().collect();
        while let Some(block) = waiting.pop() {
            match block {
                Block::Line(_) => {}
                Block::Query { tag, forms } => found.push((*tag, forms.as_slice())),
                Block::Loop { body, .. } => waiting.extend(body.iter().rev()),
            }
        }
        found
    }

    /// The subscripts that the items of a list take.
    pub fn span_of(&self, list: &Place) -> Span {
        let dimensions = &self.variables[list.variable].dimensions;
        let Some(span) = dimensions
            .get(list.subscripts.len())
            .and_then(Dimension::span)
        else {
            return Span {
                first: Expr::Integer(self.origin()),
                last: Expr::Length(list.clone()).plus(self.origin() - 1),
            };
        };
        // The length of a row may depend on the index of its loop, for which the list's own subscript stands.
        span.map(&|part| {
            let outer = dimensions.iter().zip(&list.subscripts);
            for (dimension, subscript) in outer {
                if matches!(dimension, Dimension::Loop(range) if *part == Expr::Index(range.index))
                {
                    return Some(subscript.clone());
                }
            }
            None
        })
    }
}
