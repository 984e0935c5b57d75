"""Wording that tells what a sentence is doing."""

import re


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_GAP = r"(?:[\w,'’-]+ ){0,3}?"
_INQUIRE = (
    r"(?:assess|determin|evaluat|investigat|examin|test|explor|compar"
    r"|stud[yi]|ask|establish|clarif[yi]|elucidat)"
)
AIM = cue(
    rf"(?:we|authors) {_GAP}(?:hypothesi[sz]ed?|postulated?|speculated?|aim(?:ed)?|sought|set out"
    rf"|plan(?:ned)? to|will)|(?:aims?|purpose|objectives?|goal|hypothesis) {_GAP}(?:of {_GAP})?(?:was|is"
    rf"|were|are) (?:to|that)|(?:study|trial|review|protocol) {_GAP}(?:aim(?:s|ed)|will|seeks|sought"
    rf"|(?:was|is) designed)|{_INQUIRE}\w* (?:whether|if|the hypothesis)|^to {_INQUIRE}\w*|^to (?:show"
    r"|prove|confirm|see)|(?:has been|is|was) (?:hypothesi[sz]ed|postulated|speculated)"
)
# With one of these, a sentence that began as an aim or a rumour goes on to a result or a rebuttal.
REPORTS = cue(
    r"(?:we|and|but) (?:\w+ )?(?:found|find|show(?:ed)?|demonstrated?|observed|confirm(?:ed)?)"
    r"|(?:but|although|despite|however|yet)\b.*\b(?:not|no)|contrary to|false(?:ly)?|unfounded|disproved"
    r"|debunked|refuted|no evidence"
)
CUSTOM = cue(
    r"(?:traditional(?:ly)?|folk|popular(?:ly)?|(?:commonly|widely|often|frequently|increasingly"
    r"|long) (?:been )?used|(?:has|have) been used)"
)
OUTCOME = cue(r"\d\w*|effective\w*|efficac\w+|show[ns]?|showed|found|proven|significant\w*|success\w*")
SPECULATION = cue(r"might|could (?!not)\w+|possibly|perhaps|conceivabl\w+|in theory")
HEARSAY = cue(
    r"(?:is|are|was|were|been) (?:\w+ )?(?:believed|claimed|rumou?red|alleged|touted|marketed|advertised"
    r"|purported|promoted (?:as|for|online)|said to)|(?:rumou?rs?|claims?|myths?|beliefs?|fears?|concerns?"
    r"|misinformation|misconceptions?) (?:\w+ ){0,3}that|(?:people|parents|respondents|participants"
    r"|patients|proponents|advocates|sellers|posts?|websites?|many|some) (?:\w+ ){0,3}?(?:believed?"
    r"|claim(?:ed)?|alleged?|think|thought|say|fear(?:ed)?)(?! to)|allegedly|supposedly|purportedly"
)
METHOD = cue(
    r"(?:outcomes?|end ?points?|outcome measures?) (?:was|were|included)(?! (?:\w+ly|better|worse|similar"
    r"|comparable|not|no|met|reached|higher|lower|less|more|poor\w*|good|\w+ed)\b)|(?:were"
    r"|was) (?:\w+ )?(?:randomi[sz]ed|assigned|allocated|enrolled|recruited)|randomly (?:received"
    r"|assigned)|we (?:\w+ly )?(?:randomi[sz]ed|assigned|enrolled|recruited|studied|assessed|evaluated"
    r"|compared|investigated)"
)
# With one of these, a sentence on the method goes on to say what came of it.
RESULT = cue(
    r"\d ?%|p ?[<=]|found|showed|resulted|had|fewer|less|more|than|\w*creased|reduced|improved|lowered|no|not"
)
EARLIER_WORK = cue(
    r"(?<!results of )(?:previous|prior|earlier|other) (?:\w+ )?(?:studies|study|trials?|work|reports?"
    r"|research) (?:\w+ ){0,2}(?:show|suggest|report|found|indicat|demonstrat)\w*|(?:has"
    r"|have) (?:previously )?been (?:shown|reported|suggested|proposed)"
)
_PROOF = r"(?:evidence|data|studies|study|trials?|research|proof|rcts?|investigations?)"
INSUFFICIENT = cue(
    r"(?:insufficient|inadequate|not enough|too (?:little|few)|lack of|paucity of|no (?:reliable|good"
    rf"|sound|robust|meaningful|conclusive|convincing|scientific|eligible|relevant)) {_GAP}{_PROOF}"
    rf"|{_PROOF} {_GAP}(?:is|are|was|were|remains?) (?:\w+ )?(?:insufficient|inconclusive|lacking|missing"
    r"|very uncertain|too (?:weak|small|limited|sparse))|(?:found|identified|included|are"
    rf"|were) no {_GAP}(?:studies|trials|rcts)|and found none|(?:not|n't|never) (?:\w+ )?(?:find|identify"
    rf"|found) (?:any|a|one) {_GAP}{_PROOF}|no {_GAP}(?:studies|trials|rcts) (?:have|has|were|met|exist)"
    r"|(?:not|never) (?:\w+ ){0,2}(?:been )?(?:studied|investigated|researched|proven|established)"
    r"|(?:unclear|uncertain|unknown|not known|not clear|not know|cannot (?:say|tell)) (?:whether|if)"
    r"|(?:is|are|remains?) (?:\w+ )?(?:unclear|uncertain|unproven)"
    r"|(?:cannot|can not|could not|unable to|not possible to) (?:\w+ ){0,2}(?:draw|drawn|conclude"
    r"|assess(?:ed)?|answer(?:ed)?|judged?|confirm(?:ed)?|make (?:any )?(?:statements|recommendations))"
    r"|(?:questionable|doubtful|open) whether|neither (?:\w+ )?(?:confirm|answer|say)\w*"
    rf"|{_PROOF} (?:\w+ ){{0,8}}could not be found|(?:no|not \w+ a) clear (?:evidence|indication|answer"
    r"|statement)"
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
