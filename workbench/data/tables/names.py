"""Lists of usual names for columns and rows. A name hints at a meaning, but never proves it."""

import re


def folded(name: str) -> str:
    """Return a name in lower case with single spaces, for comparing it with others."""
    return " ".join(name.split()).casefold()


class NameFamily:
    """A set of names given by a regular expression. `name in family` tests a name.

    Case and word separators are ignored, so "userId" and "user_id" both match "user id".
    """

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern  # compiled on first use, which keeps the launch quick

    def __contains__(self, name: str) -> bool:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.:-]|\(.*\)|\[.*\]", " ", name)
        return re.fullmatch(self._pattern, folded(spaced)) is not None


def _with_word(words: str) -> NameFamily:
    return NameFamily(f"(.* )?({words})( .*)?")


_TOTAL = (
    "(grand |sub ?-?|running )?totals?|sums?|(gesamt|zwischen)?summe|gesamt(ergebnis)?|insgesamt|"
    "totaal|totale|totalt|total général|sous-total|somme|suma|summa|soma|razem|celkem|yhteensä|"
    "toplam|итого|всего|合計|合计|总计|小計|小计|합계|σ|∑"
)
_MEAN = "means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|среднее|平均"
_DEVIATION = "sd|std|st ?d?[. ]*dev(iation)?|standard deviation"
_STATISTIC = (
    f"{_MEAN}|{_DEVIATION}|overall|standard error|sem?|var|variance|median|min(imum)?|max(imum)?|"
    "count"
)
# The first pattern leaves little doubt. The second also matches some names of arms, such as Max.
TOTAL_LABEL = f"(?i)({_TOTAL}) ?:?"
SUMMARY_LABEL = f"(?i)(.*[ _(])?({_TOTAL}|{_STATISTIC})([ _:.()].*)?|all( .*)?|n ?[:=]?"

SUMS = _with_word(f"{_TOTAL}|overall|all")
MEANS = _with_word(f"{_MEAN}|overall|all")
DEVIATIONS = _with_word(_DEVIATION)
SUMMARIES = _with_word(f"{_TOTAL}|{_MEAN}|overall")
DERIVED = NameFamily(
    "(.* )?(diff(erence)?|delta|lift|uplift|ratio)( .*)?|sd|std|median|best|winner"
)
_TIME = (
    "time|timestamp|date|datetime|day|weekday|week|month|quarter|year|hour|minute|period|"
    "datum|tag|woche|monat|jahr|jour|semaine|mois|année|fecha|d[ií]a|semana|mes|año"
)
TIMES = NameFamily(f"({_TIME})( of .*| ?(no|nr|number|index|utc))?|.* (date|timestamp|at)")
# Lengths of time that divide a test into periods. Weekdays and hours recur, so they do not.
PERIODS = NameFamily(
    "((test|experiment|calendar|iso) )?(date|day|week|month|quarter|year|period|datum|tag|woche|"
    "monat|jour|semaine|mois|fecha|d[ií]a|semana|mes)( ?(no|nr|number|index|id|start|of test))?"
)
IDENTIFIERS = NameFamily(
    "(.* )?(id|uid|uuid|index|idx|nr|no|number)|(user|visitor|customer|client|session|subj)(id)?|"
    "subject|participant|respondent"
)
COUNTERS = NameFamily(r"|t|i|#|unnamed.*|(time ?)?step|round|trial|row|run|episode|iteration|obs")
REMARKS = NameFamily("notes?|remarks?|comments?|status|source|observer|bemerkung(en)?|kommentar")

ARMS = NameFamily(
    "((test|ab|a/b|experiment|exp|chosen|selected|assigned) )?"
    "(arm|bandit|variant|variante|variation|version|action|item|group|gruppe|groupe|grupo|"
    "treatment|condition|choice|ad|machine|option|bucket|headline|creative|offer|promotion|"
    "banner|subject line|treated)( ?(id|index|no|number|name|label))?"
)
VARIANTS_OF_SOMETHING = NameFamily(".* (variant|variation|arm)")  # such as checkout_variant
# Usual headings of a column that holds one arm's rewards, such as A, Ad 3 or Control.
ARM_LABELS = NameFamily(
    r"(.* )?([a-z]|\d+)|[a-z]+\d+|control|treatment|test|baseline|original|old|new"
)
# The families that most likely name the reward come first.
REWARDS = (
    _with_word("rewards?|payoffs?|payouts?|outcome"),
    _with_word(
        r"conver(sions?|ted|t|siones)|konversionen|success(es)?|purchase[sd]?|orders|sign ?ups?|"
        "conv|transactions|buyers|key events|bought|käufe|bestellungen|achats|compras|wins?"
    ),
    _with_word("click(s|ed)?|klicks|clics|opens|opened|retention|retained"),
    _with_word("revenue|sales|profit|umsatz|spend|spent"),
)
COUNTED_REWARDS = REWARDS[:-1]  # the last family names amounts of money
RATES = NameFamily(
    "(.* )?(rate|ctr|cvr|cr|share|percent(age)?|pct|taux|tasa)( .*)?|.*(rate|quote|%)"
)
AVERAGES = _with_word("mean|average|avg|per|arpu")
AMOUNTS = _with_word("revenue|profit|umsatz|spend|spent|value|amount|earnings?|income|gmv")
FAILURES = NameFamily("(.* )?(fail(ure|ed)?s?|non|not|misses|losses)( .*)?|false|no|0")
SUCCESSES = NameFamily("1|true|yes|success(es)?|wins?|hits?|conver(sions|ted)|click(s|ed)")
# Counts of people or of trials. A row about one visitor would hardly have such a column.
AUDIENCES = NameFamily(
    "(.* )?(visitors|users|impressions|impr|trials|pulls|recipients|sent|delivered|exposures|"
    "exposed|participants|patients|samples|sample size|besucher|nutzer|impressionen|visiteurs|"
    "utilisateurs|visitantes|usuarios|impresiones|bezoekers)( .*)?|n"
)
OCCASIONS = _with_word(
    "sessions|visits|views|pageviews|shown|displays|attempts|plays|clicks|total|size|traffic|"
    "reach|customers|leads|emails|sitzungen|besuche|aufrufe|visites|visitas"
)
FREQUENCIES = NameFamily("counts?|cnt|freq(uency)?|weights?|n|anzahl|häufigkeit|effectif|n ?obs")
UNITS = NameFamily(
    "(user|visitor|customer|client|member|account|player|person|patient|participant|subj(ect)?|"
    "cookie|anonymous|distinct|user pseudo|full visitor|nutzer|kunde)( ?(id|no|number|name|key))?|"
    "uid|e ?mail|device ?id"
)
# Groups of people that are sometimes assigned as a whole.
CLUSTERS = NameFamily(
    "(store|shop|branch|school|classroom|clinic|hospital|household|company|team|cluster|filiale)"
    "( ?(id|no|number|name|key))?"
)
CONTROLS = NameFamily(
    r"(.* )?(control|ctrl|baseline|hold ?out|placebo|original|kontrolle?)( group| arm)?"
)
# Rewards of which more is surely better. The whole name must match, so "cost per click" does not.
GAINS = NameFamily(
    r"((total|sum|number|num|n|count|of|is|has|did|made|mean|avg|average|unique|net|gross|"
    r"d?\d+|day) )*"
    "(rewards?|payoffs?|clicks?|clicked|click ?through|ctr|conversions?|convert(ed|s)?|conv|cvr|"
    "bought|buy(s|ers?)?|sales?|sold|orders?|ordered|purchase[sd]?|transactions?|revenues?|"
    "profits?|earnings|gmv|arpu|retention|retained|success(es)?|wins?|won|sign(ed)? ?ups?|"
    "subscribed|subscriptions?|opens?|opened|key events|konversionen|klicks|käufe|bestellungen|"
    "umsatz|clics|achats|compras|conversiones)"
    r"( ?(rate|count|total|flag|amount|value|mean|%|percent|pct|[$€£]|usd|eur|gbp|d?\d+ ?d?|days?|"
    "per (user|visitor|session|view)))*"
)
VARIANCES = _with_word("var|variance")
PROPENSITIES = NameFamily(
    "(.* )?(propensit(y|ies)|p ?scores?)( .*)?|(action|arm|logging|logged|assignment|selection|"
    "treatment|behaviou?r)( policy)? (p|prob|probability|chance)|(p|prob|probability) (of )?"
    "(action|arm|logged|chosen|assignment)"
)
CHANCES = NameFamily("p|probs?|probability|chance")
CLASSES = NameFamily("(class )?label|class")
MEASURES = NameFamily(r"|%|[$€£¥]|eur|usd|gbp|chf|[mkc]?[gm]|m?s|sec|min|h|count|units?|0/1")


def is_counter(name: str) -> bool:
    """Tell whether a column's name suggests row numbers, times or ids."""
    return name in COUNTERS or name in TIMES or name in IDENTIFIERS
