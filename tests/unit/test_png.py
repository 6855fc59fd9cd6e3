import io
import random

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mineru_spark.engine.png import encode_png


@given(st.sampled_from(["L", "RGB"]), st.integers(1, 40), st.integers(1, 40), st.integers())
def test_the_pixels_come_back_as_they_were(mode, width, height, seed):
    image = Image.frombytes(mode, (width, height), random.Random(seed).randbytes(width * height * len(mode)))
    Image.open(io.BytesIO(encode_png(image))).verify()
    assert Image.open(io.BytesIO(encode_png(image))).convert("RGB").tobytes() == image.convert("RGB").tobytes()
