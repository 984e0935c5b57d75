"""Recognises a clause that asserts nothing that a source could settle. When unsure, it is a claim."""

import re

from medverdict.agents.extraction.wording import (
    DOSE,
    clause_of,
    health_words,
    is_about_health,
    pattern,
    specific_health_words,
)
from medverdict.domain.articles import ArticleClass, SkipReason
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause
from medverdict.text.terms import STOPWORDS, word_set, words
from medverdict.text.topic_words import EFFECT_VERBS

CLINICIAN = (
    r"(?:doctors?|physicians?|pharmacists?|nurses?|gp|pcp|specialists?|surgeons?|dentists?|clinicians?|vets?"
    r"|professionals?|providers?|practitioners?|dietitians?|midwife|lawyer|(?:care|medical) team|\w+ologists?"
    r"|\w+iatr(?:ist|ician)s?|obstetrician|therapists?)"
)
_GREETING = pattern(r"""
    (?:(?:hi|hello|hey|dear|greetings|welcome|good (?:morning|afternoon|evening|day))(?:,? [\w\[\]'’.]+){0,3}
    |(?:(?:best|kind|warm|warmest|with) )?(?:regards|wishes)(?:,? .{0,40})?
    |(?:yours )?sincerely(?:,? .{0,40})?
    |best|cheers|good ?bye|take care(?: of yourself.{0,30})?|all the best|(?:good|best of) luck.{0,40}
    |stay (?:safe|well|healthy)(?: and \w+)?|(?:get well|feel better) soon|have a \w+ (?:day|week|weekend)
    |(?:many )?thanks?(?: you)?(?: so| very| much| again| all){0,3}(?: for .{0,150})?
    |you are (?:very )?welcome
    |sure|certainly|of course|absolutely|okay|ok|yes|no|congratulations.{0,50}|(?:happy|glad) to help
    |(?:(?:that|this|it) is |what )?(?:an? )?(?:\w+ )?\w+ question
    |(?:I |we )?(?:\w+ )?(?:hope|wish|wishing) (?:this|that|you|it|the)\b.{0,90}
    |(?:I am |we are )?(?:\w+ )?(?:sorry|glad|happy|pleased) (?:to|for|that you|you|about)\b.*
    |.{0,40}\[(?:your|doctor|patient|name)[^\]]*\].{0,40})""")
_OFFER = pattern(r"""
    \b(?:let (?:me|us|them) know|feel free to|do not hesitate|(?:happy|glad|here) to (?:help|assist|support)
    |(?:further|other|more|additional|any) questions)""")
_BOILERPLATE = pattern(r"""
    ^(?:©|copyright\b|all rights reserved|advertisement$|sponsored\b|disclaimer$|(?:photo|image
    |credit)s?(?: by|:)
    |(?:by|written by|(?:medically )?reviewed by) (?-i:[A-Z])[^.]{0,60}(?:\.[^.]{0,40}){0,3}$
    |(?:published|updated|posted|last updated|last reviewed)\b.{0,30}\d|\d+[ -]min(?:ute)? read
    |(?:read|learn|see|find out) more\b|related(?: articles?| posts?|:)|tags?:|keywords?:
    |(?:click|tap|subscribe|sign up|log in|share this|follow us|order|buy|shop|add to cart)\b
    |for (?:more|additional|further) (?:information|details|reading)|(?:see )?(?:fig\.|figure|table) \d+\W*$)
    |\b(?:(?:not|no) (?:\w+ ){0,5}(?:substitute|replace\w*|medical advice)\b.{0,40}(?:advice|professional
    |doctor)
    |not (?:\w+ ){0,3}medical advice|(?:informational|educational|information) purposes|uses? cookies
    |privacy policy|terms of (?:use|service)|affiliate links?|not been evaluated by the (?:food|fda)
    |not intended to diagnose|(?:an ai|a) language model|knowledge cutoff|money.back guarantee
    |free shipping)""")
_REFERRAL = pattern(rf"""
    \b(?:(?:see|seeing|consult\w*|ask\w*|talk\w*|speak\w*|contact\w*|call\w*|visit\w*|tell\w*|inform\w*
    |check\w*
    |discuss\w*|follow\w* up|reach\w* out|work\w*|go|going|seen|evaluated|assessed|examined)
    \b(?: \S+){{0,8}}? (?:{CLINICIAN}|hospital|clinic|office|emergency|ER|A&E|911|999|112|poison control
    |them|us)\b
    |appointment|consultation|second opinion|another opinion|checked out
    |professional (?:evaluation|help|advice)
    |(?:seek|seeking|get|getting) (?:\w+ ){{0,3}}(?:help|attention|advice|care|guidance)
    |further investigation)""")
_REASSURANCE = pattern(r"""
    \b(?:worry|worried|worrying|panic|rest assured|reassur\w+|understandabl\w+|not alone|jump to conclusions
    |(?:be|is|are) (?:\w+ )?(?:ok|okay|fine|alright|all right|concerned|alarmed)
    |(?:cause|reason|need) for (?:concern|alarm)
    |in good hands|the right thing|(?:normal|natural|okay|common) to (?:feel|be) (?:\w+ )?(?:anxious
    |nervous|scared|afraid)
    |(?:good|positive) (?:sign|news)|valid (?:reason|concern)
    |sounds (?:\w+ )?(?:difficult|stressful|frustrating|scary|hard|tough)
    |(?:difficult|stressful|frustrating|scary|hard) (?:time|for you|and \w+))""")
_FILLER = pattern(r"""
    ^(?:here (?:is|are)\b|(?:next \w+,? )?we will (?:look at|discuss|explore|cover)\b|below (?:is|are)\b
    |let us\b|let me\b|let['’]s\b|read on\b|keep reading\b|imagine\b
    |these are (?:just|only) (?:a few|some)|it depends$
    |(?:in )?this (?:article|post|guide|review|section|paper),? (?:we|I|will|\w+s)\b(?! that)
    |(?:[^,]{1,40}, )?it (?:is|would be) (?:\w+ )?(?:difficult|hard|impossible
    |premature) to (?:make any conclusions|say|tell|know|pinpoint|determine|provide|give)
    |(?:more|further) (?:research|stud(?:y|ies)|work) (?:is|are) (?:\w+ )?(?:needed|required|warranted)
    |(?:everyone|everybody|(?:every|each) (?:person|case|body|situation)) is different
    |(?:individual )?results (?:may )?vary
    |there are (?:a few|several|many|some) (?:\w+ )?(?:things|points|steps|options|possible causes)\b)""")
_METHODS = pattern(r"""
    ^(?:we|the authors) (?:\w+ly |then |also )?(?:aimed|sought|enrolled|recruited|randomi[sz]ed|assigned
    |conducted|performed
    |used|measured|assessed|analy[sz]ed|searched|included|excluded|collected|examined|investigated
    |evaluated|tested
    |compared|calculated|estimated|followed|thank|declare)\b|^the (?:aim|objective|purpose|goal) of (?:this
    |the|our)\b
    |^the (?:primary|secondary|main) (?:outcome|end ?point)s? (?:was|were)\b
    |^(?:\S+ ){1,6}were (?:randomly |then )?(?:assigned|enrolled|recruited|randomi[sz]ed|analy[sz]ed
    |collected|obtained)\b""")
_OUGHT = pattern(r"\b(?:should|ought to|must|needs? to|it is time)\b")
_PUBLIC_ACTORS = pattern(
    r"^(?:the |our )?(?:we|governments?|ministers?|politicians|congress|society|regulators|schools)\b"
)
_ONE_CASE = pattern(r"""
    \b(?:your (?:\w+ )?(?:symptoms|case|situation|condition|results?|concerns?|diagnosis|scans?|history
    |visit|care
    |question|behaviou?r|options|blood (?:work|test)
    |(?:friend|sister|brother|partner|wife|husband|mother|father|son|daughter)\S*)
    |their patients|your doctor (?:will|can|may)
    |your (?:recent|upcoming|current|initial|specific|individual|next|previous|remaining)
    |you (?:have |had |are |were )?(?:\w+ly )?(?:mentioned|described|provided|shared|reported|discovered
    |experienc(?:ed|ing)|had))\b""")
_PROMISING_VERBS = EFFECT_VERBS - word_set("work give make") | word_set(
    "cure prevent treat heal contain lead"
)
_HAPPENING = re.compile(r"\b(?:(?:is|are) (?:\w+ ){0,2}?\w+ing|(?:has|have) (?:been|led|caused))\b")
_TESTABLE = pattern(r"""
    \d|(?<=\w )(?-i:[A-Z])|\b(?:people|adults|children|women|men|than|(?:good|bad|better|worse) for
    |\w*safe\w*|harm\w*|\w*healthy
    |\w*effective|risks?|linked|associated|determined|depends?|due
    |recommended|should|must|rich in|source of|symptoms?|treat\w+
    |tests?|medic\w+)\b""")
_POINTERS = word_set("it this that these those there they he she")
_HEDGE = pattern(r"""
    ^(?:it (?:is|seems|appears|sounds|looks|does not seem)(?: \w+){0,2}? (?:that|like)
    |there is a (?:possibility|chance) that
    |it is (?:likely|possible|unlikely)(?= you)) """)
_GENERAL_YOU = pattern(
    r"^you (?:\w+ )?(?:are|will be|may be) (?:\w+ )?(?:(?:more|less) likely|at (?:\w+ )?risk|protected"
    r"|contagious|immune)"
)


def is_boilerplate(text: str) -> bool:
    return bool(_BOILERPLATE.search(text)) and not _names_an_effect(text)


def is_referral(text: str) -> bool:
    """Advice against seeing a doctor is health advice, and so is a referral that names a dose."""
    found = _REFERRAL.search(text)
    if not found or re.search(r"\b(?:not|no|never|avoid|instead of|without)\b", text[: found.start()], re.I):
        return False
    return not re.search(r"\d", "".join(dose[0] for dose in DOSE.finditer(text[: found.start()])))


def is_reassurance(text: str) -> bool:
    """ "It is fine to drink in pregnancy" and "no need to worry about measles" are claims about safety."""
    found = _REASSURANCE.search(text)
    if not found or DOSE.search(text) or _names_an_effect(text):
        return False
    about = text[found.end() :]
    return not specific_health_words(about) or bool(
        re.search(r"\b(?:your|you have)\b", about) and "worr" in found[0]
    )


def skip_reason(text: str, article_class: ArticleClass) -> SkipReason | None:
    """Why a statement is no claim. Advice is read before this."""
    if _GREETING.fullmatch(text.strip(" ,.!")) and not _names_an_effect(text):
        return "greeting"
    if _OFFER.search(text) and not specific_health_words(text) and not DOSE.search(text):
        return "greeting"
    if is_boilerplate(text):
        return "boilerplate"
    if _FILLER.search(text) and not _names_an_effect(text):
        return "no_statement"
    if article_class == "academic" and _METHODS.search(text):
        return "methods"
    if (
        article_class != "policy"
        and _PUBLIC_ACTORS.search(text)
        and _OUGHT.search(text)
        and not DOSE.search(text)
    ):
        return "opinion"
    inner = _HEDGE.sub("", text)
    clause = clause_of(inner)
    if clause is None:
        return "reassurance" if is_reassurance(text) else None
    if is_reassurance(text) and _is_about_nothing(clause):
        return "reassurance"
    if _is_personal(inner, clause, article_class):
        return "reassurance" if is_reassurance(text) else "referral" if is_referral(text) else "personal"
    if specific_health_words(text) or promises_something(text) or re.search(r"\d", text):
        return None
    subject = " ".join(clause.subject)
    if _REFERRAL.search(subject) or re.fullmatch(
        rf"(?:only )?an? (?:\w+ ){{0,2}}{CLINICIAN}", subject, re.IGNORECASE
    ):
        return "referral"
    return "personal" if subject.lower() in _POINTERS and re.search(r"\b(?:my|me|I)\b", text) else None


def is_vague(claim: str) -> bool:
    """Whether it is all everyday words, with no effect, figure, name or group that a study could test."""
    if (
        specific_health_words(claim)
        or _TESTABLE.search(claim)
        or not (clause := clause_of(claim.rstrip("."), sure=True))
    ):
        return False
    found = words(claim)
    is_ordinary = all(classes.lemmas(word) or word in STOPWORDS for word in found)
    verbs_used = {classes.verb_lemma(word) for word in clause.words[clause.verb :]}
    return is_ordinary and not verbs_used & (_PROMISING_VERBS | {"make", "work", "give"})


def promises_something(text: str) -> bool:
    """Whether it says what something medical does, or that it is safe. That is always checked."""
    if DOSE.search(text) and re.search(r"\d", text):
        return True
    clause = clause_of(text)
    if not clause or not is_about_health(text):
        return False
    is_happening = classes.is_gerund("".join(clause.words[clause.complement : clause.complement + 1]))
    acts = classes.verb_lemma(clause.words[clause.complement - 1]) in _PROMISING_VERBS and not is_happening
    return acts or bool(
        re.search(
            r"\b(?:(?:un)?safe|(?:in)?effective|harmless|dangerous|(?:fine|okay|ok) (?:to|with|\w+ing))\b",
            text,
        )
    )


def _names_an_effect(text: str) -> bool:
    """Whether a courtesy carries a health claim, as "thanks for sharing that garlic cures flu" does."""
    effect = re.search(
        r"\b(?:cures?|cured|prevents?|causes?|treats?|kills?|reverses?|reduces?|lowers?|(?:is"
        r"|are) (?:\w+ )?safe)\b",
        text,
        re.IGNORECASE,
    )
    if not effect or re.search(
        r"(?:\b(?:the|to|a|no|any|be|possible|underlying)|,|,? or) $", text[: effect.start()]
    ):
        return False
    return len(health_words(text)) > 1


def _is_about_nothing(clause: Clause) -> bool:
    """ "It is nothing to worry about" reassures. "Chest pain is nothing to worry about" is a claim."""
    if clause.words[clause.start] in _POINTERS | {"you", "i", "we", "everything", "things"}:
        return not health_words(" ".join(clause.tokens[: clause.start])) or clause.words[0] != "if"
    return not health_words(" ".join(clause.subject))


def _is_personal(text: str, clause: Clause, article_class: ArticleClass) -> bool:
    subject = clause.words[clause.start : clause.end]
    said = " ".join(subject)
    main = " ".join(clause.words[clause.start :])
    if subject[0] == "we":
        is_finding = article_class in ("academic", "product", "policy") or re.search(r"\d", text)
        return not (is_finding or promises_something(text) or _is_generic(clause, text))
    if subject[0] in ("i", "my") or re.match(
        rf"(?:your|the|our) (?:\w+ ){{0,2}}{CLINICIAN}(?:$|['’]s)", said
    ):
        return subject[0] != "the" or not re.search(r"\d", text)
    if subject[0] == "you":
        is_promise = re.match(r"you (?:should|will|can|are|may)\b", main) and promises_something(text)
        return not (is_promise or _GENERAL_YOU.match(main) or _is_generic(clause, text))
    if _ONE_CASE.search(said):
        return not DOSE.search(text)
    if subject[0] == "your":
        return not _is_generic(clause, text)
    if promises_something(text):
        return False
    speaks_to_reader = subject[0] in _POINTERS and re.search(r"\byour?\b", main) and not is_about_health(text)
    is_happening = _HAPPENING.search(main.partition(" , but ")[0])
    is_theirs = re.search(r"\b(?:in|on|into) your\b", main if is_happening else said * (subject[0] == "the"))
    return bool(_ONE_CASE.search(text) or speaks_to_reader or is_theirs)


def _is_generic(clause: Clause, text: str) -> bool:
    """Whether "you" or "we" is anyone: "you can catch flu twice", but not "you might have flu"."""
    group = clause.words[clause.verb : verbs.skip_adverbs(clause.words, clause.complement) + 1]
    verb = clause.words[clause.complement - 1]
    if DOSE.search(text) and re.search(r"\d", text):
        return True
    is_event = (
        classes.is_past(group[0])
        or group[0] in ("would", "had", "did", "was", "were")
        or (group[0] in grammar.HAVE and clause.complement > clause.verb + 1)
        or (group[0] in grammar.BE and classes.is_gerund(group[-1]))
    )
    is_state = clause.words[clause.start] != "your" and (
        classes.verb_lemma(verb)
        in ("have", "be", "feel", "want", "understand", "know", "hear", "wonder", "seem")
    )
    has_matter = is_about_health(text) or bool(re.search(r"\d|(?<=\w )[A-Z]", text))
    return has_matter and not (is_event or is_state or _ONE_CASE.search(text))
