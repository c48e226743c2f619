"""Small dictionaries whose signs are borrowed from the built-in one."""

from spoken2sign import Body, Dictionary
from spoken2sign.dictionary.builtin import built_in_dictionary
from spoken2sign.dictionary.store import Take


def built_in_motion(gloss):
    dictionary = built_in_dictionary()
    return dictionary.motion(dictionary.takes(gloss)[0])


def make_dictionary(folder, signs, sign_language="bfi", spoken_language="en"):
    """`signs` is glosses parted by commas, or a mapping from glosses to motions."""
    if isinstance(signs, str):
        signs = dict.fromkeys(signs.split(", "), built_in_motion("YOU"))
    with Dictionary.writing(folder, sign_language, spoken_language, Body.load()) as dictionary:
        dictionary.put("all", "", [(Take(gloss, "all"), motion) for gloss, motion in signs.items()])
    return folder
