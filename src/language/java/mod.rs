//! Java, for problems that read standard input. The class with `main` may have any name.

mod runtime;

use super::descriptor::{ErrorReading, Prompting, ReferenceUse, Reuse, Syntax, Timing};
use super::{Descriptor, ToolchainDescriptor};
use crate::text::regex;

pub static DESCRIPTOR: Descriptor = Descriptor {
    name: "java",
    title: "Java",
    fence_labels: &["java"],
    syntax: Syntax {
        is_unmistakable: |code| {
            regex!(r"(?m)^\s*(?:import\s+(?:static\s+)?javax?\.[\w.*]+;|public\s+static\s+void\s+main\s*\(\s*(?:final\s+)?String)").is_match(code)
        },
        looks_like_code: |code| regex!(r"\bclass\s+\w+[^:\n]*\s*\{").is_match(code),
        reads_input: |code| regex!(r"\bSystem\.in\b|FileDescriptor\.in\b").is_match(code),
        writes_output: |code| regex!(r"\bSystem\.out\b|FileDescriptor\.out\b").is_match(code),
        is_harness: |code| regex!(r"\bProcessBuilder\b").is_match(code),
    },
    prompting: Prompting {
        title: "Java",
        script: EXAMPLE_SCRIPT,
        starter: "",
        completed_starter: "",
    },
    functions: None,
    errors: ErrorReading {
        is_out_of_memory: |error| regex!(r"java\.lang\.OutOfMemoryError").is_match(error),
        missing_tool: |_| None,
        suspected_facilities: |_| Vec::new(),
    },
    references: ReferenceUse::NONE,
    timing: Timing {
        factor: 2,
        least_ms: 0,
        allowance_ms: 1000,
    },
    reuse: Reuse::NONE,
    standard: ToolchainDescriptor {
        name: "java",
        setting: "java",
        default_command: "java",
        find: |command, _, cache| runtime::find(command, cache),
    },
    faster: None,
    checked: None,
    echo_program: ECHO_PROGRAM,
    examined_facilities: Vec::new,
    newest_edition: None,
};

const ECHO_PROGRAM: &str = r#"public class Main {
    public static void main(String[] args) {
        System.out.println(new java.util.Scanner(System.in).nextLine());
    }
}"#;

const EXAMPLE_SCRIPT: &str = r#"import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        long n = in.nextLong(), k = in.nextLong(), count = 0;
        while (n-- > 0) if (in.nextLong() > k) count++;
        System.out.println(count);
    }
}"#;
