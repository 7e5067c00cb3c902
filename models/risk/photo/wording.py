"""A description of the tongue, as the phrases and tokens that BERT reads."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from models.findings.vocabulary import ITEMS
from resources.language import Language, text

LENGTH = 80  # tokens: about a character each, and the description of a tongue runs to 50
PADDING = -1  # as a phrase number; [CLS] is phrase 0
NO_DESCRIPTION = text("The model needs a description of the tongue in Chinese.")

# From the first of these a phrase names a diagnosis, an organ or a treatment, which would give the
# outcome away. 舌心 and 中心 are places on the tongue; 瘀点 and 瘀斑 are signs.
_DIAGNOSIS = re.compile(
    r"诊|辨|证|症|属|提示|考虑|疑|主|病|炎|癌|瘤|囊肿|息肉|不孕|月经|痛经|带下|子宫|卵巢|妇科|脂肪|血压|血脂|血糖|"
    r"冠|梗|绞痛|(?<![舌中])心|肺|肝|胆|脾|胃|肾|肠|膀胱|焦(?![黄黑])|虚|实热|[痰寒]湿|湿[热浊盛]|痰|火|郁|"
    r"气|血|阴|阳|正常人|健康|治|药|[A-Za-z]"
)
# What is left of a phrase counts only if it tells of something seen.
_VISIBLE = re.compile(r"[舌苔齿裂点刺斑瘀津润燥滑腻腐剥厚薄胖瘦嫩老红白黄灰黑紫绛淡青暗脉络面唇色]")


def phrases(description: str | None) -> list[str]:
    """What the description says was seen, without its diagnosis, as far as LENGTH reaches."""
    parts = re.split(r"[^\w:]+", unicodedata.normalize("NFKC", description or ""))
    described = (_DIAGNOSIS.split(part, maxsplit=1)[0].strip(":") for part in parts)
    kept, room = [], LENGTH - 1
    for phrase in filter(_VISIBLE.search, described):
        if room > 1:
            kept.append(phrase[: room - 1])
        room -= len(phrase) + 1
    return kept


def from_findings(findings: Mapping[str, str | None]) -> str:
    """A description in Chinese, for a cohort that has none of its own."""
    say = Language("zh")
    known = [(ITEMS[name], value) for name, value in findings.items() if value is not None]
    told = [(item, value) for item, value in known if item.colour or value != item.usual]
    return "，".join(f"{say(item.title)}:{say(item.word(value))}" for item, value in told) or "舌象平"


def spans(said: Sequence[str]) -> list[range]:
    """Which tokens are each phrase's."""
    ends = np.cumsum([1, *(len(phrase) + 1 for phrase in said)]).tolist()
    return [range(start, end) for start, end in pairwise(ends)]


def tokenise(said: Sequence[str], vocabulary: Mapping[str, int]) -> NDArray[np.int64]:
    """Three rows: each token, its place in its phrase, and the phrase's number from 1.

    Chinese BERT's own tokeniser also takes Chinese a character at a time.
    """
    tokens = [(vocabulary["[CLS]"], 0, 0)]
    for number, phrase in enumerate(said, 1):
        words = [vocabulary.get(word, vocabulary["[UNK]"]) for word in (*phrase, "[SEP]")]
        tokens += [(word, place, number) for place, word in enumerate(words, 1)]
    tokens += [(vocabulary["[PAD]"], 0, PADDING)] * (LENGTH - len(tokens))
    return np.array(tokens, np.int64).T.copy()
