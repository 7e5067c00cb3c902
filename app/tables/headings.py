"""Which column a heading names, in English or Chinese, and what it says about the values below."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from models.patient import FIELDS
from resources.language import Language

# The first Chinese heading of each is the one that is written.
OTHER_HEADINGS = {
    "id": ("病历号", "编号", "患者编号", "门诊号", "档案号", "record number", "patient id"),
    "name": ("姓名", "患者姓名", "patient name"),
    "tongue": ("舌象照片", "舌象", "舌照", "舌头照片", "舌图", "tongue photo"),
    "face": ("面象照片", "面象", "面照", "面部照片", "面部", "face photo"),
    "veins": ("舌下络脉照片", "舌下照片"),
    "date": ("就诊日期", "日期", "检查日期", "就诊时间", "visit date"),
    "born": ("出生日期", "生日", "date of birth", "birth date"),
    "phone": ("电话", "手机", "手机号", "联系电话", "telephone"),
    "consent": ("同意拍照", "知情同意"),
    "training_consent": ("同意用于训练", "训练同意"),
    "guardian": ("监护人",),
    "stained": ("染苔",),
    "make_up": ("化妆",),
    "diagnosis_source": ("诊断依据",),
    "diagnosis_date": ("诊断日期",),
    "site": ("中心", "机构"),
    "blood_pressure": ("血压", "bp"),
    "fatty_liver": ("脂肪肝",),
    "hypertension_diagnosis": ("高血压诊断",),
    "cad": ("冠心病",),
    "gynaecological": ("妇科疾病",),
    "organ": ("脏腑",),
}
_ENGLISH_VARIANTS = {"gender": "sex", "dyslipidemia": "dyslipidaemia", "sbp": "systolic", "dbp": "diastolic"}
UNITS = "cm|mm|m|kg|lbs?|in|mmhg|kpa|years?|厘米|公分|米|公斤|千克|市斤|斤|尺|寸|周岁|岁|毫米汞柱"
_WITH_REMARK = re.compile(rf"(.+?)\s*(?:[(\[【](.*)[)\]】]|[\s_/,-]*({UNITS}))")
_CODE = re.compile(r"(\d)\s*[=:.-]?\s*([^\W\d]+)")  # 性别(1=男, 2=女)


@dataclass(frozen=True)
class Heading:
    name: str  # ours where we know it, or else as written
    known: bool
    unit: str = ""
    codes: dict[str, str] = field(default_factory=dict)


class Headings:
    def __init__(self, wanted: Iterable[str] = ()) -> None:
        spellings = {name: (name, *others) for name, others in OTHER_HEADINGS.items()}
        for each in FIELDS.values():
            spellings[each.name] = (each.name, each.label.english, Language("zh")(each.label), *each.headings)
        self._names = {key(word): name for name, words in spellings.items() for word in words}
        self._names |= _ENGLISH_VARIANTS
        self._names |= {key(name): name for name in wanted if key(name) not in self._names}

    def read(self, written: str) -> Heading:
        plain = " ".join(unicodedata.normalize("NFKC", written[:200]).lower().split()).strip("#*: ")
        if name := self._name(plain):
            return Heading(name, known=True)
        parts = _WITH_REMARK.fullmatch(plain)
        if parts and (name := self._name(parts[1])):
            remark = (parts[2] or parts[3] or "").removeprefix("单位").strip(": ")
            if (name in FIELDS and FIELDS[name].kind == "number") or name == "blood_pressure":
                return Heading(name, known=True, unit=remark)
            return Heading(name, known=True, codes=dict(_CODE.findall(remark)))
        return Heading(written, known=False)

    def count(self, cells: list[str]) -> int:
        return len({heading.name for heading in map(self.read, filter(None, cells)) if heading.known})

    def _name(self, words: str) -> str | None:
        return self._names.get(key(words)) or self._names.get(key(words).removeprefix("是否"))


def key(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", heading).casefold()))
