"""Measurements, as a clinician would name them."""

from resources.language import Text, text

REGION_TITLES = {
    "tongue": text("Whole tongue"),
    "tongue.body": text("Tongue body"),
    "tongue.coating": text("Tongue coating"),
    "tongue.rgb_body": text("Tongue body (RGB rule)"),
    "tongue.rgb_coating": text("Tongue coating (RGB rule)"),
    "tongue.tip": text("Tongue tip"),
    "tongue.centre": text("Tongue centre"),
    "tongue.root": text("Tongue root"),
    "tongue.left": text("Tongue's left edge"),
    "tongue.right": text("Tongue's right edge"),
    "face": text("Whole face"),
    "face.forehead": text("Forehead"),
    "face.zygoma": text("Cheekbones"),
    "face.cheek": text("Cheeks"),
    "face.nose": text("Nose"),
    "face.lips": text("Lips"),
    "face.jaw": text("Jaw"),
}
_COLOURS = {
    "rgb_r": text("red (R)"),
    "rgb_g": text("green (G)"),
    "rgb_b": text("blue (B)"),
    "hsi_h": text("hue (H)"),
    "hsi_s": text("saturation (S)"),
    "hsi_i": text("intensity (I)"),
    "ycrcb_y": text("luma (Y)"),
    "ycrcb_cr": text("red chroma (Cr)"),
    "ycrcb_cb": text("blue chroma (Cb)"),
    "lab_l": text("lightness (L*)"),
    "lab_a": text("redness (a*)"),
    "lab_b": text("yellowness (b*)"),
}
_OTHERS = {
    "contrast": text("texture contrast"),
    "dissimilarity": text("texture dissimilarity"),
    "homogeneity": text("texture homogeneity"),
    "energy": text("texture energy"),
    "asm": text("texture uniformity (ASM)"),
    "entropy": text("texture entropy"),
    "share": text("share of the tongue"),
    "glare_share": text("share under glare"),
    "area_share": text("share of the photo"),
    "length_to_width": text("length to width"),
    "tip_fullness": text("fullness of the tip"),
    "solidity": text("smoothness of the outline"),
    "crack_share": text("share under cracks"),
    "crack_count": text("number of cracks"),
    "tooth_mark_share": text("share under tooth marks"),
    "tooth_mark_count": text("number of dented stretches of the edge"),
    "spot_share": text("share under red spots"),
    "spot_count": text("number of red spots"),
    "stasis_share": text("share under stasis marks"),
    "stasis_count": text("number of stasis marks"),
    "peeled_share": text("share that is peeled"),
    "peeled_count": text("number of peeled patches"),
}


def describe(key: str) -> Text:
    region, _, value = key.rpartition(".")
    return text("{region}: {quantity}", region=REGION_TITLES[region], quantity=(_COLOURS | _OTHERS)[value])


def is_colour(key: str) -> bool:
    """Whether the value is only as true as the photo's calibration."""
    return key.rpartition(".")[2] in _COLOURS or key.startswith("tongue.rgb_")
