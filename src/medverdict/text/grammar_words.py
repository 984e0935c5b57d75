"""The closed word classes of English, and the verbs that health claims use."""

from medverdict.text.terms import word_set

BE = word_set("is are was were am")
DO = word_set("do does did")
HAVE = word_set("has have had")
MODALS = word_set("can cannot could may might must shall should will would")
AUXILIARIES = BE | DO | HAVE | MODALS
ARTICLES = word_set("a an the")
POSSESSIVES = word_set("its their his her your our my")
DETERMINERS = (
    ARTICLES
    | POSSESSIVES
    | word_set("this these those any some each every no all many most several such other another")
)
PERSONAL_PRONOUNS = word_set("it they he she we you i")
PREPOSITIONS = word_set("""
    about above across after against along alongside among amongst around as at before behind below beneath
    beside between beyond by despite during except for from in inside into near of off on onto outside over
    per than through throughout to toward towards under unlike upon versus via vs vs. with within without
""")
COORDINATORS = word_set("and or nor but and/or &")
RELATIVES = word_set("that which who whom whose")
SUBORDINATORS = word_set("""
    if when whenever unless because although though since until whether where while whereas once how why what
    so provided
""")
NEGATIONS = word_set("not never no cannot without neither nor none hardly rarely seldom")
ADVERBS = word_set("""
    not never also often always sometimes still even just already ever seldom only thus therefore then too
    now further indeed instead however rather very quite somewhat almost both either neither alone
""")
NOT_ADVERBS = word_set("""
    elderly early likely unlikely deadly costly family supply apply anomaly belly italy july fly ally rely
    assembly jelly multiply imply comply friendly lonely ugly oily curly bodily lovely
""")
FUNCTION_WORDS = AUXILIARIES | DETERMINERS | PERSONAL_PRONOUNS | PREPOSITIONS | COORDINATORS | RELATIVES
FUNCTION_WORDS |= SUBORDINATORS | ADVERBS

# Verbs that are rarely anything else in a claim, whatever a dictionary allows.
PLAIN_VERBS = word_set("""
    accelerate activate affect aggravate alleviate alter appear attenuate become bind boost bring carry
    confer contain contribute correlate cure depend destroy detect develop differ diminish disrupt ease
    eliminate encode enhance exacerbate exhibit exist extend facilitate get give halve heal help impair
    improve include induce inhibit interact interfere involve keep kill lessen make mediate modulate occur
    outperform predict prevent produce prolong promote protect provide raise reduce regulate relieve remain
    require restore seem shorten show shrink stimulate strengthen suppress take treat weaken worsen
""")
# Verbs that are common in claims, but also as nouns or adjectives.
NOUN_LIKE_VERBS = word_set("""
    act aid benefit block break burn cause change clear combat control cost cut damage decrease delay
    display double triple drive drop express fail fall fight form grow harm hurt impact increase influence
    lack last lead limit live look lose lower matter mean need offer pass play pose put release repair
    replace result reverse rise save slow speed spread stop suffer support target taste thin trigger undergo
    use work
""")
# Verbs in the dictionary that claims use as nouns.
RARELY_VERBS = word_set("""
    age baby base blood bone brain cancer care case cell contact culture diet disease doctor dose drug dust
    exercise fat fish gene group head juice level mask milk mouth nerve nurse oil people plant pressure rate
    salt screen sex side skin stem stress stroke study sugar sun syndrome test tissue trial type vitamin
    water weight well zinc iron sleep risk back cough milk vaccine
""")
VERB_PREFIXES = (
    "up",
    "down",
    "over",
    "under",
    "co",
    "de",
    "re",
    "pre",
    "in",
    "dys",
    "trans",
    "hyper",
    "auto",
)
# Adjectives and participles that usually open the predicate after "be".
PREDICATES = word_set("""
    able acceptable accurate adequate appropriate approved associated available bad beneficial better
    capable carcinogenic caused common comparable connected contagious correlated cost-effective curable
    dangerous deadly dependent detrimental different effective efficacious enough equal equivalent essential
    expressed fatal feasible found good greater harmful harmless healthier healthy helpful hereditary higher
    implicated important indicated ineffective inferior involved justified known likely linked located lower
    meaningful necessary needed possible predictive present prone protective recommended related relevant
    reliable required responsible risky safe safer similar specific sufficient suitable superior toxic
    unhealthy unsafe used useful useless valid worse worthwhile
""")
PLURALS_WITHOUT_S = word_set("people they we you i these those both bacteria data criteria many most some")
SINGULARS_WITH_S = word_set("""
    diabetes herpes measles mumps rabies scabies shingles rickets aids sars mers news
""")
LINKING_ADVERBS = word_set("""
    also however moreover furthermore additionally besides plus indeed meanwhile likewise similarly yet but
    and nevertheless still actually
""")
INTRANSITIVE_VERBS = word_set("""
    work help exist occur fail matter spread die rise fall hurt kill recur persist last emerge arise appear
    develop vary differ survive recover resolve disappear accumulate
""")
# A noun-like verb before its own preposition is a verb: "leads to", but "changes in".
VERB_PARTICLES = word_set("""
    lead:to result:in help:with help:against help:to help:in work:for work:against work:in work:as act:as
    act:on spread:through spread:by spread:via suffer:from fail:to live:in grow:in
""")
