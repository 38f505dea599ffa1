use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Mode, Reason};

fn standing(tree: &str, tenths: u8, criticals: usize) -> Standing {
    Standing {
        tree: tree.to_owned(),
        score: Score::from_tenths(tenths),
        criticals,
        disputed: 0,
        lesser: 0,
        read: Read::All,
        tests_failing: false,
    }
}

fn cycle_ended(tree: &str) -> Event {
    Event::CycleEnded { tree: tree.to_owned(), tests_fail_regardless: false }
}

fn after(events: impl IntoIterator<Item = Event>) -> Machine {
    let mut machine = Machine::new(Policy::of(Mode::Autonomous), false);
    events.into_iter().for_each(|event| machine.apply(event));
    machine
}

fn reason(machine: &Machine) -> Option<Reason> {
    match machine.step() {
        Step::Ask(question) => Some(question.reason),
        _ => None,
    }
}

#[test]
fn a_person_is_asked_once_every_critical_is_disputed() {
    let disputed =
        |disputed| after([Event::Reviewed(Standing { disputed, ..standing("a", 40, 2) })]);
    assert_eq!(disputed(1).step(), &Step::Fix(Scope::Critical));
    assert_eq!(reason(&disputed(2)), Some(Reason::Disputed));
}

#[test]
fn a_cycle_that_changes_nothing_gets_no_second_opinion() {
    let machine = after([Event::Reviewed(standing("a", 70, 1)), cycle_ended("a")]);
    assert_eq!((machine.step(), machine.cycle()), (&Step::Recall, 1));
}

#[test]
fn returning_to_an_earlier_tree_asks() {
    let first = Event::Reviewed(standing("a", 70, 1));
    let second = Event::Reviewed(standing("b", 70, 1));
    let machine = after([first.clone(), cycle_ended("b"), second, cycle_ended("a"), first]);
    assert_eq!(reason(&machine), Some(Reason::NoProgress));
}

#[test]
fn failing_tests_outrank_a_missing_fix_and_survive_an_edit() {
    let failing = Standing { tests_failing: true, ..standing("a", 70, 1) };
    let mut machine = after([Event::Reviewed(failing), Event::NoFix]);
    assert_eq!((reason(&machine), machine.cycle()), (Some(Reason::TestsFailing), 0));
    machine.apply(Event::FilesChanged);
    assert_eq!(machine.step(), &Step::Test);
}

#[test]
fn an_answer_not_on_offer_changes_nothing() {
    let mut machine = after([Event::Reviewed(standing("a", 70, 1)), Event::NoFix]);
    let before = machine.clone();
    machine.apply(Event::Answered(Answer::Approve));
    assert_eq!(machine, before);
}

/// What the world does at one step.
#[derive(Clone, Debug)]
struct Turn {
    review: Standing,
    no_fix: bool,
    tests_fail_regardless: bool,
    is_over_budget: bool,
    choice: usize,
}

prop_compose! {
    fn policies()(
        mode in prop::sample::select(&Mode::ALL[..]),
        threshold in 0..=100_u8,
        max_cycles in 0..6_u32,
        floor in prop::option::of(0..=100_u8),
    ) -> Policy {
        let (threshold, min_score) = (Score::from_tenths(threshold), floor.map(Score::from_tenths));
        Policy { mode, threshold, max_cycles, min_score }
    }
}

prop_compose! {
    fn turns()(
        tree in "[a-e]",
        tenths in 0..=100_u8,
        criticals in 0..3_usize,
        lesser in 0..2_usize,
        read in prop::sample::select(&[Read::All, Read::All, Read::Enough, Read::TooLittle][..]),
        tests_failing in prop::bool::weighted(0.2),
        no_fix in prop::bool::weighted(0.1),
        tests_fail_regardless in prop::bool::weighted(0.1),
        is_over_budget in prop::bool::weighted(0.05),
        choice in 0..12_usize,
    ) -> Turn {
        let tests_failing = tests_failing && criticals > 0;
        let review = Standing { lesser, read, tests_failing, ..standing(&tree, tenths, criticals) };
        Turn { review, no_fix, tests_fail_regardless, is_over_budget, choice }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_run_ends_and_approves_no_critical_unasked(
        policy in policies(),
        test_first: bool,
        turns in prop::collection::vec(turns(), 1..20),
        mut manual_fixes in 0..3_u32,
    ) {
        let bound = 3 * policy.max_cycles + 7 * (manual_fixes + 1);
        let mut machine = Machine::new(policy, test_first);
        let (mut review, mut answer) = (None::<Standing>, None);
        let mut outcome = None;
        for turn in turns.iter().cycle().take(bound as usize) {
            if turn.is_over_budget {
                machine.apply(Event::BudgetSpent);
            }
            let event = match machine.step().clone() {
                Step::Test => Event::Tested,
                Step::Review | Step::Recall => {
                    (review, answer) = (Some(turn.review.clone()), None);
                    Event::Reviewed(turn.review.clone())
                }
                Step::Fix(_) => {
                    prop_assert!(machine.cycle() < policy.max_cycles);
                    prop_assert!(policy.mode != Mode::Human || answer.is_some());
                    let (tree, tests_fail_regardless) =
                        (turn.review.tree.clone(), turn.tests_fail_regardless);
                    if turn.no_fix {
                        Event::NoFix
                    } else {
                        Event::CycleEnded { tree, tests_fail_regardless }
                    }
                }
                Step::Ask(mut question) => {
                    question.options.retain(|o| *o != Answer::FixManually || manual_fixes > 0);
                    let chosen = question.options[turn.choice % question.options.len()];
                    answer = Some(chosen);
                    Event::Answered(chosen)
                }
                Step::Pause => {
                    manual_fixes -= 1;
                    Event::ManualFixDone
                }
                Step::Finish(ending) => {
                    outcome = Some(ending);
                    break;
                }
            };
            machine.apply(event);
        }

        prop_assert!(outcome.is_some(), "still running after {bound} steps");
        if outcome.is_some_and(Outcome::is_approval) {
            let review = review.unwrap();
            prop_assert!(review.criticals == 0 || answer == Some(Answer::ApproveAnyway));
            if answer.is_none() {
                prop_assert!(policy.mode != Mode::Human && review.read != Read::TooLittle);
                prop_assert!(!policy.is_under_floor(review.score));
            }
        }
    }
}
