//! How the members of a simulated town behave. None of these is the forecast's prior.

use fastrand::Rng;

pub struct Population {
    pub name: &'static str,
    /// The shares of loans that come back early, that their borrowers try to renew, and that come back late.
    /// The rest come back on the due date, or up to two days before.
    early: f64,
    renewing: f64,
    late: f64,
    mean_days_late: f64,
    never_collects: f64,
    mean_days_to_collect: f64,
}

/// What a borrower means to do with one term of a loan, in days from its due date.
#[derive(Clone, Copy)]
pub struct Plan {
    pub tries_to_renew: bool,
    /// When it comes back, unless it is renewed.
    pub back: i64,
}

pub const POPULATIONS: [Population; 4] = [
    Population {
        name: "Quick readers",
        early: 0.65,
        renewing: 0.10,
        late: 0.05,
        mean_days_late: 3.0,
        never_collects: 0.05,
        mean_days_to_collect: 1.5,
    },
    Population {
        name: "Late returners",
        early: 0.10,
        renewing: 0.15,
        late: 0.55,
        mean_days_late: 9.0,
        never_collects: 0.10,
        mean_days_to_collect: 3.0,
    },
    Population {
        name: "Renewers who often don't collect",
        early: 0.15,
        renewing: 0.50,
        late: 0.10,
        mean_days_late: 5.0,
        never_collects: 0.30,
        mean_days_to_collect: 4.0,
    },
    Population {
        name: "Punctual",
        early: 0.10,
        renewing: 0.25,
        late: 0.05,
        mean_days_late: 2.0,
        never_collects: 0.03,
        mean_days_to_collect: 2.0,
    },
];

impl Population {
    pub fn plan(&self, rng: &mut Rng) -> Plan {
        let (kind, late_by) = (rng.f64(), 1 + exponential(rng, self.mean_days_late));
        let (tries_to_renew, back) = match () {
            () if kind < self.early => (false, -rng.i64(4..=17)),
            // Someone who is refused a renewal may keep the book a little longer all the same.
            () if kind < self.early + self.renewing => (true, if rng.f64() < 0.3 { late_by } else { 0 }),
            () if kind < self.early + self.renewing + self.late => (false, late_by),
            () => (false, -rng.i64(0..=2)),
        };
        Plan { tries_to_renew, back }
    }

    /// Days until a member collects a copy, if they do.
    pub fn collects_after(&self, rng: &mut Rng) -> Option<i64> {
        (rng.f64() >= self.never_collects).then(|| (1 + exponential(rng, self.mean_days_to_collect)).min(7))
    }
}

fn exponential(rng: &mut Rng, mean: f64) -> i64 {
    (-(1.0 - rng.f64()).ln() * mean) as i64
}
