"""Makes sure that proposals, once accepted, pass `rules check` and break no example of the fork's other rules."""

from collections.abc import Sequence

from syncbot.fork.repository import Fork
from syncbot.learn.comparison import with_rules
from syncbot.learn.proposal import Proposal, Rejection
from syncbot.rulecheck.examples import check_examples
from syncbot.rules.kinds.flag import FlagRule
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.rules.ruleset import RuleSet
from syncbot.translate.translator import Translator


def vet(fork: Fork, proposals: Sequence[Proposal]) -> tuple[list[Proposal], list[Rejection]]:
    """Split proposals into those that pass together, which get their examples' results, and the others."""
    problems = _wrong_targets(
        fork, [proposal for proposal in proposals if not _lacks_family(fork, proposal, proposals)]
    )
    failing_anyway = {problem.rule for problem in check_examples(fork.rules)}

    def problem_with(some: Sequence[Proposal]) -> str | None:
        if any(_lacks_family(fork, proposal, some) for proposal in some):
            return "it needs the flag-family rule"
        found = [problem for problem in check_examples(_completed(fork, some)) if problem.rule not in failing_anyway]
        return f"{found[0].rule}: {found[0].message}" if found else None

    passing = [proposal for proposal in proposals if proposal.rule.id not in problems]
    if problem_with(passing):
        candidates, passing = passing, []
        for proposal in candidates:
            if problem := problem_with([*passing, proposal]):
                problems[proposal.rule.id] = problem
            else:
                passing.append(proposal)
        _completed(fork, passing)
    rejected = [proposal for proposal in proposals if proposal.rule.id in problems]
    return passing, [Rejection(found.rule.id, found.summary, problems[found.rule.id]) for found in rejected]


def _lacks_family(fork: Fork, proposal: Proposal, beside: Sequence[Proposal]) -> bool:
    rule = proposal.rule
    if not isinstance(rule, FlagRule) or rule.names[0].startswith("--") or fork.rules.of(FlagFamilyRule):
        return False
    return not any(isinstance(other.rule, FlagFamilyRule) for other in beside)


def _completed(fork: Fork, proposals: Sequence[Proposal]) -> RuleSet:
    """An example shows what all the rules make of it, which is known only once they are chosen."""
    rules = [proposal.rule for proposal in proposals]
    translator = Translator(with_rules(fork.rules, rules))
    for rule in rules:
        for example in rule.examples:
            result, _ = rule.run_example(example, translator)
            example.after = None if result == example.before else result
    return with_rules(fork.rules, rules)


def _wrong_targets(fork: Fork, proposals: Sequence[Proposal]) -> dict[str, str]:
    """A fork can be wrong itself. Where it names its engine, a flag that the engine lacks is not learned."""
    if fork.config.engine is None:
        return {}
    from syncbot.engine.library import surface_folders
    from syncbot.engine.setup import EngineSetup
    from syncbot.git.trees import work_tree
    from syncbot.rulecheck.pinned_targets import check_targets

    rules = with_rules(fork.rules, [proposal.rule for proposal in proposals])
    setup = EngineSetup(fork.config.engine, surface_folders(fork.root))
    return {wrong.rule: wrong.message for wrong in check_targets(rules, setup, work_tree(fork.git)).errors}
