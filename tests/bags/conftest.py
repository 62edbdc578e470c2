import numpy as np
import pytest
from PIL import Image

ANGLES = {"across": 90, "down": 0, "slanted": 45}


@pytest.fixture
def draw():
    """Writes photos of noisy stripes, a subfolder for each direction."""

    def write(folder, count, kinds=tuple(ANGLES), seed=0):
        y, x = np.mgrid[:90, :120]
        for kind in kinds:
            (folder / kind).mkdir(parents=True, exist_ok=True)
            for number in range(count):
                random = np.random.default_rng([seed, ANGLES[kind], number])
                angle = np.radians(ANGLES[kind] + random.normal(0, 2))
                waves = np.sin((x * np.cos(angle) + y * np.sin(angle)) * 0.6 + random.uniform(0, 6))
                pixels = 128 + 70 * waves + random.normal(0, 10, x.shape)
                Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
                    folder / kind / f"{seed}-{number}.png"
                )
        return folder

    return write
