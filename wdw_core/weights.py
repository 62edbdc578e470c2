"""The model files: fetched on first use, checked by SHA-256, kept in the user's cache."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from wdw_core.downloads import Download
from wdw_core.errors import WdwError

_LARGEST_HASHED_AT_EVERY_START = 200_000_000


@dataclass(frozen=True)
class PublishedFile:
    """A file or folder inside a download."""

    name: str
    download: Download
    folder: str
    sha256: str
    licence: str
    published_as: str | None = None
    """Its name in the download, if that is too general for the cache."""

    def at_hand(self) -> Path | None:
        """Returns the copy in WDW_MODELS, unchecked, or else the cached one if its checksum is right."""
        if own := self._own_copy():
            return own
        cached = cache_folder() / self.name
        return cached if cached.exists() and _is_intact(cached, self.sha256) else None

    def checksum(self) -> str:
        """Of what `fetch` gives, which in WDW_MODELS may differ from the published file."""
        return _sha256_of(own) if (own := self._own_copy()) else self.sha256

    def _own_copy(self) -> Path | None:
        own = os.environ.get("WDW_MODELS")
        return Path(own).resolve() / self.name if own and (Path(own) / self.name).exists() else None

    def fetch(self) -> Path:
        if path := self.at_hand():
            return path
        try:
            cache_folder().mkdir(parents=True, exist_ok=True)
            with FileLock(cache_folder() / "lock"):
                if not self.at_hand():
                    _cache_files_of(self.download)
        except (OSError, ValueError) as error:
            raise WdwError(
                f"{self.name} could not be fetched from {self.download.registry}: {error}. "
                "A copy in the folder that WDW_MODELS names would do instead."
            ) from error
        return cache_folder() / self.name


def cache_folder() -> Path:
    return Path(os.environ.get("WDW_CACHE") or user_cache_path("whos-doing-what"))


def _is_intact(path: Path, sha256: str) -> bool:
    """A large file is hashed once, and again only if its size or modification time has changed."""
    status = path.stat()
    if status.st_size <= _LARGEST_HASHED_AT_EVERY_START:
        return _sha256_of(path) == sha256
    note, checked = path.with_name(f".{path.name}.checked"), f"{sha256} {status.st_size} {status.st_mtime_ns}"
    with suppress(OSError, ValueError):
        if note.read_text() == checked:
            return True
    if _sha256_of(path) != sha256:
        return False
    with suppress(OSError):  # The cache may be read-only.
        note.write_text(checked)
    return True


def _sha256_of(path: Path) -> str:
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as content:
            hashlib.file_digest(content, lambda: digest)
    return digest.hexdigest()


def _cache_files_of(download: Download) -> None:
    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        download.unpack_into(Path(scratch))
        for file in (*MODELS, *ACTION_MODELS, *DEMO_PHOTOS.values()):
            if file.download == download:
                shutil.rmtree(cache_folder() / file.name, ignore_errors=True)
                Path(scratch, file.folder, file.published_as or file.name).replace(cache_folder() / file.name)


def _from_opencv(project: str, name: str, sha256: str, licence: str) -> PublishedFile:
    return PublishedFile(
        name, Download("huggingface", f"opencv/{project}", name, sha256), "", sha256, licence
    )


def _from_mediapipe(module: str, name: str, sha256: str) -> PublishedFile:
    # The last release that holds weights. The files inside serve every platform.
    wheel = Download(
        "pypi",
        "mediapipe",
        "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl",
        "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
    )
    return PublishedFile(name, wheel, f"mediapipe/modules/{module}", sha256, "Apache-2.0")


def _from_spacy(model: str, package_sha256: str, sha256: str, licence: str) -> PublishedFile:
    package = f"spacy-model-{model}"
    download = Download("conda-forge", package, f"{package}-3.8.0-pyhd8ed1ab_0.conda", package_sha256)
    return PublishedFile(f"{model}-3.8.0", download, f"site-packages/{model}", sha256, licence)


def _from_siglip(name: str, sha256: str) -> PublishedFile:
    model, revision = "siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
    download = Download("huggingface", f"google/{model}", name, sha256, revision)
    return PublishedFile(f"{model}.{name}", download, "", sha256, "Apache-2.0", name)


YUNET = _from_opencv(
    "face_detection_yunet",
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    "MIT",
)
SFACE = _from_opencv(
    "face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "Apache-2.0",
)
BLAZEFACE = _from_mediapipe(
    "face_detection",
    "face_detection_full_range_sparse.tflite",
    "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
)
FACE_MESH = _from_mediapipe(
    "face_landmark",
    "face_landmark.tflite",
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
)
BLAZEPOSE = _from_mediapipe(
    "pose_landmark",
    "pose_landmark_full.tflite",
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
)
DLIB_RESNET = PublishedFile(
    "dlib_face_recognition_resnet_model_v1.dat",
    Download(
        "conda-forge",
        "face_recognition_models",
        "face_recognition_models-0.3.0-pyh9f0ad1d_0.tar.bz2",
        "360d0c720272e69308509f606f2f2a2e1ccbfdf3d7367e03e4e6900faeb9a761",
    ),
    "site-packages/face_recognition_models/models",
    "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
    "CC0",
)
SPACY_ENGLISH = _from_spacy(
    "en_core_web_md",
    "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c",
    "c6d0c521a9194ac5020a5ff58970069db4e8e67bd4a907c424a8ad18f4700580",
    "MIT",
)
SPACY_GERMAN = _from_spacy(
    "de_core_news_md",
    "c893399593b3beefb3feef6366c1f82a35cbaa3376f3045f6563d5039f91b1fc",
    "6f75308cd9f05f9ba02982be9e175c6eccf41d2dc4173a6f9f7758acaa67a968",
    "MIT",
)
# conda-forge lists the next two as MIT. These licences are those of the models' own LICENSE files.
SPACY_FRENCH = _from_spacy(
    "fr_core_news_md",
    "39a8d255a1a028cd8e29317a53837d66669e72609676aedfe171bcf4229d5cab",
    "a43959d961835214437c14361f93b5c70ab9975bc443fdc9f1f44db802e78163",
    "LGPL-LR",
)
SPACY_SPANISH = _from_spacy(
    "es_core_news_md",
    "d9326356f53a8dc9c140d7475989ccf737dc1e66748ad22fe51ea8f64fa26037",
    "3d3401d9ad75a97514214a0e6512daa1125e3e0c6690cec3d479c5d975e328b5",
    "GPL-3.0",
)
MODELS = (
    *(YUNET, SFACE, BLAZEFACE, FACE_MESH, BLAZEPOSE, DLIB_RESNET),
    *(SPACY_ENGLISH, SPACY_GERMAN, SPACY_FRENCH, SPACY_SPANISH),
)

SIGLIP = _from_siglip("model.safetensors", "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b")
SIGLIP_TOKENIZER = _from_siglip(
    "tokenizer.model", "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"
)
ACTION_MODELS = (SIGLIP, SIGLIP_TOKENIZER)
"""Only `--actions` needs these, which are 1.5 GB."""

_PORTRAITS = Download(
    "pypi",
    "face_recognition",
    "face_recognition-1.3.0.tar.gz",
    "5e5efdd1686aa566af0d3cc1313b131e4b197657a8ffd03669e6d3fad92705ec",
)
DEMO_PHOTOS = {
    stem: PublishedFile(f"{stem}.jpg", _PORTRAITS, "face_recognition-1.3.0/tests/test_images", sha256, "MIT")
    for stem, sha256 in {
        "obama": "0930e3aa8cae5920329c0c8cbc6a2ab70f47b0e67b432875beaa95cbf7e741f6",
        "obama2": "a7efcc907375274796f39646510704aa86672d59f6d5469d69af3c85590976a6",
        "obama3": "76ac6bf97c36dc2da0ad16a537d6a5ac1b10f48d49aac29a0cca9a17cdbc3ca3",
        "biden": "3c17508bb91554c637a2eabddfae790e5bb1caba93130814fc2ac50be9760c4c",
    }.items()
}
