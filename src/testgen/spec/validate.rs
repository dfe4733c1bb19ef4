//! The specification as a validator.

use std::collections::HashMap;

use anyhow::{Result, anyhow, ensure};

use super::{Data, Distinct, Env, Expr, KnownSums, Miss, Rule, Spec, Val};

impl Rule {
    pub fn exprs(&self) -> Vec<&Expr> {
        [&self.holds].into_iter().chain(&self.guard).collect()
    }

    /// With its free subscripts bound.
    pub fn holds_in(&self, env: &Env) -> Result<bool, Miss> {
        let holds = || {
            Ok(
                self.guard.as_ref().map_or(Ok(1), |guard| env.eval(guard))? == 0
                    || env.eval(&self.holds)? != 0,
            )
        };
        holds().or_else(|miss| {
            if miss == Miss::Outside {
                Ok(true)
            } else {
                Err(miss)
            }
        })
    }
}

impl Distinct {
    pub fn key(&self, env: &Env, tuple: &[Expr]) -> Result<Vec<i128>, Miss> {
        let mut key = tuple
            .iter()
            .map(|part| env.eval(part))
            .collect::<Result<Vec<_>, _>>()?;
        if self.unordered {
            key.sort_unstable();
        }
        key.extend(env.index[0].filter(|_| self.per_row).map(i128::from));
        Ok(key)
    }

    fn holds_in(&self, env: &Env) -> bool {
        let mut seen = HashMap::new();
        let mut count = |env: &Env, tuple: &[Expr]| match self
            .key(env, tuple)
            .map(|key| *seen.entry(key).and_modify(|count| *count += 1).or_insert(1))
        {
            Ok(count) if count <= self.times => Ok(()),
            Err(Miss::Outside) => Ok(()),
            _ => Err(Miss::Unset),
        };
        self.tuples.iter().all(|tuple| {
            env.each(&tuple.iter().collect::<Vec<_>>(), &mut |env| {
                count(env, tuple)
            })
            .is_ok()
        })
    }
}

impl Spec {
    pub fn check_text(&self, input: &str) -> Result<()> {
        self.check(&self.decode(input)?)
    }

    pub fn check(&self, cases: &[Data]) -> Result<()> {
        if let Some(limits) = &self.cases {
            ensure!(
                (limits.fewest..=limits.most).contains(&(cases.len() as i128)),
                "the number of test cases is out of bounds"
            );
            for (quantity, most) in &limits.totals {
                let each = cases.iter().map(|data| Env::new(self, data).eval(quantity));
                let total = each
                    .sum::<Result<i128, _>>()
                    .map_err(|_| anyhow!("a sum over the test cases has no value"))?;
                ensure!(total <= *most, "a sum over the test cases is above {most}");
            }
        }
        cases.iter().try_for_each(|data| self.check_case(data))
    }

    pub fn check_case(&self, data: &Data) -> Result<()> {
        let known_sums = KnownSums::default();
        let env = Env::new(self, data).remembering(&known_sums);
        for rule in self.rules.iter().filter(|rule| !rule.is_hint) {
            let checked = env.each(&rule.exprs(), &mut |env| {
                rule.holds_in(env)?.then_some(()).ok_or(Miss::Unset)
            });
            ensure!(
                checked.is_ok(),
                "it breaks a constraint on {}",
                self.names_in(&rule.holds)
            );
        }
        for distinct in &self.distinct {
            ensure!(
                distinct.holds_in(&env),
                "it repeats a value of {}",
                self.names_in(&distinct.tuples[0][0])
            );
        }
        for graph in &self.graphs {
            ensure!(
                graph.holds_in(&env),
                "the edges in {} are not such a graph",
                self.names_in(&graph.ends[1])
            );
        }
        for (var, val) in self
            .vars
            .iter()
            .zip(data)
            .filter(|(var, _)| !var.words.is_empty())
        {
            ensure!(
                are_among(val, var.dims.len() - 1, &var.words),
                "{} is not one of its listed values",
                var.name
            );
        }
        Ok(())
    }

    fn names_in(&self, expr: &Expr) -> String {
        let mut names: Vec<_> = expr
            .parts(true)
            .into_iter()
            .filter_map(Expr::place)
            .map(|place| &*self.vars[place.var].name)
            .collect();
        names.dedup();
        names.join(" and ")
    }
}

fn are_among(val: &Val, depth: usize, words: &[String]) -> bool {
    match depth {
        0 => *val == Val::Absent || words.contains(&val.to_text()),
        _ => val
            .items()
            .iter()
            .all(|item| are_among(item, depth - 1, words)),
    }
}
