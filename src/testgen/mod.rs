//! Generates hidden tests. Inputs come from a search within a problem's specification, and outputs from solutions that agree.
//!
//! # Terms
//!
//! - The *known tests* of a problem are its examples and its official and imported tests.
//! - A *reference* is a solution that passes the known tests.
//! - A *voter* is one author. All the references of an author share one vote, since they may share one mistake.
//! - The *panel* is the references of one problem, which vote on the answer to each input.
//! - The *basis* of a build is a digest of all that it starts from. A build stands while its basis is the same.
//! - The *recipe* is a digest of the part of that which decides the inputs. It leaves out the solutions and the known
//!   tests. While the recipe is the same, generated tests may be kept although the basis has changed.
//!
//! # One build
//!
//! [`build()`] takes each problem in its [`Scope`] through these steps. The first and the last use the store. Those in
//! between run on one of the judge's workers, and `one_problem` leads through them.
//!
//! 1. `build_input` skips the problem if its last build stands (see `basis`). Otherwise it reads all that the build
//!    needs, including the specification (`problem_spec`).
//! 2. `references` tries the solutions on the known tests. Each that passes is a `member` of the `panel`. If they
//!    crash or differ only on inputs that lack some structure, `inferred_rules` adds that to the specification.
//! 3. If the problem has generated tests from the same recipe, `confirm` asks the panel about them. If they are upheld
//!    they are kept, and the build goes on at step 6.
//! 4. `generate` leads through steps 4 and 5. `inputs` makes first inputs that the `validator` accepts, and the `search`
//!    proposes candidates from them.
//! 5. The panel votes on each candidate on which no reference has undefined behaviour (`sanitize`). An input with a clear
//!    majority joins the `suite`, and the references that were outvoted leave the panel. If the panel is often split, the
//!    problem gets no tests.
//! 6. The `added_inputs` join the suite in the same way, and `known_wrong` holds it to the solutions that are said to be wrong.
//! 7. `strength` grades the tests, and `build_output` puts them together with the record of the build.
//! 8. The tests and the record are stored with the basis. Where there are no tests, the record says why.
//!
//! `phases` times these steps. Given an [`Assistant`], the build then asks a model for what problems lack (`assist`,
//! `assist_spec`) and goes through the steps again, until the model has nothing more to add.
//!
//! # Other work
//!
//! [`part`] carries builds from one machine to another, [`slurm`] prepares them for a cluster, and [`audit`] measures
//! tests against [`attempts`] with known verdicts. [`harden`] searches for inputs that break attempts which have passed.
//! [`survey`] and [`inspect`] look at specifications without running any program.

mod added_inputs;
mod assist;
mod assist_spec;
pub mod attempts;
pub mod audit;
mod basis;
mod build;
mod build_input;
mod build_output;
mod confirm;
mod generate;
pub mod harden;
mod in_home;
mod inferred_rules;
mod inputs;
pub mod inspect;
mod known_wrong;
mod member;
mod one_problem;
mod panel;
pub mod part;
mod phases;
mod problem_spec;
mod references;
mod runner;
mod sanitize;
mod scope;
mod search;
pub mod slurm;
mod strength;
mod suite;
mod summary;
pub mod survey;
mod validator;

pub use added_inputs::add_input;
pub use assist::Assistant;
pub use build::build;
pub use in_home::build_in_home;
pub use scope::Scope;
pub use summary::BuildSummary;
