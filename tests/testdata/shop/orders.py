from .stock import Shelf


def label(shelf: Shelf, text: str) -> str:
    return f"{text}: {shelf}"
