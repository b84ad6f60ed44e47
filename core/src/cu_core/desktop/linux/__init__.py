"""The Linux engine: AT-SPI for elements, and a display system for windows, input and pixels."""
