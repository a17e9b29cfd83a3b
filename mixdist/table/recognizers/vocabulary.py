"""The English words by which scales, and answers off them, are recognized."""

import re

# Saved fits read new rows with these words too, so add to them and remove none.
NON_ANSWER = re.compile(
    r"(i )?((do not|does not|dont|cannot|cant) (know|say|choose|remember|recall)|not sure|unsure"
    r"|dk|rf|unknown|(have )?no (opinion|answer|response|data)|(does not|doesnt) apply|n/?a|iap"
    r"|(item )?not (applicable|asked|answered|ascertained|available|rated|stated|in universe)"
    r"|inapplicable|missing( data)?|skipped( on web)?|(valid|legitimate) skip|refus(ed|al)"
    r"( to answer)?|declined?( to answer)?|(would )?((prefer|choose) not to|rather not) "
    r"(say|answer|respond|disclose))"
)

# Each scale runs from low to high. Alternatives that share a rank are joined by "|".
_LISTS = [
    "never, almost never|hardly ever|very rarely, rarely|seldom, not often|not very often, "
    "occasionally|once in a while, sometimes|some of the time, about half the time|half the time, "
    "fairly often, often|frequently, very often|very frequently, "
    "usually|most of the time|most times, almost always|nearly always, always|all the time",
    "never|none of the time, a little of the time, some of the time, a good bit of the time, "
    "most of the time, all of the time|all the time|always",
    "never, less often|rarely, less than once a year, yearly|annually|once a year, "
    "a few times a year|several times a year, quarterly, less than monthly|less than once a month, "
    "monthly|once a month, a few times a month|several times a month, less than once a week, "
    "weekly|once a week, a few times a week|several times a week, most days|almost every day, "
    "daily|every day|once a day, several times a day",
    "not at all, several days, more than half the days, nearly every day",
    "terrible|awful, very poor|very bad, poor|bad, below average|fair|only fair, "
    "average|ok|okay|acceptable|satisfactory|neutral, above average, good, very good, "
    "excellent, outstanding",
    "far below average, below average, average, above average, far above average",
    "none|not at all|none at all|nothing, very little, a little|a little bit|only a little|little|"
    "not much, some|somewhat, "
    "a moderate amount|a fair amount|moderately, quite a bit|quite a lot, a lot|much, "
    "very much|a great deal, extremely|completely",
    "none, very low, low, medium|med|mid|middle|moderate|average|normal, high, very high",
    "none, minimal|very mild, mild|slight, moderate, moderately severe, severe, "
    "very severe|extreme",
    "very small, small, medium|med, large|big, very large|extra large",
    "definitely not|definitely no, probably not|probably no, maybe|possibly|might or might not, "
    "probably|probably yes, definitely|definitely yes",
    "definitely will not, probably will not, might or might not, probably will, definitely will",
    "far too little, too little, about right|just right, too much, far too much",
    "beginner|novice, intermediate, advanced, expert",
]
RANKS = [
    {word: rank for rank, step in enumerate(scale.split(", ")) for word in step.split("|")}
    for scale in _LISTS
]

# A graded answer is a degree and a stem, as in "strongly agree". A stem alone has the degree 5.
DEGREES = {
    word: degree
    for degree, words in {
        -9: "not at all",
        -5: "not",
        -2: "not very|not so|not too|not really|not that",
        1: "slightly|a little|a little bit|a bit|mildly",
        2: "somewhat|tend to|partly|partially",
        3: "fairly|moderately|a moderate amount|probably|rather|pretty",
        4: "quite|mostly",
        7: "very|much|a lot|highly",
        8: "strongly|very much|a great deal",
        9: "extremely|completely|totally|entirely|definitely|absolutely|very strongly",
    }.items()
    for word in words.split("|")
}
MIDPOINT = re.compile(
    r"neutral|neither\b.*|undecided|uncertain|indifferent|moderate|average|(about )?the same"
    r"|no change"
)
OPPOSITES = {
    "oppose": "support favor favour",
    "bad": "good",
    "poor": "good",
    "difficult": "easy",
    "hard": "easy",
    "negative": "positive",
    "worse": "better",
    "false": "true",
    "low": "high",
    "lower": "higher",
    "less": "more",
    "liberal": "conservative",
}

# Codebooks number the answers to nominal questions too. These words give the usual ones away.
NOMINAL_ANSWER = re.compile(
    r"^other|\b(type|site|married|female|white|north\w*|catholic|retired|employed|democrat|labour"
    r"|bus|car|maybe)\b"
)
NOMINAL_NAME = re.compile(
    r"(?i)(^|[\W_])(site|cent(er|re)|region|city|country|state|race|ethnic\w*|religion|party|brand"
    r"|occupation|industry|colou?r|language)($|[\W_])"
)
