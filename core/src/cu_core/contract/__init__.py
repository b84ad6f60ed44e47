"""The data that plugins and cu exchange. Plugins import these names from `cu_core`."""
