//! Which time limit a program gets: the operator's, or else its problem's own, scaled for this host.

use crate::language::Language;
use crate::problem::TimeLimit;
use crate::sandbox::Limits;

/// Which of the limits on time the operator has chosen. Those overrule a problem's own.
#[derive(Clone, Copy, Default)]
pub struct GivenLimits {
    pub cpu: bool,
    pub wall: bool,
}

#[derive(Clone, Copy)]
pub struct TimeRule {
    /// For work that has no limit of its own.
    pub limits: Limits,
    pub given: GivenLimits,
    /// How many times as long a program takes here as on the standard host.
    pub host_scale: f64,
}

impl TimeRule {
    pub fn limits_for(&self, own: Option<TimeLimit>, language: Language) -> Limits {
        let Some(own) = own.filter(|_| !self.given.cpu) else {
            return self.limits;
        };
        let cpu_ms = own
            .cpu_ms(language, self.host_scale)
            .clamp(*Limits::CPU_MS.start(), *Limits::CPU_MS.end());
        Limits {
            cpu_ms,
            wall_ms: if self.given.wall {
                self.limits.wall_ms
            } else {
                cpu_ms
            },
            ..self.limits
        }
    }
}
