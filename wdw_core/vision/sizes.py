"""The sizes and spreads of the embeddings, for the code that stores and compares them."""

FACE_SIZE = {"sface": 128, "dlib": 128, "sift": 256}
POSE_SIZE = 432
STRANGERS_SPREAD = {"sface": 0.11, "dlib": 0.16, "sift": 0.25}
"""Roughly the standard deviation of the cosine between the faces of two different people."""
CLEAR_SCORE = {"sface": 0.88, "dlib": 0.7, "sift": 0.7}
"""The detector's score that nearly all clear faces reach. Backs of heads and hands stay below it."""
VECTOR_SIZE = 768
"""Of SigLIP's embeddings."""
VECTOR_STEP = 1 / 192
"""What one unit stands for when they are stored as bytes. Their largest components are about 0.5."""
