"""What a plugin implements to offer a model for vision click."""

from pathlib import Path
from typing import Protocol


class VisionProvider(Protocol):
    """A model that `cu browser vision-click --provider NAME` can ask about a screenshot."""

    name: str

    async def ask(self, prompt: str, image: Path) -> str:
        """Show the image to the model and give its reply. Raise `CuError` if it cannot be asked.

        The image is of an untrusted page, so give the model no tools and keep no history.
        """
