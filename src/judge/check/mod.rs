//! The built-in checkers: one comparison for printed text, and one for a function's JSON value.
//!
//! [`passes`] picks the comparison, and the problem's [`Checker`] says which differences it overlooks.

mod text;
mod value;

use crate::problem::Checker;

/// Whether the answer passes. A checker program counts as exact here, and it is the worker that runs one.
pub fn passes(checker: &Checker, is_function: bool, expected: &[u8], answer: &[u8]) -> bool {
    if expected == answer {
        return true;
    }
    if is_function {
        value::passes(checker, expected, answer)
    } else {
        text::passes(checker, expected, answer)
    }
}

fn is_integer(number: &str) -> bool {
    let digits = number.strip_prefix('-').unwrap_or(number);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether two numbers agree within a bound. NaN and infinity never do, and two integers must be the same one.
fn are_close(expected: &str, answer: &str, absolute: f64, relative: f64) -> bool {
    let (Ok(wanted), Ok(given)) = (expected.parse::<f64>(), answer.parse::<f64>()) else {
        return false;
    };
    if is_integer(expected) && is_integer(answer) {
        // "-0" and "0" are the same integer.
        return expected == answer || (wanted == 0.0 && given == 0.0);
    }
    // An error of exactly the bound is allowed, and must not be lost to rounding in the subtraction.
    let bound = absolute.max(relative * wanted.abs()) + wanted.abs() * f64::EPSILON;
    wanted.is_finite() && (wanted - given).abs() <= bound
}

#[cfg(test)]
mod tests;
