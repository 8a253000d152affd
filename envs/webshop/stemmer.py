"""Porter's stemmer, with the departures from his paper that his own code and Lucene's make."""


def _rules(text: str) -> dict[str, str]:
    return dict(rule.partition(">")[::2] for rule in text.split())


# Within a table, only the first suffix that fits is tried.
_DOUBLE_SUFFIXES = _rules(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e ousli>ous "
    "ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive "
    "biliti>ble logi>log"
)
_DERIVED_SUFFIXES = _rules("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_LAST_SUFFIXES = _rules("al ance ence er ic able ible ant ement ment ent ion ou ism ate iti ous ive ize")


def stem(word: str) -> str:
    if len(word) <= 2:
        return word
    word = _without_tense(_singular(word))
    if word.endswith("y") and "v" in _shape(word[:-1]):
        word = word[:-1] + "i"
    for rules, least in ((_DOUBLE_SUFFIXES, 1), (_DERIVED_SUFFIXES, 1), (_LAST_SUFFIXES, 2)):
        if suffix := next(filter(word.endswith, rules), None):
            root = word.removesuffix(suffix)
            if _measure(root) >= least and (suffix != "ion" or root.endswith(("s", "t"))):
                word = root + rules[suffix]
    if word.endswith("e") and _measure(word[:-1]) > _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _singular(word: str) -> str:
    if word.endswith(("sses", "ies")):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_tense(word: str) -> str:
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    root = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if root == word or "v" not in _shape(root):
        return word
    if root.endswith(("at", "bl", "iz")):
        return root + "e"
    if root.endswith(2 * root[-1]) and _shape(root).endswith("c"):
        return root if root[-1] in "lsz" else root[:-1]
    return root + "e" if _measure(root) == 1 and _is_short(root) else root


def _shape(word: str) -> str:
    """A "v" for each vowel and a "c" for anything else. A y is a vowel after a consonant."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape.endswith("c")) else "c"
    return shape


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _is_short(word: str) -> bool:
    return _shape(word).endswith("cvc") and word[-1] not in "wxy"
