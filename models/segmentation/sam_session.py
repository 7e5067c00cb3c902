"""SAM on one photo, in a process of its own: torch never stalls the window, and its memory is given back."""

import multiprocessing
from functools import cache, partial
from multiprocessing.connection import Connection

from models.segmentation.sam_prompt import WHOLE_PHOTO, Prompt, SamWeights, with_context
from models.subject import Labels, Pixels, Square
from resources.extra import require_extra
from resources.language import UserError, text
from resources.streams import supply_missing_streams


class SamSession:
    """`encode` and then `mask` block, and are for one worker thread. `close` may come from any thread."""

    def __init__(self, weights: SamWeights) -> None:
        require_extra()
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, weights), daemon=True)
        self._process.start()
        theirs.close()

    def encode(self, rgb: Pixels, near: Square | None) -> None:
        """Only the part `near` the subject at first; the whole photo once a prompt lies outside that."""
        self._ask((rgb, with_context(near) if near else WHOLE_PHOTO))

    def mask(self, prompt: Prompt) -> Labels:
        return self._ask(prompt)

    def close(self) -> None:
        self._process.kill()

    def _ask(self, request: object) -> Labels:
        try:
            self._pipe.send(request)
            answer = self._pipe.recv()
        except (OSError, EOFError):
            raise UserError(text("SAM stopped. It needs about 3 GB of free memory.")) from None
        if isinstance(answer, UserError):
            raise answer
        return answer


def _serve(pipe: Connection, weights: SamWeights) -> None:
    supply_missing_streams()
    from models.segmentation.sam import Sam

    rgb, near = pipe.recv()
    try:
        sam = Sam(weights)
    except UserError as error:
        pipe.send(error)
        return
    encoded = cache(partial(sam.encode, rgb))
    encoded(near)
    pipe.send(None)
    while True:
        prompt = pipe.recv()
        pipe.send(sam.mask(encoded(near if prompt.lies_in(near) else WHOLE_PHOTO), prompt))
