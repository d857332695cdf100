"""Runs Python for `tercet verify` and `tercet record`: it describes a module, or serves its functions as a port would.

The `tercet` program carries these sources and hands them to the user's interpreter, so:

- They must run on Python 3.9 and later, with only the standard library.
- They import each other relatively, because the package runs under another name.
- They import at the top of the file. Once the reference is loaded, its folder comes first on sys.path.
"""
