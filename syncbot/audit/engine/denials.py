"""Tells whether a sentence says that a name is absent. A negation of anything else in it does not."""

import re

REACH = 160
"""How much text on each side of the name is worth reading."""

_NAME = "\0"
"""Stands for the name in question."""
_OTHER = "\1"
"""Stands for any other piece of code."""
_CODE = re.compile(
    r"`[^`\n]*`|(?:(?:GET|POST) )?(?:(?<![\w-])(?:--|/|[Xx]-)[\w/=*\0-]+|[\w./-]*[_\0][\w./=\0-]*(?<!\.))"
)
_DECORATION = re.compile(r"""[*#"]|</?code>""")
_END_OF_SENTENCE = re.compile(r"[.;!?]\s|。|\n(?![ \t#]*[\w(`])|\n(?=[ \t#]*--)")

_IN_ONE_CLAUSE = r"[^,:\uff0c\uff1a]*"
_ADVERB = r"(?:currently|actually|really|natively|directly|officially|simply|silently|now|yet|even|also)"
_NOUN = r"(?:(?:http )?(?:flag|option|argument|parameter|field|route|endpoint|header|variable|module|api|setting)s?)"
_AND = rf"(?: {_NOUN})?(?:,? (?:and|or|nor) | ?/ ?|、| ?[和或] ?)"
_FILLER = (
    rf"(?:(?:a|an|the|any|such|its|own|old|native|separate|direct|\w+'s|{_NOUN}"
    r"|equivalent|counterpart|support|of|for|to|as|like) )*"
)
_LIST_TO_IT = (
    rf"{_FILLER}(?:{_NAME}|(?:{_OTHER}(?:, |{_AND}))+{_NAME}(?=(?:, {_OTHER})*{_AND})"
    rf"|(?:{_OTHER}, )*(?:{_OTHER}{_AND})+{_FILLER}{_NAME})"
)
_LIST_FROM_IT = rf"{_NAME}(?:(?:, {_OTHER})*{_AND}{_OTHER})*(?: {_NOUN})?"
_NOT = rf"(?:\bnot|n't|\bcannot|\bnever|\bno longer)(?: (?:{_ADVERB}|be|been))*"
_HAVE = (
    r"(?:ha(?:ve|s)|t(?:ake|ook)|sen[dt]|kn[oe]w|(?:support|serv|read|us|accept|expos|provid|offer|need|requir|implement"
    r"|recogni[sz]|understand|includ|defin|honou?r|set|pass|call|add|ship|forward|emit|export|import|exist))(?:e?[sdn]?)"
)
_GONE = r"(?:removed|dropped|unsupported|unavailable|invalid|absent|missing|gone|ignored|replaced|renamed)\b"

_SAID_BEFORE = re.compile(
    rf"(?:{_NOT}(?: {_HAVE})?|(?<!with )\bno|\b(?:neither|nor|lacks?|drop(?:ped|s)?|removed|ignores|unsupported|invalid"
    r"|instead of|rather than|in place of|replace[sd]?|formerly|(?:comes?|ships?|built) without)):? "
    rf"{_LIST_TO_IT}|(?:没有|不支持|不再|移除){_IN_ONE_CLAUSE}{_NAME}"
)
_SAID_AFTER = re.compile(
    rf"{_LIST_FROM_IT}(?: ?(?:->|→)|{_IN_ONE_CLAUSE}(?:不支持|不再|移除|没有对应)|[ ,:|(—-]+(?:"
    rf"(?:(?:is|are|was|were|has|have|been|does|do|did|will|{_ADVERB}) ?)*"
    rf"(?:{_GONE}|{_NOT} (?:{_HAVE}\b(?! (?:a|an|any|the|{_OTHER}))|available|valid|present|there|part of|in\b"
    rf"|an? (?:\w+ )?{_NOUN})|no (?:\w+ )?(?:counterpart|equivalent|effect))"
    rf"|(?:which|that) \w+ (?:lacks|(?:does ?)?{_NOT} {_HAVE}\b)))"
)
_SUPPOSES = re.compile(rf"(?:\b(?:if|when|unless|until)\b|如果|若){_IN_ONE_CLAUSE}$")


def denies(before: str, after: str) -> bool:
    """`before` and `after` are the text around the name."""
    sentence = _END_OF_SENTENCE.split(before)[-1] + _NAME + _END_OF_SENTENCE.split(after)[0]
    sentence = _CODE.sub(lambda code: _NAME if _NAME in code[0] else _OTHER, sentence)
    sentence = " ".join(_DECORATION.sub("", sentence).replace("`", "").lower().split())
    said = _SAID_BEFORE.search(sentence) or _SAID_AFTER.search(sentence)
    return said is not None and not _SUPPOSES.search(sentence[: said.start()])
