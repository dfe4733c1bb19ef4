//! Exact fractions, and the arithmetic functions that the rules of a specification may call.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. Its rules are evaluated with [`Number`], so division neither truncates nor rounds: `3 / 2 <=
//! k` means that an integer `k` is at least 2.
//!
//! Arithmetic saturates at the ends of `i128` instead of overflowing. Those ends are far beyond any value that is
//! generated.

use std::cmp::Ordering;

use super::syntax::{Function, Operator};

/// In lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    numerator: i128,
    denominator: i128,
}

impl From<i128> for Number {
    fn from(numerator: i128) -> Self {
        Self {
            numerator,
            denominator: 1,
        }
    }
}

impl From<bool> for Number {
    fn from(holds: bool) -> Self {
        i128::from(holds).into()
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.denominator == other.denominator {
            return self.numerator.cmp(&other.numerator);
        }
        let left = self.numerator.saturating_mul(other.denominator);
        left.cmp(&other.numerator.saturating_mul(self.denominator))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Number {
    /// `None` if the denominator is zero.
    pub fn fraction(numerator: i128, denominator: i128) -> Option<Self> {
        if denominator == 1 {
            return Some(numerator.into());
        }
        let divisor = gcd(numerator, denominator) * denominator.signum();
        Some(Self {
            numerator: numerator.checked_div(divisor)?,
            denominator: denominator.checked_div(divisor)?,
        })
    }

    pub fn integer(self) -> Option<i128> {
        (self.denominator == 1).then_some(self.numerator)
    }

    pub fn is_true(self) -> bool {
        self.numerator != 0
    }

    pub fn floor(self) -> i128 {
        match self.integer() {
            Some(integer) => integer,
            None => self.numerator.div_euclid(self.denominator),
        }
    }

    pub fn ceil(self) -> i128 {
        self.floor() + i128::from(self.denominator != 1)
    }

    pub fn negated(self) -> Self {
        Self {
            numerator: self.numerator.saturating_neg(),
            ..self
        }
    }

    pub fn times(self, factor: i128) -> Self {
        if factor == 1 {
            return self;
        }
        Self::fraction(self.numerator.saturating_mul(factor), self.denominator).unwrap_or(self)
    }

    /// `None` where the operation is not defined, as with a division by zero.
    pub fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        if let (Some(left), Some(right)) = (self.integer(), other.integer()) {
            match operator {
                Operator::Add => return Some(left.saturating_add(right).into()),
                Operator::Subtract => return Some(left.saturating_sub(right).into()),
                _ => {}
            }
        }
        let left = self.numerator.saturating_mul(other.denominator);
        let right = other.numerator.saturating_mul(self.denominator);
        let common = self.denominator.saturating_mul(other.denominator);
        match operator {
            Operator::Add => Self::fraction(left.saturating_add(right), common),
            Operator::Subtract => Self::fraction(left.saturating_sub(right), common),
            Operator::Multiply => {
                Self::fraction(self.numerator.saturating_mul(other.numerator), common)
            }
            Operator::Divide => Self::fraction(left, right),
            Operator::Remainder => Self::fraction(left.checked_rem_euclid(right)?, common),
            Operator::Power => self.power(other.integer()?),
        }
    }

    fn power(self, exponent: i128) -> Option<Self> {
        // Every base but 0, 1 and -1 saturates by the exponent 128, and for those three only the exponent's parity
        // matters. So a larger exponent is cut down to 128 or 129, whichever keeps its parity.
        let size = exponent.unsigned_abs();
        let size = size.min(128 + size % 2) as u32;
        let numerator = self.numerator.saturating_pow(size);
        let denominator = self.denominator.saturating_pow(size);
        if exponent < 0 {
            return Self::fraction(denominator, numerator);
        }
        Self::fraction(numerator, denominator)
    }

    /// The parser has checked the number of arguments.
    pub fn call(function: Function, arguments: &[Self]) -> Option<Self> {
        let first = *arguments.first()?;
        let second = || arguments.get(1)?.integer();
        Some(match function {
            Function::Min => *arguments.iter().min()?,
            Function::Max => *arguments.iter().max()?,
            Function::Abs => first.max(first.negated()),
            Function::Floor => first.floor().into(),
            Function::Ceil => first.ceil().into(),
            Function::Gcd => {
                let mut divisor = 0;
                for argument in arguments {
                    divisor = gcd(divisor, argument.integer()?);
                }
                divisor.into()
            }
            Function::Binomial => binomial(first.integer()?, second()?).into(),
            Function::Digits => i128::from(
                first
                    .integer()?
                    .unsigned_abs()
                    .checked_ilog10()
                    .unwrap_or(0)
                    + 1,
            )
            .into(),
            Function::IsPrime => first.integer().is_some_and(is_prime).into(),
            Function::IsSquare => first.integer().is_some_and(is_square).into(),
            Function::IsPower => {
                (power_at_most(first.integer()?, second()?) == first.integer()).into()
            }
        })
    }
}

pub fn gcd(left: i128, right: i128) -> i128 {
    let mut left = left.unsigned_abs();
    let mut right = right.unsigned_abs();
    while right != 0 {
        (left, right) = (right, left % right);
    }
    i128::try_from(left).unwrap_or(1)
}

/// The largest power of `base` that is not above `limit`.
pub fn power_at_most(limit: i128, base: i128) -> Option<i128> {
    Some(base.pow(limit.checked_ilog(base)?))
}

fn is_square(number: i128) -> bool {
    number
        .checked_isqrt()
        .is_some_and(|root| root * root == number)
}

fn binomial(total: i128, chosen: i128) -> i128 {
    if chosen < 0 || chosen > total {
        return 0;
    }
    let mut ways: i128 = 1;
    for step in 0..chosen.min(total - chosen) {
        match ways.checked_mul(total - step) {
            Some(product) => ways = product / (step + 1),
            None => return i128::MAX,
        }
    }
    ways
}

/// The Miller-Rabin test, with the bases that make it exact for 64 bits. No larger number is taken for a prime.
pub fn is_prime(number: i128) -> bool {
    const BASES: [u128; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    let Ok(number @ 2..) = u64::try_from(number).map(u128::from) else {
        return false;
    };
    if let Some(factor) = BASES.iter().find(|base| number % **base == 0) {
        return number == *factor;
    }
    let twos = (number - 1).trailing_zeros();
    BASES.iter().all(|base| {
        let mut value = power_modulo(*base, (number - 1) >> twos, number);
        if value == 1 {
            return true;
        }
        for _ in 0..twos {
            if value == number - 1 {
                return true;
            }
            value = value * value % number;
        }
        false
    })
}

fn power_modulo(mut base: u128, mut exponent: u128, modulus: u128) -> u128 {
    let mut result = 1;
    while exponent > 0 {
        if exponent % 2 == 1 {
            result = result * base % modulus;
        }
        base = base * base % modulus;
        exponent /= 2;
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primes_are_those_of_trial_division() {
        for number in -3..3000 {
            let has_no_factor = number >= 2 && (2..number).all(|factor| number % factor != 0);
            assert_eq!(is_prime(number), has_no_factor, "{number}");
        }
        assert!(is_prime(999_999_999_999_999_989));
        assert!(!is_prime(1_000_000_007 * 998_244_353));
    }

    #[test]
    fn a_negative_fraction_rounds_both_ways() {
        let half = Number::from(3)
            .apply(Operator::Divide, Number::from(-2))
            .unwrap();
        assert_eq!((half.floor(), half.ceil()), (-2, -1));
        assert_eq!(
            Number::from(3).apply(Operator::Divide, Number::from(0)),
            None
        );
    }
}
