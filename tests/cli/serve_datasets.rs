//! Submissions that bring a dataset's tests, a checker or a time limit to the service.

use serde_json::{Value, json};

use crate::common::*;
use crate::serve_client::{JSON, Response, Service};

fn verdicts(service: &Service, submission: Value, field: &str, programs: &[&str]) -> Vec<String> {
    let with_program = |program: &&str| {
        let mut whole = submission.clone();
        whole[field] = json!(program);
        whole
    };
    let request = json!({ "submissions": Vec::from_iter(programs.iter().map(with_program)) });
    let body = service
        .post("/v1/grade", &request)
        .fits(200, "GradeResponse");
    let results = body["results"].as_array().unwrap().iter();
    results
        .map(|result| text(&result["verdict"]).to_owned())
        .collect()
}

#[test]
fn a_right_function_passes_and_a_wrong_one_fails_in_every_form() {
    let bench = Bench::new();
    let service = Service::start(&bench, "");
    let replies = [
        "```python\ndef join(a, b):\n  return a + b\n```\nUse it so:\n```python\nprint(join('x', 'y'))\n```",
        "```python\nclass Solution:\n  def join(self, a, b):\n    return a + b\ndef other(): pass\n```",
        "```python\ndef join(a, b):\n  return b + a\n```",
    ];
    for tests in [
        json!([{ "input": "\"a\"\n\"b\"", "output": "\"ab\"", "testtype": "functional", "metadata": { "func_name": "join" } }]),
        json!({ "fn_name": "join", "inputs": [["a", "b"]], "outputs": ["ab"] }),
        json!({ "fn_name": "join", "inputs": [["a", "b"]], "outputs": [["ab"]] }),
        json!({ "fn_name": "join", "inputs": [[[1], []], [[], [2]], [[3], [4]]], "outputs": [[1], [2], [3, 4]] }),
        json!({ "fn_name": "join", "inputs": [["1", "2"]], "outputs": ["12"] }),
    ] {
        for tests in [json!(tests.to_string()), tests] {
            let graded = verdicts(&service, json!({ "tests": tests }), "reply", &replies);
            assert_eq!(graded, ["accepted", "accepted", "wrong_answer"], "{tests}");
        }
    }
    let unknown =
        json!({ "submissions": [{ "code": "", "tests": { "pytest": "def test(): pass" } }] });
    service
        .post("/v1/grade", &unknown)
        .refuses(422, "\"pytest\"");
}

#[test]
fn a_datasets_dictionary_gets_its_integer_keys_back() {
    let bench = Bench::new();
    let service = Service::start(&bench, "");
    let programs = [
        "def keys(a, b):\n  return sorted(a)",
        "def keys(a, b):\n  return sorted(map(str, a))",
    ];
    let graded = |tests: Value| {
        let submission = json!({ "tests": tests, "function_name": "keys" });
        verdicts(&service, submission, "code", &programs)
    };

    let inputs =
        json!([[{ "10": 0, "-2": 0 }, 0], [{ "1": 0, "a": 0 }, 0], [{ "007": 0 }, 0], [["5"], 0]]);
    let outputs = json!([[-2, 10], ["1", "a"], ["007"], ["5"]]);
    for params in ["", "a, b", "a: Dict[int, int], b: int"] {
        let starter_code = format!("class Solution:\n  def keys(self, {params}):");
        let tests = json!({ "inputs": inputs, "outputs": outputs, "starter_code": starter_code });
        assert_eq!(graded(tests), ["accepted", "wrong_answer"], "{params}");
    }

    let (input, output) = (json!([{ "10": 0, "2": 0 }, 0]), json!(["10", "2"]));
    let starter_code = "class Solution:\n  def keys(self, a: Dict[str, int], b: int):";
    for with_string_keys in [
        json!([{ "input": input, "output": output }]),
        json!({ "inputs": [input], "outputs": [output], "starter_code": starter_code }),
    ] {
        assert_eq!(graded(with_string_keys), ["accepted"; 2]);
    }
}

#[test]
fn assertions_must_run_to_their_end() {
    let bench = Bench::new();
    let service = Service::start(&bench, "");
    let tests = json!({ "assert_case": ["assert double(0) == 0", "assert double(2) == 4"], "inputs": ["", ""], "outputs": [null, null] });
    let programs = [
        "def double(a): return 2 * a",
        "def double(a): return a",
        "def double(a): exit(0)",
        "import os\nos._exit(0)",
        "print('true')",
    ];
    let graded = verdicts(&service, json!({ "tests": tests }), "code", &programs);
    assert_eq!(graded[..2], ["accepted", "wrong_answer"]);
    assert_eq!(graded[2..], ["runtime_error"; 3]);

    let of_class = json!({ "tests": { "assert_case": ["assert Point().x == 1"] } });
    let reply = "```python\nclass Point:\n  x = 1\n```\nSo:\n```python\nprint(Point().x)\n```";
    assert_eq!(
        verdicts(&service, of_class, "reply", &[reply]),
        ["accepted"]
    );
    for idle in [
        "LIMIT = 3\ndef test():\n  assert f(1) < LIMIT",
        "import unittest\nclass T(unittest.TestCase):\n  def runTest(self): self.assertEqual(f(1), 2)\nunittest.TextTestRunner().run(T())",
    ] {
        let request = json!({ "submissions": [{ "tests": { "assert_case": [idle] }, "code": "def f(a): return 9" }] });
        service
            .post("/v1/grade", &request)
            .refuses(422, "a program that does nothing passes");
    }
}

#[test]
fn a_datasets_decimals_have_a_tolerance_unless_a_checker_is_named() {
    let bench = Bench::new();
    let service = Service::start(&bench, "");
    let columns = json!({ "inputs": [""], "outputs": ["0.333333"] });
    let programs = ["print(1 / 3)", "print(0.3334)"];
    for (submission, first) in [
        (json!({ "tests": columns }), "accepted"),
        (
            json!({ "tests": [{ "input": "", "output": "0.33333", "testtype": "stdin" }] }),
            "accepted",
        ),
        (
            json!({ "tests": columns, "checker": { "kind": "exact" } }),
            "wrong_answer",
        ),
        (
            json!({ "tests": [{ "input": "", "output": "0.333333" }] }),
            "wrong_answer",
        ),
    ] {
        assert_eq!(
            verdicts(&service, submission, "code", &programs),
            [first, "wrong_answer"]
        );
    }
}

#[test]
fn a_submission_may_bring_a_checker_and_a_time_limit() {
    let bench = Bench::new();
    let service = Service::start(&bench, "");
    let tests = json!([{ "input": "", "output": "2" }]);
    let any_even = json!({ "kind": "program", "language": "python", "source": "import sys\nsys.exit(int(open(sys.argv[2]).read()) % 2)" });
    assert_eq!(
        verdicts(
            &service,
            json!({ "tests": tests, "checker": any_even }),
            "code",
            &["print(4)", "print(5)"]
        ),
        ["accepted", "wrong_answer"]
    );
    let slow = ["import time\nwhile time.process_time() < 0.5: pass\nprint(2)"];
    for (limit, verdict) in [
        (json!(0.1), "time_limit"),
        (json!("0.1 seconds"), "time_limit"),
        (json!({ "seconds": 2, "nanos": 0 }), "accepted"),
        (json!({ "seconds": 0, "nanos": 0 }), "accepted"),
        (json!(null), "accepted"),
    ] {
        assert_eq!(
            verdicts(
                &service,
                json!({ "tests": tests, "time_limit": limit }),
                "code",
                &slow
            ),
            [verdict]
        );
    }
    for limit in [json!(2000), json!("soon"), json!(0)] {
        let request =
            json!({ "submissions": [{ "tests": tests, "code": "", "time_limit": limit }] });
        service
            .post("/v1/grade", &request)
            .refuses(422, "time_limit must be");
    }
}

#[test]
fn a_submission_may_ask_for_the_examples_alone() {
    let row = problem("a", "Print it.", &[("1", "1"), ("2", "2")]);
    let bench = Bench::holding(std::slice::from_ref(&row));
    bench.ok("release create");
    let service = Service::start(&bench, "--release v1");
    let own = json!({ "public_test_cases": row["public_test_cases"], "private_test_cases": row["private_test_cases"] });
    for mut submission in [json!({ "id": "a" }), json!({ "tests": own })] {
        for (examples_only, verdict) in [
            (true, "accepted"),
            (false, "wrong_answer"),
            (true, "accepted"),
        ] {
            submission["examples_only"] = json!(examples_only);
            assert_eq!(
                verdicts(&service, submission.clone(), "code", &["print(1)"]),
                [verdict]
            );
        }
    }
    let unmarked = json!({ "submissions": [{ "tests": [{ "input": "", "output": "" }], "code": "", "examples_only": true }] });
    service
        .post("/v1/grade", &unmarked)
        .refuses(422, "marked as public");
}

#[test]
fn half_of_a_surrogate_pair_spoils_no_request() {
    let bench = Bench::new();
    let service = Service::start(&bench, "");
    let code = r#""code": "print(7) # \ud83d""#;
    let post = |route: &str, body: String| Response::read(service.send(route, &[JSON], &body)).body;
    let graded = post(
        "POST /v1/grade",
        format!(r#"{{"submissions": [{{{code}, "tests": [{{"input": "", "output": "7"}}]}}]}}"#),
    );
    assert_eq!(graded["results"][0]["verdict"], "accepted");
    assert_eq!(
        post(
            "POST /run_code",
            format!(r#"{{{code}, "language": "python"}}"#)
        )["status"],
        "Success"
    );
}
