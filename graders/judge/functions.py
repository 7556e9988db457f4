"""The mark for one graded function, with the reasons for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from kgrade.judge.counterexamples import counterexample
from kgrade.judge.diagnosis import diagnose
from kgrade.judge.doubts import may_work_elsewhere
from kgrade.judge.rules import EVERY_FUNCTION, Question, Rule
from kgrade.judge.student import Student
from kgrade.judge.trials import Failure, Trial, smallest_failure, try_rule
from kgrade.results.record import Mistake, RuleResult, Verdict
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Definition, Problem

SIDE_FLOOR = 0.6  # the share for the main rule alone
MAIN_CEILING = 0.5  # the most for an answer that breaks the main rule
WORTHLESS: tuple[Verdict, ...] = ("missing", "barred", "blank")  # each is a kind of problem too
TOO_SLOW = ("timeout", "budget", "memory")
KEEPS_STATE = (
    "The same call gave another result when it was repeated, so you may not see these very numbers."
    " Does the function keep something from one call to the next?"
)


@dataclass(frozen=True)
class Judgement:
    question: Question
    student: Student
    trials: list[Trial]
    verdict: Verdict
    share: float
    problem: Problem | None = None  # the one that decided the verdict
    doubt: str = ""


def judge_function(question: Question, student: Student, definition: Definition) -> Judgement:
    trials = _try_rules(question, student)
    problems = [each.problem for trial in trials for each in trial.failures if each.problem]
    verdict, share, problem = _mark(question, trials, problems)
    if share == 0 and definition.blank and verdict not in WORTHLESS:
        verdict, problem = "blank", None  # such as a `...`, which raises no error of its own
    doubt = ""
    if verdict != "right":
        doubt = may_work_elsewhere([*problems, definition.doubt]) or _may_be_slow(trials)
    return Judgement(question, student, trials, verdict, round(share, 2), problem, doubt)


def _mark(
    question: Question, trials: Sequence[Trial], problems: Sequence[Problem]
) -> tuple[Verdict, float, Problem | None]:
    """Only a rule that was seen to hold earns anything."""
    for verdict in WORTHLESS:
        if problem := next((each for each in problems if each.kind == verdict), None):
            return verdict, 0.0, problem
    held = [trial.rule for trial in trials if trial.held]
    broken = [trial for trial in trials if not trial.held]
    if not broken:
        return "right", 1.0, None
    if all(trial.rule.kind == "side" for trial in broken):
        side = [rule for rule in _rules_of(question) if rule.kind == "side"]
        return "side_rule", SIDE_FLOOR + (1 - SIDE_FLOOR) * _share(side, held), None
    stop = next(filter(None, (t.stopped_by for t in broken if t.rule.kind != "side")), None)
    tried = [trial.rule for trial in trials]
    main = [r for r in question.rules if r.kind == "main" and (r in tried or not r.large)]
    return "stopped" if stop else "wrong", MAIN_CEILING * _share(main, held), stop


def _rules_of(question: Question) -> list[Rule]:
    return [*question.rules, *EVERY_FUNCTION.rules]


def _share(rules: Sequence[Rule], held: Sequence[Rule]) -> float:
    return sum(rule in held for rule in rules) / len(rules)


def _try_rules(question: Question, student: Student) -> list[Trial]:
    """Large rules come last, and only for an answer that may yet be right."""
    trials: list[Trial] = []
    for rule in sorted(question.rules, key=lambda rule: (rule.large, rule.kind == "side")):
        if rule.large and not all(trial.held for trial in trials if trial.rule.kind != "side"):
            break
        trials.append(try_rule(rule, student))
        if _is_hopeless(trials[-1]):
            return trials
    return trials + [try_rule(rule, student) for rule in EVERY_FUNCTION.rules]


def _is_hopeless(trial: Trial) -> bool:
    """Whether further rules could only repeat this one's failure."""
    return (
        any(each.problem and each.problem.kind in WORTHLESS for each in trial.failures)
        or (trial.rule.kind != "side" and trial.stopped_by is not None)
        or (trial.rule.kind == "form" and 0 < len(trial.tried) == len(trial.failures))
    )


def _may_be_slow(trials: Sequence[Trial]) -> str:
    # A broken side rule would cost far less than the main rules that a stop leaves unseen.
    on_main = [each for trial in trials if trial.rule.kind != "side" for each in trial.failures]
    failures = on_main or [each for trial in trials for each in trial.failures]
    stops = [each.problem for each in failures if each.problem and each.problem.kind in TOO_SLOW]
    if stops and len(stops) == len(failures):
        # An endless loop on a side rule's special case is a common bug, and leaves no doubt.
        main = [trial for trial in trials if trial.rule.kind != "side"]
        midway = any(t.held for t in main) and any(t.stopped_by for t in main)
        if midway or any(stop.kind == "budget" for stop in stops):
            return f"It broke no main rule, and may be right but slow. {stops[0].message}"
    return ""


def explain(judgement: Judgement) -> tuple[list[RuleResult], list[Mistake]]:
    """Every rule's outcome, most basic first, and the mistakes that are recognised."""
    question, student = judgement.question, judgement.student
    trials = {trial.rule: trial for trial in judgement.trials}
    rules = sorted(_rules_of(question), key=lambda rule: (rule.kind == "side", rule.large))
    if judgement.verdict in WORTHLESS:
        return [RuleResult(rule.text, rule.kind, "not_run") for rule in rules], []
    mistakes = diagnose(question.id, judgement.trials, student)
    results: list[RuleResult] = []
    for rule in rules:
        trial = trials.get(rule)
        if trial is None:
            results.append(RuleResult(rule.text, rule.kind, "not_run"))
        elif trial.held:
            results.append(RuleResult(rule.text, rule.kind, "held"))
        elif _is_masked(trial, judgement) and trial not in mistakes:
            reason = "This can be checked once the main rule holds."
            results.append(RuleResult(rule.text, rule.kind, "not_run", reason))
        else:
            first = all(each.outcome != "broken" for each in results)
            failure = smallest_failure(trial, student) if first else trial.failures[0]
            result = broken_rule(question, rule, failure)
            if first and _depends_on_earlier_calls(failure, student):
                result = replace(result, reason=f"{result.reason} {KEEPS_STATE}")
            results.append(result)
    return results, list(mistakes.values())


def _depends_on_earlier_calls(failure: Failure, student: Student) -> bool:
    call = failure.call
    return bool(call and not (call.draws or failure.problem or student.repeats_itself(call)))


def _is_masked(trial: Trial, judgement: Judgement) -> bool:
    """A wrong main rule gives wrong values on a side rule's inputs too, which says nothing new."""
    return (
        trial.rule.kind == "side"
        and judgement.verdict != "side_rule"
        and not (trial.stopped_by or trial.failures[0].error.mistake)
    )


def broken_rule(question: Question, rule: Rule, failure: Failure) -> RuleResult:
    error, call = failure.error, failure.call
    drawing = question.picture(*wire.unpack(call.arguments)) if question.picture and call else None
    return RuleResult(
        rule.text,
        rule.kind,
        "broken",
        error.reason,
        counterexample(call, error) if call else None,
        failure.problem.place if failure.problem else None,
        error.picture or drawing,
    )
