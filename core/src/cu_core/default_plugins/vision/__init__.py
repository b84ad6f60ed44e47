"""The vision providers that come with cu."""
