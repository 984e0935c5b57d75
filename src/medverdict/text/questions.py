"""Turns yes/no questions into the statements that "yes" would affirm."""

import re
from collections.abc import Sequence

from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import has_subclause
from medverdict.text.cleaning import calm_case
from medverdict.text.sentences import split_sentences
from medverdict.text.tokens import article_for, as_sentence, join, lowered, tokenize

_WH_WORDS = frozenset({"what", "which", "who", "whom", "whose", "why", "how", "when", "where"})
_NUMBERING = re.compile(r"^\d{1,2}[.)]\s+")
_NEGATIVE_OPENING = re.compile(r"^(?:(ca)|(wo)|(\w+))n['’]t\b", re.IGNORECASE)
_TAG = re.compile(
    r",\s*(?:right|correct|true|yes or no|true or false|(?:is|are|do|does|ca)(?:n['’]t)? (?:it|they))$"
    r"|,? or not$|(?:,| -|,? or) is (?:that|this|it) (?:true|right|correct|false|(?:just )?a myth)$",
    re.IGNORECASE,
)
_TOPIC_END = re.compile(r"\s*(?::|--|\s[-–—]|—)\s*")
_APPOSITION = re.compile(r"([^:,]+?)\s?(?::|,|--) ?(?:really )?((?:an?|another) [^:]+)", re.IGNORECASE)
_SECOND_QUESTION = re.compile(r",? (?:and|or) (?=(?:does|do|is|are|can) (?:it|they|this)\b)")
_COMPARING = frozenset({"more", "less", "as", "most", "equally", "too"})


def to_statement(text: str) -> str:
    """The text with each yes/no question restated. Anything else is unchanged."""
    text = unwrap_question(text)
    for span in reversed(split_sentences(text)):
        if (statement := restate(span.text)) is not None:
            text = text[: span.start] + statement + text[span.end :]
    return text


def unwrap_question(text: str) -> str:
    """A single question that runs over several lines, on one line."""
    words = text.split()
    is_one = text.count("?") == 1 and text.rstrip().endswith("?") and not re.search(r"[.:]\s", text)
    return " ".join(words) if is_one and words[0].lower() in grammar.AUXILIARIES else text


def is_open_question(sentence: str) -> bool:
    """Whether a sentence asks what, why or how, and so states nothing."""
    words = lowered(tokenize(_TOPIC_END.split(sentence)[-1].rstrip("?!. ")))
    if words and words[0] in grammar.PREPOSITIONS:
        words = words[1:]
    if len(words) < 2 or words[0] not in _WH_WORDS:
        return False
    if words[0] in ("when", "where"):
        return words[1] in grammar.AUXILIARIES
    return not sentence.rstrip().endswith(".") or words[1] in grammar.DO | grammar.MODALS


def restate(sentence: str) -> str | None:
    """One yes/no question as a statement, or None if the sentence is not one."""
    asked = "?" in sentence[-4:]
    body = _NUMBERING.sub("", sentence.strip()).rstrip("?!. ")
    body = calm_case(body) if asked else body
    untagged = _TAG.sub("", body) if asked else body
    if (
        (second := _SECOND_QUESTION.search(untagged))
        and (first := _invert(untagged[: second.start()], asked))
        and (rest := _invert(untagged[second.end() :], asked))
    ):
        return as_sentence(f"{first}{second[0]}{rest}")
    if (statement := _invert(untagged, asked)) is not None:
        return as_sentence(statement)
    if not asked:
        return None
    for mark in (*_TOPIC_END.finditer(untagged), *re.finditer(r",\s+", untagged)):
        if (statement := _invert(untagged[mark.end() :], asked)) is not None:
            return as_sentence(_with_topic(untagged[: mark.start()], statement, "," in mark[0]))
    if (named := _APPOSITION.fullmatch(untagged)) and not verbs.find_verb(
        lowered(tokenize(named[2])), verbs.SURE
    ):
        plural = verbs.is_plural_phrase(lowered(tokenize(named[1])))
        return as_sentence(f"{named[1]} {'are' if plural else 'is'} {named[2]}")
    if untagged.partition(" ")[0].lower() in grammar.AUXILIARIES:
        return None
    if is_open_question(sentence) or verbs.find_verb(lowered(tokenize(untagged))) is None:
        return None
    return as_sentence(untagged)


def _with_topic(topic: str, statement: str, is_phrase: bool) -> str:
    if is_phrase:
        return f"{topic}, {statement}"
    if (
        pronoun := re.match(r"(?:it|they|this)\b(?= (?!is \w+ (?:to|that)\b)(\w+))", statement, re.IGNORECASE)
    ) and (pronoun[0].lower() != "this" or pronoun[1] in grammar.AUXILIARIES):
        return topic + statement[pronoun.end() :]
    return f"{topic}: {statement}"


def _invert(question: str, asked: bool) -> str | None:
    question = _NEGATIVE_OPENING.sub(lambda m: "can" if m[1] else "will" if m[2] else m[3], question)
    tokens = tokenize(question)
    if len(tokens) < 3 or (auxiliary := tokens[0].lower()) not in grammar.AUXILIARIES:
        return None
    # Without a question mark, "Do not take it", "May is hot" and "IS elements move" are no questions.
    if not asked and (tokens[1].lower() in {"not", *grammar.AUXILIARIES} or tokens[0].isupper()):
        return None
    tokens = tokens[1:]
    words = lowered(["", *tokens])[1:]
    if words[0] == "there":
        verb = 1
    elif auxiliary in grammar.BE:
        verb = _find_predicate(words)
    elif auxiliary in grammar.HAVE:
        verb = _find_participle(words)
    else:
        verb = verbs.find_base_verb(words) or verbs.find_verb(words) or 0
    if not verb:
        return None
    if auxiliary == "does" and "and" in words[:verb] and not grammar.PREPOSITIONS.intersection(words[:verb]):
        auxiliary = "do"
    if auxiliary in grammar.DO and "not" not in words[verbs.back_over_adverbs(words, verb) : verb]:
        statement = _conjugate(tokens, words, verb, auxiliary)
    else:
        verb = verbs.back_over_adverbs(words, verb)
        statement = [*tokens[:verb], auxiliary, *tokens[verb:]]
    return join(_without_question_words(statement))


def _conjugate(tokens: Sequence[str], words: Sequence[str], verb: int, auxiliary: str) -> list[str]:
    """Moves the tense of "does" or "did" to the verb, and to each verb that is joined to it."""
    result = list(tokens)
    helped = False
    for index in range(verb, len(words)):
        word = words[index]
        if index > verb:
            joined = words[verbs.back_over_adverbs(words, index) - 1] in ("and", "or", ",", "but", "and/or")
            follows = words[index + 1 : index + 2] not in ([], ["of"], ["in"])
            if not (joined and classes.is_base_verb(word) and verbs.verb_prior(word) > 3):
                helped |= classes.is_base_verb(word) and words[index - 1] in ("to", "help")
                continue
            if (
                helped
                or has_subclause(words[verb:index])
                or not (follows or verbs.verb_prior(word) >= verbs.SURE)
            ):
                continue
        base = classes.verb_lemma(word) or word
        forms = {"do": base, "does": classes.third_person(base), "did": classes.past_tense(base)}
        result[index] = forms[auxiliary]
    return result


def _without_question_words(tokens: Sequence[str]) -> list[str]:
    """Drops "really" and "ever", and the "any" that only a question allows."""
    kept: list[str] = []
    for index, token in enumerate(tokens):
        word = token.lower()
        if word in ("really", "actually", "truly", "ever"):
            continue
        previous = kept[-1].lower() if kept else ""
        if word == "any" and previous not in grammar.PREPOSITIONS and "not" not in kept:
            head = verbs.head_noun(lowered(tokens[index + 1 :]))
            if (
                classes.is_plural(head)
                or head in ("evidence", "research", "information", "proof")
                or not kept
            ):
                token = "some"
            else:
                token = article_for(join(tokens[index + 1 :]))
        kept.append(token)
    return kept


def _find_participle(words: Sequence[str]) -> int:
    if "been" in words:
        return words.index("been")
    found = [i for i in range(1, len(words)) if classes.is_participle(words[i]) and _ends_phrase(words, i)]
    found = found or [i for i in range(1, len(words)) if words[i] in grammar.ARTICLES | {"any"}]
    return found[0] if found else 0


def _ends_phrase(words: Sequence[str], index: int) -> bool:
    """Whether a subject could end before this word."""
    before = words[verbs.back_over_adverbs(words, index) - 1]
    return before not in grammar.FUNCTION_WORDS - {"it", "they", "this", "you", "we", "these", "i"}


def _find_predicate(words: Sequence[str]) -> int:
    """Where the subject ends in "aspirin effective for pain": a question's words after "is"."""
    if words[0] in grammar.PERSONAL_PRONOUNS:
        return 1
    scores = {
        index: _predicate_score(words, index) - 0.08 * index
        for index in range(1, len(words))
        if _ends_phrase(words, index)
    }
    return max(scores, key=scores.__getitem__, default=0)


def _predicate_score(words: Sequence[str], index: int) -> float:
    word = words[index]
    following = [later for later in words[index + 1 :] if not later.startswith("(")]
    after = following[0] if following else ""
    closes = not after or after in grammar.FUNCTION_WORDS or after == "," or classes.is_adverb(after)
    if word in grammar.ARTICLES or (word in ("one", "part", "among") and after in ("of", "the")):
        return 3 if classes.is_gerund(words[index - 1]) and index == 1 else 6
    if word in _COMPARING and (classes.can_be_adjective(after) or classes.is_participle(after)):
        return 6.5
    if word == "at" and "risk" in following[:3]:
        return 6
    if word in grammar.PREDICATES:
        return 6 if closes else 2.5
    if word in grammar.FUNCTION_WORDS or classes.is_adverb(word) or word.startswith("(") or word == ",":
        return 0.5 if word in grammar.PREPOSITIONS and word != "of" else -2
    if classes.is_participle(word):
        return 4.5 if closes else 1
    if classes.is_adjective(word):
        return 4.2 if closes else 1.5
    if classes.can_be_adjective(word) or classes.is_gerund(word):
        return 3 if closes else 1.2
    # A noun after a plural starts a new phrase: "Are statins drugs of choice?"
    return 2.8 if classes.is_plural(words[index - 1]) else 1 if not after else 0
