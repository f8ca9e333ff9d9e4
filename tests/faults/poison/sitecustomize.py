"""On PYTHONPATH, this makes a photo that ends in POISON crash whichever process opens it."""

import os
import signal

from PIL.ImageFile import ImageFile

_open = ImageFile.__init__


def _crashing_open(image, file, *arguments, **options):
    if hasattr(file, "getvalue") and b"POISON" in file.getvalue()[-16:]:
        os.kill(os.getpid(), signal.SIGSEGV)
    _open(image, file, *arguments, **options)


ImageFile.__init__ = _crashing_open
