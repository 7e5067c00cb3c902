"""What is said of a tongue, in the order of a Chinese report."""

from models.findings.item import Grade, Item
from resources.language import text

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
            Grade(
                "crimson",
                text("crimson"),
                text("A deep, dark red; in TCM, read as strong heat or sluggish blood."),
            ),
            Grade("purple", text("purple"), text("Bluish or purple; in TCM, read as sluggish qi and blood.")),
        ),
        usual="light_red",
        colour=True,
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
    Item(
        "tooth_marks",
        "tongue",
        text("Tooth marks"),
        (
            Grade("none", text("not seen"), text("The edges are smooth.")),
            Grade(
                "light",
                text("slight"),
                text("Shallow dents along the edge are common; in TCM, read as a weak spleen or dampness."),
            ),
            Grade(
                "severe",
                text("marked"),
                text("Deep dents along the edge; in TCM, read as a weak spleen or dampness."),
            ),
        ),
        usual="none",
        by_zone=True,
    ),
    Item(
        "cracks",
        "tongue",
        text("Cracks"),
        (
            Grade("none", text("not seen"), text("The surface is unbroken.")),
            Grade(
                "light",
                text("slight"),
                text("A few shallow grooves, often inborn; in TCM, read as too little fluid."),
            ),
            Grade(
                "severe",
                text("marked"),
                text("Deep or many grooves, often inborn; in TCM, read as too little fluid or blood."),
            ),
        ),
        usual="none",
        by_zone=True,
    ),
    Item(
        "spots",
        "tongue",
        text("Red spots"),
        (
            Grade("none", text("not seen"), text("No red dots stand out.")),
            Grade("present", text("seen"), text("Small red dots stand out; in TCM, read as heat.")),
        ),
        usual="none",
        by_zone=True,
    ),
    Item(
        "stasis",
        "tongue",
        text("Stasis marks"),
        (
            Grade("none", text("not seen"), text("No dark dots or patches.")),
            Grade(
                "present",
                text("seen"),
                text("Dark or purple dots or patches; in TCM, read as sluggish blood."),
            ),
        ),
        usual="none",
        by_zone=True,
    ),
    Item(
        "red_tip",
        "tongue",
        text("Red tip"),
        (
            Grade("none", text("not seen"), text("The tip is much the colour of the edges.")),
            Grade(
                "present",
                text("seen"),
                text("The tip is redder than the edges; in TCM, read as heat in the heart or lung."),
            ),
        ),
        usual="none",
        colour=True,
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
    Item(
        "peeling",
        "tongue",
        text("Peeled coating"),
        (
            Grade("none", text("not seen"), text("The coating has no bare patches.")),
            Grade(
                "present",
                text("seen"),
                text("Bare patches in the coating; in TCM, read as too little stomach qi or fluid."),
            ),
        ),
        usual="none",
        by_zone=True,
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
    ),
)
