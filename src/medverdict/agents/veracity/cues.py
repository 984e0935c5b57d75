"""Wording that tells what a sentence is doing."""

import re


def cue(pattern: str) -> re.Pattern[str]:
    """A pattern for whole words, in any case."""
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_GAP = r"(?:[\w,'’-]+ ){0,3}?"
_INQUIRE = (
    r"(?:assess|determin|evaluat|investigat|examin|test|explor|compar"
    r"|stud[yi]|ask|establish|clarif[yi]|elucidat)"
)
AIM = cue(
    rf"(?:we|authors) {_GAP}"
    r"(?:hypothesi[sz]ed?|postulated?|speculated?|aim(?:ed)?|sought|set out|plan(?:ned)? to|will)"
    rf"|(?:aims?|purpose|objectives?|goal|hypothesis) {_GAP}(?:of {_GAP})?(?:was|is|were|are) (?:to|that)"
    rf"|(?:study|trial|review|protocol) {_GAP}(?:aim(?:s|ed)|will|seeks|sought|(?:was|is) designed)"
    rf"|(?:{_INQUIRE}\w*|find out) (?:whether|if|the hypothesis)"
    rf"|^the (?:ability|effects?|efficacy|effectiveness|role|value|safety) of .* (?:was|were) {_INQUIRE}ed"
    rf"|^to {_INQUIRE}\w*|^to (?:show|prove|confirm|see)"
    r"|(?:has been|is|was) (?:hypothesi[sz]ed|postulated|speculated)"
)
# With one of these, a sentence that began as an aim or a rumour goes on to a result or a rebuttal.
REPORTS = cue(
    r"(?:we|and|but) (?:\w+ )?(?:found|find|show(?:ed)?|demonstrated?|observed|confirm(?:ed)?)"
    r"|(?:but|although|despite|however|yet)\b.*\b(?:not|no)|contrary to|false(?:ly)?|unfounded|disproved"
    r"|debunked|refuted|no evidence"
)
CUSTOM = cue(
    r"(?:traditional(?:ly)?|folk|popular(?:ly)?"
    r"|(?:commonly|widely|often|frequently|increasingly|long) (?:been )?used|(?:has|have) been used)"
)
OUTCOME = cue(r"\d\w*|effective\w*|efficac\w+|show[ns]?|showed|found|proven|significant\w*|success\w*")
SPECULATION = cue(r"might|could (?!not)\w+|possibly|perhaps|conceivabl\w+|in theory")
HEARSAY = cue(
    r"(?:is|are|was|were|been) (?:\w+ )?"
    r"(?:believed|claimed|rumou?red|alleged|touted|marketed|advertised|purported|promoted (?:as|for|online)"
    r"|said to)"
    r"|(?:rumou?rs?|claims?|myths?|beliefs?|fears?|concerns?|misinformation|misconceptions?) "
    r"(?:\w+ ){0,3}that"
    r"|(?:people|parents|respondents|participants|patients|proponents|advocates|sellers|posts?|websites?"
    r"|many|some) (?:\w+ ){0,3}?(?:believed?|claim(?:ed)?|alleged?|think|thought|say|fear(?:ed)?)(?! to)"
    r"|allegedly|supposedly|purportedly"
)
METHOD = cue(
    r"(?:outcomes?|end ?points?|outcome measures?) (?:was|were|included)"
    r"(?! (?:\w+ly|better|worse|similar|comparable|not|no|met|reached|higher|lower|less|more|poor\w*|good"
    r"|\w+ed)\b)"
    r"|(?:were|was) (?:\w+ )?(?:randomi[sz]ed|assigned|allocated|enrolled|recruited)"
    r"|randomly (?:received|assigned)"
    r"|^(?:most|all|some|half|they|each|patients|participants|subjects) "
    r"(?:took|received|were given|underwent)"
    r"|(?:were|was) excluded|groups? (?:\w+ )?(?:consisted|was made up) of"
    r"|we (?:\w+ly )?"
    r"(?:randomi[sz]ed|assigned|enrolled|recruited|studied|assessed|evaluated|compared|investigated)"
)
# With one of these, a sentence on the method goes on to say what came of it.
RESULT = cue(
    r"\d ?%|p ?[<=]|found|showed|resulted|(?<!who )(?<!that )(?<!which )had|fewer|less|more|than"
    r"|\w*creased|reduced|improved|lowered|recovered|died|no|not"
)
# A study reports its own results in the past tense.
GENERALITY = cue(r"is|are|may|can|remains?|ha(?:s|ve) (?:\w+ )?been")
EARLIER_WORK = cue(
    r"(?<!results of )(?:previous|prior|earlier|other) (?:\w+ )?"
    r"(?:studies|study|trials?|work|reports?|research) "
    r"(?:\w+ ){0,2}(?:show|suggest|report|found|indicat|demonstrat)\w*"
    r"|(?:has|have) (?:previously )?been (?:shown|reported|suggested|proposed)"
)
_PROOF = r"(?:evidence|data|studies|study|trials?|research|proof|rcts?|investigations?)"
INSUFFICIENT = cue(
    r"(?:insufficient|inadequate|not enough|too (?:little|few)|lack of|paucity of"
    r"|no (?:reliable|good|sound|robust|meaningful|conclusive|convincing|scientific|eligible|relevant)) "
    rf"{_GAP}{_PROOF}"
    rf"|{_PROOF} {_GAP}(?:is|are|was|were|remains?) (?:\w+ )?"
    r"(?:insufficient|inconclusive|lacking|missing|very uncertain|too (?:weak|small|limited|sparse))"
    rf"|(?:found|identified|included|are|were) no {_GAP}(?:studies|trials|rcts)|and found none"
    rf"|(?:not|n't|never) (?:\w+ )?(?:find|identify|found) (?:any|a|one) {_GAP}{_PROOF}"
    rf"|no {_GAP}(?:studies|trials|rcts) (?:have|has|were|met|exist)"
    r"|(?:not|never) (?:\w+ ){0,2}(?:been )?(?:studied|investigated|researched|proven|established)"
    r"|(?:unclear|uncertain|unknown|not known|not clear|not know|cannot (?:say|tell)) (?:whether|if)"
    r"|(?:is|are|remains?) (?:\w+ )?(?:unclear|uncertain|unproven)"
    r"|(?:cannot|can not|could not|unable to|not possible to) (?:\w+ ){0,2}"
    r"(?:draw|drawn|conclude|assess(?:ed)?|answer(?:ed)?|judged?|confirm(?:ed)?"
    r"|make (?:any )?(?:statements|recommendations))"
    r"|(?:questionable|doubtful|open) whether|neither (?:\w+ )?(?:confirm|answer|say)\w*"
    rf"|{_PROOF} (?:\w+ ){{0,8}}could not be found"
    r"|(?:no|not \w+ a) clear (?:evidence|indication|answer|statement)"
)
NULL_RESULT = cue(
    r"no (?:\w+ ){0,2}(?:differences?|effect|benefit|association|change|reduction|improvement|increase)"
    r"|(?:did|does|do|was|were) not (?:\w+ )?(?:differ|caus|prevent|reduc|improv|increas|lower|chang"
    r"|affect|associated|signific)\w*|not (?:statistically )?significant(?:ly)?|non-?significant(?:ly)?"
    r"|(?:was|were) (?:similar|comparable)"
)
ASSOCIATION = cue(
    r"associat\w+|correlat\w+|link(?:s|ed)?|related to|relationship|predict\w+|(?:more|less) likely|odds"
)
DOWNWARD = cue(
    r"reduc\w+|lower\w*|decreas\w+|cuts?|less|fewer|short(?:en\w*|er)|fell|drop\w*|declin\w+|smaller|halv\w+"
    r"|prevent\w*|protect\w*"
)
UPWARD = cue(r"increas\w+|rais\w+|higher|more|greater|caus\w+|doubl\w+|tripl\w+")
# Words under a denial, which a finding does not assert.
DENIED = re.compile(r"\b(?:not|no|never|without|towards?|than)\b(?: \w+){1,4}", re.IGNORECASE)
