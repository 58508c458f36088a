"""Where a pretrained model's files are: a folder of the user's, or a copy from the model hub."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dialtui.errors import InputError
from dialtui.processes import ask_module
from dialtui.spec.methods import MODEL_FILES, TIMM

DEFAULT = "vit_small_patch14_dinov2.lvd142m"
LARGEST_SIDE = 224
_ANSWER_SECONDS = 8
_LOCAL_ADVICE = f"give {TIMM}FOLDER, a folder with the model's {' and '.join(MODEL_FILES)}"

_ask_timm = partial(ask_module, "dialtui.engine.pretrained")


def weights_folder(name: str, repository_of: Callable[[str], str] = _ask_timm) -> Path:
    """`name` is a folder, a hub's OWNER/MODEL, or timm's own MODEL.TAG or MODEL.

    Files that were fetched once are used as they are, so that features stay the same.
    """
    name = name.removeprefix("hf-hub:").removeprefix("local-dir:")
    folder = Path(os.path.expanduser(name))
    if name and (folder / MODEL_FILES[0]).is_file():
        return folder.resolve()
    if not name or name.startswith((".", "/", "~")) or name.count("/") > 1:
        raise InputError(f"There is no model at {name!r}; {_LOCAL_ADVICE}.")
    if "/" not in name:
        name = f"timm/{name}" if "." in name else repository_of(name)
    return _from_hub(name)


def configuration(folder: Path) -> tuple[str, int, bool]:
    """The architecture, the side that it was trained at, and whether it takes no other."""
    path = folder / MODEL_FILES[0]
    try:
        document = json.loads(path.read_bytes())
        settings = document.get("pretrained_cfg", document)
        side = int(settings.get("input_size", [LARGEST_SIDE])[-1])
        return str(document["architecture"]), side, bool(settings.get("fixed_input_size"))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{path} does not describe a timm model; choose one from huggingface.co/timm."
        ) from None


def default_side(folder: Path) -> int:
    """The model's own, up to a side that a CPU can afford."""
    return min(configuration(folder)[1], LARGEST_SIDE)


def _from_hub(repository: str) -> Path:
    import huggingface_hub as hub  # slow to import, and a local folder does without
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    try:
        copies = [hub.try_to_load_from_cache(repository, file) for file in MODEL_FILES]
        if not all(isinstance(copy, str) for copy in copies):
            # One question first, since a download keeps trying where there is no network.
            url = hub.hf_hub_url(repository, MODEL_FILES[-1])
            hub.get_hf_file_metadata(url, timeout=_ANSWER_SECONDS)
            copies = [hub.hf_hub_download(repository, file) for file in MODEL_FILES]
    except (HfHubHTTPError, HFValidationError) as error:
        cause = f"status {error.response.status_code}" if hasattr(error, "response") else "bad name"
        raise InputError(
            f"The model hub does not give {repository} ({cause}); check the name, or "
            f"{_LOCAL_ADVICE}."
        ) from None
    except Exception as error:  # whose kinds differ with the hub's HTTP client
        raise InputError(
            f"{repository} is not on this machine, and cannot be fetched from the model hub "
            f"({getattr(error, 'strerror', None) or type(error).__name__}); connect to the "
            f"network once, or {_LOCAL_ADVICE}."
        ) from None
    return Path(str(copies[0])).parent
