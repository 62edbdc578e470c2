"""What the descriptors are like, for those who store and compare them."""

FACE_SIZE = {"sface": 128, "dlib": 128, "sift": 256}
POSE_SIZE = 432
STRANGERS_SPREAD = {"sface": 0.11, "dlib": 0.16, "sift": 0.25}
"""About how far the cosine of two strangers' faces strays from zero."""
