"""Word lists that tell medicine from other topics, and fact from taste. Nouns are singular."""

from medverdict.text.terms import word_set

CONDITIONS = word_set("""
    ache acne addiction aids allergy anxiety apnea arrhythmia asthma attack autism bleeding blindness
    bloating bruising cancer cavity cholera clot cold colic coma constipation cough covid covid-19 cramp
    deafness death decay defect dehydration delirium dementia depression diabetes diarrhea diarrhoea
    disability disease disorder dizziness drowsiness dysfunction ebola eczema epilepsy failure fatigue fever
    flare flu fracture glaucoma gout hangover headache heartburn hiv hospitalisation hospitalization
    hypertension hypotension illness impotence indigestion infarction infection infertility inflammation
    influenza injury insomnia irritation itching lupus malaria measles migraine miscarriage mumps nausea
    obesity pain palpitation paralysis pneumonia poisoning polio rabies rash reflux rubella scurvy seizure
    sepsis shingles sickness smallpox stiffness stillbirth stress stroke suicide swelling syndrome tetanus
    tinnitus toxicity tremor tumor tumour ulcer vomiting weakness wound wrinkle alzheimer's parkinson's adhd
    copd schizophrenia sedation confusion
""")
CONDITION_ENDINGS = (
    "itis",
    "osis",
    "emia",
    "aemia",
    "oma",
    "pathy",
    "algia",
    "penia",
    "plasia",
    "ache",
    "rrhea",
)
# Things that an opinion can be about without becoming a health claim.
MEDICAL_THINGS = word_set("""
    drug medicine medication pill tablet capsule vaccine supplement doctor nurse hospital clinic pharmacy
    syrup cream treatment therapy food drink tea coffee wine beer milk chocolate fruit vegetable remedy
""")
MEDICAL = (
    CONDITIONS
    | MEDICAL_THINGS
    | word_set("""
    abortion acid acupuncture adolescent adult age aging ageing alcohol anatomy antibiotic antibody antigen
    appetite approve artery aspirin baby bacteria bacterium ban biological biology birth bladder bleach
    blood body bone bowel brain breast breastfeed breastfeeding breath breathe caffeine calcium calorie
    cannabis cardiac care cell child cholesterol chromosome chronic cigarette clinical cognition cognitive
    colon contagious coronavirus cure dangerous deadly dental detox diagnose diagnosis die diet dietary
    digest digestion distancing dna donor dose ear eat effective efficacy egg embryo emergency enzyme
    epidemic evolution exercise exposure eye eyesight fasting fat fatal fda fertility fetus fiber fibre
    fitness fluoride fungus garlic gene genetic genome germ gland glucose gluten gut hair harm harmful heal
    health healthcare healthy hearing heart herb herbal homeopathy hormone human hygiene icu immune immunity
    incidence infant infect infectious inject injection insulin intake intestine joint kidney lifespan liver
    lockdown longevity lung mammal mask meat medical meditation membrane memory menopause mental metabolism
    mice microbe mineral molecule mood morbidity mortality mosquito mouse mouth muscle mutation nerve neuron
    newborn nicotine nose nutrient nutrition obese organ organism outbreak overdose overweight oxygen
    pandemic parasite pathogen patient physician placebo plasma poison poisonous pollution pregnancy
    pregnant prescribe prescription prevalence prevent protein psychological puberty pulse quarantine
    radiation rat receptor recover recovery respiratory risk rna safe safety saliva salt sars screening
    serum sex sexual sick skin sleep smoke smoker smoking species sperm spine stomach sugar sunscreen
    surgeon surgery surgical survival sweat symptom teeth test throat thyroid tissue tobacco tooth toxic
    toxin transmission transmit transplant trauma treat trial unhealthy unsafe urine vaccinate vaccination
    vaping vein ventilator viral virus vision vitamin weight wellbeing woman yoga expectancy concussion
    lethal dialysis sequence sequencing case spread vaginal visual delivery stimulus auditory anal ph
    analysis disability intelligence brainwave labour nursing life live effect success rate result benefit
""")
)
MEDICAL_PIECES = (
    "cardio",
    "neuro",
    "immun",
    "cyto",
    "cyte",
    "gastr",
    "hepat",
    "onco",
    "pharma",
    "therap",
    "psych",
    "bio",
    "vir",
    "geno",
    "ectomy",
    "scopy",
    "cocc",
    "mycin",
    "cillin",
    "statin",
    "lipid",
    "vascul",
    "natal",
    "covid",
    "corona",
)
# A claim with such a verb and an unknown subject may be about a drug.
EFFECT_VERBS = word_set("""
    activate affect alleviate block boost cause cut damage decrease ease enhance give help hurt impair
    improve increase induce inhibit kill lower make promote protect raise reduce regulate relieve reverse
    shorten shrink slow stop suppress trigger weaken work worsen
""")
OTHER_TOPICS = word_set("""
    capital city town village country continent nation river lake ocean sea mountain desert island volcano
    border coast tower bridge wall castle palace cathedral pyramid statue museum building skyscraper canal
    waterfall equator hemisphere province language currency flag war battle empire emperor king queen
    pharaoh dynasty revolution treaty independence century medieval ancient invade conquer colony army navy
    soldier throne reign sink assassinate founder titanic viking roman napoleon president minister senator
    senate congress parliament election elect vote voter democrat republican government mayor governor
    constitution tax tariff referendum politician democracy monarchy nato brexit football soccer basketball
    baseball cricket tennis golf hockey rugby olympic olympics championship champion league cup tournament
    medal goal match team player stadium coach marathon chess win bowl wimbledon fifa nba computer software
    hardware programming programmer compiler internet website browser laptop iphone android linux windows
    python java javascript google microsoft apple amazon facebook tesla bitcoin cryptocurrency keyboard
    processor cpu server email app html database stock inflation economy gdp bank dollar euro ceo
    billionaire unemployment profit market company movie film actor actress oscar novel poem poet author
    painting painter paint song singer album opera symphony composer guitar piano shakespeare beatles hamlet
    write compose invent planet moon mars jupiter saturn venus galaxy orbit astronaut nasa comet earth star
    solar boil freeze car train airplane aircraft airline airport railway engine ship rocket weather rain
    snow sky triangle prime equal square plus
""")
PLACES = word_set("""
    africa america antarctica asia australia europe argentina austria belgium brazil britain canada chile
    china denmark egypt england finland france germany greece india indonesia iran iraq ireland israel italy
    japan kenya korea mexico netherlands nigeria norway pakistan peru poland portugal russia scotland spain
    sweden switzerland turkey ukraine vietnam amsterdam athens beijing berlin cairo chicago london madrid
    moscow paris rome sydney tokyo vienna washington york california texas florida everest nile sahara
    pacific atlantic alps
""")
TASTE = word_set("""
    adorable amazing annoying awesome awful beautiful boring brilliant charming cool coolest cute cutest
    delicious delightful disgusting dreadful dull elegant enjoyable evil fabulous fantastic favorite
    favourite fun funny gorgeous greedy gross handsome hideous horrible immoral incredible lame lovely
    marvelous marvellous nasty nice nicer nicest overpriced overrated prettier prettiest pretty ridiculous
    silly stupid stylish suck sucks tastier tastiest tasty terrible ugly uglier ugliest underrated unethical
    unfair wonderful yummy loveliest catchy catchiest
""")
PRAISE = word_set("best worst great greatest good bad better worse")
SENSES = word_set("taste smell look sound")
STYLE = word_set("""
    name logo packaging box colour color flavor flavour taste advert advertisement design brand
""")
FEELINGS = word_set("love hate like dislike prefer enjoy adore wish hope feel")
