"""The `transformers` half of check_siglip.py, which runs it in an environment that has PyTorch."""

import io
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

MODEL, REVISION = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"


@torch.inference_mode()
def main(photos: list[str], texts: list[str]) -> dict[str, np.ndarray]:
    torch.set_num_threads(1)
    model = AutoModel.from_pretrained(MODEL, revision=REVISION).eval()
    processor = AutoProcessor.from_pretrained(MODEL, revision=REVISION)
    vectors, seconds = [], []
    for data in (Path(photo).read_bytes() for photo in photos):
        start = time.process_time()
        given = processor(images=Image.open(io.BytesIO(data)).convert("RGB"), return_tensors="pt")
        vectors.append(model.vision_model(**given).pooler_output[0].numpy())
        seconds.append(time.process_time() - start)
    lowered = [text.lower() for text in texts]
    given = processor(text=lowered, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
    of_texts = model.text_model(given["input_ids"]).pooler_output.numpy()
    return {"photos": np.array(vectors), "seconds": np.array(seconds), "texts": of_texts}


if __name__ == "__main__":
    np.savez(sys.argv[1], **main(**json.load(sys.stdin)))
