"""Word lists that say where a coordination may be split."""

import re

from medverdict.text.terms import word_set

_FIXED_TERMS = """
    head and neck|hand,? foot,? and mouth|foot and mouth|signs and symptoms|ear,? nose,? and throat
    |food and drug|diet and exercise|heart and lung|cleft lip and palate|cleft lip or palate|mother and child
    |measles,? mumps,? and rubella(?= vaccin| shot| jab)|diphtheria,? tetanus,? and pertussis(?= vaccin)
    |tetanus,? diphtheria,? and pertussis(?= vaccin)|obstetrics and gyn\\w+|accident and emergency
    |health and safety|health and human services|control and prevention|health and care excellence
    |dilat\\w+ and curettage|incision and drainage|watch and wait|wait and see|test and treat|test and trace
    |trial and error|wear and tear|pins and needles|fight or flight|aches and pains|fruits? and vegetables?
    |risks and benefits|benefits and (?:risks|harms)|cause and effect|bench and bedside|salt and pepper
    |transducers? and activators?|phosphatase and tensin|research and development|black and white
    |nausea and vomiting of pregnancy|(?:one|two|once|twice) or (?:more|two|three|twice)|more or less
    |and so on|now and then|back and forth|up and down|over and over|on and off|fish and chips
    |kidney and pancreas(?= transplant)|skin and soft[ -]tissue|bone and joint|mind and body|bed and breakfast
"""
FIXED_TERM = re.compile(rf"\b(?:{re.sub(r'[ ]*[^ -~]+[ ]*', '', _FIXED_TERMS)})\b", re.IGNORECASE)
# Noun phrases whose "of" does not open a list.
OF_TERM = re.compile(
    r"\b(?:quality of (?:life|sleep)|loss of (?:appetite|smell|taste|hair|memory|consciousness|vision|libido)"
    r"|shortness of breath|length of (?:hospital )?stay|range of motion)\b(?! (?:and|or) (?:smell|taste))",
    re.IGNORECASE,
)

# With one of these, the things joined act as one.
JOINT = word_set("""
    together combined combination combinations combining jointly plus synergistically synergistic synergy
    simultaneously concurrently concomitant concomitantly respectively mixture mixing mixed mix composite
    co-administration coadministration alternating between ratio balance
""")
RECIPROCAL = word_set("""
    interact interacts interaction differ different same similar similarly equal equally equivalent
    identical comparable alike each another compete cooperate cooperating overlap coexist co-occur share
    form combine incompatible compatible interchangeable distinct distinguishable synonyms complex account
    comprise constitute their themselves colocalize co-localize complement converge opposite opposing only
    total make
""")
# Reciprocal unless a partner follows: "A and B are related", but "A and B are related to C".
RELATING = word_set("related linked associated correlated correlate connected bind associate")
COMPARING = word_set("than versus vs vs. compared relative")
# "Some drugs cure A and cause B" says that the same ones do both.
QUANTIFIERS = word_set("no some few only most many half one several none nobody not")
NEGATIVE = word_set("not never no cannot without fail fails failed ineffective unrelated useless lacks lack")
WHOLE_LIST_VERBS = word_set("""
    consist compose comprise combine mix connect link separate distinguish differentiate convert divide
    range vary define characterize characterise balance alternate
""")
CLAUSE_VERBS = word_set("make let keep leave allow enable say show suggest find think believe mean give")

PEOPLE = word_set("""
    people patients adults children infants babies newborns neonates women men adolescents teenagers teens
    elderly seniors smokers nonsmokers non-smokers athletes individuals persons subjects participants humans
    mice rats animals dogs cats kids girls boys mothers survivors diabetics pregnancy population populations
    males females toddlers volunteers workers
""")
BODY_PARTS = word_set("""
    lung breast colon bowel bladder liver kidney heart brain skin prostate stomach throat mouth bone muscle
    joint back neck hip knee eye ear nerve blood ovarian cervical pancreatic colorectal gastric rectal oral
    renal hepatic thyroid esophageal oesophageal endometrial spine shoulder chest gum tooth hair nail
""")
# Nouns that pass their "of" on to each item of a list.
CARRIERS = word_set("""
    risk risks chance chances odds likelihood incidence rate rates prevalence treatment prevention management
    cause causes symptom symptoms sign level levels number frequency severity source development progression
    production expression secretion absorption diagnosis marker biomarker predictor factor factors cure remedy
    therapy effect effects impact protection increase decrease reduction improvement improvements role benefit
    drug medicine
""")
# Nouns that are the something of something else, so that a neighbour's modifier may be theirs too.
DEPENDENT_NOUNS = CARRIERS | word_set("""
    duration intensity size growth activity function signaling signalling pathway pathways cells cell genes
    gene proteins protein receptors receptor supplements supplement intake consumption use deficiency
    morbidity mortality survival recurrence metastasis invasion migration proliferation differentiation
    activation synthesis release uptake metabolism concentration concentrations response responses quality
    density mass strength volume inhibitors vaccines vaccine vaccination infection infections transmission
    spread exposure maturation formation stability safety efficacy sensitivity specificity outcomes patients
    extract oil juice resistance health mutations tests testing screening accumulation degradation repair
    loss gain damage
""")
# Of those, the ones that can also stand alone.
FREE_NOUNS = word_set("mortality survival infections infection growth")
MEASURES = word_set("pressure cholesterol weight sugar glucose levels appetite")
# "Severe nausea and headache": there is no telling whether the headache is severe.
SPREADING_MODIFIERS = word_set("""
    severe mild moderate serious fatal acute chronic permanent temporary postoperative post-operative
    recurrent childhood maternal neonatal early late long-term short-term increased decreased reduced
    improved impaired elevated higher lower greater better worse poorer poor less more fewer excessive
    regular daily high-dose low-dose oral topical intravenous inhaled frequent heavy
""")
# Adjectives that are nouns too, and come in pairs before one head.
CONTRASTS = word_set("""
    red white green black high low male female adult total primary secondary mental physical
""")
ACTIVITIES = word_set("exercise smoking yoga meditation sleep walking running fasting acupuncture surgery")
FAVOURABLE = word_set("good safe healthy helpful beneficial effective harmless useful better")
UNFAVOURABLE = word_set("bad unsafe dangerous unhealthy harmful ineffective risky toxic useless worse")
