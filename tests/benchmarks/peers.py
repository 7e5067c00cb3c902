"""The station beside what its peers run. Random weights take as long as trained ones."""

from functools import partial

import cv2
import numpy as np
import timm
import torch
from skimage import color, feature
from torch import nn
from torch.nn import functional

from app.screening.screener import Screener
from devices.photo import decode_photo
from models.segmentation.sam import Sam
from models.segmentation.sam_prompt import Prompt, SamWeights
from models.segmentation.tongue import TongueSegmenter
from models.subject import VIEWS
from tests.benchmarks.timing import compare
from tests.benchmarks.visit import camera_jpeg, decode, screen


class UNet(nn.Module):
    """ResNet-34 under the usual decoder of 256, 128, 64, 32 and 16 channels."""

    def __init__(self):
        super().__init__()
        self.encoder = timm.create_model("resnet34", features_only=True)
        sizes = ((512 + 256, 256), (256 + 128, 128), (128 + 64, 64), (64 + 64, 32), (32, 16))
        self.blocks = nn.ModuleList(nn.Sequential(*self.layer(a, b), *self.layer(b, b)) for a, b in sizes)
        self.head = nn.Conv2d(16, 1, 3, padding=1)

    @staticmethod
    def layer(inputs, outputs):
        return nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()

    def forward(self, batch):
        *skips, features = self.encoder(batch)
        for block in self.blocks:
            features = functional.interpolate(features, scale_factor=2)
            features = block(torch.cat([features, skips.pop()], 1) if skips else features)
        return self.head(features)


@torch.inference_mode()
def forward(network, rgb, side):
    return network(torch.from_numpy(cv2.dnn.blobFromImage(rgb, 1 / 255, (side, side))))


def cad_papers_way(sam, swin, files):
    for bgr in decode(files):
        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        mask = sam.mask(sam.encode(rgb), Prompt(((0.3, 0.2), (0.7, 0.9)))) > 0
        forward(swin, rgb * mask[..., None], 224)
        color.rgb2lab(rgb)[mask].mean(axis=0)
        pairs = feature.graycomatrix((color.rgb2gray(rgb) * 255 * mask).astype(np.uint8), [1], [0])
        for name in ("contrast", "dissimilarity", "homogeneity", "energy"):
            feature.graycoprops(pairs, name)


def main():
    files = {view: camera_jpeg(view) for view in VIEWS}
    rgb = decode_photo(files["tongue"], "tongue").rgb
    unet = partial(forward, UNet().eval(), rgb, 384)
    compare(
        "Tongue mask, against U-Net with ResNet-34", partial(TongueSegmenter().find, rgb), unet, rounds=21
    )
    paper = partial(
        cad_papers_way, Sam(SamWeights()), timm.create_model("swin_tiny_patch4_window7_224").eval(), files
    )
    compare(
        "Two 18 MP photos, against the CAD paper's way", partial(screen, Screener(), files), paper, rounds=1
    )


if __name__ == "__main__":
    main()
