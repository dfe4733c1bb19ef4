use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::regex;

/// The method of `class Solution` that a function problem asks for.
///
/// Types are spelled `integer`, `long`, `double`, `boolean`, `string`, `character`, `void`, `TreeNode` or
/// `ListNode`, with `[]` for each level of list. An empty type is unknown, and is passed as plain JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Function {
    pub name: String,
    pub params: Vec<Param>,
    pub returns: String,
    /// Set when the answer is left in an argument.
    pub in_place: Option<InPlace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Param {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InPlace {
    /// The argument's position, from 0.
    pub param: usize,
    /// Only as many of its items count as the function returns.
    pub returns_length: bool,
}

impl Function {
    /// Reads the signature of `name` from Python starter code.
    pub fn from_starter(name: &str, starter: &str) -> Option<Self> {
        let found =
            regex!(r"(?m)^[ \t]*def ([A-Za-z0-9_]+)\(\s*self\s*,?([^)]*)\)\s*(?:->([^:]*))?:")
                .captures_iter(starter)
                .find(|found| &found[1] == name)?;
        let params = regex!(r"([A-Za-z0-9_]+)\s*(?::([^,\[]*(?:\[[^:]*\]['\x22]?)?))?")
            .captures_iter(&found[2])
            .map(|param| Param {
                name: param[1].to_owned(),
                kind: kind_of(param.get(2).map_or("", |m| m.as_str())),
            })
            .collect();
        let returns = kind_of(found.get(3).map_or("", |m| m.as_str()));
        let in_place = (returns == "void").then_some(InPlace {
            param: 0,
            returns_length: false,
        });
        Some(Self {
            name: name.to_owned(),
            params,
            returns,
            in_place,
        })
    }

    /// C++ starter code for a problem whose site gave none, or `None` if a type is unknown.
    ///
    /// Such a signature was usually read from Python, whose `int` has no width, so every integer is a `long long`.
    pub fn cpp_starter(&self) -> Option<String> {
        let mut params = Vec::new();
        for (position, param) in self.params.iter().enumerate() {
            let is_changed = self.in_place.is_some_and(|place| place.param == position);
            let is_reference = param.kind.ends_with("[]") || is_changed && param.kind == "string";
            let mark = if is_reference { "&" } else { "" };
            params.push(format!("{}{mark} {}", param.wide_cpp_type()?, param.name));
        }
        let method = format!(
            "{} {}({})",
            wide_cpp_type(&self.returns)?,
            self.name,
            params.join(", ")
        );
        let mut starter = String::new();
        for (node, fields) in [
            ("ListNode", "ListNode *next;"),
            ("TreeNode", "TreeNode *left, *right;"),
        ] {
            if method.contains(node) {
                starter += &format!(
                    "// Already defined: struct {node} {{ int val; {fields} {node}(int val); }};\n"
                );
            }
        }
        Some(format!(
            "{starter}class Solution {{\npublic:\n    {method} {{\n        \n    }}\n}};"
        ))
    }

    /// The type of the value that is compared.
    pub fn answer_type(&self) -> &str {
        self.in_place
            .and_then(|place| self.params.get(place.param))
            .map_or(&self.returns, |param| &param.kind)
    }
}

impl Param {
    /// Its type in C++, if it has one that is known.
    pub fn cpp_type(&self) -> Option<String> {
        cpp_type(&self.kind)
    }

    /// The same with `long long` for every integer, as [`Function::cpp_starter`] writes it.
    pub(crate) fn wide_cpp_type(&self) -> Option<String> {
        wide_cpp_type(&self.kind)
    }
}

fn wide_cpp_type(kind: &str) -> Option<String> {
    cpp_type(&kind.replace("integer", "long"))
}

fn cpp_type(kind: &str) -> Option<String> {
    if let Some(item) = kind.strip_suffix("[]") {
        return Some(format!("vector<{}>", cpp_type(item)?));
    }
    let spelled = match kind {
        "integer" => "int",
        "long" => "long long",
        "boolean" => "bool",
        "character" => "char",
        "TreeNode" => "TreeNode*",
        "ListNode" => "ListNode*",
        "double" | "string" | "void" => kind,
        _ => return None,
    };
    Some(spelled.to_owned())
}

fn kind_of(annotation: &str) -> String {
    let annotation = annotation.trim().trim_matches(['\'', '"']);
    let inside = |wrapper: &str| {
        annotation
            .strip_prefix(wrapper)?
            .strip_suffix(']')
            .map(kind_of)
    };
    if let Some(item) = inside("List[").or_else(|| inside("list[")) {
        return format!("{item}[]");
    }
    inside("Optional[").unwrap_or_else(|| {
        match annotation {
            "int" => "integer",
            "float" => "double",
            "bool" => "boolean",
            "str" => "string",
            "None" => "void",
            other => other,
        }
        .to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_signature_past_commented_definitions() {
        let starter = "# class ListNode:\n#     def f(self, val=0):\nclass Solution:\n    \
                       def f(self, a: List[List[int]], b: 'Optional[ListNode]', c) -> List[str]:\n        ";
        let function = Function::from_starter("f", starter).unwrap();
        let params: Vec<_> = function
            .params
            .iter()
            .map(|p| (p.name.as_str(), p.kind.as_str()))
            .collect();
        assert_eq!(params, [("a", "integer[][]"), ("b", "ListNode"), ("c", "")]);
        assert_eq!(function.returns, "string[]");
        assert_eq!(Function::from_starter("g", starter), None);
    }

    #[test]
    fn a_function_that_returns_nothing_answers_in_its_first_argument() {
        let function =
            Function::from_starter("f", "    def f(self, a: List[float]) -> None:").unwrap();
        assert_eq!(function.answer_type(), "double[]");
    }
}
