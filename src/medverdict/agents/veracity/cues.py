"""Wording that tells what a sentence is doing."""

import re


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_GAP = r"(?:[\w,'’-]+ ){0,3}?"
_INQUIRE = r"(?:assess|determin|evaluat|investigat|examin|test|explor|compar|stud[yi]|ask|establish|clarif[yi]|elucidat)"
AIM = cue(
    rf"(?:we|authors) {_GAP}(?:hypothesi[sz]ed?|postulated?|speculated?|aim(?:ed)?|sought|set out|plan(?:ned)? to|will)"
    rf"|(?:aims?|purpose|objectives?|goal|hypothesis) {_GAP}(?:of {_GAP})?(?:was|is|were|are) (?:to|that)"
    rf"|(?:study|trial|review|protocol) {_GAP}(?:aim(?:s|ed)|will|seeks|sought|(?:was|is) designed)"
    rf"|{_INQUIRE}\w* (?:whether|if|the hypothesis)"
    rf"|^to {_INQUIRE}\w*|(?:has been|is|was) (?:hypothesi[sz]ed|postulated|speculated)"
)
# After one of these, a sentence that began as an aim or a rumour reports a result or a rebuttal.
REPORTS = cue(
    r"(?:we|and|but) (?:\w+ )?(?:found|find|show(?:ed)?|demonstrated?|observed|confirm(?:ed)?)"
    r"|but|although|despite|however|yet|contrary to|false(?:ly)?|unfounded|disproved|debunked|refuted|no evidence"
)
HEARSAY = cue(
    r"(?:is|are|was|were|been) (?:\w+ )?(?:believed|claimed|rumou?red|alleged|touted|marketed|advertised|purported"
    r"|promoted (?:as|for|online)|said to)|(?:rumou?rs?|claims?|myths?|beliefs?|fears?|concerns?|misinformation"
    r"|misconceptions?) (?:\w+ ){0,3}that|(?:people|parents|respondents|participants|patients|proponents|advocates"
    r"|sellers|posts?|websites?|many|some) (?:\w+ ){0,3}?(?:believed?|claim(?:ed)?|alleged?|think|thought|say|fear(?:ed)?)"
    r"(?! to)|allegedly|supposedly|purportedly"
)
EARLIER_WORK = cue(
    r"(?:previous|prior|earlier|other) (?:\w+ )?(?:studies|study|trials?|work|reports?|research)"
    r" (?:\w+ ){0,2}(?:show|suggest|report|found|indicat|demonstrat)\w*"
    r"|ha(?:s|ve) (?:previously )?been (?:shown|reported|suggested|proposed)"
)
_PROOF = r"(?:evidence|data|studies|study|trials?|research|proof|rcts?|investigations?)"
INSUFFICIENT = cue(
    rf"(?:insufficient|inadequate|not enough|too (?:little|few)|lack of|paucity of|no (?:reliable|good|sound|robust"
    rf"|meaningful|conclusive|convincing|scientific|eligible|relevant)) {_GAP}{_PROOF}"
    rf"|{_PROOF} {_GAP}(?:is|are|was|were|remains?) (?:\w+ )?(?:insufficient|inconclusive|lacking|missing|very uncertain"
    rf"|too (?:weak|small|limited|sparse))"
    rf"|(?:found|identified|included|are|were) no {_GAP}(?:studies|trials|rcts)|and found none"
    rf"|(?:not|n't|never) (?:\w+ )?(?:find|identify|found) (?:any|a|one) {_GAP}{_PROOF}"
    rf"|no {_GAP}(?:studies|trials|rcts) (?:have|has|were|met|exist)"
    r"|(?:not|never) (?:\w+ ){0,2}(?:been )?(?:studied|investigated|researched|proven|established)"
    r"|(?:unclear|uncertain|unknown|not known|not clear|not know|cannot (?:say|tell)) (?:whether|if)"
    r"|(?:is|are|remains?) (?:\w+ )?(?:unclear|uncertain|unproven)"
    r"|(?:cannot|can not|could not|unable to|not possible to) (?:\w+ ){0,2}(?:draw|drawn|conclude|assess(?:ed)?"
    r"|answer(?:ed)?|judged?|confirm(?:ed)?)"
)
NULL_RESULT = cue(
    r"no (?:\w+ ){0,2}(?:differences?|effect|benefit|association|change|reduction|improvement|increase)"
    r"|(?:did|does|do|was|were) not (?:\w+ )?(?:differ|reduc|improv|increas|lower|chang|affect|associated|signific)\w*"
    r"|not (?:statistically )?significant(?:ly)?|non-?significant(?:ly)?|(?:was|were) (?:similar|comparable)"
)
ASSOCIATION = cue(
    r"associat\w+|correlat\w+|link(?:s|ed)?|related to|relationship|predict\w+|(?:more|less) likely|odds"
)
