"""From a patient and their photos to a trained pack's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from models.intake import Intake
from models.network import Network
from models.risk import inputs
from models.risk.model_input import Abstention, Feature, ModelInput, Photos, Rows, shown_class
from models.risk.pack import Input, Pack
from models.risk.photo import attributions, baseline, wording
from models.risk.photo.compatibility import require_compatible
from models.risk.photo.encoder import Encoder, Encoders
from models.risk.photo.familiarity import appearance
from models.risk.photo.layouts import WORDS, EncoderStream, MeasurementGroup, measured_values
from models.risk.photo.pictures import SIDE, picture, view_of
from models.risk.photo.spec import CLASSIFIER, ENCODER_PREFIX, ModelSpec, branch_file, variant_file
from models.subject import View
from resources.language import Text, UserError, text

UNLIKE = {
    "tongue": text("This tongue photo is unlike those that the model learned from."),
    "face": text("This face photo is unlike those that the model learned from."),
}


@dataclass(frozen=True, eq=False)
class DeepFeatures:
    """One patient, after the deep networks."""

    named: Rows  # the factors' columns, then the measurements
    deep: Rows  # the branches' features, end to end
    by_token: dict[str, Rows]  # by branch, for a method that draws where it looked
    phrases: list[str]
    mean_tokens: Rows  # of each branch's first encoder, end to end
    unfamiliar: list[View]

    def familiar(self) -> "DeepFeatures":
        if self.unfamiliar:
            raise Abstention(UNLIKE[self.unfamiliar[0]])
        return self


class PhotoModel:
    def __init__(self, folder: Path, factors: Sequence[Input], shared: Mapping[str, Encoder] = {}) -> None:
        """`shared` holds, by file, the encoders that are to be used in place of its own."""
        self.spec = spec = ModelSpec.load(folder)
        self._method, self._layout, self._factors = spec.input_spec.method, spec.input_spec.layout, factors
        self._networks = {file.name: Network(file) for file in folder.glob("*.onnx")}
        self._encoders = {file: shared.get(file) or Encoder(folder / file) for file in spec.encoders.values()}
        self._columns = baseline.column_names(self._factors)
        self._streams = [stream for stream in self._layout.streams if stream.at_station]
        self._answers = self._layout.answer_columns(factors)
        self._named_background = np.array(spec.named_background)
        deep = [np.array(rows, np.float32) for rows in spec.deep_background.values()]
        self._deep_background = np.hstack(deep) if deep else np.zeros((1, 0), np.float32)
        self._widths = dict(zip(spec.deep_background, (rows.shape[1] for rows in deep), strict=True))

    def warm(self) -> None:
        """OpenCV prepares a network at its first run, so each encoder is shown a blank."""
        blank = np.zeros((1, 3, SIDE, SIDE), np.float32)
        for file, part in {self.spec.encoders[it.name]: it.part for it in self._streams}.items():
            if part == WORDS:
                self._word_tokens(file, [])
            else:
                self._tokens(file, blank)

    def extract(self, intake: Intake, photos: Photos) -> DeepFeatures:
        phrases = self.spec.input_spec.phrases(intake, photos) if self._layout.reads_words else []
        if self._layout.reads_words and not phrases:
            raise Abstention(wording.NO_DESCRIPTION)
        try:
            tokens = {stream.name: self._encode(stream, photos, phrases) for stream in self._streams}
        except UserError as error:
            raise Abstention(error.message) from None
        outputs = ("features", "by_token") if self._method == "face-regions" else ("features",)
        deep, by_token = [np.zeros(0, np.float32)], {}
        for branch, streams in self._layout.branches.items():
            fed = {stream.name: tokens[stream.name] for stream in streams if stream.at_station}
            features, *drawn = self._networks[branch_file(branch)].run(outputs, **fed)
            deep.append(features[0])
            if drawn:
                by_token[branch] = drawn[0][0]
        means = {
            streams[0].part: tokens[streams[0].name][0].mean(axis=0)
            for streams in self._layout.branches.values()
        }
        unfamiliar = [
            view
            for view, (by_appearance, by_tokens) in self.spec.gaussians.items()
            if not by_appearance.holds(np.array(appearance(photos[view]))) or not by_tokens.holds(means[view])
        ]
        named = baseline.factor_values(self._factors, intake) + measured_values(self._layout.members, photos)
        row, mean_tokens = np.array(named, float), np.ravel([*means.values()])
        return DeepFeatures(row, np.concatenate(deep), by_token, phrases, mean_tokens, unfamiliar)

    def _encode(self, stream: EncoderStream, photos: Photos, phrases: list[str]) -> Rows:
        file, part = self.spec.encoders[stream.name], stream.part
        if part == WORDS:
            return self._word_tokens(file, phrases)
        subject = photos[view_of(part)].subject
        return self._encoders[file].once(
            subject, part, lambda: self._tokens(file, cv2.dnn.blobFromImage(picture(subject, part), 1 / 255))
        )

    def _word_tokens(self, file: str, phrases: list[str]) -> Rows:
        """No word sees the padding, whose own tokens are zeros, so it need not be read."""
        shown = wording.tokenise(phrases, self.spec.vocabulary)[None]
        length = int((shown[0, 2] != wording.PADDING).sum()) if self.spec.any_length else wording.LENGTH
        tokens = self._tokens(file, np.ascontiguousarray(shown[..., :length]))
        return np.pad(tokens, ((0, 0), (0, wording.LENGTH - length), (0, 0)))

    def _tokens(self, file: str, shown: Rows) -> Rows:
        return self._encoders[file].network.run(("tokens",), shown=shown)[0]

    def scores(self, extracted: DeepFeatures, variant: str | None = None) -> Rows:
        """The method's own output, before the risk factors join it."""
        network = self._networks[variant_file(variant) if variant else CLASSIFIER]
        return network.run(("scores",), rows=self._method_row(extracted))[0][0]

    def _method_row(self, extracted: DeepFeatures) -> Rows:
        named = np.r_[extracted.named[self._answers], extracted.named[len(self._columns) :]]
        return np.r_[named, extracted.deep][None].astype(np.float32)

    def prepare(self, intake: Intake, photos: Photos) -> ModelInput:
        extracted = self.extract(intake, photos).familiar()
        return self._attributed(self.model_input(intake, extracted, photos), extracted, photos)

    def model_input(self, intake: Intake, extracted: DeepFeatures, photos: Photos) -> ModelInput:
        """A group of deep features takes one column, which holds whose they are: 0 for the patient's own.

        A report has only the features, and gives no `photos`.
        """
        groups = attributions.deep_groups(self._method, self._widths, photos, extracted.phrases)
        features = {feature.key: feature for feature in self._named_features(intake, extracted.named)}
        for column, group in enumerate(groups, len(extracted.named)):
            named = features[group.key].columns if group.key in features else ()
            features[group.key] = replace(group, columns=(*named, column))
        donors = 1 + np.arange(len(self._named_background)) % len(self._deep_background)
        return ModelInput(
            np.r_[extracted.named, np.zeros(len(groups))],
            np.hstack([self._named_background, np.tile(donors[:, None], len(groups))]),
            tuple(features.values()),
            partial(self._predict, np.vstack([extracted.deep, self._deep_background]), groups),
        )

    def _attributed(self, model_input: ModelInput, extracted: DeepFeatures, photos: Photos) -> ModelInput:
        method, factors, row = self._method, len(self._columns), self._method_row(extracted)
        if method == "tonguenet":  # an SVM has no weights of its own to show
            return model_input
        if method != "face-regions":
            (weights,) = self._networks[CLASSIFIER].run(("weights",), rows=row)
            read = [*self._answers, *range(factors, len(extracted.named))]
            return attributions.with_weights(model_input, method, weights[0], read, photos, extracted.phrases)
        probabilities = model_input.predict(model_input.row[None])[0]
        pull = self.spec.model.pull(shown_class(probabilities))
        steps = np.eye(row.size + 1, row.size, -1, np.float32)  # zeros, then each column at 1
        (scores,) = self._networks[CLASSIFIER].run(("scores",), rows=steps)
        gradient = (scores[1:] - scores[0]) @ pull[factors:][: scores.shape[1]]
        usual = np.hstack([self._named_background[:, factors:], self._deep_background]).mean(axis=0)
        heat_map = attributions.grad_cam(photos["face"].subject, extracted.by_token, gradient, row[0] - usual)
        return replace(model_input, heat_maps=(heat_map,))

    def _named_features(self, intake: Intake, named: Rows) -> list[Feature]:
        features, start = inputs.features(self._columns, intake), len(self._columns)
        for group in self._layout.measured:
            columns = tuple(range(start, start := start + len(group.members)))
            features.append(Feature(group.key, group.name, _shown(group, named[columns[0]]), columns))
        return features

    def _predict(self, deep_rows: Rows, groups: list[Feature], rows: Rows) -> Rows:
        """`deep_rows` holds the patient's deep features, then each reference patient's."""
        factors = len(self._columns)
        read = np.hstack([rows[:, self._answers], rows[:, factors:]]).astype(np.float32, order="C")
        whole_rows = read.view(f"V{read.strides[0]}")[:, 0]
        _, first, back = np.unique(whole_rows, return_index=True, return_inverse=True)
        named, donors = np.hsplit(read[first], [read.shape[1] - len(groups)])
        fed = np.hstack([named, np.broadcast_to(deep_rows[0], (len(named), deep_rows.shape[1]))])
        deep = fed[:, named.shape[1] :]
        for group, donor in zip(groups, donors.T.astype(int), strict=True):
            for run in _runs(group.columns):
                deep[:, run] = deep_rows[donor, run]
        (scores,) = self._networks[CLASSIFIER].run(("scores",), rows=np.ascontiguousarray(fed))
        return self.spec.model.probabilities(np.hstack([rows[:, :factors], scores[back]]))


def _runs(columns: Sequence[int]) -> list[slice]:
    """Neighbouring columns are copied many times faster as a slice than by their numbers."""
    runs = np.split(np.array(columns, int), np.flatnonzero(np.diff(columns) != 1) + 1)
    return [slice(run[0], run[-1] + 1) for run in runs if run.size]


def _shown(group: MeasurementGroup, value: float) -> Text | None:
    member, *others = group.members
    if others:
        return None
    return text("{words}", words=f"{value:.1%}" if member.endswith("share") else f"{value:.3g}")


def load_model(pack: Pack, encoders: Encoders | None = None) -> PhotoModel:
    """Its encoders are taken from those of other packs, or else added to them."""
    require_compatible(pack)
    known, files = {} if encoders is None else encoders, pack.manifest.files
    shared = {
        file: known.setdefault(sha256, Encoder(pack.folder / file))
        for file, sha256 in files.items()
        if file.startswith(ENCODER_PREFIX)
    }
    return PhotoModel(pack.folder, pack.manifest.inputs, shared)
