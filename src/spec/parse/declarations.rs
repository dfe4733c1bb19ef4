//! Parses the declarations, which are the first part of a specification.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. The declarations name the variables in one of two ways. A function has arguments, such as
//! `argument int[] values`. Standard input has a *layout* of *blocks*: `line n, a[1..n]` is a line with two *fields*,
//! and `repeat i in 1..n` up to `end` is a loop. A leading `cases t` says that the first line holds the number of test
//! cases.
//!
//! A *query* is a line with several *forms*. `line type[i] = 1, x[i]` followed by `or type[i] = 2, l[i], r[i]` declares
//! two. The first variable is the *tag*, whose value says which form a line has.

use super::lex::{MOST_PLACES, Token};
use super::{MOST_INDICES, Parsed, Parser, is_keyword};
use crate::spec::syntax::{Block, Dimension, Expr, Form, Kind, Range, Variable, VariableId};

impl Parser {
    pub(super) fn declarations(&mut self) -> Parsed<()> {
        if self.spelling() == "argument" {
            while self.eat("argument") {
                self.argument()?;
                self.end_line()?;
            }
            return Ok(());
        }
        if self.eat("cases") {
            let name = self.new_name()?;
            self.spec.case_count = Some(self.spec.variables.len());
            self.spec.variables.push(Variable {
                name,
                kind: Kind::Integer,
                dimensions: Vec::new(),
            });
            self.end_line()?;
        }
        self.spec.layout = self.blocks(&mut Vec::new())?;
        // When a statement's input format was not understood, its specification has only `# unread:` comments and no
        // layout. That must still parse.
        if self.spec.layout.is_empty() && self.spec.unread.is_empty() {
            return Err(self.expected("`line`, `repeat` or `argument`"));
        }
        Ok(())
    }

    fn argument(&mut self) -> Parsed<()> {
        let Some(kind) = self.kind()? else {
            return Err(self
                .expected("a type: int, real(places), bool, char, string, ListNode or TreeNode"));
        };
        let mut dimensions = Vec::new();
        while self.eat("[") {
            self.expect("]")?;
            dimensions.push(Dimension::Array);
        }
        if kind == Kind::TreeNode && !dimensions.is_empty() {
            return Err(self.error("a list of binary trees cannot be specified"));
        }
        if dimensions.len() >= MOST_INDICES {
            return Err(self.error("these lists are nested too deeply"));
        }
        let name = self.new_name()?;
        self.spec.variables.push(Variable {
            name,
            kind,
            dimensions,
        });
        Ok(())
    }

    fn kind(&mut self) -> Parsed<Option<Kind>> {
        if self.eat("real") {
            self.expect("(")?;
            let places = match self.peek() {
                Some(&Token::Number { digits, places: 0 }) if digits <= MOST_PLACES.into() => {
                    digits as u32
                }
                _ => {
                    return Err(
                        self.expected(&format!("a number of decimal places, up to {MOST_PLACES}"))
                    );
                }
            };
            self.position += 1;
            self.expect(")")?;
            return Ok(Some(Kind::Real(places)));
        }
        let kinds = [
            Kind::Integer,
            Kind::Boolean,
            Kind::Character,
            Kind::String,
            Kind::ListNode,
            Kind::TreeNode,
        ];
        Ok(kinds.into_iter().find(|kind| self.eat(&kind.to_string())))
    }

    fn name(&mut self) -> Parsed<String> {
        match self.peek().cloned() {
            Some(Token::Word(name)) if !is_keyword(&name) => {
                self.position += 1;
                Ok(name)
            }
            _ => Err(self.expected("a name")),
        }
    }

    fn new_name(&mut self) -> Parsed<String> {
        let name = self.name()?;
        self.refuse_if_taken(&name, self.position - 1)?;
        Ok(name)
    }

    fn refuse_if_taken(&self, name: &str, position: usize) -> Parsed<()> {
        let is_index = self.indices.iter().any(|index| index.to_string() == name);
        if is_index || self.spec.variable_named(name).is_some() {
            return Err(self.error_at(position, format!("`{name}` is declared already")));
        }
        Ok(())
    }

    /// The lines and loops inside the loops that are open.
    fn blocks(&mut self, loops: &mut Vec<Range>) -> Parsed<Vec<Block>> {
        let mut blocks = Vec::new();
        loop {
            if self.eat("repeat") {
                blocks.push(self.repeated(loops)?);
            } else if self.eat("line") {
                blocks.push(self.line(loops)?);
            } else {
                return Ok(blocks);
            }
        }
    }

    fn repeated(&mut self, loops: &mut Vec<Range>) -> Parsed<Block> {
        let range = self.range()?;
        self.end_line()?;
        loops.push(range.clone());
        let body = self.blocks(loops)?;
        if body.is_empty() {
            return Err(self.expected("`line` or `repeat`"));
        }
        loops.pop();
        self.indices.pop();
        self.expect("end")?;
        self.end_line()?;
        Ok(Block::Loop { range, body })
    }

    fn line(&mut self, loops: &[Range]) -> Parsed<Block> {
        // The forms of one query may share the variables from here on.
        let first_own = self.spec.variables.len();
        let first = self.field(loops, first_own)?;
        if self.spelling() != "=" {
            let mut fields = vec![first];
            while self.eat(",") {
                fields.push(self.field(loops, self.spec.variables.len())?);
            }
            self.end_line()?;
            return Ok(Block::Line(fields));
        }

        if self.spec.variables[first].dimensions.len() > loops.len() {
            return Err(self.error("a tag is one value, and not a list"));
        }
        let mut forms = vec![self.form(loops, first, &[])?];
        while self.eat("or") {
            let start = self.position;
            if self.spelling() != self.spec.variables[first].name {
                return Err(self.error("every form of a query starts with the same tag"));
            }
            self.position += 1;
            self.loop_subscripts(loops, start)?;
            forms.push(self.form(loops, first, &forms)?);
        }
        Ok(Block::Query { tag: first, forms })
    }

    /// The rest of a query's line, from the equals sign after its tag.
    fn form(&mut self, loops: &[Range], tag: VariableId, earlier: &[Form]) -> Parsed<Form> {
        self.expect("=")?;
        let (value, kind) = match self.peek() {
            Some(&Token::Number { digits, places: 0 }) => (Expr::Integer(digits), Kind::Integer),
            Some(Token::Text(text)) if text.split_whitespace().eq([text]) => {
                (Expr::Text(text.clone()), Kind::String)
            }
            _ => return Err(self.expected("an integer, or one word in double quotes")),
        };
        if !earlier.is_empty() && self.spec.variables[tag].kind != kind {
            return Err(self.error("the tags of one query are all integers or all strings"));
        }
        if earlier.iter().any(|form| form.tag == value) {
            return Err(self.error("an earlier form has this tag"));
        }
        self.spec.variables[tag].kind = kind;
        self.position += 1;
        let mut fields = Vec::new();
        while self.eat(",") {
            let start = self.position;
            let field = self.field(loops, tag + 1)?;
            if fields.contains(&field) {
                return Err(self.error_at(start, "this variable is on the line already"));
            }
            fields.push(field);
        }
        self.end_line()?;
        Ok(Form { tag: value, fields })
    }

    /// Declares one variable of a line. The forms of a query may share a variable, so an identical declaration is
    /// accepted again if the variable's id is `first_shared` or later.
    fn field(&mut self, loops: &[Range], first_shared: VariableId) -> Parsed<VariableId> {
        let kind = self.kind()?.unwrap_or(Kind::Integer);
        if matches!(kind, Kind::Boolean | Kind::ListNode | Kind::TreeNode) {
            return Err(self.error_at(
                self.position - 1,
                format!("only an argument can be a {kind}"),
            ));
        }
        let start = self.position;
        let name = self.name()?;
        self.loop_subscripts(loops, start)?;
        let mut dimensions: Vec<Dimension> = loops.iter().cloned().map(Dimension::Loop).collect();
        if self.eat("[") {
            dimensions.push(Dimension::Line(self.span()?));
            self.expect("]")?;
        }

        let variable = Variable {
            name,
            kind,
            dimensions,
        };
        if let Some(known) = self.spec.variable_named(&variable.name)
            && known >= first_shared
            && self.spec.variables[known] == variable
        {
            return Ok(known);
        }
        self.refuse_if_taken(&variable.name, start)?;
        self.spec.variables.push(variable);
        Ok(self.spec.variables.len() - 1)
    }

    /// Reads the `[i][j]` that must follow the name of a variable inside loops over `i` and `j`.
    fn loop_subscripts(&mut self, loops: &[Range], name_position: usize) -> Parsed<()> {
        for range in loops {
            if !(self.eat("[") && self.eat(&range.index.to_string()) && self.eat("]")) {
                let name = self.spelling_at(name_position);
                let subscripts: String = loops
                    .iter()
                    .map(|range| format!("[{}]", range.index))
                    .collect();
                return Err(self.error_at(
                    name_position,
                    format!("inside this loop, write {name}{subscripts}"),
                ));
            }
        }
        Ok(())
    }
}
