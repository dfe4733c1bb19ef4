//! A function's signature in C++: its types, and starter code for a problem whose site gave none.

use crate::language::{Function, SiteStarters, ValueType};

/// The C++ type that stands for [`ValueType::Integer`].
#[derive(Clone, Copy)]
pub enum IntegerWidth {
    /// `int`, as on LeetCode.
    Narrow,
    /// `long long`. A signature that was read from Python says nothing of width, so our own starter code uses this.
    Wide,
}

/// `None` for a type that is unknown.
pub fn cpp_type(value_type: &ValueType, width: IntegerWidth) -> Option<String> {
    let spelling = match (value_type, width) {
        (ValueType::Integer, IntegerWidth::Narrow) => "int",
        (ValueType::Integer | ValueType::Long, _) => "long long",
        (ValueType::Double, _) => "double",
        (ValueType::Boolean, _) => "bool",
        (ValueType::String, _) => "string",
        (ValueType::Character, _) => "char",
        (ValueType::Void, _) => "void",
        (ValueType::TreeNode, _) => "TreeNode*",
        (ValueType::ListNode, _) => "ListNode*",
        (ValueType::List(item), _) => return Some(format!("vector<{}>", cpp_type(item, width)?)),
        (ValueType::Unknown(_), _) => return None,
    };
    Some(spelling.to_owned())
}

/// The site's starter code, or else one that is written from the signature.
pub fn starter_code(function: &Function, starters: SiteStarters) -> Option<String> {
    // The driver needs every type to be known, even where the site has starter code.
    let method = method_heading(function)?;
    if let Some(from_site) = starters.cpp {
        return Some(from_site.to_owned());
    }

    let mut comments = String::new();
    for (node, fields) in [
        ("ListNode", "ListNode *next;"),
        ("TreeNode", "TreeNode *left, *right;"),
    ] {
        if method.contains(node) {
            comments += &format!(
                "// Already defined: struct {node} {{ int val; {fields} {node}(int val); }};\n"
            );
        }
    }
    Some(format!(
        "{comments}class Solution {{\npublic:\n    {method} {{\n        \n    }}\n}};"
    ))
}

/// Such as `long long count(vector<long long>& nums)`.
fn method_heading(function: &Function) -> Option<String> {
    let mut params = Vec::new();
    for (position, param) in function.params.iter().enumerate() {
        let is_reference = match param.value_type {
            ValueType::List(_) => true,
            ValueType::String => function
                .in_place
                .is_some_and(|place| place.param == position),
            _ => false,
        };
        let mark = if is_reference { "&" } else { "" };
        params.push(format!(
            "{}{mark} {}",
            cpp_type(&param.value_type, IntegerWidth::Wide)?,
            param.name
        ));
    }
    let returned = cpp_type(&function.returns, IntegerWidth::Wide)?;
    Some(format!(
        "{returned} {}({})",
        function.name,
        params.join(", ")
    ))
}
