"""What is said of a face, in the order of a Chinese report."""

from models.findings.item import Grade, Item
from resources.language import text

_REGION_GRADES = (
    Grade("even", text("even colour"), text("Much the colour of the rest of the face.")),
    Grade("redder", text("redder"), text("Redder than the rest of the face.")),
    Grade("yellower", text("yellower"), text("Yellower than the rest of the face.")),
    Grade("paler", text("paler"), text("Paler than the rest of the face.")),
    Grade("darker", text("darker"), text("Darker than the rest of the face.")),
)
_REGION_TITLES = {
    "forehead": text("Forehead colour"),
    "zygoma": text("Cheekbone colour"),
    "cheek": text("Cheek colour"),
    "nose": text("Nose colour"),
    "jaw": text("Jaw colour"),
}
REGION_ITEMS = tuple(
    Item(f"{region}_colour", "face", title, _REGION_GRADES, usual="even", colour=True)
    for region, title in _REGION_TITLES.items()
)

FACE_ITEMS = (
    Item(
        "complexion",
        "face",
        text("Complexion"),
        (
            Grade("normal", text("usual colour"), text("No colour stands out.")),
            Grade(
                "blue", text("bluish"), text("A bluish cast; in TCM, read as cold, pain or sluggish blood.")
            ),
            Grade("red", text("flushed"), text("Flushed; in TCM, read as heat.")),
            Grade(
                "yellow",
                text("yellow"),
                text(
                    "A yellow cast; in TCM, read as a weak spleen or dampness. Yellow eyes need a liver test."
                ),
            ),
            Grade("white", text("white"), text("Pallid; in TCM, read as too little qi, blood or warmth.")),
            Grade("black", text("dusky"), text("Dusky; in TCM, read as a weak kidney or sluggish blood.")),
        ),
        usual="normal",
        colour=True,
    ),
    Item(
        "lustre",
        "face",
        text("Lustre"),
        (
            Grade("lustrous", text("lustrous"), text("The skin has a sheen.")),
            Grade(
                "slight",
                text("little lustre"),
                text("The skin has little sheen; in TCM, read as rather little qi and blood."),
            ),
            Grade(
                "none", text("no lustre"), text("The skin is dull; in TCM, read as too little qi and blood.")
            ),
        ),
        usual="lustrous",
    ),
    Item(
        "lip_colour",
        "face",
        text("Lip colour"),
        (
            Grade("pale", text("pale"), text("Pale lips; in TCM, read as too little blood.")),
            Grade("light_red", text("light red"), text("The usual colour of lips.")),
            Grade("red", text("red"), text("Redder than usual; in TCM, read as heat.")),
            Grade(
                "dark_red", text("dark red"), text("Dark red lips; in TCM, read as heat or sluggish blood.")
            ),
            Grade(
                "purple",
                text("purple"),
                text(
                    "Bluish lips; in TCM, read as sluggish blood. With breathlessness, see a physician now."
                ),
            ),
        ),
        usual="light_red",
        colour=True,
    ),
    *REGION_ITEMS,
)
