"""Words that mark a claim's language: grammar words, and the verbs and nouns of health claims."""

from medverdict.text.terms import word_set

FOREIGN_WORDS = {
    "German": word_set("""
        der die das den dem des ein eine einen einer und oder nicht ist sind wird werden kann können bei
        mit von vor für gegen auf zu zum zur im sich kein keine senkt erhöht hilft helfen verursacht
        verursachen schützt heilt verhindert macht krebs rauchen risiko impfungen blutdruck gesund
    """),
    "French": word_set("""
        le la les un une des du de et ou ne pas est sont peut dans pour contre avec sur chez au aux que qui
        réduit augmente provoque provoquent causent prévient guérit protège risque vaccins fumer tue santé
    """),
    "Spanish": word_set("""
        el la los las un una de del y es son puede en para contra con por que se al causa causan previene
        cura aumenta mejora ayuda provoca riesgo vacunas fumar cáncer salud presión
    """),
    "Portuguese": word_set("""
        o os um uma de do da dos das e não é são pode em na para contra com por que causa causam previne
        cura reduz aumenta melhora risco vacinas fumar câncer saúde pressão
    """),
    "Italian": word_set("""
        il lo la gli le un una di del della dei e è sono può non per contro con che nel causa causano
        previene cura riduce aumenta fa rischio vaccini fumo cancro
    """),
    "Dutch": word_set("""
        de het een en niet zijn kan van voor tegen met bij op wordt veroorzaakt veroorzaken verlaagt
        verhoogt helpt voorkomt kanker roken bloeddruk
    """),
    "a Scandinavian language": word_set("""
        och og är er inte ikke att av af för mot mod med på som kan orsakar forårsaker forårsager minskar
        ökar sänker risken risikoen rökning røyking rygning kræft kreft
    """),
    "Polish or Czech": word_set("""
        w na nie jest są się z że przed przeciw powoduje powodują zmniejsza obniża ryzyko raka palenie
        szczepionki je jsou proti způsobuje snižuje riziko rakovinu
    """),
    "Turkish": word_set(
        "ve bir bu için ile değil neden olur azaltır artırır önler kanser kansere riskini sigara"
    ),
    "Indonesian": word_set(
        "dan yang tidak dapat untuk dengan adalah dari menyebabkan mencegah menurunkan merokok"
    ),
    "Romanian": word_set("și este sunt nu pentru cu de la în provoacă cauzează riscul fumatul"),
    "Finnish": word_set("ja ei ovat että voi aiheuttaa aiheuttavat vähentää ehkäisee riskiä syöpää"),
}
