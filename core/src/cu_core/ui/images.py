"""Facts about encoded images."""

MAX_SIDE = 1568
"""Larger images are scaled down by model APIs, which would shift every point that the model reads."""


def image_type(start: bytes) -> str | None:
    """The media type of a PNG, JPEG or WebP image, from its first twelve bytes. None for anything else."""
    if start.startswith(b"\x89PNG\r\n\x1a\n"):
        return "image/png"
    if start.startswith(b"\xff\xd8\xff"):
        return "image/jpeg"
    if start.startswith(b"RIFF") and start[8:12] == b"WEBP":
        return "image/webp"
    return None


def fitting_scale(width: float, height: float) -> float:
    return min(1.0, MAX_SIDE / max(width, height, 1))
