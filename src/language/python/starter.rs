//! Reads a function's signature from Python starter code, which is all that LiveCodeBench's files give of it.

use crate::language::{Function, InPlace, Param, ValueType};
use crate::text::regex;

impl Function {
    /// The signature of the method `name`, or `None` if the starter code does not define it.
    pub fn from_starter(name: &str, starter: &str) -> Option<Self> {
        let definitions = regex!(
            r"(?m)^[ \t]*def (?<name>[A-Za-z0-9_]+)\(\s*self\s*,?(?<params>[^)]*)\)\s*(?:->(?<annotation>[^:]*))?:"
        );
        let definition = definitions
            .captures_iter(starter)
            .find(|found| &found["name"] == name)?;

        // An annotation ends at the next comma, unless that is inside its brackets.
        let params =
            regex!(r"(?<name>[A-Za-z0-9_]+)\s*(?::(?<annotation>[^,\[]*(?:\[[^:]*\]['\x22]?)?))?")
                .captures_iter(&definition["params"])
                .map(|param| Param {
                    name: param["name"].to_owned(),
                    value_type: annotated_type(&param),
                })
                .collect();
        let returns = annotated_type(&definition);
        let in_place = (returns == ValueType::Void).then_some(InPlace {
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

    /// The name of the first public method in the starter code.
    pub fn first_name_in(starter: &str) -> Option<String> {
        let found = regex!(r"(?m)^[ \t]+def ([A-Za-z][A-Za-z0-9_]*)\(\s*self").captures(starter)?;
        Some(found[1].to_owned())
    }
}

fn annotated_type(found: &regex::Captures) -> ValueType {
    match found.name("annotation") {
        Some(annotation) => type_of(annotation.as_str()),
        None => ValueType::default(),
    }
}

fn type_of(annotation: &str) -> ValueType {
    let annotation = annotation.trim().trim_matches(['\'', '"']);
    let inside = |wrapper: &str| annotation.strip_prefix(wrapper)?.strip_suffix(']');
    if let Some(item) = inside("List[").or_else(|| inside("list[")) {
        return ValueType::List(Box::new(type_of(item)));
    }
    if let Some(value) = inside("Optional[") {
        return type_of(value);
    }
    match annotation {
        "int" => ValueType::Integer,
        "float" => ValueType::Double,
        "bool" => ValueType::Boolean,
        "str" => ValueType::String,
        "None" => ValueType::Void,
        other => ValueType::from(other.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_signature_past_commented_definitions() {
        let starter = "# class ListNode:\n#     def f(self, val=0):\nclass Solution:\n    \
                       def f(self, a: List[List[int]], b: 'Optional[ListNode]', c) -> List[str]:\n        ";
        let function = Function::from_starter("f", starter).unwrap();
        let names: Vec<_> = function.params.iter().map(|param| &param.name).collect();
        let types: Vec<_> = function.types().map(ValueType::to_string).collect();
        assert_eq!(names, ["a", "b", "c"]);
        assert_eq!(types, ["integer[][]", "ListNode", "", "string[]"]);
        assert_eq!(Function::from_starter("g", starter), None);
    }

    #[test]
    fn a_function_that_returns_nothing_answers_in_its_first_argument() {
        let function =
            Function::from_starter("f", "    def f(self, a: List[float]) -> None:").unwrap();
        assert_eq!(function.answer_type().to_string(), "double[]");
    }
}
