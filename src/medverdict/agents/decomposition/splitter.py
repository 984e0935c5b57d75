"""Takes one sentence apart: frames, then clauses, then verbs, subjects and objects."""

import re
from collections.abc import Sequence

from medverdict.agents.decomposition import split_words as lists
from medverdict.agents.decomposition.frames import denied_claim, unframe
from medverdict.agents.decomposition.objects import split_objects
from medverdict.agents.decomposition.predicates import split_predicates
from medverdict.agents.decomposition.subjects import split_subjects
from medverdict.agents.decomposition.tree import Group, Not, Operator, Statement, Term, negated, statements
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Boundary, Clause, find_boundary, opening_length, parse
from medverdict.text.pronouns import resolve
from medverdict.text.questions import restate
from medverdict.text.tokens import GLUE, join, lowered, mid_sentence, tokenize
from medverdict.text.topics import is_condition

# Rules on word classes can't be trusted with a longer sentence.
_MAX_TOKENS = 70
_NAME = re.compile(
    r"(?<=[a-z] )(?:[A-Z][a-z]+ )+(?:and|&) [A-Z][a-z]+(?= [A-Z][a-z])|Johnson (?:&|and) Johnson"
)
_RANGE = re.compile(
    r"\bbetween \d\S*(?: \S+)? and \d|\b\d[\d.]*%?(?: \w+)? (?:and|or) (?:\d|more|less|older|over|above)"
)
_CONCESSION = re.compile(r"(?:although|though|even though|while|whereas) (.+?), (.+)", re.IGNORECASE)
_NOT_ONLY = re.compile(
    r"not only ((?:does|do|did|is|are|can) .+?),? (?:but )?((?:it|they) .+)", re.IGNORECASE
)
_NOR = re.compile(r"(.+?)[,;]? (?:and )?nor ((?:does|do|did|is|are|can|will) .+)", re.IGNORECASE)


class SentenceSplitter:
    """Splits the sentences of one claim in order, remembering the last clause for its pronouns."""

    def __init__(self, *, phrases: bool = True) -> None:
        self._phrases = phrases
        self._previous: Clause | None = None

    def split(self, text: str, *, asked: bool) -> Term:
        tokens = tokenize(text)
        if text.endswith("?") or len(tokens) > _MAX_TOKENS:
            return Statement(tokens)
        text = re.sub(r"(?<=\w) & (?=[a-z])", " and ", text)
        for pattern in (lists.FIXED_TERM, lists.OF_TERM, _NAME, _RANGE):
            text = pattern.sub(lambda term: term[0].replace(", ", f",{GLUE}").replace(" ", GLUE), text)
        text = re.sub(r"\b(do|does|did|can) not only\b", r"\1 both", text)
        return self._sentence(text, asked)

    def _sentence(self, text: str, alternatives: bool, comma: Operator = "and") -> Term:
        text = unframe(text)
        if (denied := denied_claim(text)) is not None:
            return self._denial(denied, alternatives)
        if (pair := self._inverted_pair(text, alternatives)) is not None:
            return pair
        tokens = tokenize(text)
        words = lowered(tokens)
        opening = opening_length(words)
        boundary = None if words[:1] and words[0] in grammar.SUBORDINATORS else find_boundary(tokens)
        if boundary is None:
            return self._clause(tokens, alternatives)
        operator: Operator = (
            "or" if "or" in boundary.joiner else comma if boundary.joiner == (",",) else "and"
        )
        left, right = self._sides(boundary, opening)
        terms = [self._sentence(join(side), alternatives, operator) for side in (left, right)]
        # "They say that X cures Y, but it does not" asserts only the denial.
        if operator == "and" and isinstance(terms[1], Not) and _wording(terms[0]) == _wording(terms[1]):
            return terms[1]
        return Group(operator, terms)

    @staticmethod
    def _sides(boundary: Boundary, opening: int) -> tuple[list[str], list[str]]:
        left, right = boundary.left, boundary.right
        if "or" in boundary.joiner and left[0].lower() == "either":
            left = left[1:]
        while right[0] == "," or right[0] in grammar.LINKING_ADVERBS:
            right = right[1:]
        if opening and not opening_length(lowered(right)):
            right = [*left[:opening], *right]
        return left, right

    def _denial(self, claim: str, alternatives: bool) -> Term:
        """A denial reaches as far as "but", a semicolon or ", and"."""
        boundary = find_boundary(tokenize(claim))
        if boundary is None or boundary.joiner in (("and",), ("or",), (",", "or")):
            again = re.fullmatch(r"(.+?),? (and|or) that (.+)", claim)
            if again:
                return Group("and", [negated(self._sentence(side, True)) for side in (again[1], again[3])])
            return negated(self._sentence(claim, True))
        left, right = self._sides(boundary, 0)
        return Group(
            "and", [self._denial(join(left), alternatives), self._sentence(join(right), alternatives)]
        )

    def _inverted_pair(self, text: str, alternatives: bool) -> Term | None:
        """ "Although A, B", "Not only does A, it also B" and "A, nor does B"."""
        if (match := _CONCESSION.fullmatch(text)) and parse(tokenize(match[1])) and parse(tokenize(match[2])):
            first, second = match[1], match[2]
            if first.split()[0].endswith("ing") and text[:5].lower() == "while":
                return None
            if first.split()[0] in ("it", "they"):
                first, second = second, first
            return Group("and", [self._sentence(side, alternatives) for side in (first, second)])
        if (match := _NOT_ONLY.fullmatch(text)) and (first := restate(f"{match[1]}?")):
            return Group("and", [self._sentence(side, alternatives) for side in (first[:-1], match[2])])
        if (
            (match := _NOR.fullmatch(text))
            and "neither" not in match[1].lower()
            and (second := restate(f"{match[2]}?"))
        ):
            return Group(
                "and", [self._sentence(match[1], alternatives), Not(self._sentence(second[:-1], True))]
            )
        return None

    def _clause(self, tokens: list[str], alternatives: bool) -> Term:
        if self._previous and (echo := _echo(tokens, self._previous)):
            term = self._split_phrases(echo[0], alternatives)
            return negated(term) if echo[1] else term
        tokens = resolve(tokens, self._previous)
        clause = parse(tokens)
        if clause is None:
            return Statement(tokens)
        if "also" in clause.words[clause.end : clause.complement + 1] and "only" not in clause.words:
            del tokens[clause.words.index("also", clause.end)]
        elif clause.words[-1] == "too":
            del tokens[-1]
        self._previous = parse(tokens)
        return self._split_phrases(tokens, alternatives)

    def _split_phrases(self, tokens: list[str], alternatives: bool) -> Term:
        tokens = _as_well_as(tokens)
        clause = parse(tokens) if self._phrases else None
        if clause is None or clause.words[0] in ("if", "unless"):
            return Statement(tokens)
        # The subject goes first when its "or" or "nor" has the wider scope.
        subject_first = {"or", "nor"}.intersection(clause.words[clause.start : clause.end])
        steps = (
            (split_subjects, split_objects)
            if subject_first
            else (split_predicates, split_subjects, split_objects)
        )
        for step in steps:
            if split := step(clause, alternatives=alternatives):
                terms = [
                    negated(self._split_phrases(part, True))
                    if place in split.denied
                    else self._split_phrases(part, alternatives)
                    for place, part in enumerate(split.parts)
                ]
                return Group(split.operator, terms, Statement(tokens) if split.doubtful else None)
            if subject_first:
                break
        return Statement(tokens)


def _wording(term: Term) -> list[str]:
    return [join(statement.tokens).lower() for statement in statements(term)]


def _as_well_as(tokens: list[str]) -> list[str]:
    """Reads "as well as" as "and" before a condition. Before anything else it may be a comparison."""
    before, found, after = join(tokens).partition(" as well as ")
    clause = parse(tokenize(before)) if found else None
    if clause is None or clause.complement == len(clause.words):
        return tokens
    if is_condition(verbs.head_noun(lowered(tokenize(after)))):
        return tokenize(f"{before.rstrip(',')} and {after}")
    return tokens


def _echo(tokens: Sequence[str], previous: Clause) -> tuple[list[str], bool] | None:
    """ "B does not" or "so does B" with the previous predicate restored, and whether that is denied."""
    words = lowered(tokens)
    if len(words) > 2 and words[0] in ("so", "neither") and words[1] in grammar.AUXILIARIES:
        subject, auxiliary, denied = list(tokens[2:]), words[1], words[0] == "neither"
    else:
        end = len(words) - (words[-1:] in (["not"], ["too"]))
        if end < 2 or words[end - 1] not in grammar.AUXILIARIES or verbs.find_verb(words[: end - 1]):
            return None
        subject, auxiliary = list(tokens[: end - 1]), words[end - 1]
        denied = words[-1] in ("not", "cannot")
    if subject[0].lower() in ("it", "they"):
        subject = mid_sentence(previous.subject)
    predicate = [token for token in previous.tokens[previous.verb :] if token != "not"]
    if predicate[0] in grammar.DO and len(predicate) > 1:
        predicate = predicate[1:]
    plural = auxiliary in ("do", "are", "were") or (
        auxiliary not in ("does", "is") and verbs.is_plural_phrase(lowered(subject))
    )
    verb = "can" if predicate[0] == "cannot" else classes.agree(predicate[0], plural=plural)
    return [*subject, verb, *predicate[1:]], denied
