//! Steps through every sequence of choices, so that the generator of test inputs can list all the smallest ones.
//!
//! The caller builds a test case with one call of [`Odometer::pick`] for each value, calls [`Odometer::advance`], and
//! builds the next. Each choice is a *digit*. As in a car's odometer, the last digit moves fastest and carries into the
//! one before it. A choice may depend on earlier ones: `1 <= a <= b <= 2` gives `(1, 1)`, `(1, 2)` and `(2, 2)`.

pub struct Odometer {
    digits: Vec<Digit>,
    next: usize,
    /// How many values a choice has at most.
    width: i128,
}

struct Digit {
    chosen: i128,
    options: i128,
}

impl Odometer {
    pub fn new(width: i128) -> Self {
        Self {
            digits: Vec::new(),
            next: 0,
            width,
        }
    }

    /// The present value of the next choice. Its options are the `width` values from `low` to `high` nearest to zero.
    pub fn pick(&mut self, low: i128, high: i128) -> i128 {
        let options = self.width.min(high - low + 1);
        if self.next == self.digits.len() {
            self.digits.push(Digit { chosen: 0, options });
        }
        let chosen = self.digits[self.next].chosen.min(options - 1);
        self.next += 1;
        (-options / 2).clamp(low, high - options + 1) + chosen
    }

    /// Moves on to the next sequence. Returns false when every sequence has been given.
    pub fn advance(&mut self) -> bool {
        self.digits.truncate(self.next);
        self.next = 0;
        while let Some(digit) = self.digits.last_mut() {
            if digit.chosen + 1 < digit.options {
                digit.chosen += 1;
                return true;
            }
            self.digits.pop();
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odometer_lists_dependent_choices_once_each() {
        let mut odometer = Odometer::new(3);
        let mut pairs = Vec::new();
        while pairs.is_empty() || odometer.advance() {
            let first = odometer.pick(1, 100);
            pairs.push((first, odometer.pick(first, 3)));
        }
        assert_eq!(pairs, [(1, 1), (1, 2), (1, 3), (2, 2), (2, 3), (3, 3)]);
    }
}
