"""What is said of a tongue, in the order of a Chinese report."""

from models.findings.item import Grade, Item
from resources.language import Text, text

_SIGN_WORDS = {
    "none": text("not seen"),
    "present": text("seen"),
    "light": text("slight"),
    "severe": text("marked"),
}


def _sign(name: str, title: Text, colour: bool = False, by_zone: bool = True, **meanings: Text) -> Item:
    """Something that a usual tongue lacks. `meanings` holds its values, from absent to plainest."""
    grades = tuple(Grade(value, _SIGN_WORDS[value], meaning) for value, meaning in meanings.items())
    return Item(name, "tongue", title, grades, usual="none", colour=colour, by_zone=by_zone)


TONGUE_ITEMS = (
    Item(
        "body_colour",
        "tongue",
        text("Tongue body colour"),
        (
            Grade(
                "pale",
                text("pale"),
                text("Paler than usual; in TCM, read as too little qi, blood or warmth."),
            ),
            Grade("light_red", text("light red"), text("The usual colour of a tongue.")),
            Grade("red", text("red"), text("Redder than usual; in TCM, read as heat.")),
            Grade("crimson", text("crimson"), text("A deep, vivid red; in TCM, read as strong heat.")),
            Grade(
                "crimson_or_dark_red",  # what release 0.1.0 called crimson
                text("crimson or dark red"),
                text("A deep, dark red; in TCM, read as strong heat or sluggish blood."),
                split_into=("crimson", "dark_red"),
            ),
            Grade(
                "dark_red",
                text("dark red"),
                text("A dull, dark red; in TCM, read as sluggish blood, often with heat."),
            ),
            Grade(
                "dusky",
                text("dusky pale"),
                text("Pale and dull, with a grey tinge; in TCM, read as too little qi and sluggish blood."),
            ),
            Grade(
                "purple", text("purplish"), text("Bluish or purple; in TCM, read as sluggish qi and blood.")
            ),
        ),
        usual="light_red",
        colour=True,
        retired_values=("crimson_or_dark_red",),
    ),
    Item(
        "body_texture",
        "hand",
        text("Tough or tender"),
        (
            Grade("normal", text("neither"), text("The tongue is neither tough nor tender.")),
            Grade("tough", text("tough"), text("Firm, with a coarse grain; in TCM, read as an excess.")),
            Grade("tender", text("tender"), text("Soft, with a fine grain; in TCM, read as a deficiency.")),
        ),
        usual="normal",
        seen_on="tongue",
    ),
    Item(
        "size",
        "tongue",
        text("Tongue build"),
        (
            Grade("normal", text("average build"), text("Neither broad nor narrow.")),
            Grade("enlarged", text("enlarged"), text("Broad and full; in TCM, read as dampness.")),
            Grade(
                "thin", text("slender"), text("Narrow and thin; in TCM, read as too little blood or fluid.")
            ),
        ),
        usual="normal",
    ),
    Item(
        "deviation",
        "tongue",
        text("Tongue deviation"),
        (
            Grade("none", text("not seen"), text("The tongue comes out straight.")),
            Grade(
                "present",
                text("deviated"),
                text("The tongue leans to one side. If this is new, see a physician now."),
            ),
        ),
        usual="none",
    ),
    _sign(
        "tooth_marks",
        text("Tooth marks"),
        none=text("The edges are smooth."),
        light=text("Shallow dents along the edge are common; in TCM, read as a weak spleen or dampness."),
        severe=text("Deep dents along the edge; in TCM, read as a weak spleen or dampness."),
    ),
    _sign(
        "cracks",
        text("Cracks"),
        none=text("The surface is unbroken."),
        light=text("A few shallow grooves, often inborn; in TCM, read as too little fluid."),
        severe=text("Deep or many grooves, often inborn; in TCM, read as too little fluid or blood."),
    ),
    _sign(
        "spots",
        text("Red spots"),
        none=text("No red dots stand out."),
        present=text("Small red dots stand out; in TCM, read as heat."),
    ),
    _sign(
        "stasis",
        text("Stasis marks"),
        none=text("No dark dots or patches."),
        present=text("Dark or purple dots or patches; in TCM, read as sluggish blood."),
    ),
    _sign(
        "red_tip",
        text("Red tip"),
        none=text("The tip is much the colour of the edges."),
        present=text("The tip is redder than the edges; in TCM, read as heat in the heart or lung."),
        colour=True,
        by_zone=False,
    ),
    Item(
        "coating_colour",
        "tongue",
        text("Coating colour"),
        (
            Grade("white", text("white"), text("The usual colour of the coating.")),
            Grade("light_yellow", text("light yellow"), text("Slightly yellow; in TCM, read as mild heat.")),
            Grade(
                "yellow",
                text("yellow"),
                text("Clearly yellow; in TCM, read as heat. Tea and tobacco also stain it."),
            ),
            Grade(
                "grey_black",
                text("grey-black"),
                text("Grey or black; in TCM, read as strong heat or cold. Food and medicines also stain it."),
            ),
        ),
        usual="white",
        colour=True,
    ),
    Item(
        "coating_amount",
        "tongue",
        text("Coating amount"),
        (
            Grade(
                "none",
                text("little or none"),
                text("Hardly any coating; in TCM, read as too little stomach fluid."),
            ),
            Grade("thin", text("thin coating"), text("The tongue shows through the coating, as is usual.")),
            Grade(
                "thick",
                text("thick coating"),
                text("The coating hides much of the tongue; in TCM, read as dampness or slow digestion."),
            ),
        ),
        usual="thin",
        by_zone=True,
    ),
    Item(
        "coating_texture",
        "tongue",
        text("Greasy or curdy coating"),
        (
            Grade("none", text("not seen"), text("The coating is neither greasy nor curdy.")),
            Grade(
                "greasy",
                text("greasy"),
                text("Fine, dense and hard to wipe off; in TCM, read as dampness or phlegm."),
            ),
            Grade(
                "curdy",
                text("curdy"),
                text("Coarse, loose and easy to wipe off; in TCM, read as slow digestion."),
            ),
        ),
        usual="none",
    ),
    _sign(
        "peeling",
        text("Peeled coating"),
        none=text("The coating has no bare patches."),
        present=text("Bare patches in the coating; in TCM, read as too little stomach qi or fluid."),
    ),
    Item(
        "moisture",
        "tongue",
        text("Moisture"),
        (
            Grade("moist", text("moist"), text("Neither dry nor wet.")),
            Grade("dry", text("dry"), text("The surface is dry; in TCM, read as too little fluid.")),
            Grade(
                "slippery", text("slippery wet"), text("The surface is very wet; in TCM, read as dampness.")
            ),
        ),
        usual="moist",
    ),
    Item(
        "sublingual_veins",
        "hand",
        text("Sublingual veins"),
        (
            Grade("normal", text("unremarkable"), text("The veins under the tongue look as usual.")),
            Grade(
                "faint",
                text("short and faint"),
                text("Fine, pale veins; in TCM, read as too little qi and blood."),
            ),
            Grade("distended", text("distended"), text("Thick veins; in TCM, read as sluggish blood.")),
            Grade(
                "tortuous",
                text("dark and tortuous"),
                text("Dark, winding veins; in TCM, read as blood stasis."),
            ),
        ),
        usual="normal",
        seen_on="veins",
    ),
)
