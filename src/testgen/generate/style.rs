//! What values are proposed, before any constraint but their range has a say.

use fastrand::Rng;

use crate::testgen::spec::Data;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// No list is longer, unless it must be.
    pub size: i128,
    /// Every list is as long as it may be.
    pub full: bool,
    pub values: Values,
    /// With none, each variable picks its own.
    pub pattern: Option<Pattern>,
    /// Most values are copied from here.
    pub example: Option<&'a Data>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    /// Within this distance of zero, or of the bound nearest to it.
    Low(i128),
    Any,
    /// Every order of magnitude is as likely.
    Scaled,
    High,
    Edge,
    /// Next to a power, where digits carry and floating point goes wrong.
    Round,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Random,
    Equal,
    Ascending,
    Descending,
    Alternating,
    Runs,
    /// Stretches of what came before, in this variable or another.
    Echo,
    /// The same from both ends.
    Mirror,
}

impl Pattern {
    pub fn pick(rng: &mut Rng) -> Self {
        use Pattern::*;
        [
            Equal,
            Ascending,
            Descending,
            Alternating,
            Runs,
            Runs,
            Echo,
            Echo,
            Echo,
            Mirror,
        ]
        .get(rng.usize(..22))
        .copied()
        .unwrap_or(Random)
    }
}

impl Values {
    pub fn draw(self, rng: &mut Rng, low: i128, high: i128) -> i128 {
        let nearest = 0.clamp(low, high);
        let bits = 128 - low.abs().max(high.abs()).leading_zeros();
        let value = match self {
            Self::Low(width) => rng.i128((nearest - width).max(low)..=(nearest + width).min(high)),
            Self::Any => rng.i128(low..=high),
            Self::Scaled => Self::Low(1 << rng.u32(..=bits)).draw(rng, low, high),
            Self::High => high - rng.i128(-2..=2).max(0),
            Self::Edge => [low, low, low + 1, high - 1, high, high, nearest][rng.usize(..7)],
            Self::Round => {
                let size = Self::Scaled.draw(rng, low, high);
                let magnitude = size.abs().max(1);
                let power = match rng.u8(..4) {
                    0 => 1 << magnitude.ilog2(),
                    1 => 10i128.pow(magnitude.ilog10()),
                    2 => magnitude.isqrt().pow(2),
                    _ => magnitude - magnitude % 10i128.pow(rng.u32(..=magnitude.ilog10())),
                };
                size.signum() * power + rng.i128(-1..=1)
            }
        };
        value.clamp(low, high)
    }
}

/// Steps through every sequence of choices, where later choices may depend on earlier ones.
pub struct Odometer {
    /// Each choice that was made, and how many there were to choose from.
    digits: Vec<(i128, i128)>,
    next: usize,
    width: i128,
}

impl Odometer {
    pub fn new(width: i128) -> Self {
        Self {
            digits: Vec::new(),
            next: 0,
            width,
        }
    }

    /// One of the values nearest to zero.
    pub fn pick(&mut self, low: i128, high: i128) -> i128 {
        let count = self.width.min(high - low + 1);
        if self.next == self.digits.len() {
            self.digits.push((0, count));
        }
        self.next += 1;
        (-count / 2).clamp(low, high - count + 1) + self.digits[self.next - 1].0.min(count - 1)
    }

    /// False when every sequence has been given.
    pub fn advance(&mut self) -> bool {
        self.digits.truncate(self.next);
        self.next = 0;
        while self
            .digits
            .pop_if(|(chosen, count)| *chosen + 1 >= *count)
            .is_some()
        {}
        self.digits.last_mut().map(|digit| digit.0 += 1).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odometer_lists_dependent_choices_once_each() {
        let (mut odometer, mut pairs) = (Odometer::new(3), Vec::new());
        while pairs.is_empty() || odometer.advance() {
            let first = odometer.pick(1, 100);
            pairs.push((first, odometer.pick(first, 3)));
        }
        assert_eq!(pairs, [(1, 1), (1, 2), (1, 3), (2, 2), (2, 3), (3, 3)]);
    }
}
