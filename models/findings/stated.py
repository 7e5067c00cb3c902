"""What a description in the physician's own words, Chinese or English, plainly states.

It reads the customary phrases and passes over all else. A colour between two grades, such as 紫红, is
either of them.
"""

import re
import unicodedata
from collections import defaultdict

Stated = dict[str, set[str]]
"""By item, the values that agree with the words."""

_BODY_COLOURS = {
    "淡红暗|淡暗红|暗淡红": {"light_red", "dusky", "dark_red"},
    "淡红|light red|pale red|pink": {"light_red"},
    "淡暗|暗淡|dusky pale|pale dusky": {"dusky"},
    "淡紫|淡青|pale purple": {"dusky", "purple"},
    "微红|嫩红": {"light_red", "red"},
    "微暗|微紫": {"light_red", "dark_red", "dusky", "purple"},
    "暗红|红暗|dark red|dusky red|dull red": {"dark_red"},
    "红绛|绛红": {"red", "crimson"},
    "深红|deep red": {"red", "crimson", "dark_red"},
    "紫红|红紫|绛紫|紫绛|purplish red": {"crimson", "dark_red", "purple"},
    "青紫|紫|青|purple|purplish|bluish": {"purple"},
    "暗绛|绛暗": {"crimson", "dark_red"},
    "绛|crimson": {"crimson"},
    "淡白|苍白|pale": {"pale"},
    "淡": {"pale", "light_red"},
    "红|赤|red": {"red"},
    "暗|dusky|dark": {"dark_red", "dusky", "purple"},
}
_COATING_COLOURS = {
    "黄.?白|白.{0,2}黄": {"white", "light_yellow", "yellow"},
    "淡黄|微黄|浅黄|light yellow|pale yellow|yellowish": {"light_yellow"},
    "灰白|白.?灰": {"white", "grey_black"},
    "[灰黑].?黄|黄.?[灰黑]": {"yellow", "grey_black"},
    "灰|黑|grey|gray|black": {"grey_black"},
    "黄|yellow": {"light_yellow", "yellow"},
    "白|white": {"white"},
}
_COATING_AMOUNTS = {
    "薄.*少|少.*薄": {"none", "thin"},
    "薄.*厚|微厚": {"thin", "thick"},
    "少|无|光|little|scant|scanty|no": {"none"},
    "薄|thin": {"thin"},
    "厚|thick": {"thick"},
}
_MOISTURES = {"燥|干|dry": {"dry"}, "水滑": {"slippery"}, "润|滑|moist": {"moist", "slippery"}}
_COATING_TEXTURES = {"腐腻|腻腐": {"greasy", "curdy"}, "腻|greasy": {"greasy"}, "腐|curdy": {"curdy"}}
_COMPLEXIONS = {
    "红润|如常|正常|常色|红黄": {"normal"},
    "青[白黄黑]": {"blue", "white", "yellow", "black"},
    "青|bluish": {"blue"},
    "赤|潮红|红|flushed|red": {"red"},
    "黄|yellow|sallow": {"yellow"},
    "白|white|pale|pallid": {"white"},
    "黑|晦暗|dusky": {"black"},
}
_LIP_COLOURS = {
    "淡红|light red": {"light_red"},
    "暗红|深红|dark red": {"dark_red"},
    "青|紫|purple|bluish": {"purple"},
    "淡暗|暗淡": {"pale", "purple"},
    "淡|白|pale": {"pale"},
    "红润": {"light_red", "red"},
    "红|red": {"red"},
}
_SIGNS = {
    "tooth_marks": "齿痕|齿印|(?:tooth|teeth)[- ]?mark|scallop",
    "cracks": "裂纹|裂痕|裂沟|crack|fissure",
    "spots": "点刺|芒刺|红点|red spots",
    "stasis": "瘀点|瘀斑|紫斑|stasis (?:mark|spot|dot)",
    "peeling": "剥落|剥脱|剥苔|苔剥|花剥|地图舌|peeled|geographic",
    "red_tip": "(?<!边)尖[部色]?[偏微较]?红(?!点)|red (?:at the )?tip",
    "deviation": "歪斜|偏斜|舌[体尖]?(?:向?[左右]侧?[偏歪]|[偏歪]向?[左右])|deviated",
}
_PRESENT = {"light", "severe", "present"}
_PULSES = {
    "浮|floating": "floating",
    "沉|deep": "deep",
    "迟|slow": "slow",
    "数|rapid": "rapid",
    "弦|wiry": "wiry",
    "滑|slippery": "slippery",
    "涩|choppy": "choppy",
    "细|thready": "thready",
    "洪|surging": "surging",
    "虚|deficient": "deficient",
    "弱|weak": "weak",
    "实|replete": "excess",
}

_DEGREE = "(?:呈|偏|较|鲜|光|萎|㿠|黧)*"
_SHAPE = "(?:胖大?|瘦[薄小]?|苍?老|娇?嫩(?!红)|而)*"
_HUE = "[微嫩苍]?[淡暗深红赤绛青紫白]{1,3}"
_COAT = "[少无光薄厚白黄灰黑腻腐微淡浅]"
_MORE_COAT = rf"(?:(?!无\w){_COAT}|[色质呈偏较而且兼夹罩焦垢浊水滑润燥干])"
_WORD = r"(?:(?!with |and |no |not )[a-z-]+ )"
_COATING = (
    rf"苔[: ]*({_MORE_COAT}+)|({_COAT}{{1,4}}苔)(?![: ]*{_MORE_COAT})"
    rf"|(?:根|[中后]部|舌中)部?({_COAT}{_MORE_COAT}*+)(?!齿|裂|点|瘀|量|许|明显)"
    rf"|((?:no )?{_WORD}{{0,4}})(?:coat(?:ing)?|fur)\b(?::| is)? ?({_WORD}{{0,3}})"
)
# The item, where its words stand, and what they mean.
_GRADED = (
    (
        "body_colour",
        rf"(?:舌[质色体]*|(?<!苔)质)[: ]*{_SHAPE}色?{_DEGREE}({_HUE})(?![点斑])|^({_HUE})舌"
        rf"|({_WORD}{{1,2}})tongue(?! coat| tip| fur)"
        rf"|tongue(?: body)?(?::| is)? ({_WORD}{{1,2}})(?<!tip )(?!at |tip|coat|fur|spot)",
        _BODY_COLOURS,
    ),
    (
        "body_texture",
        r"(?:舌|(?<!苔)质)[^苔下]{0,6}?(老(?![年人黄])|嫩(?!黄))|(?:^|胖|娇|苍)(嫩|老)(?:舌| $)"
        r"|(tough|tender) (?:body|tongue)|(?:tongue|body)(?::| is) (tough|tender)\b",
        {"老|tough": {"tough"}, "嫩|tender": {"tender"}},
    ),
    ("coating_colour", _COATING, _COATING_COLOURS),
    ("coating_amount", _COATING, _COATING_AMOUNTS),
    ("coating_texture", _COATING, _COATING_TEXTURES),
    ("moisture", _COATING, _MOISTURES),
    (
        "size",
        r"舌[^苔下]{0,5}?(胖|瘦)|(胖|瘦)[大薄小]?舌|(enlarged|swollen|slender) (?:body|tongue)",
        {"胖|enlarged|swollen": {"enlarged"}, "瘦|slender": {"thin"}},
    ),
    ("complexion", rf"面色[: ]*{_DEGREE}[微苍]?(..?)|({_WORD})complexion", _COMPLEXIONS),
    ("lip_colour", rf"唇色?[: ]*{_DEGREE}[微苍]?(..?)|({_WORD}{{1,2}})lips", _LIP_COLOURS),
)
_DENIAL = re.compile(
    r"(?:(?:无(?![苔华])|未见|没|不)[伴见]?有?|\bno\b(?! coat| fur)|\bnot\b|\bwithout\b)"
    r"(?:(?![有伴但见]|with |but ).)*$"
)
_DENIED_AFTER = re.compile(
    r"(?:[、及与和]\w\w)*[s均已: ]*(?:未见|不明显|不显|消失|愈|阴性|\(-\)|无\s*$|not seen|none|absent|gone)"
)
_ANOTHER_PART = re.compile(
    r"(?:舌[下底]|唇|(?<![舌苔表])面|口角|鼻|皮肤)[^舌苔]*|.*\b(?:lips?|skin|under)\b.*"
)

_SPELLINGS = str.maketrans(
    "質紅黃膩絳齒紋點體澀細數遲脈無見潤剝脫黯淤稍略", "质红黄腻绛齿纹点体涩细数迟脉无见润剥脱暗瘀微微"
)
# In order: what is put in place of words that would be misread.
_REWORDINGS = (
    # Another visit, up to the word for "now" or the end of the sentence.
    (
        r"(?:上次|前次|此前|之前|既往|原|[初首前上]诊|last (?:visit|time)|previously|\bwas\b)"
        r".*?(?=[今现。.;\n]|now|$)",
        "",
    ),
    # A sign on its way out, which may or may not have gone.
    (r"[^,.;。\n]*(?:[已渐][退化]|较前|减轻|消退)", ""),
    (r"由.{1,4}?[转变]为?|转为?", ""),
    (r"少津|乏津|无津|欠润", "燥"),
    ("无苔剥", "无剥脱"),
    (r"(?<=[淡红紫绛])(?:而|偏|微|带)暗", "暗"),
    # What is denied, balanced, or true of one corner only.
    (r"不[甚太]?[老嫩暗胖瘦红淡黄白厚薄腻燥干润]|无(?:明显)?[胖瘦黄厚腻腐力]+|胖瘦|老嫩|厚薄|润燥", ""),
    (r"[前尖边][半部]*(?:[少无]苔|苔少)", ""),
    # A space between Chinese phrases parts them, as a comma does.
    (r"(?<=[一-鿿)]) +(?=[一-鿿])(?!(?:无|未见)(?:\W|$))", ","),
)
_DENIED_LIST = re.compile(r"\b(?:no|without)(?: [a-z-]+,?){1,8} n?or\b")


def stated(description: str) -> Stated:
    found: Stated = defaultdict(set)
    for clause in _clauses(description):
        for name, place, meanings in _GRADED:
            for match in re.finditer(place, clause):
                if not _DENIAL.search(clause[: match.start()]):
                    found[name] |= _meaning(" ".join(filter(None, match.groups())), meanings)
        tongue = _ANOTHER_PART.sub("", clause)
        for name, words in _SIGNS.items():
            for match in re.finditer(words, tongue):
                denied = _DENIAL.search(tongue[: match.start()]) or _DENIED_AFTER.match(tongue, match.end())
                found[name] |= {"none"} if denied else _PRESENT
    return {name: values for name, values in found.items() if values}


def described_pulses(description: str) -> set[str]:
    phrases = re.findall(
        r"[左右寸关尺]?(?<!络)脉(?!络)[^,]*|[^,]*\bpulse\b[^,]*", ",".join(_clauses(description))
    )
    return named_pulses(" ".join(phrases))


def named_pulses(words: str) -> set[str]:
    """None if the pulse differs between places, depths or moments, as in 寸浮尺沉, or is denied."""
    words = words.lower().translate(_SPELLINGS)
    if re.search(r"[左右寸关尺取按时不无]|\b(?:left|right|cun|guan|chi|not)\b", words):
        return set()
    return {value for phrase, value in _PULSES.items() if re.search(phrase, words)}


def _clauses(description: str) -> list[str]:
    """What is said of today, in one spelling. Each ends in a space, as an English word must."""
    plain = unicodedata.normalize("NFKC", description).lower().translate(_SPELLINGS)
    for words, replacement in _REWORDINGS:
        plain = re.sub(words, replacement, plain)
    plain = _DENIED_LIST.sub(lambda match: match[0].replace(",", ""), plain)
    return [f"{each.strip()} " for each in re.split(r"[,.;。!\n]", plain)]


def _meaning(words: str, meanings: dict[str, set[str]]) -> set[str]:
    """The longer phrases stand first."""
    found = (
        values for phrase, values in meanings.items() if re.search(rf"(?<![a-z])(?:{phrase})(?![a-z])", words)
    )
    return next(found, set())
