"""Computer use for any agent harness. `__init__.pyi` lists the names that plugins may import from here."""

__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    # Every cu process imports this package, so each exported name is imported only when it is first used.
    import lazy_loader

    get, list_names, names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=get, __dir__=list_names, __all__=names)
    return names if name == "__all__" else get(name)
