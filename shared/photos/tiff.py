"""Opens a TIFF without Pillow's limit on pixels, which its TIFF plugin checks again on loading."""

from PIL import Image, TiffImagePlugin


class LargeTiff(TiffImagePlugin.TiffImageFile):
    def load_prepare(self) -> None:
        if self._im is None:
            self.im = Image.core.new(self.mode, self._tile_size)
        super().load_prepare()
