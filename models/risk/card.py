"""A model card: the same sections for every model, after TRIPOD+AI and Model Facts."""

from msgspec import Struct

from resources.language import Language, Text, text


class Card(Struct, frozen=True):
    """Each section is a few paragraphs."""

    purpose: tuple[Text, ...]
    data: tuple[Text, ...]
    outcome: tuple[Text, ...]
    inputs: tuple[Text, ...]
    split: tuple[Text, ...]
    performance: tuple[Text, ...]
    thresholds: tuple[Text, ...]
    poor_input: tuple[Text, ...]
    not_for: tuple[Text, ...]

    def sections(self) -> list[tuple[Text, tuple[Text, ...]]]:
        return [
            (text("Purpose and population"), self.purpose),
            (text("Data, dates and terms"), self.data),
            (text("Outcome"), self.outcome),
            (text("Inputs"), self.inputs),
            (text("How it was tested"), self.split),
            (text("How well it did"), self.performance),
            (text("Thresholds"), self.thresholds),
            (text("With poor or missing input"), self.poor_input),
            (text("When not to use it"), self.not_for),
        ]


def card_markdown(title: Text, card: Card, say: Language) -> str:
    lines = [f"# {say(title)}", ""]
    for heading, paragraphs in card.sections():
        lines += [f"## {say(heading)}", "", *(f"- {say(paragraph)}" for paragraph in paragraphs), ""]
    return "\n".join(lines)
