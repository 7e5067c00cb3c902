"""The five papers' methods. `models.risk.photo.layouts` says what each of them reads."""

from models.training.methods import cmpod, face_regions, gated_fusion, selectornet, tonguenet

METHODS = {
    "gated-fusion": gated_fusion.METHOD,
    "tonguenet": tonguenet.METHOD,
    "selectornet": selectornet.METHOD,
    "cmpod": cmpod.METHOD,
    "face-regions": face_regions.METHOD,
}
