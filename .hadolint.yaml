# Debian keeps only the newest version of each package, so a pinned one soon cannot be installed.
ignored: [DL3008, SC1091]
