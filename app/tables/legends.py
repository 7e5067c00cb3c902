"""Legends, which explain a column's codes: 1=男 2=女, 是1否0, yes (1) / no (0)."""

import re

from app.tables.columns import CHOICE_COLUMNS, NUMBER_COLUMNS, OUTCOMES, answer_in, answer_in_legend
from models.intake import FIELDS

# Punctuation only separates words. A sign such as + or ≥ says something, so it belongs to its word.
SEPARATOR = r"(?:_|[^\w%+↑↓<>≥≤≠!±√✓×✗])"
_EDGES = re.compile(rf"({SEPARATOR}*)(.*?)({SEPARATOR}*)")
_MEANS = re.compile(r"[-=]+>|[→⇒]|表示|代表|记[为作]?|赋值为?|为|请?填写?|\b(?:means|for|is|if)\b")
_EMPTY_IS_UNKNOWN = re.compile(r"(?:空[白格值]?|留空|blank)\W*(?:不详|未知|缺失|未查|未问|unknown|missing)")
_NUMBER = re.compile(r"((?:(?<![^\s=:,;(/|])-)?[0-9]+)")  # in 是-1 the dash is no minus
_LETTER = re.compile(r"(?<![a-z])([a-z])(?![a-z])")
_YES_OR_NO = (
    r"(?:[是否有无]|同意|不同意|拒绝|[阴阳]性|未?患病|[正异]常"
    r"|(?<![a-z])(?:yes|no|true|false|y|n|refused|agreed)(?![a-z]))"
)
_ANSWER = rf"(?:{_YES_OR_NO}|[男女]|[不非]?典型|不稳定|(?<![a-z])(?:fe)?male)"
_CODE = r"(?<![0-9])(?<![0-9]\.)[0-9]{1,3}(?![0-9例人名%岁年月日页个项次]|\.[0-9])"


def _pair(answer: str) -> re.Pattern[str]:
    return re.compile(rf"{_CODE}{SEPARATOR}{{0,4}}({answer})|({answer})(?={SEPARATOR}{{0,4}}{_CODE})")


_EQUATION = re.compile(rf"{_CODE} ?= ?[^\W\d]|[^\W\d] ?= ?{_CODE}|\b[a-z] ?= ?{_ANSWER}")
_GRADES = re.compile("[型级期年或和]+")
_YES_NO_PAIR, _PAIR = _pair(_YES_OR_NO), _pair(_ANSWER)


def seems_legend(remark: str) -> bool:
    """Whether plain text seems to give codes to answers, however badly."""
    remark = _MEANS.sub("=", remark)
    return _has_pairs(_PAIR, remark) or len(_EQUATION.findall(remark)) > 1


def seems_yes_no_legend(remark: str) -> bool:
    return _has_pairs(_YES_NO_PAIR, _MEANS.sub("=", remark))


def mentions_0_or_1(remark: str) -> bool:
    """These are the codes that are read without a legend. In a garbled one they may have run together."""
    return any("0" in code or "1" in code for code in re.findall(_CODE, remark))


def _has_pairs(pair: re.Pattern[str], remark: str) -> bool:
    answers = set(map("".join, pair.findall(remark)))
    return len(answers) > 1 or (bool(answers) and "=" in remark)


def read_legend(column: str, remark: str) -> dict[str, str] | None:
    """From each code to its answer, or None unless all of the plain text is one certain legend.

    A list of the answers, such as 是/否, is an empty legend.
    """
    remark = _EMPTY_IS_UNKNOWN.sub("", _MEANS.sub("=", remark))
    pairs = _pairs(remark, _NUMBER if re.search("[0-9]", remark) else _LETTER)
    if pairs is None:
        return {} if _lists_answers(column, remark) else None
    answers = [answer_in_legend(column, label) for _, label in pairs]
    understood = set(answers) - {None}
    if column in NUMBER_COLUMNS:  # 999=未测
        certain = set(answers) == {""}
    elif None not in answers:
        certain = True
    elif not all(
        re.fullmatch(r"[\w -]+", label) for (_, label), it in zip(pairs, answers, strict=True) if it is None
    ):
        certain = False
    elif column in CHOICE_COLUMNS:  # a row with the further code is then refused
        certain = len(understood - {""}) > (0 if column in OUTCOMES else 1)
    else:
        certain = column not in FIELDS and len(pairs) > 1
    legend = {
        code_of(code): label if it is None else it for (code, label), it in zip(pairs, answers, strict=True)
    }
    return legend if certain and len(legend) == len(pairs) else None


def code_of(cell: str) -> str:
    """The same for 1, 01 and 1.0."""
    number = re.fullmatch(r"(-?[0-9]{1,9})(?:\.0*)?", cell)
    return str(int(number[1])) if number else cell.lower()


def is_qualifier(column: str, remark: str) -> bool:
    """Whether what `read_legend` refused changes the column's meaning, as 家族史 does, or is a bad legend."""
    remark = _MEANS.sub("=", remark)
    pieces = _pieces(remark)
    labels = [piece for piece in pieces if not piece.isdigit()]
    codes = len(pieces) - len(labels)
    if column not in CHOICE_COLUMNS or len(pieces) < 2 or not (codes or "=" in remark):
        return True
    if pieces[0].isdigit():  # but 1型/2型, or 10年以上
        understood = any(answer_in(column, label) is not None for label in labels)
        listed = codes > 1 and not _GRADES.fullmatch("".join(labels))
        return bool(labels) and not (understood or listed or "=" in remark)
    leads_pair = pieces[1].isdigit() and pieces[-1].isdigit() and not re.search(f"{_YES_OR_NO}$", pieces[0])
    return answer_in(column, pieces[0]) is None and not (leads_pair and codes > 1)


def _pairs(remark: str, code: re.Pattern[str]) -> list[tuple[str, str]] | None:
    """Codes and labels must alternate, so that either each code leads its label, or each follows it."""
    parts = code.split(remark)
    codes = parts[1::2]
    gaps = [gap.groups() for part in parts[::2] if (gap := _EDGES.fullmatch(part))]
    if not codes or bool(gaps[0][1]) == bool(gaps[-1][1]):
        return None
    if gaps[0][1]:
        labelled = [(label, after, before) for before, label, after in gaps[:-1]]
    else:
        labelled = [(label, before, after) for before, label, after in gaps[1:]]
    for index, (label, inside, outside) in enumerate(labelled):
        between_pairs = index > 0 if gaps[0][1] else index < len(labelled) - 1
        if not label or (between_pairs and ("=" in outside or (":" in outside and ":" not in inside))):
            return None
    return [(code, label) for code, (label, _, _) in zip(codes, labelled, strict=True)]


def _lists_answers(column: str, remark: str) -> bool:
    answers = [answer_in(column, piece) for piece in _pieces(remark) if piece not in ("or", "或")]
    return "=" not in remark and None not in answers and len(set(answers)) == len(answers) > 1


def _pieces(remark: str) -> list[str]:
    return [piece for piece in re.split(rf"{SEPARATOR}+|([0-9]+)|(或)", remark) if piece]
