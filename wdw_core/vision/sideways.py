"""Tells by its faces whether a photo lies on its side or upside down, as scans often do."""

from PIL import Image

from wdw_core.vision.crops import Pyramid
from wdw_core.vision.decode import Picture
from wdw_core.vision.detection import Detector, Face
from wdw_core.vision.turns import NO_TURN

_SIDES, _UPSIDE_DOWN = (6, 8), 3
_HINT = 0.7  # A turn gets a full search if a quick scan has this score.
_LEAST_SCORE = 0.83  # This score is enough to turn a photo in which no face was found upright.


def turn_needed(detector: Detector, picture: Picture, photo: Pyramid, faces: list[Face]) -> int:
    """`photo` is the picture's pyramid, and `faces` are those that were found in it.

    Detectors also find some faces that lie on their side, with lower scores. So a photo with only doubtful
    faces is tried too, and is turned if that makes a face clearly better.
    """
    upright = _best_score(faces)
    if upright >= detector.upright_score:
        return NO_TURN
    share = detector.overview / photo.longest
    pixels = photo.resized(max(1, round(photo.width * share)), max(1, round(photo.height * share)))
    overview = Picture(Image.fromarray(pixels), photo.width, photo.height)

    def is_worth_a_search(turn: int) -> bool:
        if not faces and turn in _SIDES:  # The quick scan would miss small faces.
            return True
        return detector.scan(Pyramid(overview.turned(turn)), detector.overview)[0].max(initial=0) >= _HINT

    turns = filter(is_worth_a_search, (*_SIDES, _UPSIDE_DOWN))
    scores = {turn: _best_score(detector.find(Pyramid(picture.turned(turn)))) for turn in turns}
    least = detector.upright_score if upright else min(detector.upright_score, _LEAST_SCORE)
    scores[NO_TURN] = max(least, upright + detector.turn_margin)
    return max(sorted(scores), key=scores.__getitem__)


def _best_score(faces: list[Face]) -> float:
    """The highest score of a face whose eyes lie side by side, within 45 degrees."""
    between_eyes = ((face.score, *(face.points[1] - face.points[0])) for face in faces)
    return max((score for score, across, down in between_eyes if across > abs(down)), default=0)
