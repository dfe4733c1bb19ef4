use std::io::Write;

use base64::Engine;
use serde_json::{Value, json};

use super::*;

fn read_text(json: &str) -> Result<GivenTests> {
    read(serde_json::from_str(json).unwrap(), None, &mut (1 << 20))
}

/// The function's name, and each test's input, output and other answer.
fn summary(tests: &Value) -> Value {
    let given = read_text(&tests.to_string()).unwrap();
    let tests = given.tests.iter().map(|given| {
        let Case { input, output } = &given.test.case;
        json!([input.trim_end(), output.trim_end(), given.other_answer])
    });
    json!([
        given.function.as_ref().map(|function| &function.name),
        Vec::from_iter(tests)
    ])
}

fn pickled(text: &str) -> String {
    let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    let length = (text.len() as u32).to_le_bytes();
    deflater
        .write_all(&[b"\x80\x03X", &length[..], text.as_bytes(), b"."].concat())
        .unwrap();
    base64::prelude::BASE64_STANDARD.encode(deflater.finish().unwrap())
}

#[test]
fn every_form_for_standard_input_gives_the_same_tests() {
    let list = json!([{ "input": "1\n2\n", "output": "3\n" }]);
    let columns = json!({ "input": ["1\n2"], "output": ["3"] });
    for form in [
        list.clone(),
        columns.clone(),
        json!({ "inputs": [["1", "2"]], "outputs": [["3"]], "fn_name": null }),
        json!({ "inputs": [["1\n", "2\n"]], "outputs": [3], "assert_case": [""] }),
        json!([{ "input": "1\n2", "output": "3", "testtype": "stdin", "metadata": { "func_name": null } }]),
        json!([{ "input": "1\n2", "output": "3", "type": "stdin_stdout", "fn_name": "" }]),
        json!({ "public_tests": { "input": [], "output": [] }, "private_tests": columns, "metadata": "a note" }),
        json!({ "public_test_cases": "[]", "private_test_cases": pickled(&list.to_string()), "metadata": "{}" }),
        json!({ "input_output": columns.to_string(), "starter_code": "" }),
    ] {
        for tests in [json!(form.to_string()), form] {
            assert_eq!(
                summary(&tests),
                json!([null, [["1\n2", "3", null]]]),
                "{tests}"
            );
        }
    }
}

#[test]
fn every_form_for_a_function_gives_the_same_tests() {
    let test = json!({ "input": "[1]\n\"a\"", "output": "\"b\"", "testtype": "functional" });
    for tests in [
        json!([{ "input": "[1]\n\"a\"", "output": "\"b\"", "testtype": "functional", "metadata": { "func_name": "f" } }]),
        json!([{ "input": [[1], "a"], "output": "b", "type": "function_call", "fn_name": "f" }]),
        json!({ "inputs": ["[1]\n\"a\""], "outputs": ["b"], "fn_name": "f" }),
        json!({ "tests": [test], "metadata": "{\"func_name\": \"f\"}" }),
        json!({ "tests": [test], "starter_code": "class Solution:\n    def f(self, a, b):" }),
    ] {
        assert_eq!(
            summary(&tests),
            json!(["f", [["[1]\n\"a\"", "\"b\"", null]]]),
            "{tests}"
        );
    }
}

#[test]
fn a_result_has_a_second_reading_only_where_all_tests_leave_it_open() {
    let readings = |inputs: Value, outputs: Value| {
        let read = summary(&json!({ "fn_name": "f", "inputs": inputs, "outputs": outputs }));
        json!([read[1][0][1], read[1][0][2]])
    };
    let (lists, texts) = (json!([[1], [2]]), json!(["1", "2"]));
    assert_eq!(
        readings(lists.clone(), json!([[5], [6]])),
        json!(["5", "[5]"])
    );
    assert_eq!(
        readings(lists.clone(), json!([[5], [6, 7]])),
        json!(["[5]", null])
    );
    assert_eq!(
        readings(lists.clone(), json!(["5", "6"])),
        json!(["\"5\"", "5"])
    );
    assert_eq!(readings(lists, json!(["5", "six"])), json!(["\"5\"", null]));
    assert_eq!(
        readings(texts.clone(), json!(["[5]", "[6]"])),
        json!(["[5]", null])
    );
    assert_eq!(readings(texts, json!(["5", "(())"])), json!(["\"5\"", "5"]));
}

#[test]
fn integers_keep_their_digits_and_arguments_their_lines() {
    let large = "123456789012345678901234567890";
    let json =
        format!("{{\"fn_name\": \"f\", \"inputs\": [[[\n1\n], {large}]], \"outputs\": [{large}]}}");
    let case = read_text(&json).unwrap().tests.remove(0).test.case;
    assert_eq!(
        (case.input, case.output.as_str()),
        (format!("[ 1 ]\n{large}"), large)
    );
}

#[test]
fn what_is_not_understood_is_refused_by_name() {
    let one = |more: Value| {
        let mut test = json!({ "input": "1", "output": "2" });
        test.as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        test
    };
    for (tests, cause) in [
        (
            json!({ "inputs": ["1"], "outputs": ["2"], "setup": "x = 1" }),
            "\"setup\"",
        ),
        (json!({ "pytest": "def test(): pass" }), "\"pytest\""),
        (
            json!([one(json!({ "testtype": "interactive" }))]),
            "\"interactive\"",
        ),
        (
            json!([one(json!({ "testtype": "functional" }))]),
            "give function_name",
        ),
        (
            json!([one(json!({ "testtype": "stdin", "fn_name": "f" }))]),
            "for standard input",
        ),
        (
            json!([
                one(json!({ "fn_name": "f" })),
                one(json!({ "fn_name": "g" }))
            ]),
            "f and g",
        ),
        (
            json!([one(json!({ "fn_name": "f", "output": "True" }))]),
            "looks like Python",
        ),
        (
            json!([one(json!({ "fn_name": "f", "input": "1, 2" }))]),
            "one JSON value",
        ),
        (
            json!([one(json!({ "input": [[1], 2] }))]),
            "give function_name",
        ),
        (json!([one(json!({ "output": null }))]), "tests[0]: output"),
        (json!([{ "input": "1" }]), "both an input and an output"),
        (json!(["assert f(1) == 2"]), "not an object"),
        (json!("[{'input': '1'}]"), "not JSON"),
        (
            json!({ "inputs": ["1", "2"], "outputs": ["2"] }),
            "2 inputs and 1 outputs",
        ),
        (json!({ "inputs": [], "outputs": [] }), "tests is empty"),
        (
            json!({ "assert_case": ["assert f(1)"], "inputs": ["1"], "outputs": ["2"] }),
            "only one of the two",
        ),
        (
            json!({ "assert_case": ["assert f(1)", ""] }),
            "assert_case[1]: it runs no assertion",
        ),
        (
            json!({ "assert_case": ["assert f(1)\nunittest.main()"] }),
            "ends the process",
        ),
        (json!(pickled(&" ".repeat(2 << 20))), "over the limit"),
        (json!(7), "no known form"),
    ] {
        let error = format!("{:#}", read_text(&tests.to_string()).err().expect(cause));
        assert!(error.contains(cause), "{tests}: {error}");
    }
}
