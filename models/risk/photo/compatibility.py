"""Whether the photos still give a pack the inputs that it was trained on."""

from models.findings.vocabulary import ITEMS
from models.measurements import describe
from models.measurements.versions import current_version, has_changed, of_other_weights
from models.risk.eligibility import VIEW_NAMES
from models.risk.pack import Pack
from models.risk.photo.familiarity import appearance_keys
from models.risk.photo.layouts import keys_behind
from models.risk.photo.spec import InputSpec, ModelSpec
from models.subject import View
from resources.language import Text, UserError, text


def require_compatible(pack: Pack) -> None:
    manifest, version = pack.manifest, pack.manifest.measurements_version or 1
    if not manifest.views or version == current_version():
        return
    if of_other_weights(version):
        raise UserError(
            text(
                "The model pack {pack} must be trained again, because it learned from photos that were "
                "measured with other weights than this station's.",
                pack=manifest.id,
            )
        )
    spec = ModelSpec.load(pack.folder).input_spec
    if has_changed(f"method.{spec.method}", version):
        changed = [text("the inputs of the method {method}", method=spec.method)]
    else:
        changed = [name for view in manifest.views for name in _changed_inputs(spec, view, version)]
    if changed:
        raise UserError(
            text(
                "The model pack {pack} must be trained again, because this version of Wangzhen changed "
                "what it reads: {inputs}.",
                pack=manifest.id,
                inputs=changed,
            )
        )


def _changed_inputs(spec: InputSpec, view: View, version: int) -> list[Text]:
    inputs = [(f"{view}.picture", text("the picture cut from {photo}", photo=VIEW_NAMES[view]))]
    inputs += [(key, describe(key)) for key in appearance_keys(view)]
    for group in spec.layout.measured:
        if group.view == view:
            inputs += [(key, group.name) for member in group.members for key in keys_behind(member)]
    if spec.words == "findings":
        inputs += [(item.key, item.title) for item in ITEMS.values() if item.source == view]
    changed = [name for key, name in inputs if has_changed(key, version)]
    if len(changed) == len(inputs):
        return [text("everything taken from {photo}", photo=VIEW_NAMES[view])]
    return list(dict.fromkeys(changed))
