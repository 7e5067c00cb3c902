"""The recipe of the tongue network. See the card in `resources/tongue_segmenter/`."""
