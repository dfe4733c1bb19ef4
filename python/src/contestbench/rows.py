"""Makes a submission of a dataset's row. Its tests are passed on as they are, and the judge reads their form."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

from contestbench.judge import Judge
from contestbench.records import Submission, plain

Completion = str | Sequence[Mapping[str, Any]]

# Tests in JSON have brackets, and compressed ones are longer.
ID = re.compile(r"[^\[{]{1,64}")
ID_COLUMNS = ("id", "question_id")
EXAMPLE_COLUMNS = ("public_tests", "public_test_cases")
TEST_COLUMNS = ("tests", "test_cases", "input_output", "private_tests", "private_test_cases", "generated_tests")
# These say how the tests are called.
SIGNATURE_COLUMNS = ("fn_name", "func_name", "metadata", "starter_code")
# Such a column may decide what is right. It goes along with the tests, so that the judge refuses what it does not know.
ABOUT_TESTS = re.compile(r"(\w+_)?(tests|test_cases|test_list|checker)|interaction_format|(in|out)put_file|entry_point")
# A submission has fields of these names: the first for any problem, and the second only with its own tests.
OPTIONS = ("language", "time_limit", "examples_only")
OPTIONS_OF_TESTS = ("function_name", "checker")
# A dataset with one of these is taken to hold several tasks.
TASK_COLUMNS = ("task", "data_source")
# Rows for execution and output prediction have one of these beside the id of their problem.
ITEM_COLUMNS = ("test", "code")
COLUMNS = ID_COLUMNS + EXAMPLE_COLUMNS + TEST_COLUMNS + SIGNATURE_COLUMNS + OPTIONS + OPTIONS_OF_TESTS + ITEM_COLUMNS


def is_missing(value: Any) -> bool:
    """A data frame writes NaN in a cell that holds nothing."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def filled(cells: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The named cells that hold something."""
    values = {name: plain(cells.get(name)) for name in names}
    return {name: value for name, value in values.items() if value not in ("", [], {}) and not is_missing(value)}


def part_of(row: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: row[name] for name in names if name in row}


def id_text(value: Any) -> str:
    """A column of whole numbers turns to floats if one is missing."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def reply_in(completion: Completion) -> str:
    """A completion is a text, or the messages of a conversation, of which the model's last one counts."""
    if isinstance(completion, str):
        return completion
    own = [plain(message.get("content")) for message in completion if message.get("role") == "assistant"]
    content = own[-1] if own else None
    if not isinstance(content, list):
        return content or ""
    parts = [{"text": part} if isinstance(part, str) else part for part in content]
    return "".join(part.get("text") or "" for part in parts if part.get("type", "text") in ("text", "output_text"))


def other_cells_about_tests(columns: Mapping[str, Any], index: int) -> dict[str, Any]:
    """A number, such as `num_tests`, decides nothing."""
    cells = {name: columns[name][index] for name in columns if ABOUT_TESTS.fullmatch(name) and name not in COLUMNS}
    return {name: value for name, value in filled(cells, list(cells)).items() if not isinstance(value, (int, float))}


def problem_in_row(columns: Mapping[str, Any], index: int, judge: Judge) -> Submission | None:
    """The submission that lacks only the reply, or None if the row is of another task."""
    if not any(name in columns for name in ID_COLUMNS + EXAMPLE_COLUMNS + TEST_COLUMNS):
        raise ValueError("the dataset needs a column `id` with a problem of the release, or a column `tests`")
    row = filled({name: columns[name][index] for name in COLUMNS if name in columns}, COLUMNS)
    ids = [id_text(row[name]) for name in ID_COLUMNS if name in row]
    has_tests = any(name in row for name in TEST_COLUMNS)
    if not has_tests and "question_id" in row and any(name in row for name in ITEM_COLUMNS):
        return None

    # An export's row has the tests that the release has too, and they may be too large to send with each reply.
    if not has_tests or ("private_test_cases" in row and "tests" not in row):
        known = [problem_id for problem_id in ids if judge.has_problem(problem_id)]
        if known:
            return cast(Submission, {"id": known[0], **part_of(row, OPTIONS)})
    if has_tests or any(name in row for name in EXAMPLE_COLUMNS):
        tests = part_of(row, EXAMPLE_COLUMNS + TEST_COLUMNS + SIGNATURE_COLUMNS)
        tests.update(other_cells_about_tests(columns, index))
        return cast(Submission, {"tests": tests, **part_of(row, OPTIONS + OPTIONS_OF_TESTS)})
    if not ids or any(name in columns for name in TEST_COLUMNS + TASK_COLUMNS):
        return None
    # In a dataset of one task an unknown id is a mistake, and the judge says which.
    return cast(Submission, {"id": ids[0], **part_of(row, OPTIONS)})


def problem_in_ground_truth(ground_truth: Any, extra_info: Any) -> Submission | None:
    """Like `problem_in_row`, for verl."""
    ground_truth = plain(ground_truth)
    if is_missing(ground_truth):
        return None
    if is_missing(extra_info):
        extra_info = {}
    options = filled(extra_info, OPTIONS)
    is_text_of_tests = isinstance(ground_truth, str) and not ID.fullmatch(ground_truth.strip())
    if is_text_of_tests or isinstance(ground_truth, (list, dict)):
        return cast(Submission, {"tests": ground_truth, **options, **filled(extra_info, OPTIONS_OF_TESTS)})
    return cast(Submission, {"id": id_text(ground_truth), **options})
