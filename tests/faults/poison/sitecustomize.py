"""On PYTHONPATH, this makes a photo that ends in POISON crash whichever process opens it."""

import os
import signal

from PIL import Image

_open = Image.open


def _crashing_open(file, *arguments, **options):
    if hasattr(file, "getvalue") and b"POISON" in file.getvalue()[-16:]:
        os.kill(os.getpid(), signal.SIGSEGV)
    return _open(file, *arguments, **options)


Image.open = _crashing_open
