"""Porter's stemmer, with the departures from his paper that his own code and Lucene's make.

The steps are numbered as in the paper, "An algorithm for suffix stripping" (1980).
"""

# Each table maps a suffix to its replacement. Only the first suffix that fits is tried.
_STEP_2_SUFFIXES = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize", "bli": "ble",
    "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize", "ation": "ate",
    "ator": "ate", "alism": "al", "iveness": "ive", "fulness": "ful", "ousness": "ous", "aliti": "al",
    "iviti": "ive", "biliti": "ble", "logi": "log",
}  # fmt: skip
_STEP_3_SUFFIXES = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": "",
}  # fmt: skip
_STEP_4_SUFFIXES = {
    "al": "", "ance": "", "ence": "", "er": "", "ic": "", "able": "", "ible": "", "ant": "", "ement": "",
    "ment": "", "ent": "", "ion": "", "ou": "", "ism": "", "ate": "", "iti": "", "ous": "", "ive": "",
    "ize": "",
}  # fmt: skip


def stem(word: str) -> str:
    """The stem of a word in lower case, such as "poni" for "ponies"."""
    if len(word) <= 2:
        return word
    word = _without_plural(word)
    word = _without_tense(word)
    if word.endswith("y") and _has_vowel(word[:-1]):  # Step 1c.
        word = word[:-1] + "i"
    word = _replace_suffix(word, _STEP_2_SUFFIXES, min_measure=1)
    word = _replace_suffix(word, _STEP_3_SUFFIXES, min_measure=1)
    word = _replace_suffix(word, _STEP_4_SUFFIXES, min_measure=2)
    word = _without_final_e(word)
    if word.endswith("ll") and _measure(word) > 1:  # Step 5b.
        word = word[:-1]
    return word


def _without_plural(word: str) -> str:
    """Step 1a."""
    if word.endswith(("sses", "ies")):
        return word.removesuffix("es")
    if word.endswith("ss"):
        return word
    return word.removesuffix("s")


def _without_tense(word: str) -> str:
    """Step 1b: take off "ed" or "ing", and mend the spelling of what is left."""
    if word.endswith("eed"):
        return word.removesuffix("d") if _measure(word.removesuffix("eed")) > 0 else word
    root = word.removesuffix("ed" if word.endswith("ed") else "ing")
    if root == word or not _has_vowel(root):
        return word
    if root.endswith(("at", "bl", "iz")):
        return root + "e"
    last_letter = root[-1]
    if root.endswith(2 * last_letter) and _pattern(root).endswith("c"):
        return root if last_letter in "lsz" else root[:-1]
    if _measure(root) == 1 and _ends_in_short_syllable(root):
        return root + "e"
    return root


def _replace_suffix(word: str, replacements: dict[str, str], min_measure: int) -> str:
    """Steps 2 to 4: replace the first suffix that fits, if enough of the word is left."""
    suffix = next(filter(word.endswith, replacements), None)
    if suffix is None:
        return word
    root = word.removesuffix(suffix)
    if _measure(root) < min_measure:
        return word
    if suffix == "ion" and not root.endswith(("s", "t")):
        return word
    return root + replacements[suffix]


def _without_final_e(word: str) -> str:
    """Step 5a."""
    if not word.endswith("e"):
        return word
    root = word.removesuffix("e")
    measure = _measure(root)
    if measure > 1 or (measure == 1 and not _ends_in_short_syllable(root)):
        return root
    return word


def _pattern(word: str) -> str:
    """A "v" for each vowel and a "c" for anything else. A y is a vowel after a consonant."""
    pattern = ""
    for letter in word:
        is_vowel = letter in "aeiou" or (letter == "y" and pattern.endswith("c"))
        pattern += "v" if is_vowel else "c"
    return pattern


def _has_vowel(word: str) -> bool:
    return "v" in _pattern(word)


def _measure(word: str) -> int:
    """Porter's m: how many times a vowel is followed by a consonant."""
    return _pattern(word).count("vc")


def _ends_in_short_syllable(word: str) -> bool:
    return _pattern(word).endswith("cvc") and word[-1] not in "wxy"
